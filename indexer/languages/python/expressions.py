"""Python: expressions. An annotation is an expression that is visited in the role of a type."""

import re

from tree_sitter import Node

from ...facts import (
    AWAITED,
    CALL,
    CLASS_OF,
    EITHER,
    INHERIT,
    LIST,
    READ,
    SELF,
    SPREAD,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    VARIABLE,
)
from ..common import constants
from ..common.extractor import first_value, on
from .extractor import PythonExtractor
from .narrowing import narrow, widen
from .types import ALIASED, forward_type, generic_type, string_content

_TYPES = (TYPE, INHERIT)
_CONTAINERS = {
    "list": "list",
    "set": "set",
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Iterator",
}
_NO_VALUES = frozenset({"list_splat", "dictionary_splat", "comment", "line_continuation"})
# Strings and numbers, nested in any brackets: there is no name to find in them.
_PLAIN_DATA = re.compile(
    rb"""(?:[][(){},:\s.-]++|\d\w*+|"[^"\\\n]*+"|'[^'\\\n]*+'|(?:None|True|False)\b)*+"""
)
_NUMBERS = re.compile(rb"[][(){},:\s.-]*+\d[][(){},:\s.\d-]*+")
_STRING_PARTS = ("string_start", "string_content", "string_end")
_PLACEHOLDER = re.compile(r"%(?:\(\w*\))?[-+ #\d.]*[a-z]")
_FORWARD_TOKENS = re.compile(r"[^\W\d][\w.]*|[\[\]|,]")


