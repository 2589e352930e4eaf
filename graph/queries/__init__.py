"""Questions about a codebase, answered in Nodes and Sites. Graph turns these into answers."""
