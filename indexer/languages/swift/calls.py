"""Swift: calls and closures."""

from collections import Counter
from collections.abc import Iterable

from tree_sitter import Node

from ...facts import (
    AWAITED,
    CALL,
    CALLBACK,
    CONSTRUCT,
    EITHER,
    NAME,
    READ,
    TRAILING,
    UNKNOWN,
    WHOLE,
)
from ..common.extractor import on
from .extractor import SwiftExtractor
from .names import read_operand
from .types import visit_last_part

_MARKED = ("try_expression", "await_expression", "unsafe_expression")


@on("call_expression", "constructor_expression", "macro_invocation")
def visit_call(walk: SwiftExtractor, node: Node) -> int:
    parts = walk.parts(node)
    suffixes = [parts.pop()] if parts else []
    if not parts:
        return UNKNOWN
    # `try f(x) { }` is one call, which the grammar sometimes reads as two.
    inner, first, is_awaited = parts[0], len(walk.terms), False
    while inner.type in _MARKED and (marked := walk.parts(inner)):
        inner, is_awaited = marked[-1], is_awaited or inner.type == "await_expression"
    if inner.type == "call_expression" and walk.source[suffixes[0].start_byte] == ord("{"):
        parts = walk.parts(inner)
        inner, suffixes = parts[0], [parts[-1], *suffixes]
    call = _read_call(walk, node, inner, suffixes)
    if is_awaited:
        mark_awaited(walk, first)
    return call


def _read_call(walk: SwiftExtractor, node: Node, callee: Node, suffixes: list[Node]) -> int:
    arguments = [argument for suffix in suffixes for argument in _labelled_arguments(walk, suffix)]
    if walk.source[suffixes[0].start_byte] == ord("["):
        call = walk.step(read_operand(walk, callee, READ), "subscript")
        call = call or walk.with_role(UNKNOWN, CALL)
    elif arguments and all(value is None for _, value in arguments):  # `f(a:b:)` only names it
        return read_operand(walk, callee, READ)
    elif node.type == "macro_invocation":
        call = walk.with_role(UNKNOWN, CALL)
    elif callee.type == "simple_identifier" and _hides_function(walk, callee, arguments):
        call = walk.site(NAME, walk.text(callee), callee.start_point[0] + 1, CALL)
    else:
        call = read_operand(walk, callee, CALL)
        if walk.names[call][:1].isupper():
            walk.terms[call].role = CONSTRUCT
    arguments.sort(key=lambda argument: argument[0] is not None)
    values = _read_arguments(walk, call, arguments)
    term = walk.terms[call]
    term.arguments = tuple(values)
    term.keywords = tuple(distinct_labels(label for label, _ in arguments if label is not None))
    return call


def _read_arguments(
    walk: SwiftExtractor, call: int, arguments: list[tuple[str | None, Node | None]]
) -> list[int]:
    values: list[int] = []
    for position, (_, value) in enumerate(arguments):
        if value is not None and value.type == "lambda_literal":
            walk.passed_to = (call, position)
        elif value is not None and walk.source[value.start_byte] in b".\\":
            walk.expected = (value.start_byte, walk.term(CALLBACK, call, (position, WHOLE)))
        held = walk.visit(value)
        # A key path may stand for a function or for itself, but never for the value it leads to.
        is_key_path = value is not None and walk.source.startswith(b"\\", value.start_byte)
        values.append(walk.value(EITHER, UNKNOWN, (held,)) if is_key_path else held)
    return values


def _hides_function(
    walk: SwiftExtractor, name: Node, arguments: list[tuple[str | None, Node | None]]
) -> bool:
    """A closure takes no labels, so a call with one passes over a variable of its name."""
    return walk.scope.get(walk.text(name), -1) >= 0 and any(label for label, _ in arguments)


def _labelled_arguments(walk: SwiftExtractor, suffix: Node) -> list[tuple[str | None, Node | None]]:
    found: list[tuple[str | None, Node | None]] = []
    label = TRAILING
    for part in walk.parts(suffix):
        if part.type == "value_arguments":
            for argument in walk.parts(part):
                name = argument.child_by_field_name("name")
                found.append((name and walk.text(name), argument.child_by_field_name("value")))
        elif part.type == "simple_identifier":
            label = walk.text(part)
        else:
            found.append((label, part))
    return found


@on("lambda_literal")
def visit_closure(walk: SwiftExtractor, node: Node) -> int:
    saved = walk.shorthand, walk.shorthand_count
    walk.shorthand = passed = walk.callback_types()
    walk.shorthand_count = 0
    outer = walk.enter(walk.owner, local=True)
    for capture in walk.parts(node.child_by_field_name("captures")):
        name, value = capture.child_by_field_name("name"), capture.child_by_field_name("value")
        if name and value:
            walk.scope[walk.text(name)] = walk.visit(value)
    parameters: list[Node] = []
    result = UNKNOWN
    for part in walk.parts(node.child_by_field_name("type")):
        if part.type == "lambda_function_type_parameters":
            parameters = walk.parts(part)
        else:
            result = walk.visit(part)
    for position, parameter in enumerate(parameters):
        if name := parameter.child_by_field_name("name"):
            walk.scope[walk.text(name)] = visit_last_part(walk, parameter) or passed(position)
    body = [part for part in node.named_children if part.type == "statements"]
    value = walk.visit(body[0]) if body else UNKNOWN
    result = result or walk.union([*walk.results, value])
    walk.leave(outer)
    count = len(parameters) or walk.shorthand_count
    walk.shorthand, walk.shorthand_count = saved
    return walk.lambda_value([UNKNOWN] * count, result)


@on("await_expression")
def visit_await(walk: SwiftExtractor, node: Node) -> int:
    first = len(walk.terms)
    value = visit_last_part(walk, node)
    mark_awaited(walk, first)
    return value


def mark_awaited(walk: SwiftExtractor, first: int) -> None:
    """One `await`, or `async let`, covers all the calls to its right."""
    for term in range(first, len(walk.terms)):
        walk.mark_call(term, AWAITED)


def distinct_labels(labels: Iterable[str]) -> list[str]:
    """A function may have one label twice."""
    seen: Counter[str] = Counter()
    found: list[str] = []
    for label in labels:
        found.append(f"{label} {seen[label] + 1}" if seen[label] and label else label)
        seen[label] += 1
    return found
