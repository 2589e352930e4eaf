"""The languages that have only a basic graph: definitions, plain imports, and uses by name."""
