"""Python: assignments, which define variables and fields."""

import re

from tree_sitter import Node

from ...facts import ASSIGNED, CLASS_OF, SELF, TOP, TYPE, UNKNOWN, WRITE, Term
from ..common import constants
from ..common.extractor import on
from .definitions import add_to_class_scope
from .extractor import PythonExtractor
from .imports import export_all

_ENUM = re.compile(r"\w*Enum|(Int)?Flag|(Text|Integer)?Choices")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")


@on("assignment")
def visit_assignment(walk: PythonExtractor, node: Node) -> int:
    left, right = node.child(0), node.child_by_field_name("right")
    if walk.owner == TOP and walk.text(left) == "__all__":
        export_all(walk, right)
        return UNKNOWN
    first_term, annotation = len(walk.terms), node.child_by_field_name("type")
    if annotation is None:
        declared, value = UNKNOWN, walk.visit(right)
    elif walk.text(annotation).endswith("TypeAlias"):
        declared, value = UNKNOWN, walk.term(CLASS_OF, walk.visit_as(right, TYPE))
    else:
        declared, value = walk.visit_as(annotation, TYPE), walk.visit(right)
    if not walk.local and left.type == "identifier":
        _define_variable(walk, left, node, declared, value, walk.terms[first_term:])
    elif right is None or right.type != "none" or declared or not _is_bound(walk, left):
        bind_target(walk, left, value, node, declared)
    return value


@on("augmented_assignment")
def visit_augmented_assignment(walk: PythonExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left and walk.owner == TOP and walk.text(left) == "__all__":
        export_all(walk, right)
    else:
        walk.visit_as(left, WRITE)
        added = walk.visit(right)
        constants.append_to(walk, left, added)
        if left and walk.owner == TOP and walk.operator(node) == "+=":
            _append_to_global(walk, left, added)
    return UNKNOWN


def _append_to_global(walk: PythonExtractor, name: Node, added: int) -> None:
    text = walk.text(name)
    named = [each for each in walk.definitions if each.name == text and each.parent == TOP]
    if named:
        found = named[-1]
        longer = constants.joined(walk, (found.value, added), name, found.value)
        found.value = walk.union((longer, found.value)) if walk.conditional else longer


def _is_bound(walk: PythonExtractor, node: Node) -> bool:
    return node.type == "identifier" and walk.text(node) in walk.scope


def _define_variable(
    walk: PythonExtractor, name: Node, whole: Node, declared: int, value: int, inside: list[Term]
) -> None:
    text = walk.text(name)
    kind = "field" if walk.in_class_body() else "constant" if text.isupper() else "variable"
    index = walk.define(name, kind, whole, walk.conditional)
    if kind == "field" and _is_enum_member(walk, text, whole):
        declared, value = UNKNOWN, constants.holding(walk, walk.term(SELF), value)
    walk.definitions[index].type, walk.definitions[index].value = declared, value
    for term in inside:
        if term.line:
            term.owner = index
    walk.scope.pop(text, None)
    add_to_class_scope(walk, index)


def _is_enum_member(walk: PythonExtractor, name: str, assignment: Node) -> bool:
    """Whatever it is assigned, it is an instance of its class."""
    for base in walk.definitions[walk.class_index].bases:
        if name[:1] != "_" and _ENUM.fullmatch(walk.names[base]):
            value = assignment.child_by_field_name("right")
            return value is not None and value.type != "lambda"
    return False


def bind_target(
    walk: PythonExtractor, target: Node, value: int, whole: Node, declared: int = UNKNOWN
) -> None:
    kind = target.type
    if kind == "identifier":
        name = walk.text(target)
        if (walk.owner, name) in walk.globals:
            constants.assign(walk, walk.name(target, WRITE), value)
        elif walk.local or whole.type != "assignment":
            walk.scope[name] = constants.holding(walk, declared, value)
        else:
            _define_variable(walk, target, whole, declared, value, [])
    elif kind in _PATTERNS:
        for position, item in enumerate(walk.parts(target)):
            bind_target(walk, item, walk.item(value, position), whole)
    elif kind in ("list_splat_pattern", "as_pattern_target") and (inner := walk.first_part(target)):
        bind_target(walk, inner, value if kind == "as_pattern_target" else UNKNOWN, whole)
    else:
        written = walk.visit_as(target, WRITE)
        constants.assign(walk, written, value)
        if kind == "attribute" and walk.self_term and walk.terms[written].target == walk.self_term:
            _define_field(walk, target, whole, declared, value, written)


def _define_field(
    walk: PythonExtractor, target: Node, whole: Node, declared: int, value: int, site: int
) -> None:
    """The first `self.x = ...` defines the field; later ones add to what it may hold."""
    key = (walk.class_index, walk.names[site])
    if (index := walk.fields.get(key)) is None:
        name = target.child_by_field_name("attribute")
        index = walk.fields[key] = walk.define(name, "field", whole, ASSIGNED)
        walk.definitions[index].parent = walk.class_index
    field = walk.definitions[index]
    if field.kind == "field":
        field.type = field.type or declared
        field.value = walk.union((field.value, value))


@on("global_statement")
def visit_global(walk: PythonExtractor, node: Node) -> int:
    for name in walk.parts(node):
        walk.globals.add((walk.owner, walk.text(name)))
        walk.scope.pop(walk.text(name), None)
    return UNKNOWN


@on("named_expression")
def visit_walrus(walk: PythonExtractor, node: Node) -> int:
    value = walk.visit(node.child_by_field_name("value"))
    if name := node.child_by_field_name("name"):
        walk.scope[walk.text(name)] = value
    return value
