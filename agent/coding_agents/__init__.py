"""Coding agents that use revgraph: their config files, and the hook that runs before they stop."""
