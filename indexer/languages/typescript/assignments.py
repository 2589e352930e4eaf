"""TypeScript and JavaScript: the members that assignments add to what is already defined."""

from tree_sitter import Node

from ...facts import CLASS_OF, DEFINITION, STATIC, TYPE_KINDS, UNKNOWN
from ..common.extractor import on
from .classes import initialize
from .expressions import visit_assignment
from .extractor import TypeScriptExtractor
from .objects import add_literal_alias, define_nameless


@on("assignment_expression")
def visit_member_assignment(walk: TypeScriptExtractor, node: Node) -> int:
    """TypeScript lets only a function gain members so: `Menu.Item = Item`."""
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left and right and left.type == "member_expression":
        receiver, *_, key = left.named_children
        holder = walk.definition_of(walk.text(receiver))
        if holder is not None and walk.definitions[holder].kind == "function":
            return add_member(walk, holder, key, node, right, on_prototype=False)
    return visit_assignment(walk, node)


def add_member(
    walk: TypeScriptExtractor, holder: int, key: Node, whole: Node, value: Node, on_prototype: bool
) -> int:
    """`Type.prototype.x = ...`, `Type.x = ...` or `object.x = ...`."""
    definition, owner = walk.definitions[holder], walk.owner
    if definition.kind in ("variable", "constant"):
        held = walk.terms[walk.type_of(definition.value)]
        if held.op == DEFINITION:
            holder = held.target
        else:
            walk.owner = holder
            holder = define_nameless(walk, whole)
            walk.definitions[holder].bases = (definition.value,)
            definition.value, walk.owner = walk.term(DEFINITION, holder), owner
    if walk.child(holder, walk.text(key)) is not None:
        return visit_assignment(walk, whole)
    kind = walk.definitions[holder].kind
    this = walk.own(holder) if kind in TYPE_KINDS else walk.term(DEFINITION, holder)
    is_static = kind == "class" and not on_prototype
    walk.owner = holder
    is_alias = value.type == "identifier" and walk.text(value) not in walk.scope
    if is_alias and kind in ("object", "function"):
        add_literal_alias(walk, key, value, holder)
        walk.owner = owner
        return UNKNOWN
    index = walk.define(key, "field", whole, STATIC if is_static else 0)
    initialize(
        walk, index, whole, None, value, "method", walk.term(CLASS_OF, this) if is_static else this
    )
    walk.owner = owner
    return walk.term(DEFINITION, index)
