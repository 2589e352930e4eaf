"""PHP: variables, members, calls and arrays."""

from tree_sitter import Node

from ...facts import (
    CALL,
    CLASS_OF,
    CONSTRUCT,
    ELEMENT,
    MEMBER,
    READ,
    REFER,
    SELF,
    SPREAD,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    WRITE,
)
from ..common import constants
from ..common.extractor import first_value, on
from .conditions import narrow
from .extractor import PhpExtractor
from .names import NAMES


@on("variable_name")
def visit_variable(walk: PhpExtractor, node: Node) -> int:
    return walk.scope.get(walk.text(node), UNKNOWN)


def _read_receiver(walk: PhpExtractor, node: Node) -> int:
    """What stands before `->` or `::`."""
    if node.type not in NAMES:
        return walk.visit(node)
    if walk.text(node) == "parent":
        # SUPER keeps `static`, but would find a trait's method ahead of the parent's.
        uses_traits = walk.class_index in walk.trait_users
        return walk.parent_class if uses_traits else walk.term(SUPER)
    return walk.term(CLASS_OF, walk.visit_as(node, TYPE))


@on("member_access_expression", "nullsafe_member_access_expression", role=True)
@on("scoped_property_access_expression", "class_constant_access_expression", role=True)
def visit_access(walk: PhpExtractor, node: Node, role: int = READ) -> int:
    if role not in (READ, WRITE):  # a property that holds a closure or a class's name
        return walk.with_role(visit_access(walk, node), role)
    parts = node.named_children
    receiver, name = _read_receiver(walk, parts[0]), parts[-1]
    if name.type == "variable_name" and node.type == "scoped_property_access_expression":
        name = name.named_children[0]
    if name.type != "name" or len(parts) < 2:
        return walk.descend(name)
    if node.type == "class_constant_access_expression" and walk.text(name) == "class":
        return receiver
    site = walk.member(receiver, name, role)
    return walk.scope.get(walk.text(node), site) if role == READ else site


@on("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
def visit_method_call(walk: PhpExtractor, node: Node) -> int:
    parts = node.named_children
    if len(parts) < 3:
        return walk.descend(node)
    receiver, name, passed = _read_receiver(walk, parts[0]), parts[-2], parts[-1]
    if name.type != "name":
        walk.visit(name)
        return with_arguments(walk, walk.with_role(UNKNOWN, CALL), passed)
    if walk.text(passed) == "(...)":
        return walk.member(receiver, name, REFER)
    return with_arguments(walk, walk.member(receiver, name, CALL), passed)


@on("function_call_expression")
def visit_function_call(walk: PhpExtractor, node: Node) -> int:
    callee, passed = node.named_children[0], node.child_by_field_name("arguments")
    if passed and walk.text(passed) == "(...)":
        return walk.visit_as(callee, REFER if callee.type in NAMES else READ)
    call = with_arguments(walk, walk.visit_as(callee, CALL), passed)
    if walk.names[call] == "compact":  # `compact("a")` is `["a" => $a]`
        names = [constants.text_of(walk, each) for each in walk.terms[call].arguments]
        entries = [(name, walk.scope.get(f"${name}", UNKNOWN)) for name in names]
        return constants.mapping(walk, entries, node, UNKNOWN)
    if walk.names[call] == "assert" and passed and passed.named_child_count:
        narrow(walk, passed.named_children[0], True)
    return call


def with_arguments(walk: PhpExtractor, call: int, passed: Node | None) -> int:
    values: list[Node] = []
    keywords: list[str] = []
    flags = 0
    for argument in passed.named_children if passed else ():
        if argument.type != "argument" or not (parts := argument.named_children):
            continue
        if parts[-1].type == "variadic_unpacking":
            flags = SPREAD
            walk.visit(parts[-1])
            continue
        if len(parts) > 1 and parts[0].type == "name":
            keywords.append(walk.text(parts[0]))
        values.append(parts[-1])
    return walk.pass_arguments(call, values, tuple(keywords), flags)


@on("object_creation_expression")
def visit_creation(walk: PhpExtractor, node: Node) -> int:
    if not (parts := walk.parts(node)):
        return UNKNOWN
    passed = parts[-1] if len(parts) > 1 else None
    call = with_arguments(walk, walk.visit_as(parts[0], CONSTRUCT), passed)
    return walk.term(SELF) if walk.names[call] == "static" else call


@on("array_creation_expression")
def visit_array(walk: PhpExtractor, node: Node) -> int:
    elements = [walk.visit_parts(item) or [UNKNOWN] for item in walk.parts(node)]
    items = [parts[-1] for parts in elements]
    typed = _array_type(walk, node, [*map(walk.type_of, items)])
    if all(len(parts) == 1 for parts in elements):
        return constants.listed(walk, items, node, typed)
    keys = [constants.text_of(walk, parts[0]) if len(parts) > 1 else None for parts in elements]
    return constants.mapping(walk, zip(keys, items, strict=True), node, typed)


def _array_type(walk: PhpExtractor, node: Node, items: list[int]) -> int:
    if len(items) == 2 and items[0]:  # `[$this, 'method']` is a callable
        first, second = [walk.text(item) for item in walk.parts(node)]
        is_holder = first == "$this" or first.endswith("::class")
        if is_holder and second[:1] in "'\"" and second[1:-1].isidentifier():
            line = walk.parts(node)[1].start_point[0] + 1
            walk.site(MEMBER, second[1:-1], line, REFER, items[0])
            return UNKNOWN
    if 1 < len(items) < 5 and any(items) and "=>" not in walk.text(node):
        return walk.term(TUPLE, arguments=tuple(items))
    return walk.array_of(walk.union(items))


@on("subscript_expression")
def visit_subscript(walk: PhpExtractor, node: Node) -> int:
    whole, *keys = [walk.visit(part) for part in node.named_children]
    return constants.indexed(walk, whole, first_value(keys), node, walk.item(whole, ELEMENT))


@on("string")
def visit_string(walk: PhpExtractor, node: Node) -> int:
    return constants.string(walk, node, UNKNOWN)


@on("encapsed_string")
def visit_interpolated(walk: PhpExtractor, node: Node) -> int:
    return constants.string(walk, node, UNKNOWN, ("string_content", "escape_sequence"))
