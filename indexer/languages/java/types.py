"""Java: types as they are written, and the parameters and variables that declare them."""

from tree_sitter import Node

from ...facts import REST, TYPE, UNKNOWN, Parameter
from ..common.extractor import first_value, on
from .extractor import JavaExtractor

_PRIMITIVES = frozenset(("boolean", "byte", "char", "short", "int", "long", "float", "double"))


@on("integral_type", "floating_point_type")
def visit_primitive(walk: JavaExtractor, node: Node) -> int:
    return walk.builtin(walk.text(node))


@on("type_identifier", role=True)
def visit_type_identifier(walk: JavaExtractor, node: Node, role: int = TYPE) -> int:
    if node.end_byte - node.start_byte == 3 and walk.source.startswith(b"var", node.start_byte):
        return walk.with_role(UNKNOWN, role)
    return walk.type_name(node, role)


@on("scoped_type_identifier", "scoped_identifier", role=True)
def visit_scoped_type(walk: JavaExtractor, node: Node, role: int = TYPE) -> int:
    parts = walk.parts(node)
    return walk.member(walk.qualifier(parts[0], role), parts[-1], role) if parts else UNKNOWN


@on("generic_type", role=True)
def visit_generic_type(walk: JavaExtractor, node: Node, role: int = TYPE) -> int:
    parts = node.named_children
    generic = walk.visit_as(parts[0], role)
    return walk.with_type_arguments(generic, walk.visit_parts(parts[-1]), role)


@on("annotated_type", "wildcard", role=True)
def visit_wrapped_type(walk: JavaExtractor, node: Node, role: int = TYPE) -> int:
    """A wildcard is read as its bound."""
    found = UNKNOWN
    for part in walk.parts(node):
        is_annotation = part.type.endswith("annotation")
        value = walk.visit(part) if is_annotation else walk.visit_as(part, role)
        found = found if is_annotation else value
    return found


@on("array_type", "array_creation_expression")
def visit_array_type(walk: JavaExtractor, node: Node) -> int:
    field = node.child_by_field_name
    found = walk.visit(field("element") or field("type"))
    for dimensions in node.children_by_field_name("dimensions"):
        if dimensions.type == "dimensions":
            found = with_dimensions(walk, found, dimensions)
        else:
            walk.descend(dimensions)
            found = array_of(walk, found)
    walk.visit(field("value"))
    return found


def with_dimensions(walk: JavaExtractor, element: int, dimensions: Node | None) -> int:
    for _ in range(walk.text(dimensions).count("[") if dimensions else 0):
        element = array_of(walk, element)
    return element


def array_of(walk: JavaExtractor, element: int) -> int:
    """An array of primitives is a type of its own, since it converts to no other array."""
    name = walk.names[element]
    return walk.builtin(f"_{name}s") if name in _PRIMITIVES else walk.builtin("_Array", element)


def declared_type(walk: JavaExtractor, node: Node) -> int:
    """The node's `type`; UNKNOWN for `var`."""
    written = node.child_by_field_name("type")
    return walk.handlers[written.kind_id](walk, written) if written else UNKNOWN


def read_parameters(
    walk: JavaExtractor, node: Node | None
) -> tuple[tuple[Parameter, ...], list[tuple[str, int]]]:
    """The parameters, and what their names stand for in the body."""
    found: list[Parameter] = []
    bound: list[tuple[str, int]] = []
    for item in node.named_children if node else ():
        if (kind := item.type) == "formal_parameter":
            name, declared = read_variable(walk, item)
            found.append(Parameter(name, declared))
            bound.append((name, declared))
        elif kind == "spread_parameter" and (parts := walk.parts(item)):
            types = [(part.type, walk.visit(part)) for part in parts[:-1]]
            types = [v for k, v in types if not k.endswith(("modifiers", "annotation"))]
            found.append(Parameter(walk.text(parts[-1]), first_value(types), REST))
            bound.append((found[-1].name, array_of(walk, found[-1].type)))
    return tuple(found), bound


def read_variable(walk: JavaExtractor, node: Node) -> tuple[str, int]:
    """The name and declared type of a parameter, a resource or a loop variable."""
    declared, name = declared_type(walk, node), node.child_by_field_name("name")
    if node.named_child_count > 2:
        declared = with_dimensions(walk, declared, node.child_by_field_name("dimensions"))
        if (first := node.named_child(0)) and first.type == "modifiers":
            walk.descend(first)
    return walk.text(name) if name else "", declared


def read_type_body(walk: JavaExtractor, body: Node | None) -> None:
    if body is None:
        return
    if walk.scope:  # its fields hide the local variables around it
        for member in body.named_children:
            for declarator in member.children_by_field_name("declarator"):
                if name := declarator.child_by_field_name("name"):
                    walk.scope.pop(walk.text(name), None)
    walk.descend(body)
