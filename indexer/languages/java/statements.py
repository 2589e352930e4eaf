"""Java: the statements that give local variables their types."""

from tree_sitter import Node

from ...facts import NAME, READ, UNKNOWN
from ..common import constants
from ..common.extractor import on
from .extractor import JavaExtractor
from .types import declared_type, read_variable, with_dimensions


@on("labeled_statement")
def visit_labeled(walk: JavaExtractor, node: Node) -> int:
    for part in walk.parts(node)[1:]:
        walk.visit(part)
    return UNKNOWN


@on("local_variable_declaration")
def visit_local_variables(walk: JavaExtractor, node: Node) -> int:
    if (first := node.named_child(0)) and first.type == "modifiers":
        walk.descend(first)
    declared = declared_type(walk, node)
    for declarator in node.children_by_field_name("declarator"):
        field = declarator.child_by_field_name
        own = with_dimensions(walk, declared, field("dimensions"))
        value = walk.visit_expecting(field("value"), own)
        if name := field("name"):
            walk.scope[walk.text(name)] = constants.holding(walk, own, value)
    return UNKNOWN


@on("resource")
def visit_resource(walk: JavaExtractor, node: Node) -> int:
    if (value := node.child_by_field_name("value")) is None:
        return walk.descend(node)
    (name, declared), opened = read_variable(walk, node), walk.visit(value)
    walk.scope[name] = declared or opened
    return UNKNOWN


@on("enhanced_for_statement")
def visit_for_each(walk: JavaExtractor, node: Node) -> int:
    name, declared = read_variable(walk, node)
    items = walk.visit(node.child_by_field_name("value"))
    scope = walk.scope
    walk.scope = scope | {name: declared or walk.step(walk.step(items, "iterator"), "next")}
    walk.visit(node.child_by_field_name("body"))
    walk.scope = scope
    return UNKNOWN


@on("return_statement")
def visit_return(walk: JavaExtractor, node: Node) -> int:
    for part in node.named_children:
        walk.results.append(walk.visit_expecting(part, walk.returns))
    return UNKNOWN


@on("switch_expression")
def visit_switch(walk: JavaExtractor, node: Node) -> int:
    outer, walk.subject = walk.subject, walk.visit(node.child_by_field_name("condition"))
    walk.scoped(node.child_by_field_name("body"))
    walk.subject = outer
    return UNKNOWN


@on("switch_label")
def visit_switch_label(walk: JavaExtractor, node: Node) -> int:
    """A bare label is a constant of the subject's enum, or else one that is in scope."""
    for part in walk.parts(node):
        term = walk.terms[walk.visit(part)]
        if term.op == NAME and term.role == READ and part.type == "identifier":
            term.target = walk.subject
    return UNKNOWN
