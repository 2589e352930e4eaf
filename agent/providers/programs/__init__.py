"""Providers that are the user's own program. It runs the tool loop."""
