"""C++: names with `::` and `<>`."""

from tree_sitter import Node

from ...facts import CALL, CONSTRUCT, DECORATE, INHERIT, NAMESPACE, READ, SELF, TYPE, UNKNOWN
from ..c.extractor import CExtractor
from ..c.types import visit_type_name
from ..common.children import first_child
from ..common.extractor import on

_TEMPLATES = ("template_type", "template_function", "template_method")
CALLS = (CALL, CONSTRUCT, DECORATE)


@on("this")
def visit_this(walk: CExtractor, node: Node) -> int:
    return walk.term(SELF)


@on("namespace_identifier", role=True)
def visit_scope_name(walk: CExtractor, node: Node, role: int = READ) -> int:
    return visit_type_name(walk, node, role)


@on("qualified_identifier", *_TEMPLATES, role=True)
def visit_qualified(
    walk: CExtractor, node: Node, role: int = READ, inside: int | None = None
) -> int:
    """A name with its `::` and `<>`, looked up on `inside` if that is given."""
    kind = node.type
    if kind == "qualified_identifier":
        scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        outer = visit_qualified(walk, scope, TYPE, inside) if scope else walk.term(NAMESPACE)
        return visit_qualified(walk, name, role, outer) if name else walk.with_role(UNKNOWN, role)
    if kind in _TEMPLATES:
        role = role or (TYPE if kind == "template_type" else READ)
        generic = visit_qualified(walk, node.named_children[0], role, inside)
        if role in (TYPE, INHERIT):
            return walk.apply(generic, type_arguments(walk, node))
        arguments = type_arguments(walk, node)
        if role in CALLS:
            walk.terms[generic].type_arguments = arguments
        return generic
    if kind in ("dependent_name", "dependent_type") and node.named_child_count:
        return visit_qualified(walk, node.named_children[0], role, inside)
    if inside is None or not kind.endswith(("identifier", "_name")):
        return walk.visit_as(node, role)
    return walk.member(inside, node, role or (TYPE if kind == "type_identifier" else READ))


def type_arguments(walk: CExtractor, node: Node) -> tuple[int, ...]:
    return tuple(map(walk.visit, walk.parts(node.child_by_field_name("arguments"))))


@on("dependent_type", "decltype", role=True)
def visit_wrapped_type(walk: CExtractor, node: Node, role: int = READ) -> int:
    inner = first_child(node)
    if node.type == "decltype":
        return walk.with_role(walk.visit(inner), role)
    return walk.visit_as(inner, role or TYPE)
