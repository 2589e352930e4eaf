"""What is particular to TSX."""
