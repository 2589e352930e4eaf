"""Python: expressions. An annotation is an expression that is visited in the role of a type."""

import re

from tree_sitter import Node

from ...facts import (
    AWAITED,
    CALL,
    CLASS_OF,
    INHERIT,
    READ,
    SELF,
    SPREAD,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    VARIABLE,
)
from ..common.extractor import on
from .extractor import PythonExtractor
from .narrowing import narrow, widen
from .types import forward_type, generic_type, string_content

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
    children = node.named_children
    call, passed = walk.visit_as(children[0], CALL), children[-1]
    if passed.end_byte - passed.start_byte == len("()") and walk.names[call] != "super":
        return walk.with_role(call, role) if role else call
    values: list[Node] = []
    named: list[Node] = []
    keywords: list[str] = []
    flags = 0
    for argument in passed.named_children if passed.type == "argument_list" else (passed,):
        kind = argument.type
        if kind == "keyword_argument":
            pair = argument.named_children
            keywords.append(walk.text(pair[0]))
            named.append(pair[-1])
        elif kind not in _NO_VALUES:
            values.append(argument)
        elif kind.endswith("splat"):
            flags = SPREAD
            walk.descend(argument)
    name = walk.names[call]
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
    if not walk.local and walk.text(subject).rpartition(".")[2] in ("Optional", "Union"):
        return walk.term(CLASS_OF, generic_type(walk, subject, inside, TYPE))
    value = walk.visit(subject)
    for index in inside:
        walk.visit(index)
    if not inside or inside[0].type != "slice":
        literal = walk.text(inside[0]) if inside else ""
        is_position = literal.isdecimal()
        value = walk.item(value, int(literal)) if is_position else walk.step(value, "__getitem__")
    return walk.with_role(value, role)


@on("string", role=True)
def visit_string(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    if role == TYPE:
        tokens = _FORWARD_TOKENS.findall(string_content(walk, node))
        return forward_type(walk, tokens[::-1], node.start_point[0] + 1)
    if walk.source[node.start_byte] not in b"\"'":
        for part in node.named_children:
            if part.type == "interpolation":
                walk.visit(part.child_by_field_name("expression"))
    return walk.with_role(walk.text_type, role) if role else walk.text_type


@on("binary_operator", "union_type", role=True)
def visit_binary(walk: PythonExtractor, node: Node, role: int = READ) -> int:
    if role in _TYPES or node.type == "union_type":
        return walk.union([walk.visit_as(side, TYPE) for side in walk.parts(node)])
    left, *rest = [walk.visit(side) for side in node.named_children]
    is_text = left == walk.text_type or rest == [walk.text_type]
    is_path = is_text and walk.operator(node) == "/"
    return walk.with_role(walk.text_type if is_text and not is_path else UNKNOWN, role)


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
    if _PLAIN_DATA.fullmatch(walk.source, node.start_byte, node.end_byte):
        return walk.builtin("tuple")
    items = tuple(walk.visit_parts(node))
    return walk.term(TUPLE, arguments=items) if any(items) else walk.builtin("tuple")


@on("list", "set")
def visit_collection(walk: PythonExtractor, node: Node) -> int:
    return walk.builtin(_CONTAINERS[node.type], _element_values(walk, node))


@on("dictionary")
def visit_dictionary(walk: PythonExtractor, node: Node) -> int:
    return walk.builtin("dict", UNKNOWN, _element_values(walk, node))


def _element_values(walk: PythonExtractor, node: Node) -> int:
    if _PLAIN_DATA.fullmatch(walk.source, node.start_byte, node.end_byte):
        return UNKNOWN
    return walk.union([walk.visit(item) for item in node.named_children])


@on("pair")
def visit_pair(walk: PythonExtractor, node: Node) -> int:
    return [walk.visit(side) for side in node.named_children][-1]


@on("keyword_argument")
def visit_keyword_argument(walk: PythonExtractor, node: Node) -> int:
    return walk.visit(node.child_by_field_name("value"))


@on(*[kind for kind in _CONTAINERS if "_" in kind])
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
    return (
        walk.builtin("dict", UNKNOWN, value)
        if container == "dict"
        else walk.builtin(container, value)
    )


def element_of(walk: PythonExtractor, iterable: int) -> int:
    return walk.step(walk.step(iterable, "__iter__"), "__next__")
