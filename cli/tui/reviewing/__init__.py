"""The screens that start a review, follow its progress, and show the result."""
