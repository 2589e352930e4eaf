"""TypeScript and JavaScript: the patterns of variables, parameters and loops."""

from tree_sitter import Node

from ...facts import IMPORT, MEMBER, MODULE, PRIVATE, READ, UNKNOWN, Kind
from ..common.extractor import on
from .extractor import TypeScriptExtractor
from .types import element_of


def bind_pattern(
    walk: TypeScriptExtractor, pattern: Node, value: int, whole: Node, kind: Kind = "variable"
) -> None:
    """Give the names in a pattern their parts of the value."""
    shape = pattern.type
    if shape == "identifier" or shape == "shorthand_property_identifier_pattern":
        term = walk.terms[value]
        if (term.op == MODULE or term.role == IMPORT) and whole.type != "required_parameter":
            walk.add_import(walk.text(pattern), value)
        elif not walk.local:
            walk.definitions[walk.define(pattern, kind, whole)].value = value
        else:  # a member taken out under its own name is still that member
            walk.scope[walk.text(pattern)] = value if shape == "identifier" else -value
    elif shape == "object_pattern":
        _bind_members(walk, pattern, value, whole, kind)
    elif shape == "array_pattern":
        position = 0
        for item in pattern.children:
            if item.type == ",":
                position += 1
            elif item.is_named:
                part = value if item.type == "rest_pattern" else walk.item(value, position)
                bind_pattern(walk, item, part, whole, kind)
    elif shape in ("assignment_pattern", "rest_pattern") and pattern.named_child_count:
        default = walk.visit(pattern.child_by_field_name("right"))
        bind_pattern(walk, pattern.named_children[0], value or default, whole, kind)
    else:
        walk.visit(pattern)


def _bind_members(
    walk: TypeScriptExtractor, pattern: Node, value: int, whole: Node, kind: Kind
) -> None:
    term = walk.terms[value]
    role = IMPORT if term.op == MODULE or term.role == IMPORT else READ
    if role == IMPORT and term.op == MEMBER and not term.line:
        value = term.target  # a module has the members of its `module.exports`
    for item in walk.parts(pattern):
        key = target = item
        if item.type == "object_assignment_pattern":
            key = target = item.named_children[0]
            walk.visit(item.child_by_field_name("right"))
        elif item.type == "pair_pattern":
            key, target = item.named_children[0], item.named_children[-1]
        if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            bind_pattern(walk, target, walk.member(value, key, role), whole, kind)
        elif key is target:
            bind_pattern(walk, target, value if role == READ else UNKNOWN, whole, kind)
        else:
            walk.visit(key)
            bind_pattern(walk, target, UNKNOWN, whole, kind)


@on("for_in_statement", "catch_clause")
def visit_binding_statement(walk: TypeScriptExtractor, node: Node) -> int:
    element = walk.visit(node.child_by_field_name("right"))
    element = element_of(walk, element) if walk.operator(node) == "of" else UNKNOWN
    saved = walk.scope, walk.local
    walk.scope, walk.local = walk.scope.copy(), True
    if name := node.child_by_field_name("left") or node.child_by_field_name("parameter"):
        bind_pattern(walk, name, element, node)
    walk.visit(node.child_by_field_name("body"))
    walk.scope, walk.local = saved
    return UNKNOWN


def bind_parameter(walk: TypeScriptExtractor, item: Node, pattern: Node, value: int) -> None:
    """A constructor's parameter with a modifier is a field too."""
    bind_pattern(walk, pattern, value, item)
    if item.start_byte == pattern.start_byte or pattern.type != "identifier":
        return
    words = [part.type for part in item.children]
    for decorator in item.children_by_field_name("decorator"):
        walk.visit(decorator)
    if "accessibility_modifier" in words or "readonly" in words:
        is_private = b"private" in walk.source[item.start_byte : pattern.start_byte]
        field = walk.definitions[walk.define(pattern, "field", item, PRIVATE if is_private else 0)]
        field.parent, field.type = walk.class_index, value
