"""The Model Context Protocol: serving our tools, and using the tools of others."""
