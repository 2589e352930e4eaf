"""TypeScript and JavaScript: blocks and control flow."""

from tree_sitter import Node

from ...facts import GUARDED, UNKNOWN
from ..common.extractor import on
from .extractor import TypeScriptExtractor
from .narrowing import narrow, proved_types

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")


@on("statement_block", "switch_body", "for_statement")
def visit_block(walk: TypeScriptExtractor, node: Node) -> int:
    scope, local, since = walk.scope, walk.local, walk.free_count()
    walk.scope, walk.local = walk.scope.copy(), True
    walk.descend(node)
    if len(walk.scope) > len(scope):
        walk.hoist(since)
    walk.scope, walk.local = scope, local
    return UNKNOWN


@on("return_statement")
def visit_return(walk: TypeScriptExtractor, node: Node) -> int:
    walk.results += [walk.visit_expecting(part, walk.returns) for part in node.named_children]
    return UNKNOWN


@on("try_statement")
def visit_try(walk: TypeScriptExtractor, node: Node) -> int:
    guard = walk.guard
    if node.child_by_field_name("handler"):
        walk.guard = GUARDED  # for the first part only, which is the body
    for part in node.named_children:
        walk.visit(part)
        walk.guard = guard
    return UNKNOWN


@on("if_statement")
def visit_if(walk: TypeScriptExtractor, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    body = node.child_by_field_name("consequence")
    walk.visit(condition)
    scope = narrow(walk, condition)
    walk.visit(body)
    walk.scope = scope
    walk.visit(node.child_by_field_name("alternative"))
    if condition and body and walk.source.startswith(b"(!", condition.start_byte):
        exits = any(part.type in _EXITS for part in (body, *body.named_children))
        if exits and (negation := condition.named_children[0]).type == "unary_expression":
            scope.update(proved_types(walk, negation.named_children[-1]))
    return UNKNOWN
