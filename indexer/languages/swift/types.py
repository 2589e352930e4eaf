"""Swift: types as they are written. An optional is treated as the type that it wraps."""

from tree_sitter import Node

from ...facts import CALL, CLASS_OF, FUNCTION, SELF, TUPLE, TYPE, UNKNOWN
from ..common.extractor import on
from .extractor import SwiftExtractor


@on("user_type", role=True)
def visit_user_type(walk: SwiftExtractor, node: Node, role: int = TYPE) -> int:
    parts = walk.parts(node)
    names = [part for part in parts if part.type == "type_identifier"]
    value = UNKNOWN
    for part in parts:
        text = walk.text(part)
        if part.type == "type_arguments":
            arguments = walk.visit_parts(part)
            if role == CALL:
                walk.terms[value].type_arguments = tuple(filter(None, arguments))
            else:
                is_optional = walk.names[value] == "Optional" and arguments
                value = arguments[0] if is_optional else walk.apply(value, arguments)
        elif text == "()":  # respelled as a name
            value = walk.term(TUPLE)
        elif part == parts[0]:
            used = role if len(names) == 1 else TYPE
            value = (
                walk.with_role(walk.term(SELF), used) if text == "Self" else walk.name(part, used)
            )
        elif text in ("Type", "Protocol"):
            value = walk.with_role(walk.term(CLASS_OF, value), role)
        else:
            value = walk.member(value, part, role if part == names[-1] else TYPE)
    return value or walk.with_role(UNKNOWN, role)


@on("type_annotation", "optional_type", "opaque_type", "existential_type", "tuple_type_item")
@on("try_expression", "interpolated_expression", "parameter", "lambda_parameter")
@on("unsafe_expression", "consume_expression")
def visit_last_part(walk: SwiftExtractor, node: Node) -> int:
    parts = walk.parts(node)
    is_only_name = node.type.endswith("parameter") and parts and "identifier" in parts[-1].type
    return walk.visit(parts[-1]) if parts and not is_only_name else UNKNOWN


@on("metatype")
def visit_metatype(walk: SwiftExtractor, node: Node) -> int:
    return walk.term(CLASS_OF, visit_last_part(walk, node))


@on("protocol_composition_type")
def visit_composition(walk: SwiftExtractor, node: Node) -> int:
    return walk.union(walk.visit_parts(node))


@on("array_type", "dictionary_type")
def visit_collection_type(walk: SwiftExtractor, node: Node) -> int:
    arguments = [walk.visit(part) for part in walk.parts(node) if part.type != "type_modifiers"]
    return walk.builtin("Array" if node.type == "array_type" else "Dictionary", *arguments)


@on("tuple_type", "tuple_expression")
def visit_tuple(walk: SwiftExtractor, node: Node) -> int:
    values = node.children_by_field_name("element" if node.type == "tuple_type" else "value")
    items = tuple([walk.visit(part) for part in values or walk.parts(node)])
    return items[0] if len(items) == 1 else walk.term(TUPLE, arguments=items)


@on("function_type")
def visit_function_type(walk: SwiftExtractor, node: Node) -> int:
    listed = node.child_by_field_name("params")
    parameters = tuple(walk.visit_parts(listed))
    return walk.term(FUNCTION, visit_last_part(walk, node), parameters)
