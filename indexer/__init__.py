"""Mirrors, git processes, and the facts of each blob. This layer does not know the store."""
