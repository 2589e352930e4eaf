"""Questions that are asked on the plain terminal, one line at a time."""
