"""What is particular to Svelte."""
