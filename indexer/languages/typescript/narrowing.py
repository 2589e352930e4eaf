"""TypeScript and JavaScript: the types that `instanceof` proves for local variables."""

from tree_sitter import Node

from ...facts import INHERIT
from .extractor import TypeScriptExtractor


def narrow(walk: TypeScriptExtractor, condition: Node | None) -> dict[str, int]:
    """Retype the locals that a visited condition tests. Gives the scope to go back to."""
    scope = walk.scope
    if condition and walk.source.find(b"instanceof", *condition.byte_range) > 0:
        walk.scope = scope | proved_types(walk, condition)
    return scope


def proved_types(walk: TypeScriptExtractor, condition: Node) -> dict[str, int]:
    parts = walk.parts(condition)
    if condition.type == "parenthesized_expression" and parts:
        return proved_types(walk, parts[0])
    if len(parts) != 2:
        return {}
    if (operator := walk.operator(condition)) == "&&":
        return proved_types(walk, parts[0]) | proved_types(walk, parts[1])
    is_name = parts[1].type in ("identifier", "member_expression")
    if operator != "instanceof" or not is_name or walk.text(parts[0]) not in walk.scope:
        return {}
    first = len(walk.terms)
    instance = walk.visit_as(parts[1], INHERIT)
    walk.drop_sites(first)
    return {walk.text(parts[0]): instance}
