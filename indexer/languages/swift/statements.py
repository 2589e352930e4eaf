"""Swift: control flow."""

from tree_sitter import Node

from ...facts import GUARDED, UNKNOWN
from ..common.extractor import on
from .extractor import SwiftExtractor
from .patterns import bind_pattern


@on("statements")
def visit_statements(walk: SwiftExtractor, node: Node) -> int:
    parts = walk.parts(node)
    if len(parts) == 1:  # which may be a result without `return`
        walk.expected = (parts[0].start_byte, walk.result)
    value, guard = UNKNOWN, walk.guard
    for part in parts:
        walk.guard = GUARDED if walk.conditional and walk.is_conditional(part) else guard
        value = walk.visit(part)
        if len(parts) > 1 and part.type == "call_expression":
            walk.mark_call(value)
    walk.guard = guard
    return value if len(parts) == 1 else UNKNOWN


@on("control_transfer_statement")
def visit_return(walk: SwiftExtractor, node: Node) -> int:
    if walk.source.startswith(b"return", node.start_byte):
        walk.results += [walk.visit_expecting(part, walk.result) for part in walk.parts(node)]
    elif walk.source.startswith(b"throw", node.start_byte):
        walk.descend(node)
    return UNKNOWN


@on("if_statement", "while_statement", "guard_statement")
def visit_branch(walk: SwiftExtractor, node: Node) -> int:
    before, was_local = walk.scope, walk.local
    walk.scope, walk.local = walk.scope.copy(), True
    condition: list[Node] = []
    values: list[int] = []
    depth, after = 0, before
    for child in node.children[1:]:
        kind = child.type
        if kind == "(":
            depth += 1
        elif kind == ")":
            depth -= 1
        if kind in ("{", "}", "else", "statements", "if_statement") or (kind == "," and not depth):
            _read_condition(walk, condition)
            condition = []
            if kind == "else":
                after = walk.scope if node.type == "guard_statement" else after
                walk.scope = before.copy()
            values.append(walk.visit(child))
        elif not child.is_extra:
            condition.append(child)
    walk.scope, walk.local = after, was_local
    return walk.union(values)


def _read_condition(walk: SwiftExtractor, tokens: list[Node]) -> None:
    """One condition: an expression, `let name`, or a pattern with `=` and a value."""
    kinds = [token.type for token in tokens]
    if "=" in kinds:
        at = kinds.index("=")
        value = walk.union([walk.visit(token) for token in tokens[at + 1 :]])
        bind_pattern(walk, tokens[:at], value)
    elif "value_binding_pattern" not in kinds:
        for token in tokens:
            walk.visit(token)


@on("for_statement", "switch_entry", "catch_block", "do_statement", "repeat_while_statement")
def visit_matching(walk: SwiftExtractor, node: Node, subject: int = UNKNOWN) -> int:
    saved = walk.scope, walk.local
    walk.scope, walk.local = walk.scope.copy(), True
    if sequence := node.child_by_field_name("collection"):
        subject = walk.step(walk.visit(sequence), "element")
    elif node.type == "catch_block":
        walk.scope["error"] = walk.builtin("Error")
    value = UNKNOWN
    for part in walk.parts(node):
        if part.type in ("pattern", "switch_pattern"):
            is_plain = sequence is not None and not walk.text(part).startswith("case")
            bind_pattern(walk, part.children, subject, binds=is_plain)
        elif part != sequence:
            value = walk.visit(part)
    walk.scope, walk.local = saved
    return value


@on("switch_statement")
def visit_switch(walk: SwiftExtractor, node: Node) -> int:
    subject = walk.visit(node.child_by_field_name("expr"))
    entries = [part for part in walk.parts(node) if part.type in ("switch_entry", "ERROR")]
    return walk.union([visit_matching(walk, entry, subject) for entry in entries])
