"""The read-only tools that a model is given."""
