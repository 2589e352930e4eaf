"""Lessons: their Markdown format, their files, and which of them apply to a review."""
