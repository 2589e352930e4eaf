"""For grammars that give their nodes no field names."""

from tree_sitter import Node


def child(node: Node | None, kind: str) -> Node | None:
    """The first of that kind."""
    return next((each for each in node.named_children if each.type == kind), None) if node else None
