"""Ruby: literals and operators."""

from tree_sitter import Node

from ...facts import CALL, GUARDED, MEMBER, SPREAD, UNKNOWN
from ..common import constants
from ..common.extractor import on
from .extractor import RubyExtractor
from .names import variable_or_call


@on("regex", "range")
def visit_composite(walk: RubyExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("Regexp" if node.type == "regex" else "Range")


@on("string", "bare_string", "delimited_symbol", "bare_symbol")
def visit_string(walk: RubyExtractor, node: Node) -> int:
    typed = walk.builtin("Symbol" if node.type.endswith("symbol") else "String")
    return constants.string(walk, node, typed, ("string_content", "escape_sequence"))


@on("interpolation")
def visit_interpolation(walk: RubyExtractor, node: Node) -> int:
    return walk.last_value(node)


@on("simple_symbol")
def visit_symbol(walk: RubyExtractor, node: Node) -> int:
    return constants.text(walk, walk.text(node)[1:], node, walk.builtin("Symbol"))


@on("true", "false")
def visit_truth(walk: RubyExtractor, node: Node) -> int:
    return constants.truth(walk, node)


@on("string_array", "symbol_array")
def visit_words(walk: RubyExtractor, node: Node) -> int:
    return constants.listed(walk, walk.visit_parts(node), node, walk.builtin("Array"))


@on("hash")
def visit_hash(walk: RubyExtractor, node: Node) -> int:
    entries = [read_entry(walk, item) for item in walk.parts(node)]
    return constants.mapping(walk, entries, node, walk.builtin("Hash"))


def read_entry(walk: RubyExtractor, item: Node) -> tuple[str | None, int]:
    """The key, if it is written out, and the value."""
    if item.type != "pair":
        return None, walk.visit(item)
    key, *value = walk.parts(item)
    word = (
        walk.text(key)
        if key.type == "hash_key_symbol"
        else constants.text_of(walk, walk.visit(key))
    )
    # `f(name:)` stands for `f(name: name)`
    return word, walk.visit(value[0]) if value else variable_or_call(walk, key)


@on("array")
def visit_array(walk: RubyExtractor, node: Node) -> int:
    items = walk.visit_parts(node)
    typed = walk.builtin("Array", walk.union(map(walk.type_of, items)))
    return constants.listed(walk, items, node, typed)


@on("pair")
def visit_pair(walk: RubyExtractor, node: Node) -> int:
    return read_entry(walk, node)[1]


@on("element_reference")
def visit_element(walk: RubyExtractor, node: Node) -> int:
    whole, *keys = [walk.visit(part) for part in node.named_children]
    call = walk.site(MEMBER, "[]", node.start_point[0] + 1, CALL, whole) if whole else UNKNOWN
    if call:
        walk.terms[call].flags |= SPREAD
        walk.terms[call].arguments = tuple(keys)
    return walk.union((call, walk.item(whole, 0))) if keys == [walk.builtin("Integer")] else call


@on("binary")
def visit_binary(walk: RubyExtractor, node: Node) -> int:
    first = walk.visit(node.child_by_field_name("left"))
    second = walk.visit(node.child_by_field_name("right"))
    operator = (node.child_by_field_name("operator") or node).type
    if operator in ("||", "or"):
        return walk.union((first, second))
    if operator == "+":
        return constants.joined(walk, (first, second), node, UNKNOWN)
    return second if operator in ("&&", "and") else UNKNOWN


@on("unary")
def visit_unary(walk: RubyExtractor, node: Node) -> int:
    guard = walk.guard
    if walk.source.startswith(b"defined?", node.start_byte):
        walk.guard = GUARDED
    walk.descend(node)
    walk.guard = guard
    return UNKNOWN
