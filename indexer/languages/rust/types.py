"""Rust: types as they are written."""

from tree_sitter import Node

from ...facts import FUNCTION, INHERIT, TUPLE, TYPE, UNKNOWN
from ..common.extractor import on
from .extractor import RustExtractor
from .paths import read_qualifier


@on("primitive_type")
def visit_primitive(walk: RustExtractor, node: Node) -> int:
    text = walk.text(node)
    return walk.builtin("Str" if text == "str" else text)


@on("reference_type", "pointer_type", "higher_ranked_trait_bound", "type_binding", role=True)
def visit_wrapped_type(walk: RustExtractor, node: Node, role: int = TYPE) -> int:
    return walk.visit_as(node.child_by_field_name("type"), role)


@on("dynamic_type", "abstract_type")
def visit_trait_type(walk: RustExtractor, node: Node) -> int:
    return walk.visit_as(node.child_by_field_name("trait"), TYPE)


@on("bracketed_type", "qualified_type")
def visit_qualified_type(walk: RustExtractor, node: Node) -> int:
    """In `<T as Trait>`, a type parameter may not be bounded by the trait."""
    types = [walk.visit_as(part, TYPE) for part in walk.parts(node)]
    return next((found for found in types if walk.terms[found].role == TYPE), UNKNOWN)


@on("generic_type", "generic_type_with_turbofish", role=True)
def visit_generic_type(walk: RustExtractor, node: Node, role: int = TYPE) -> int:
    name = node.child_by_field_name("type")
    generic = read_qualifier(walk, name) if name and role == TYPE else walk.visit_as(name, role)
    arguments = type_arguments(walk, node)
    return walk.apply(generic, arguments) if arguments and role in (TYPE, INHERIT) else generic


def type_arguments(walk: RustExtractor, node: Node) -> list[int]:
    written = walk.parts(node.child_by_field_name("type_arguments"))
    return [walk.visit_as(part, TYPE) for part in written if part.type != "lifetime"]


def collected_type(walk: RustExtractor, node: Node, element: int) -> int:
    """The type that `collect` makes of such elements, with each `_` filled in."""
    if node.type != "generic_type":
        return element if walk.text(node) == "_" else walk.visit_as(node, TYPE)
    generic = walk.visit_as(node.child_by_field_name("type"), TYPE)
    name, arguments = walk.names[generic], []
    for at, written in enumerate(walk.parts(node.child_by_field_name("type_arguments"))):
        is_split = name.endswith(("Result", "Option", "Map"))
        arguments.append(
            collected_type(walk, written, walk.item(element, at) if is_split else element)
        )
    return walk.apply(generic, arguments)


@on("array_type")
def visit_array_type(walk: RustExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("length"))
    return walk.builtin("Slice", walk.visit_as(node.child_by_field_name("element"), TYPE))


@on("tuple_type")
def visit_tuple_type(walk: RustExtractor, node: Node) -> int:
    items = tuple([walk.visit_as(part, TYPE) for part in walk.parts(node)])
    is_parenthesized = len(items) == 1 and node.child_count == 3
    return items[0] if is_parenthesized else walk.term(TUPLE, arguments=items)


@on("function_type")
def visit_function_type(walk: RustExtractor, node: Node) -> int:
    parameters = [
        walk.visit_as(part.child_by_field_name("type") if part.type == "parameter" else part, TYPE)
        for part in walk.parts(node.child_by_field_name("parameters"))
    ]
    result = walk.visit_as(node.child_by_field_name("return_type"), TYPE)
    return walk.term(FUNCTION, result, tuple(parameters))


@on("bounded_type", "trait_bounds")
def visit_bounds(walk: RustExtractor, node: Node) -> int:
    return all_of(walk, [walk.visit_as(part, TYPE) for part in walk.parts(node)])


def all_of(walk: RustExtractor, bounds: list[int]) -> int:
    """Beside a function type, the other bounds are markers such as `Send`."""
    callables = [bound for bound in bounds if walk.terms[bound].op == FUNCTION]
    return callables[0] if callables else walk.union(bounds)
