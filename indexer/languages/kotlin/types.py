"""Kotlin: types as they are written."""

from tree_sitter import Node

from ...facts import FUNCTION, TYPE, UNKNOWN
from ..common.extractor import on
from .extractor import KotlinExtractor

TYPE_NODES = frozenset(
    ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
)


@on("user_type", role=True)
def visit_user_type(walk: KotlinExtractor, node: Node, role: int = TYPE) -> int:
    parts, term = node.named_children, UNKNOWN
    if len(parts) == 1:
        return walk.type_name(parts[0], role)
    words = [part for part in parts if part.type == "type_identifier"]
    for word in words:
        own = role if word is words[-1] else TYPE
        term = walk.member(term, word, own) if term else walk.type_name(word, own)
    if term and parts[-1].type == "type_arguments":
        return walk.with_type_arguments(term, type_arguments(walk, parts[-1]), role)
    return term


def type_arguments(walk: KotlinExtractor, node: Node) -> tuple[int, ...]:
    return tuple([type_in(walk, part) for part in walk.parts(node)])


@on("nullable_type", "parenthesized_type", "not_nullable_type", "receiver_type", "parameter")
def type_in(walk: KotlinExtractor, node: Node) -> int:
    """The first type among a node's parts."""
    for part in node.named_children:
        if part.type in TYPE_NODES:
            return walk.handlers[part.kind_id](walk, part)
    return UNKNOWN


@on("function_type")
def visit_function_type(walk: KotlinExtractor, node: Node) -> int:
    parts = walk.by_kind(node)
    listed = walk.parts(parts.get("function_type_parameters"))
    taken = [walk.visit(part) for part in listed if part.type != "type_modifiers"]
    function = walk.term(FUNCTION, walk.visit(node.children[-1]), tuple(taken))
    if receiver := parts.get("receiver_type"):
        extended = walk.visit(receiver)
        walk.terms[function].type_arguments = (extended,)
    return function
