"""What is particular to Swift."""
