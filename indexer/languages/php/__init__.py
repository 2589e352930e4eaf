"""What is particular to PHP."""
