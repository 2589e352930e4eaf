"""Go: expressions. Indexing and receiving become methods of the stubs."""

import re

from tree_sitter import Node

from ...facts import CALL, READ, SPREAD, TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import first_value, on
from .extractor import GoExtractor
from .types import PREDECLARED, type_arguments

_GIVE_THEIR_ARGUMENT = ("append", "make", "new")
_BUILTINS = PREDECLARED | {*_GIVE_THEIR_ARGUMENT, "len", "cap", "panic"}
_PLAIN_DATA = re.compile(rb'(?:[\s,:{}.+-]++|\d\w*+|"(?:[^"\\\n]++|\\.)*+"|//.*+|true\b|false\b)*+')


@on("call_expression")
def visit_call(walk: GoExtractor, node: Node) -> int:
    count = node.child_count
    callee, passed = node.child(0), node.child(count - 1)
    if callee.type == "identifier":
        name = walk.text(callee)
        if name in _BUILTINS and name not in walk.scope:
            first = first_value(walk.visit_parts(passed))
            return first if name in _GIVE_THEIR_ARGUMENT else UNKNOWN
    call = walk.visit_as(callee, CALL)
    if count > 2:
        walk.terms[call].type_arguments = type_arguments(walk, node)
    if not passed.named_child_count or not (values := walk.parts(passed)):
        return call
    last = values[-1].type
    # One call can supply all the arguments of another.
    spread = last == "variadic_argument" or (len(values) == 1 and last == "call_expression")
    return walk.pass_arguments(call, values, flags=SPREAD if spread else 0)


@on("type_conversion_expression", "type_assertion_expression")
def visit_conversion(walk: GoExtractor, node: Node) -> int:
    written, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
    is_conversion = node.type == "type_conversion_expression"
    if is_conversion and written and operand and written.type == "generic_type":
        # The grammar cannot tell `f[T](x)` from a conversion, nor from `table[key](x)`.
        name = written.child_by_field_name("type")
        if name and walk.scope.get(walk.text(name), -1) >= 0:
            walk.descend(node.child_by_field_name("type") or node)
            return walk.pass_arguments(walk.with_role(UNKNOWN, CALL), [operand])
        return walk.pass_arguments(walk.visit_as(written, CALL), [operand], flags=SPREAD)
    walk.visit(operand)
    return walk.visit_as(written, TYPE)


@on("index_expression", role=True)
def visit_index(walk: GoExtractor, node: Node, role: int = READ) -> int:
    operand, index = node.child(0), node.child_by_field_name("index")
    if role == CALL and index and walk.text(index) in PREDECLARED:
        return walk.visit_as(operand, CALL)
    whole = walk.visit(operand)
    walk.visit(index)
    return walk.with_role(walk.step(whole, "_at"), role)


@on("parenthesized_expression", "slice_expression")
def visit_first_operand(walk: GoExtractor, node: Node) -> int:
    value = first_value([walk.visit(child) for child in node.named_children])
    return walk.type_of(value) if node.type == "slice_expression" else value


@on("binary_expression")
def visit_binary(walk: GoExtractor, node: Node) -> int:
    count = node.child_count
    first, last = node.child(0), node.child(count - 1)
    left = walk.handlers[first.kind_id](walk, first)
    if count > 3:  # Besides the operator, there is a comment or broken code.
        for child in node.named_children[1:-1]:
            walk.visit(child)
    right = walk.handlers[last.kind_id](walk, last)
    if not (left or right):
        return UNKNOWN
    typed = walk.type_of(left) or walk.type_of(right)
    if walk.operator(node) == "+":
        return constants.joined(walk, (left, right), node, typed)
    return typed


@on("interpreted_string_literal", "raw_string_literal")
def visit_string(walk: GoExtractor, node: Node) -> int:
    return constants.string(walk, node, UNKNOWN)


@on("unary_expression")
def visit_unary(walk: GoExtractor, node: Node) -> int:
    value = walk.visit(node.child(node.child_count - 1))
    receives = value and walk.source.startswith(b"<-", node.start_byte)
    return walk.step(value, "_at") if receives else value


@on("composite_literal")
def visit_composite(walk: GoExtractor, node: Node) -> int:
    built = walk.visit_as(node.child(0), TYPE)
    return _read_elements(walk, node.child(node.child_count - 1), built)


def _read_elements(walk: GoExtractor, body: Node, built: int) -> int:
    """A name before a colon is a field, except in a map or a slice."""
    start, end = body.byte_range
    if end - start > constants.LONGEST_VALUE and _PLAIN_DATA.fullmatch(walk.source, start, end):
        return built  # Generated tables can be most of a project's nodes.
    has_fields = walk.names[built] not in ("_map", "_slice")
    element_type = UNKNOWN
    words: list[str | None] = []
    values: list[int] = []
    for element in walk.parts(body):
        word, field = None, UNKNOWN
        if element.type == "keyed_element":
            key, element = element.child(0).child(0), element.child(element.child_count - 1)
            if has_fields and key.type == "identifier":
                field = walk.member(built, key, WRITE)
                word = walk.names[field]
            else:
                word = constants.text_of(walk, walk.visit(key))
        value = element.child(0) if element.child_count == 1 else element
        if value.type == "literal_value":
            element_type = element_type or walk.step(built, "_at")
            held = _read_elements(walk, value, element_type)
        else:
            held = walk.handlers[value.kind_id](walk, value)
        if field and held:
            walk.terms[field].arguments = (held,)
        words.append(word)
        values.append(held)
    if words.count(None) < len(words):
        return constants.mapping(walk, zip(words, values, strict=True), body, built)
    return constants.listed(walk, values, body, built) if values else built


@on("literal_value")
def visit_untyped_literal(walk: GoExtractor, node: Node) -> int:
    return _read_elements(walk, node, UNKNOWN)
