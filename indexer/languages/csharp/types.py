"""C#: types as they are written, and the names that may be types."""

from tree_sitter import Node

from ...facts import CONSTRUCT, DECORATE, INHERIT, NAME, NULLABLE, READ, TUPLE, TYPE, UNKNOWN
from ..common.extractor import on
from .extractor import CSharpExtractor

_AS_TYPE = (TYPE, INHERIT, CONSTRUCT, DECORATE)
_KEYWORD_TYPES = {"string": "String", "object": "Object"}


@on("predefined_type")
def visit_predefined(walk: CSharpExtractor, node: Node) -> int:
    word = walk.text(node)
    return walk.builtin(_KEYWORD_TYPES.get(word) or f"_{word}")


@on("identifier", role=True)
def visit_identifier(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    if role not in _AS_TYPE:
        return walk.name(node, role)
    if walk.source[node.start_byte : node.end_byte] in (b"dynamic", b"var"):
        return walk.with_role(UNKNOWN, role)
    return walk.type_name(node, role)


@on("generic_name", role=True)
def visit_generic_name(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    return _with_written_arguments(walk, visit_identifier(walk, node.children[0], role), node, role)


def _with_written_arguments(walk: CSharpExtractor, term: int, name: Node, role: int) -> int:
    listed = name.children[-1]
    written = [walk.visit_as(part, TYPE) for part in walk.parts(listed)]
    arguments = written or [UNKNOWN] * (walk.text(listed).count(",") + 1)
    return walk.with_type_arguments(term, arguments, role)


def member_named(walk: CSharpExtractor, receiver: int, name: Node | None, role: int) -> int:
    if name is None:
        return walk.with_role(UNKNOWN, role)
    if name.type != "generic_name":
        return walk.member(receiver, name, role)
    return _with_written_arguments(walk, walk.member(receiver, name.children[0], role), name, role)


@on("qualified_name", role=True)
def visit_qualified_name(walk: CSharpExtractor, node: Node, role: int = TYPE) -> int:
    qualifier = walk.qualifier(node.child_by_field_name("qualifier"), role)
    return member_named(walk, qualifier, node.child_by_field_name("name"), role)


@on("alias_qualified_name", role=True)
def visit_alias_qualified(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    return member_named(walk, walk.namespace(""), node.child_by_field_name("name"), role)


@on("nullable_type", role=True)
def visit_nullable_type(walk: CSharpExtractor, node: Node, role: int = TYPE) -> int:
    written = visit_wrapped_type(walk, node, role)
    if not walk.names[written]:
        return written
    if not (term := walk.terms[written]).line:  # The term of a keyword is shared.
        written = walk.site(NAME, walk.names[written], 0, TYPE)
        walk.terms[written].arguments = term.arguments
    walk.terms[written].flags |= NULLABLE
    return written


@on("ref_type", "scoped_type", "default_expression", role=True)
def visit_wrapped_type(walk: CSharpExtractor, node: Node, role: int = TYPE) -> int:
    return walk.visit_as(node.child_by_field_name("type"), role if role in _AS_TYPE else TYPE)


@on("array_type")
def visit_array_type(walk: CSharpExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("rank"))
    return walk.builtin("_Array", walk.written(node))


@on("tuple_type")
def visit_tuple_type(walk: CSharpExtractor, node: Node) -> int:
    return walk.term(TUPLE, arguments=tuple([walk.written(part) for part in walk.parts(node)]))
