"""Go: types as they are written. Slices, maps and channels are types of the stubs."""

from tree_sitter import Node

from ...facts import INHERIT, READ, TYPE
from ..common.extractor import on
from .extractor import GoExtractor

_NUMBERS = [f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)]
_NUMBERS += ["uintptr", "byte", "rune", "float32", "float64", "complex64", "complex128"]
PREDECLARED = frozenset([*_NUMBERS, "string", "bool", "error", "any", "comparable"])


def type_arguments(walk: GoExtractor, node: Node) -> tuple[int, ...]:
    listed = walk.parts(node.child_by_field_name("type_arguments"))
    return tuple([walk.visit_as(item, TYPE) for item in listed])


@on("type_identifier", role=True)
def visit_type_name(walk: GoExtractor, node: Node, role: int = READ) -> int:
    name = walk.text(node)
    if name in PREDECLARED and name not in walk.scope:
        return walk.with_role(walk.builtin(name), role)
    return walk.name(node, role or TYPE)


@on("qualified_type", role=True)
def visit_qualified_type(walk: GoExtractor, node: Node, role: int = READ) -> int:
    package, name = node.child(0), node.child(node.child_count - 1)
    return walk.member(walk.name(package), name, role or TYPE)


@on("generic_type", role=True)
def visit_generic_type(walk: GoExtractor, node: Node, role: int = READ) -> int:
    generic = walk.visit_as(node.child_by_field_name("type"), role or TYPE)
    arguments = type_arguments(walk, node)
    if role in (READ, TYPE, INHERIT):
        return walk.apply(generic, arguments)
    walk.terms[generic].type_arguments = arguments
    return generic


@on("pointer_type", "parenthesized_type", "negated_type", role=True)
@on("type_elem", "type_constraint", role=True)
def visit_transparent_type(walk: GoExtractor, node: Node, role: int = READ) -> int:
    role = INHERIT if role == INHERIT else TYPE
    if node.named_child_count == 1:
        return walk.visit_as(node.named_child(0), role)
    return walk.union([walk.visit_as(inner, role) for inner in node.named_children])


@on("slice_type", "array_type", "implicit_length_array_type")
def visit_slice_type(walk: GoExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("length"))
    return walk.builtin("_slice", walk.visit_as(node.child(node.child_count - 1), TYPE))


@on("map_type", "channel_type")
def visit_keyed_type(walk: GoExtractor, node: Node) -> int:
    types = [walk.visit_as(inner, TYPE) for inner in walk.parts(node)]
    return walk.builtin("_map" if node.type == "map_type" else "_channel", *types)
