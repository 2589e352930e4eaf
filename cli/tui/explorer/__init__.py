"""The explorer: search for a symbol, and walk the graph around it."""
