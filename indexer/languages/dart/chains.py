"""Dart: the runs of sibling nodes that make one expression or one type."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from ...facts import (
    CALL,
    CLASS_OF,
    INHERIT,
    MEMBER,
    READ,
    TYPE,
    UNKNOWN,
    WRITE,
)
from .extractor import DartExtractor

Chain = list[Node]

TYPE_STARTS = frozenset({"type_identifier", "void_type", "function_type", "record_type"})
_ACCESSES = ("unconditional_assignable_selector", "conditional_assignable_selector")
_SELECTORS = frozenset({"selector", "cascade_section", *_ACCESSES})
_TYPE_SUFFIXES = ("type_arguments", "nullable_type")


def chains(nodes: Iterable[Node]) -> list[Chain]:
    """Comments are left out. A token, such as `=`, is a chain of its own."""
    found: list[Chain] = []
    for node in nodes:
        kind = node.type
        if found and (kind in _SELECTORS or (kind in _TYPE_SUFFIXES and is_type(found[-1]))):
            found[-1].append(node)
        elif kind == "type_identifier" and found[1:] and _is_prefix(found[-2], found[-1]):
            found.pop()
            found[-1].append(node)
        elif not node.is_extra:
            found.append([node])
    return found


def _is_prefix(name: Chain, dot: Chain) -> bool:
    return dot[0].type == "." and name[-1].type == "type_identifier"


def is_type(chain: Chain) -> bool:
    return chain[0].type in TYPE_STARTS


def named_chains(node: Node | None) -> list[Chain]:
    return [chain for chain in chains(node.children) if chain[0].is_named] if node else []


def values(walk: DartExtractor, node: Node | None) -> list[int]:
    """Visit every expression and type in a node."""
    return [visit_chain(walk, chain) for chain in named_chains(node)]


def last_value(walk: DartExtractor, node: Node | None, expected: int = UNKNOWN) -> int:
    value = UNKNOWN
    for chain in named_chains(node):
        value = visit_chain(walk, chain, expected=expected)
    return value


def visit_chain(
    walk: DartExtractor, chain: Chain, role: int = READ, expected: int = UNKNOWN
) -> int:
    """`role` is that of its last name. A lambda takes its parameters from an `expected` type."""
    head = chain[0]
    if head.type == "type_identifier":
        return visit_type(walk, chain)
    if len(chain) == 1 and head.type != "identifier":
        return walk.visit_expecting(head, expected)
    steps = [_step_of(node) for node in chain[1:] if node.type != "cascade_section"]
    value = _follow(walk, _visit_head(walk, head, _role_at(steps, 0, role)), steps, role)
    for node in chain[1:]:
        if node.type == "cascade_section":
            _visit_cascade(walk, value, node)
    return value


def _step_of(selector: Node) -> Node:
    """A name, an `index_selector`, an `argument_part`, `type_arguments` or a token such as `!`."""
    while selector.type in ("selector", "cascade_selector", *_ACCESSES) and selector.child_count:
        selector = selector.children[-1]
    return selector


def _role_at(steps: list[Node], at: int, last: int) -> int:
    """Of the name before step number `at`."""
    if at == len(steps):
        return last
    if steps[at].type == "identifier" and steps[at].text == b"new":  # `A.new(1)` is `A(1)`.
        return _role_at(steps, at + 1, last)
    return CALL if steps[at].type == "argument_part" else READ


def _visit_head(walk: DartExtractor, head: Node, role: int) -> int:
    if head.type == "identifier" and walk.source[head.start_byte] == ord("."):  # a dot shorthand
        return walk.site(MEMBER, walk.text(head)[1:], head.start_point[0] + 1, role)
    return walk.visit_as(head, role)


def _follow(walk: DartExtractor, value: int, steps: list[Node], role: int) -> int:
    is_callee = True  # whether `value` was made as the callee of the arguments that may follow
    for at, step in enumerate(steps):
        kind = step.type
        if kind == "identifier":
            value = _member(walk, value, step, _role_at(steps, at + 1, role))
        elif kind == "argument_part":
            value = call(walk, value if is_callee else walk.with_role(value, CALL), step)
        elif kind == "index_selector":
            values(walk, step)
            value = walk.step(value, "operator[]")
        elif kind == "type_arguments":  # as in `Box<int>.empty()`
            applied = walk.apply(value, values(walk, step))
            value = walk.term(CLASS_OF, applied) if steps[at + 1 :] else value
        is_callee = kind == "identifier"
    return value


def _member(walk: DartExtractor, receiver: int, name: Node, role: int) -> int:
    text = walk.text(name)
    if text == "new":
        return receiver if walk.terms[receiver].role == role else walk.with_role(receiver, role)
    if text[:1] == "$" and text[1:].isdecimal():  # of a record
        return walk.with_role(walk.item(receiver, max(int(text[1:4]) - 1, 0)), role)
    return walk.member(receiver, name, role)


def _visit_cascade(walk: DartExtractor, receiver: int, section: Node) -> None:
    nodes = [node for node in section.children[1:] if not node.is_extra]
    kinds = ("cascade_selector", "argument_part", "selector", "!", *_ACCESSES)
    end = next((at for at, node in enumerate(nodes) if node.type not in kinds), len(nodes))
    steps, assigned = [*map(_step_of, nodes[:end])], chains(nodes[end + 1 :])
    if steps and steps[0].type != "argument_part":
        target = _follow(walk, receiver, steps, WRITE if assigned else READ)
        for chain in assigned:
            visit_chain(walk, chain, expected=target)


def call(walk: DartExtractor, callee: int, node: Node, flags: int = 0) -> int:
    """Give a call the `arguments` in a node, or the node's own, and its type arguments."""
    if node.type != "arguments":
        for part in node.named_children:
            if part.type == "type_arguments":
                walk.terms[callee].type_arguments = tuple(values(walk, part))
            elif part.type == "arguments":
                call(walk, callee, part, flags)
        return callee
    if hidden := walk.hidden_type_arguments.get(node.start_byte):
        walk.terms[callee].type_arguments = _written_types(walk, hidden, node.start_point[0] + 1)
    passed = [named_chains(argument) for argument in walk.parts(node)]
    passed = sorted(filter(None, passed), key=lambda parts: parts[0][0].type == "label")
    arguments: list[int] = []
    for parts in passed:
        if parts[-1][0].kind_id in walk.lambda_ids:
            walk.passed_to = (callee, len(arguments))
        arguments.append([visit_chain(walk, chain) for chain in parts][-1])
    labels = [parts[0][0] for parts in passed if parts[0][0].type == "label"]
    term = walk.terms[callee]
    term.arguments, term.flags = tuple(arguments), term.flags | flags
    term.keywords = tuple([walk.text(label).rstrip(": ") for label in labels])
    walk.keywords.update(term.keywords)
    return callee


