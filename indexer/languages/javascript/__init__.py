"""What is particular to JavaScript."""
