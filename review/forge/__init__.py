"""Forges: where pull requests live. Everything that comes from one is data."""