@on("identifier", role=True)
def visit_identifier(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    if role == TYPE and walk.text(node) == "Self":
        return walk.term(SELF)
    return walk.name(node, role)


@on("dotted_name")
def visit_dotted_name(walk: PythonExtractor, node: Node) -> int:
    first, *rest = node.named_children
    value = walk.name(first)
    for name in rest:
        value = walk.member(value, name)
    return value


@on("parenthesized_expression", "type", role=True)
def visit_parenthesized(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    return walk.visit_as(walk.first_part(node), role)


@on("call", role=True)
def visit_call(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    """As a decorator, `@f(x)` has the role CALL and is just the call of `f`."""
    call, passed = walk.visit_as(node.child(0), CALL), node.child(node.child_count - 1)
    name = walk.names[call]
    if not passed.named_child_count and name != "super":
        return walk.with_role(call, role) if role else call
    values: list[Node] = []
    named: list[Node] = []
    keywords: list[str] = []
    flags = 0
    for argument in passed.named_children if passed.type == "argument_list" else (passed,):
        kind = argument.type
        if kind == "keyword_argument":
            keywords.append(walk.text(argument.child(0)))
            named.append(argument.child(argument.child_count - 1))
        elif kind not in _NO_VALUES:
            values.append(argument)
        elif kind.endswith("splat"):
            flags = SPREAD
            walk.descend(argument)
    if name == "cast" and len(values) == 2:
        walk.terms[call].flags |= SPREAD
        walk.visit(values[1])
        return walk.with_role(walk.visit_as(values[0], TYPE), role)
    if name == "TypeVar":
        bound = named[keywords.index("bound")] if "bound" in keywords else None
        return walk.term(VARIABLE, walk.visit_as(bound, TYPE))
    walk.pass_arguments(call, values + named, tuple(keywords), flags)
    if name == "super":
        return walk.term(SUPER)
    if name == "type" and len(values) == 1:
        call = walk.term(CLASS_OF, walk.terms[call].arguments[0])
    return walk.with_role(call, role) if role else call


@on("await")
def visit_await(walk: PythonExtractor, node: Node) -> int:
    """A coroutine function's declared result is already what `await` gives."""
    value = walk.visit(walk.first_part(node))
    walk.mark_call(value, AWAITED)
    return value


@on("subscript", "generic_type", role=True)
def visit_subscript(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    subject, *inside = walk.parts(node)
    if node.type == "generic_type":
        inside, role = walk.parts(inside[0]), role or TYPE
    if role in _TYPES:
        return generic_type(walk, subject, inside, role)
    if not walk.local and walk.text(subject).rpartition(".")[2] in ALIASED:
        return walk.term(CLASS_OF, generic_type(walk, subject, inside, TYPE))
    whole = value = walk.visit(subject)
    keys = [walk.visit(index) for index in inside]
    if not inside or inside[0].type != "slice":
        literal = walk.text(inside[0]) if inside else ""
        is_position = literal.isdecimal() and len(literal) < 4
        value = walk.item(value, int(literal)) if is_position else walk.step(value, "__getitem__")
        value = constants.indexed(walk, whole, first_value(keys), node, value)
    elif value:  # A slice has the type of the whole, but not its value.
        value = walk.value(EITHER, value, ())
    return walk.with_role(value, role)


@on("string", role=True)
def visit_string(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    if role == TYPE:
        tokens = _FORWARD_TOKENS.findall(string_content(walk, node))
        return forward_type(walk, tokens[::-1], node.start_point[0] + 1)
    has_prefix = walk.source[node.start_byte] not in b"\"'"
    value = constants.string(walk, node, walk.text_type, _STRING_PARTS if has_prefix else ())
    return walk.with_role(value, role) if role else value


@on("interpolation")
def visit_interpolation(walk: PythonExtractor, node: Node) -> int:
    return walk.visit(node.child_by_field_name("expression"))


@on("concatenated_string")
def visit_adjacent_strings(walk: PythonExtractor, node: Node) -> int:
    return constants.joined(walk, walk.visit_parts(node), node, UNKNOWN)


@on("true", "false")
def visit_truth(walk: PythonExtractor, node: Node) -> int:
    return constants.truth(walk, node)


@on("binary_operator", "union_type", role=True)
def visit_binary(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    if role in _TYPES or node.type == "union_type":
        return walk.union([walk.visit_as(side, TYPE) for side in walk.parts(node)])
    left, *rest = [walk.visit(side) for side in node.named_children]
    right, operator = rest[-1] if rest else UNKNOWN, walk.operator(node)
    is_text = walk.text_type in (walk.type_of(left), walk.type_of(right))
    value = walk.text_type if is_text and operator != "/" else UNKNOWN
    if operator == "+":
        value = constants.joined(walk, (left, right), node, value)
    elif operator in ("|", "&") and (left or right):  # as in `Q(a=1) | Q(b=2)`
        if operator == "|" and not walk.local:  # It may be an alias for a union of types.
            value = value or walk.union(map(walk.type_of, (left, right)))
        value = walk.value(EITHER, value, (left, right))
    elif operator == "%" and (template := constants.text_of(walk, left)):
        value = _formatted(walk, template, right, node)
    return walk.with_role(value, role)


def _formatted(walk: PythonExtractor, template: str, given: int, node: Node) -> int:
    """`"/orders/%s" % given`"""
    first, *pieces = [
        constants.text(walk, piece, node, walk.text_type) for piece in _PLACEHOLDER.split(template)
    ]
    fillers = walk.terms[given].arguments if walk.terms[given].op == LIST else (given,)
    if len(fillers) != len(pieces):
        fillers = (UNKNOWN,) * len(pieces)
    parts = [part for pair in zip(fillers, pieces, strict=True) for part in pair]
    return constants.joined(walk, [first, *parts], node, walk.text_type)


@on("unary_operator")
def visit_unary(walk: PythonExtractor, node: Node) -> int:
    operand = walk.visit(node.child_by_field_name("argument"))
    is_negated_call = walk.operator(node) == "~" and walk.terms[operand].role == CALL
    return walk.value(EITHER, UNKNOWN, (operand,)) if is_negated_call else UNKNOWN


@on("boolean_operator")
def visit_boolean(walk: PythonExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    first = walk.visit(left)
    if walk.operator(node) == "or":
        return walk.union((first, walk.visit(right)))
    narrowed = narrow(walk, left) if left else {}
    value = walk.visit(right)
    widen(walk, narrowed)
    return value


@on("conditional_expression")
def visit_conditional_expression(walk: PythonExtractor, node: Node) -> int:
    parts = walk.parts(node)
    if len(parts) != 3:
        return walk.descend(node)
    walk.visit(parts[1])
    narrowed = narrow(walk, parts[1])
    value = walk.visit(parts[0])
    widen(walk, narrowed)
    return walk.union((value, walk.visit(parts[2])))


@on("tuple", "expression_list")
def visit_tuple(walk: PythonExtractor, node: Node) -> int:
    is_plain = _is_plain_data(walk, node)
    if is_plain and _is_table(walk, node):
        return walk.builtin("tuple")
    items = walk.visit_parts(node)
    types = () if is_plain else tuple(map(walk.type_of, items))
    typed = walk.term(TUPLE, arguments=types) if any(types) else walk.builtin("tuple")
    return constants.listed(walk, items, node, typed)


@on("list", "set")
def visit_collection(walk: PythonExtractor, node: Node) -> int:
    container, is_plain = _CONTAINERS[node.type], _is_plain_data(walk, node)
    if is_plain and _is_table(walk, node):
        return walk.builtin(container, UNKNOWN)
    items = walk.visit_parts(node)
    element = UNKNOWN if is_plain else walk.union(map(walk.type_of, items))
    return constants.listed(walk, items, node, walk.builtin(container, element))


@on("list_splat")
def visit_splat(walk: PythonExtractor, node: Node) -> int:
    """In a list, it stands for each of the items that it unpacks."""
    return walk.value(EITHER, UNKNOWN, (element_of(walk, walk.last_value(node)),))


@on("dictionary")
def visit_dictionary(walk: PythonExtractor, node: Node) -> int:
    is_plain = _is_plain_data(walk, node)
    if is_plain and _is_table(walk, node):
        return walk.builtin("dict", UNKNOWN, UNKNOWN)
    entries = [_read_entry(walk, item) for item in walk.parts(node)]
    element = UNKNOWN if is_plain else walk.union([walk.type_of(value) for _, value in entries])
    return constants.mapping(walk, entries, node, walk.builtin("dict", UNKNOWN, element))


def _read_entry(walk: PythonExtractor, item: Node) -> tuple[str | None, int]:
    if item.type != "pair":
        return None, walk.visit(item)
    key, value = item.child(0), item.child(item.child_count - 1)
    if key.type == "string" and walk.source[key.start_byte] in b"\"'":
        return constants.content_of(walk, key), walk.visit(value)
    walk.visit(key)
    return None, walk.visit(value)


def _is_plain_data(walk: PythonExtractor, node: Node) -> bool:
    return _PLAIN_DATA.fullmatch(walk.source, node.start_byte, node.end_byte) is not None


def _is_table(walk: PythonExtractor, node: Node) -> bool:
    """Of plain data: whether it is too long to keep, or only has numbers."""
    start, end = node.byte_range
    is_too_long = end - start > constants.LONGEST_VALUE
    return is_too_long or _NUMBERS.fullmatch(walk.source, start, end) is not None


@on("pair")
def visit_pair(walk: PythonExtractor, node: Node) -> int:
    return [walk.visit(side) for side in node.named_children][-1]


@on("keyword_argument")
def visit_keyword_argument(walk: PythonExtractor, node: Node) -> int:
    return walk.visit(node.child_by_field_name("value"))


@on("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
def visit_comprehension(walk: PythonExtractor, node: Node) -> int:
    body, *clauses = walk.parts(node)
    outer = walk.enter(walk.owner, local=True)
    for clause in clauses:
        walk.visit(clause)
        if clause.type == "if_clause" and (test := walk.first_part(clause)):
            narrow(walk, test)
    value = walk.visit(body)
    walk.leave(outer)
    container = _CONTAINERS[node.type]
    if container == "dict":
        return walk.builtin("dict", UNKNOWN, value)
    return walk.builtin(container, value)


def element_of(walk: PythonExtractor, iterable: int) -> int:
    return walk.step(walk.step(iterable, "__iter__"), "__next__")
