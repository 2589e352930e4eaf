"""Read-only tools, their ledger, and the models that use them. No pull requests here."""
