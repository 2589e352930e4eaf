"""Dart: patterns, which bind locals to the parts of a value."""

from tree_sitter import Node

from ...facts import READ, UNKNOWN
from ..common.extractor import on
from .chains import Chain, chains, first_type, is_type, named_chains, visit_chain
from .extractor import DartExtractor


def is_pattern(chain: Chain) -> bool:
    return chain[0].type.endswith("_pattern")


def bind(walk: DartExtractor, chain: Chain, value: int, declares: bool = False) -> None:
    """With `declares`, a bare name is a new local, and no constant."""
    node = chain[0]
    if not is_pattern(chain):
        visit_chain(walk, chain)
        return
    parts = named_chains(node)
    is_name = declares and node.type == "constant_pattern"
    if node.type == "variable_pattern" or is_name:
        declared = first_type(walk, parts)
        if parts:
            walk.scope[walk.text(parts[-1][0])] = declared or value
    elif node.type in ("object_pattern", "record_pattern"):
        is_object = node.type == "object_pattern"
        _bind_fields(walk, node, first_type(walk, parts) if is_object else value, declares)
    else:
        if node.type == "list_pattern":
            value = walk.step(value, "first", READ)
        elif node.type in ("cast_pattern", "map_pattern", "rest_pattern"):
            value = first_type(walk, parts)
        for part in parts:
            if not is_type(part):
                bind(walk, part, value, declares)


def _bind_fields(walk: DartExtractor, node: Node, whole: int, declares: bool) -> None:
    """Of `A(name: pattern, :var name)` and `(first, name: pattern)`."""
    label, is_named, position = None, False, 0
    for chain in chains(node.children):
        head = chain[0]
        if head.type == ",":
            label, is_named, position = None, False, position + (not is_named)
        elif head.type == ":":
            is_named = True
        elif head.type == "identifier" and not is_named:
            label = head
        elif head.is_named and not is_type(chain):
            name = label or _variable_in(head)
            if not is_named:
                value = walk.item(whole, position)
            elif name and node.type == "object_pattern":
                value = walk.member(whole, name)
            else:
                value = UNKNOWN
            bind(walk, chain, value, declares)


def _variable_in(pattern: Node) -> Node | None:
    inner = [part for part in pattern.named_children if part.type.endswith("_pattern")]
    if inner:
        return _variable_in(inner[0])
    return next((part for part in pattern.named_children if part.type == "identifier"), None)


def read_case(walk: DartExtractor, parts: list[Chain], subject: int) -> int:
    """Visit the patterns, guard and body of a case, for the value of its last part."""
    value = UNKNOWN
    for chain in parts:
        if is_pattern(chain):
            bind(walk, chain, subject)
        elif chain[0].is_named:
            value = visit_chain(walk, chain)
    return value


@on("pattern_variable_declaration", "pattern_assignment")
def visit_destructuring(walk: DartExtractor, node: Node) -> int:
    parts = named_chains(node)
    value = visit_chain(walk, parts[-1]) if parts else UNKNOWN
    for pattern in filter(is_pattern, parts[:-1]):
        bind(walk, pattern, value, declares=node.type == "pattern_variable_declaration")
    return value
