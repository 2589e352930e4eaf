"""The unchanged places that a reviewer of a change would look up, ranked and with reasons."""
