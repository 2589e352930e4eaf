"""What is particular to GraphQL."""
