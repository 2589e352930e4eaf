"""Mirrors and every git process. `repository.Repository` is the way in."""
