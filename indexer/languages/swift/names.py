"""Swift: names and members, also those that leave their type out, as `.red` does."""

import re

from tree_sitter import Node

from ...facts import CALL, CALLBACK, CLASS_OF, MEMBER, NAME, READ, SELF, SUPER, TYPE, UNKNOWN, WHOLE
from ..common.extractor import on
from .extractor import SwiftExtractor

_SHORTHAND = re.compile(r"\$\d$")
TESTS = ("comparison_expression", "equality_expression")
TESTS += ("conjunction_expression", "disjunction_expression")
OPERATIONS = ("additive_expression", "multiplicative_expression", "bitwise_operation")
OPERATIONS += ("infix_expression", "range_expression", "open_start_range_expression")


@on("simple_identifier", role=True)
def visit_identifier(walk: SwiftExtractor, node: Node, role: int = READ) -> int:
    text = walk.text(node)
    if text == "Self":
        return walk.with_role(walk.term(CLASS_OF, walk.term(SELF)), role)
    if text[:1] == "$" and _SHORTHAND.match(text):
        walk.shorthand_count = max(walk.shorthand_count, int(text[1]) + 1)
        return walk.with_role(walk.shorthand(int(text[1])), role)
    if text in ("_", "()"):
        return walk.with_role(UNKNOWN, role)
    return walk.name_at(text, node.start_point[0] + 1, role)


@on("self_expression")
def visit_self(walk: SwiftExtractor, node: Node) -> int:
    return walk.scope.get("self") or walk.term(SELF)


@on("super_expression")
def visit_super(walk: SwiftExtractor, node: Node) -> int:
    return walk.term(SUPER)


@on("navigation_expression", role=True)
def visit_navigation(walk: SwiftExtractor, node: Node, role: int = READ) -> int:
    target, suffix = node.child_by_field_name("target"), node.child_by_field_name("suffix")
    receiver = read_operand(walk, target, READ)
    name = suffix and suffix.child_by_field_name("suffix")
    text = walk.text(name) if name else "self"
    if name is None or text == "self":
        return walk.with_role(receiver, role)
    if text.isdecimal():
        return walk.with_role(walk.item(receiver, int(text[:3])), role)
    return member_named(walk, receiver, name, role)


def member_named(walk: SwiftExtractor, receiver: int, name: Node, role: int) -> int:
    member = walk.member(receiver, name, role)
    walk.names[member] = walk.names[member].strip("`")
    return member


def read_operand(walk: SwiftExtractor, node: Node | None, role: int) -> int:
    """What a dot or a call applies to. The grammar reads `a + b.c()` as `(a + b).c()`."""
    while node and (node.type in TESTS or node.type in OPERATIONS or _is_prefixed(walk, node)):
        *before, node = walk.parts(node) or [None]
        for part in before:
            walk.visit(part)
    if node and node.type in ("array_literal", "dictionary_literal") and role == CALL:
        types = [walk.visit_as(part, TYPE) for part in walk.parts(node)]
        built = walk.builtin("Array" if node.type == "array_literal" else "Dictionary", *types)
        return walk.with_role(walk.term(CLASS_OF, built), role)
    return walk.visit_as(node, role)


def _is_prefixed(walk: SwiftExtractor, node: Node) -> bool:
    kind = node.type
    return kind == "prefix_expression" and walk.source[node.start_byte] != ord(".")


@on("prefix_expression", role=True)
def visit_prefix(walk: SwiftExtractor, node: Node, role: int = READ) -> int:
    target = node.child_by_field_name("target")
    if _is_prefixed(walk, node) or target is None:
        return walk.with_role(walk.visit(target), role)
    offset, expected = walk.expected
    holder = walk.term(CLASS_OF, expected) if offset == node.start_byte else UNKNOWN
    if target.type == "simple_identifier":
        return member_named(walk, holder, target, role)
    return _implicit_member(walk, target, holder, role)


def _implicit_member(walk: SwiftExtractor, node: Node, holder: int, role: int) -> int:
    """Visit an expression whose first name is a member of `holder`."""
    first = len(walk.terms)
    name = re.match(r"\w*", walk.text(node))
    scope = walk.scope
    walk.scope = {word: term for word, term in scope.items() if name and word != name[0]}
    value = walk.visit_as(node, role)
    walk.scope = scope
    if first < len(walk.terms) and (term := walk.terms[first]).op == NAME and term.line:
        term.op, term.target = MEMBER, holder
    return value


@on("key_path_expression")
def visit_key_path(walk: SwiftExtractor, node: Node) -> int:
    """The root of `\\.name` is that of the expected key path, or a function's parameter."""
    offset, expected = walk.expected
    if (written := walk.first_part(node)) and written.type == "type_identifier":
        return walk.name(written, TYPE)
    if written or offset != node.start_byte:
        return walk.visit_as(written, TYPE)
    return walk.union((walk.term(CALLBACK, expected, (WHOLE, 0)), walk.item(expected, 0)))
