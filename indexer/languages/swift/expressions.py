"""Swift: literals and operators."""

from tree_sitter import Node

from ...facts import READ, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import on
from .extractor import SwiftExtractor
from .names import OPERATIONS, TESTS, read_operand
from .types import visit_last_part

_STRING_PARTS = ("line_str_text", "multi_line_str_text", "str_escaped_char", "raw_str_part")
_STRING_PARTS += ("raw_str_end_part",)


@on("line_string_literal", "multi_line_string_literal", "raw_string_literal")
def visit_string(walk: SwiftExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("String"), _STRING_PARTS)


@on("postfix_expression")
def visit_postfix(walk: SwiftExtractor, node: Node) -> int:
    return read_operand(walk, node.child_by_field_name("target"), READ)


@on(*TESTS, *OPERATIONS, "nil_coalescing_expression")
def visit_binary(walk: SwiftExtractor, node: Node) -> int:
    values: list[int] = []
    for part in walk.parts(node):
        values.append(walk.visit_expecting(part, values[0] if values else UNKNOWN))
    kind = node.type
    if kind in TESTS:
        return walk.builtin("Bool")
    return UNKNOWN if "range" in kind else next(filter(None, values), UNKNOWN)


@on("ternary_expression")
def visit_ternary(walk: SwiftExtractor, node: Node) -> int:
    offset, expected = walk.expected
    expected = expected if offset == node.start_byte else UNKNOWN
    return walk.union([walk.visit_expecting(part, expected) for part in walk.parts(node)][1:])


@on("as_expression")
def visit_cast(walk: SwiftExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("expr"))
    return visit_last_part(walk, node)


@on("array_literal")
def visit_array(walk: SwiftExtractor, node: Node) -> int:
    offset, expected = walk.expected
    element = walk.item(expected, 0) if offset == node.start_byte else UNKNOWN
    values = [walk.visit_expecting(part, element) for part in walk.parts(node)]
    return walk.builtin("Array", walk.union(values))


@on("assignment")
def visit_assignment(walk: SwiftExtractor, node: Node) -> int:
    target = walk.first_part(node.child_by_field_name("target"))
    walk.visit_expecting(node.child_by_field_name("result"), walk.visit_as(target, WRITE))
    return UNKNOWN
