"""GraphQL: operations, fragments and their selections."""

from tree_sitter import Node

from ...facts import CALL, CALLBACK, READ, TYPE, UNKNOWN, WHOLE, WRITE
from ..common.children import child
from ..common.extractor import on
from .extractor import GraphqlExtractor

_CLIENT_ONLY = ("client", "rest")  # directives under which a field is not asked of the server


@on("operation_definition")
def visit_operation(walk: GraphqlExtractor, node: Node) -> int:
    written, name = child(node, "operation_type"), child(node, "name")
    outer = walk.enter(walk.define(name, "function", node) if name else walk.owner, local=False)
    walk.visit(child(node, "variable_definitions"))
    _select(walk, node, walk.name_at(walk.text(written) if written else "query", 0, TYPE))
    walk.leave(outer)
    return UNKNOWN


@on("fragment_definition")
def visit_fragment(walk: GraphqlExtractor, node: Node) -> int:
    outer = walk.enter(walk.define(child(node, "fragment_name"), "function", node), local=False)
    visit_inline_fragment(walk, node)
    walk.leave(outer)
    return UNKNOWN


@on("inline_fragment")
def visit_inline_fragment(walk: GraphqlExtractor, node: Node) -> int:
    if not _is_client_only(walk, node):
        _select(walk, node, walk.visit(child(node, "type_condition")) or walk.selecting)
    return UNKNOWN


@on("fragment_name")
def visit_spread(walk: GraphqlExtractor, node: Node) -> int:
    return walk.unscoped(node, CALL)


@on("field")
def visit_selection(walk: GraphqlExtractor, node: Node) -> int:
    """An alias is no use of anything."""
    name = child(node, "name")
    if name is None or walk.text(name).startswith("__") or _is_client_only(walk, node):
        return UNKNOWN
    call = walk.member(walk.selecting, name, CALL)
    listed = walk.parts(child(node, "arguments"))
    passed = [(key, each) for each in listed if (key := child(each, "name"))]
    walk.terms[call].keywords = tuple([walk.text(key) for key, _ in passed])
    walk.terms[call].arguments = (UNKNOWN,) * len(passed)
    for position, (_, argument) in enumerate(passed):
        _read_value(walk, argument, walk.term(CALLBACK, call, (position, WHOLE)))
    _select(walk, node, call)
    return UNKNOWN


def _read_value(walk: GraphqlExtractor, node: Node, wanted: int) -> None:
    """The input fields and enum values in a value, which are members of the type that is wanted."""
    for part in walk.parts(node):
        if part.type == "enum_value":
            walk.member(wanted, part, READ)
        elif part.type == "object_field" and (name := child(part, "name")):
            _read_value(walk, part, walk.member(wanted, name, WRITE))
        elif part.type in ("value", "list_value", "object_value"):
            _read_value(walk, part, wanted)


def _select(walk: GraphqlExtractor, node: Node, value: int) -> None:
    outer, walk.selecting = walk.selecting, value
    walk.visit(child(node, "selection_set"))
    walk.selecting = outer


def _is_client_only(walk: GraphqlExtractor, node: Node) -> bool:
    listed = [*walk.parts(node), *walk.parts(child(node, "directives"))]
    names = [child(each, "name") for each in listed if each.type == "directive"]
    return any(name and walk.text(name) in _CLIENT_ONLY for name in names)
