"""What the extractors of all languages are built from."""
