"""Kotlin: control flow, and the smart casts that its conditions allow."""

from tree_sitter import Node

from ...facts import UNKNOWN
from ..common.extractor import first_value, on
from .expressions import bind_variable
from .extractor import KotlinExtractor


@on("statements")
def visit_statements(walk: KotlinExtractor, node: Node) -> int:
    value, parts = UNKNOWN, walk.parts(node)
    for part in parts:
        value = walk.handlers[part.kind_id](walk, part)
        if part.type == "call_expression" and part is not parts[-1]:
            walk.mark_call(value)
    return value


@on("control_structure_body", "finally_block")
def visit_body(walk: KotlinExtractor, node: Node) -> int:
    return walk.scoped(*walk.parts(node))


def _read_conditions(
    walk: KotlinExtractor, *nodes: Node | None
) -> tuple[dict[str, int], dict[str, int]]:
    """Visit them, for the smart casts that they allow if they hold and if they fail."""
    outer, smart_casts = walk.smart_casts, ({}, {})
    walk.smart_casts = smart_casts
    walk.scoped(*nodes)
    walk.smart_casts = outer
    return smart_casts


def _visit_assuming(walk: KotlinExtractor, proved: dict[str, int], node: Node | None) -> int:
    saved = walk.scope, walk.receivers, walk.receiver_tuple
    walk.scope = walk.scope | proved
    if "this" in proved:
        walk.push_receiver(proved["this"], "")
    value = walk.visit(node)
    walk.scope, walk.receivers, walk.receiver_tuple = saved
    return value


@on("if_expression")
def visit_if(walk: KotlinExtractor, node: Node) -> int:
    field = node.child_by_field_name
    holds, fails = _read_conditions(walk, field("condition"))
    value = _visit_assuming(walk, holds, then := field("consequence"))
    other = _visit_assuming(walk, fails, field("alternative"))
    while then is not None and then.type in ("control_structure_body", "statements"):
        then = next(reversed(walk.parts(then)), None)
    if then is not None and then.type == "jump_expression":
        walk.scope.update(fails)
    return walk.either((value, other))


@on("when_expression")
def visit_when(walk: KotlinExtractor, node: Node) -> int:
    scope, walk.scope, subject, values = walk.scope, walk.scope.copy(), "", []
    for entry in walk.parts(node):
        if not (parts := walk.parts(entry)):
            continue
        if entry.type == "when_subject":
            value, subject = walk.visit(parts[-1]), walk.text(parts[-1])
            if declared := walk.by_kind(entry).get("variable_declaration"):
                bind_variable(walk, declared, value)
                subject = walk.text(declared.children[0])
        else:
            walk.subject = subject
            holds, fails = _read_conditions(walk, *parts[:-1])
            values.append(_visit_assuming(walk, holds if len(parts) == 2 else {}, parts[-1]))
            walk.scope.update(fails)
    walk.scope = scope
    return walk.either(values)


@on("for_statement")
def visit_for(walk: KotlinExtractor, node: Node) -> int:
    parts = [part for part in walk.parts(node) if part.type != "annotation"]
    if len(parts) < 2:
        return walk.descend(node)
    element = walk.step(walk.step(walk.visit(parts[1]), "iterator"), "next")
    scope, walk.scope = walk.scope, walk.scope.copy()
    bind_variable(walk, parts[0], element)
    walk.scoped(*parts[2:])
    walk.scope = scope
    return UNKNOWN


@on("try_expression")
def visit_try(walk: KotlinExtractor, node: Node) -> int:
    return first_value([walk.scoped(part) for part in walk.parts(node)])


@on("catch_block")
def visit_catch(walk: KotlinExtractor, node: Node) -> int:
    bind_variable(walk, node, UNKNOWN)
    return walk.visit(walk.by_kind(node).get("statements"))


@on("jump_expression")
def visit_jump(walk: KotlinExtractor, node: Node) -> int:
    returns = walk.returns if node.children[0].type == "return" else UNKNOWN
    for part in walk.parts(node):
        walk.visit_expecting(part, returns)
    return UNKNOWN
