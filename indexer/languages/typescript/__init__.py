"""What is particular to TypeScript."""
