"""What is particular to ERB."""
