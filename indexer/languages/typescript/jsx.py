"""JSX: tags, their attributes, and the props of a component that declares no type for them."""

from tree_sitter import Node

from ...facts import CALL, DEFINITION, LOCAL, SPREAD, TOP, UNKNOWN
from ..common.extractor import on
from ..common.markup import line_of, pass_attribute
from .extractor import TypeScriptExtractor
from .types import INDEXED

_FOR_THE_FRAMEWORK = ("key", "ref")


@on("jsx_opening_element", "jsx_self_closing_element")
def visit_jsx_tag(walk: TypeScriptExtractor, node: Node) -> int:
    """A tag that is not the name of a plain element calls its component."""
    name, tag = node.child_by_field_name("name"), UNKNOWN
    for part in node.named_children:
        if part != name:
            if tag and part.type == "jsx_attribute":
                key = part.named_children[0]
                if (text := walk.text(key)) not in _FOR_THE_FRAMEWORK and text.isidentifier():
                    pass_attribute(walk, tag, text, line_of(key))
            walk.visit(part)
        elif part.type == "member_expression" or not walk.text(part)[:1].islower():
            tag = walk.visit_as(part, CALL)
            walk.terms[tag].flags |= SPREAD
    return UNKNOWN


def is_component(walk: TypeScriptExtractor, function: Node) -> bool:
    """Whether it is the definition being visited, and has a name that a tag can have."""
    if walk.owner == TOP or walk.grammar != "tsx":
        return False
    owner = walk.definitions[walk.owner]
    is_named = owner.name[:1].isupper() or owner.name == "default"
    return is_named and owner.kind == "function" and owner.line == line_of(function)


def define_props(walk: TypeScriptExtractor, pattern: Node) -> int:
    """The type that a pattern such as `{ url, size = 32 }` implies."""
    if pattern.type != "object_pattern":
        return UNKNOWN
    owner = walk.owner
    index = walk.owner = walk.define(None, "object", pattern, LOCAL)
    for item in walk.parts(pattern):
        key = walk.first_part(item) or item
        if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            walk.define(key, "field", item)
        else:  # `...rest`, or a computed key
            walk.define_as(INDEXED, "field", item)
    walk.owner = owner
    return walk.term(DEFINITION, index)
