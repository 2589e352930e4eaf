"""The read-only tools, and the models that use them. This layer knows no pull requests."""
