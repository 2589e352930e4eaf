"""HTTP clients and child processes, for the providers and for MCP."""
