"""Ruby: literals and operators."""

from tree_sitter import Node

from ...facts import CALL, GUARDED, MEMBER, SPREAD, UNKNOWN
from ..common.extractor import on
from .extractor import RubyExtractor
from .names import variable_or_call


@on("string", "delimited_symbol", "regex", "hash", "range")
def visit_composite(walk: RubyExtractor, node: Node) -> int:
    walk.descend(node)
    kind = node.type
    return walk.builtin({"delimited_symbol": "Symbol", "regex": "Regexp"}.get(kind, kind.title()))


@on("array")
def visit_array(walk: RubyExtractor, node: Node) -> int:
    return walk.builtin("Array", walk.union([walk.visit(item) for item in node.named_children]))


@on("pair")
def visit_pair(walk: RubyExtractor, node: Node) -> int:
    key, *value = walk.parts(node)
    if not value:  # `f(name:)` stands for `f(name: name)`
        return variable_or_call(walk, key)
    walk.visit(key)
    return walk.visit(value[0])


@on("element_reference")
def visit_element(walk: RubyExtractor, node: Node) -> int:
    whole, *keys = [walk.visit(part) for part in node.named_children]
    call = walk.site(MEMBER, "[]", node.start_point[0] + 1, CALL, whole) if whole else UNKNOWN
    if call:
        walk.terms[call].flags |= SPREAD
    return walk.union((call, walk.item(whole, 0))) if keys == [walk.builtin("Integer")] else call


@on("binary")
def visit_binary(walk: RubyExtractor, node: Node) -> int:
    first = walk.visit(node.child_by_field_name("left"))
    second = walk.visit(node.child_by_field_name("right"))
    operator = (node.child_by_field_name("operator") or node).type
    if operator in ("||", "or"):
        return walk.union((first, second))
    return second if operator in ("&&", "and") else UNKNOWN


@on("unary")
def visit_unary(walk: RubyExtractor, node: Node) -> int:
    guard = walk.guard
    if walk.source.startswith(b"defined?", node.start_byte):
        walk.guard = GUARDED
    walk.descend(node)
    walk.guard = guard
    return UNKNOWN
