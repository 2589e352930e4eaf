"""Rust: lists of items and statements, and control flow."""

import re

from tree_sitter import Node

from ...facts import CONDITIONAL, GUARDED, TYPE, UNKNOWN, WRITE
from ..common.extractor import on
from .extractor import RustExtractor
from .patterns import bind_pattern
from .types import collected_type

_EMPTY_COLLECTION = re.compile(
    rb"(Vec|VecDeque|\w+(Map|Set))::(new|default|with_capacity)\(|vec!\[]"
)


@on("block")
def visit_scoped_block(walk: RustExtractor, node: Node) -> int:
    scope, walk.scope = walk.scope, walk.scope.copy()
    value = visit_items(walk, node)
    walk.scope = scope
    return value


@on("expression_statement")
def visit_statement(walk: RustExtractor, node: Node) -> int:
    if (inner := node.child(0)) is None:
        return UNKNOWN
    value = walk.handlers[inner.kind_id](walk, inner)
    if node.child_count == 1:
        return value
    if inner.type == "call_expression":
        walk.mark_call(value)
    return UNKNOWN


@on("let_declaration", "let_condition")
def visit_let(walk: RustExtractor, node: Node) -> int:
    given, written = node.child_by_field_name("value"), node.child_by_field_name("type")
    value = walk.visit(given)
    if written and walk.names[value] == "collect":
        value = collected_type(walk, written, walk.item(value, 0))
    elif written:
        declared = walk.visit_as(written, TYPE)
        is_partial = value and re.search(r"\b_\b", walk.text(written))
        value = walk.union((declared, value)) if is_partial else declared or value
    elif given and _EMPTY_COLLECTION.match(walk.source, given.start_byte):
        walk.unfilled.add(value := walk.apply(value, ()))
    walk.visit(node.child_by_field_name("alternative"))
    bind_pattern(walk, node.child_by_field_name("pattern"), value)
    return UNKNOWN


@on("assignment_expression", "compound_assignment_expr")
def visit_assignment(walk: RustExtractor, node: Node) -> int:
    left = node.child_by_field_name("left")
    value = walk.visit(node.child_by_field_name("right"))
    if left and walk.scope.get(name := walk.text(left)) == UNKNOWN:
        walk.scope[name] = value
    else:
        walk.visit_as(left, WRITE)
    return UNKNOWN


@on("if_expression", "while_expression")
def visit_if(walk: RustExtractor, node: Node) -> int:
    scope, walk.scope = walk.scope, walk.scope.copy()
    walk.visit(node.child_by_field_name("condition"))
    body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
    value = visit_items(walk, body) if body else UNKNOWN
    walk.scope = scope
    return walk.union((value, walk.visit(node.child_by_field_name("alternative"))))


@on("for_expression")
def visit_for(walk: RustExtractor, node: Node) -> int:
    iterator = walk.step(walk.visit(node.child_by_field_name("value")), "into_iter")
    scope, walk.scope = walk.scope, walk.scope.copy()
    bind_pattern(
        walk, node.child_by_field_name("pattern"), walk.item(walk.step(iterator, "next"), 0)
    )
    walk.visit(node.child_by_field_name("body"))
    walk.scope = scope
    return UNKNOWN


@on("match_expression")
def visit_match(walk: RustExtractor, node: Node) -> int:
    subject = walk.visit(node.child_by_field_name("value"))
    scope, values = walk.scope, list[int]()
    for arm in walk.parts(node.child_by_field_name("body")):
        walk.scope = scope.copy()
        if pattern := arm.child_by_field_name("pattern"):
            bind_pattern(walk, pattern.child(0), subject)
            walk.visit(pattern.child_by_field_name("condition"))
        values.append(walk.visit(arm.child_by_field_name("value") or arm))
    walk.scope = scope
    return walk.union(values)


@on("source_file", "declaration_list", "field_declaration_list", "enum_variant_list")
def visit_items(walk: RustExtractor, node: Node) -> int:
    value, attributes, handlers = UNKNOWN, list[Node](), walk.handlers
    for child in node.named_children:
        if child.type == "attribute_item":
            attributes.append(child)
        elif child.is_extra and not child.is_error:
            continue
        elif attributes:
            saved = walk.guard, walk.inherited
            if any(walk.attribute_name(attribute) == "cfg" for attribute in attributes):
                walk.inherited |= CONDITIONAL
                if not any("(test)" in walk.text(attribute) for attribute in attributes):
                    walk.guard = GUARDED
            walk.attributes, attributes = attributes, []
            value = handlers[child.kind_id](walk, child)
            walk.attributes = []
            walk.guard, walk.inherited = saved
        else:
            walk.attributes = []
            value = handlers[child.kind_id](walk, child)
    return value
