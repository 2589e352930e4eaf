"""Find a node's child where the grammar gives it no field name."""

from tree_sitter import Node


def child(node: Node | None, kind: str) -> Node | None:
    """The first of that kind."""
    return next((each for each in node.named_children if each.type == kind), None) if node else None


def first_child(node: Node) -> Node | None:
    """The first named child, which may be a comment."""
    return node.named_child(0) if node.named_child_count else None
