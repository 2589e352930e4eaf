"""What `revgraph setup` and `revgraph doctor` find out: programs, accounts and repositories."""
