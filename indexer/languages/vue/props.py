"""Vue: the props that `defineProps` or the `props` option declares."""

from tree_sitter import Node

from ...facts import DEFINITION, TOP
from ..common.extractor import on
from ..typescript import expressions, objects
from ..typescript.classes import define_member
from .extractor import VueExtractor


@on("call_expression")
def visit_call(walk: VueExtractor, node: Node) -> int:
    if walk.text(node.named_children[0]) != "defineProps":
        return expressions.visit_call(walk, node)
    walk.props_literal = walk.first_part(node.child_by_field_name("arguments"))
    call = expressions.visit_call(walk, node)
    walk.props = next(iter(walk.terms[call].type_arguments), walk.props)
    return walk.props or call


@on("object", "array")
def visit_literal(walk: VueExtractor, node: Node) -> int:
    if node != walk.props_literal and not _is_option(walk, node):
        is_object = node.type == "object"
        return (objects.visit_object_literal if is_object else expressions.visit_array)(walk, node)
    owner, walk.passed_to = walk.owner, None
    index = walk.owner = objects.define_nameless(walk, node)
    for item in walk.parts(node):
        if item.type == "string":
            define_member(walk, item, "field", item)
        elif item.type == "pair":
            walk.owner = define_member(walk, item.child_by_field_name("key"), "field", item)
            walk.visit(item.child_by_field_name("value"))
            walk.owner = index
        else:
            walk.definitions[index].bases += (expressions.visit_last_inside(walk, item),)
    walk.owner = owner
    walk.props = walk.term(DEFINITION, index)
    return walk.props


def _is_option(walk: VueExtractor, node: Node) -> bool:
    if walk.owner == TOP or walk.definitions[walk.owner].name != "props":
        return False
    return walk.is_section(walk.owner) and bool(node.parent and node.parent.type == "pair")
