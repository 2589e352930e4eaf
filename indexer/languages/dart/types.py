"""Dart: function types, record types and type parameters."""

from tree_sitter import Node

from ...facts import FUNCTION, TUPLE, UNKNOWN
from ..common.extractor import on
from .chains import first_type, last_value, named_chains, values
from .extractor import DartExtractor

_GROUPS = ("optional_parameter_types", "optional_positional_parameter_types")
_GROUPS += ("named_parameter_types",)


@on("function_type")
def visit_function_type(walk: DartExtractor, node: Node) -> int:
    """In `R Function(A) Function(B)`, the first function is the result of the second."""
    parts = named_chains(node)
    found = first_type(walk, parts)
    lists = [chain[0] for chain in parts if chain[0].type == "parameter_type_list"]
    for listed in lists:
        found = walk.term(FUNCTION, found, tuple(_parameter_types(walk, listed)))
    return found if lists else UNKNOWN


def _parameter_types(walk: DartExtractor, node: Node) -> list[int]:
    found: list[int] = []
    for part in walk.parts(node):
        found += _parameter_types(walk, part) if part.type in _GROUPS else [walk.visit(part)]
    return found


@on("normal_parameter_type", "typed_identifier", "record_type_field", "record_type_named_field")
def visit_typed_name(walk: DartExtractor, node: Node) -> int:
    parts = named_chains(node)
    if parts and parts[-1][0].type == "typed_identifier":
        return walk.visit(parts[-1][0])
    return first_type(walk, parts)


@on("record_type")
def visit_record_type(walk: DartExtractor, node: Node) -> int:
    return walk.term(TUPLE, arguments=tuple(values(walk, node)))


def read_generics(walk: DartExtractor, index: int, node: Node) -> None:
    """Bind the type parameters among a declaration's children."""
    for written in node.named_children:
        if written.type == "type_parameters":
            declared = [{part.type: part for part in item.children} for item in walk.parts(written)]
            names = [parts.get("type_identifier") for parts in declared]
            walk.add_generics(index, [walk.text(name) if name else "" for name in names])
            bounds = [last_value(walk, parts.get("type_bound")) for parts in declared]
            walk.definitions[index].generics = tuple(bounds)
