"""What `revgraph setup` and `revgraph doctor` find out about the forge and repositories."""
