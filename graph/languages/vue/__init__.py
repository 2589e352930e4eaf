"""What is particular to Vue."""
