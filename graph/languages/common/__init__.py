"""What the packages of all languages are built from."""
