"""What is particular to Razor."""
