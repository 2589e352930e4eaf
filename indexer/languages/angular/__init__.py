"""What is particular to Angular's templates."""