def _written_types(walk: DartExtractor, text: bytes, line: int) -> tuple[int, ...]:
    """The types in `<A, p.B<C>>`, which has no nodes."""
    lists: list[list[int]] = [[]]  # those that are still open
    for dot, token in re.findall(r"(\.?)([\w$]+|[<>])", text[1:-1].decode()):
        if token == "<":
            lists.append([])
        elif token == ">":
            arguments = lists.pop() if lists[1:] else []
            lists[-1][-1:] = [walk.apply(generic, arguments) for generic in lists[-1][-1:]]
        elif dot and lists[-1]:
            lists[-1][-1] = walk.site(MEMBER, token, line, TYPE, lists[-1][-1])
        else:
            lists[-1].append(UNKNOWN if token == "dynamic" else walk.name_at(token, line, TYPE))
    return tuple(lists[0])


def visit_type(walk: DartExtractor, chain: Chain, role: int = TYPE) -> int:
    """With a role such as CONSTRUCT, the term is the site of its last name."""
    if chain[0].type != "type_identifier":
        return walk.visit(chain[0])
    *prefixes, last = [node for node in chain if node.type == "type_identifier"]
    arguments = [each for n in chain if n.type == "type_arguments" for each in values(walk, n)]
    name = walk.text(last)
    if name == "dynamic" and role == TYPE:
        return UNKNOWN
    if name == "FutureOr" and arguments and role == TYPE:
        return walk.union([arguments[0], walk.builtin("Future", arguments[0])])
    if prefixes:
        term = walk.member(walk.unscoped(prefixes[0], READ), last, role)
    else:
        term = walk.type_name(last, role)
    if not arguments:
        return term
    if role in (TYPE, INHERIT):
        return walk.apply(term, arguments)
    walk.terms[term].type_arguments = tuple(arguments)
    return term


def first_type(walk: DartExtractor, parts: list[Chain]) -> int:
    """Visit the type among the parts of a declaration, if it has one."""
    written = next(filter(is_type, parts), None)
    return visit_type(walk, written) if written else UNKNOWN


def construction(walk: DartExtractor, parts: list[Chain], role: int) -> int:
    """The site of the constructor in `A<T>`, `A.named` or `prefix.A<T>.named`, as types."""
    at = next((at for at, chain in enumerate(parts) if is_type(chain)), None)
    if at is None:
        return walk.with_role(UNKNOWN, role)
    names = [c[0] for c in parts[at:] if c[0].type == "identifier" and walk.text(c[0]) != "new"]
    if names:
        return walk.member(walk.term(CLASS_OF, visit_type(walk, parts[at])), names[0], CALL)
    # The grammar takes the `A` of `const A.named()` for a prefix, which resolves alike.
    return visit_type(walk, parts[at], role)
