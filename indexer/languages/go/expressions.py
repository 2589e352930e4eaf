"""Go: expressions. Indexing and receiving become methods of the stubs."""

import re

from tree_sitter import Node

from ...facts import CALL, READ, SPREAD, TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import on
from .extractor import GoExtractor
from .statements import note_written
from .types import PREDECLARED, type_arguments

_GIVE_THEIR_ARGUMENT = ("append", "make", "new")
_BUILTINS = PREDECLARED | {*_GIVE_THEIR_ARGUMENT, "len", "cap", "panic"}
_PLAIN_DATA = re.compile(rb'(?:[\s,:{}.+-]++|\d\w*+|"(?:[^"\\\n]++|\\.)*+"|//.*+|true\b|false\b)*+')


@on("call_expression")
def visit_call(walk: GoExtractor, node: Node) -> int:
    callee, *middle, passed = node.named_children
    values = walk.parts(passed)
    if callee.type == "identifier":
        name = walk.text(callee)
        if name in _BUILTINS and name not in walk.scope:
            first, *_ = [walk.visit(value) for value in values] or [UNKNOWN]
            return first if name in _GIVE_THEIR_ARGUMENT else UNKNOWN
    call = walk.visit_as(callee, CALL)
    if middle:
        walk.terms[call].type_arguments = type_arguments(walk, node)
    last = values[-1].type if values else ""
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
    operand, index = node.child_by_field_name("operand"), node.child_by_field_name("index")
    if role == CALL and index and walk.text(index) in PREDECLARED:
        return walk.visit_as(operand, CALL)
    whole = walk.visit(operand)
    walk.visit(index)
    return walk.with_role(walk.step(whole, "_at"), role)


@on("parenthesized_expression", "slice_expression", "binary_expression")
def visit_first_operand(walk: GoExtractor, node: Node) -> int:
    handlers = walk.handlers
    values = [handlers[child.kind_id](walk, child) for child in node.named_children]
    if not values:
        return UNKNOWN
    if node.type == "parenthesized_expression":
        return values[0]
    is_binary = node.type == "binary_expression"
    typed = walk.type_of(values[0]) or (walk.type_of(values[-1]) if is_binary else UNKNOWN)
    if is_binary and walk.operator(node) == "+":
        return constants.joined(walk, values, node, typed)
    return typed


@on("interpreted_string_literal", "raw_string_literal")
def visit_string(walk: GoExtractor, node: Node) -> int:
    return constants.string(walk, node, UNKNOWN)


@on("unary_expression")
def visit_unary(walk: GoExtractor, node: Node) -> int:
    value = walk.visit(node.child_by_field_name("operand"))
    receives = walk.source.startswith(b"<-", node.start_byte)
    return walk.step(value, "_at") if receives else value


@on("composite_literal")
def visit_composite(walk: GoExtractor, node: Node) -> int:
    written = node.child_by_field_name("type")
    built = walk.visit_as(written, TYPE)
    if body := node.child_by_field_name("body"):
        return _read_elements(walk, body, built)
    return built


def _read_elements(walk: GoExtractor, body: Node, built: int) -> int:
    """A name before a colon is a field, except in a map or a slice."""
    start, end = body.byte_range
    if end - start > constants.LONGEST_VALUE and _PLAIN_DATA.fullmatch(walk.source, start, end):
        return built  # Generated tables can be most of a project's nodes.
    keyed_by_value = walk.names[built] in ("_map", "_slice")
    element_type = UNKNOWN
    entries: list[tuple[str | None, int]] = []
    for element in walk.parts(body):
        word, held, field = None, UNKNOWN, UNKNOWN
        if element.type == "keyed_element":
            key, *_, element = element.named_children
            name = key.named_children[0] if key.named_child_count else key
            if name.type == "identifier" and not keyed_by_value:
                field = walk.member(built, name, WRITE)
                word = walk.text(name)
            else:
                word = constants.text_of(walk, walk.visit(name))
        for value in element.named_children:
            if value.type == "literal_value":
                element_type = element_type or walk.step(built, "_at")
                held = _read_elements(walk, value, element_type)
            else:
                held = walk.handlers[value.kind_id](walk, value)
        if field and held:
            note_written(walk, field, held)
        entries.append((word, held))
    if any(word is not None for word, _ in entries):
        return constants.mapping(walk, entries, body, built)
    return constants.listed(walk, [held for _, held in entries], body, built) if entries else built


@on("literal_value")
def visit_untyped_literal(walk: GoExtractor, node: Node) -> int:
    return _read_elements(walk, node, UNKNOWN)
