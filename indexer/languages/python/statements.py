"""Python: control flow."""

import re

from tree_sitter import Node

from ...facts import CONDITIONAL, GUARDED, LIST, UNKNOWN
from ..common.extractor import on
from .assignments import bind_target
from .expressions import element_of, visit_call
from .extractor import PythonExtractor
from .narrowing import instance_of_classes, narrow, widen

_ENVIRONMENT = re.compile(r"version|platform|os\.name|hasattr|TYPE_CHECKING")
_LOOKUP_ERROR = re.compile(
    rb"except(?: Exception)?:|[^:]*?(?:ImportError|ModuleNotFound|(?:Attribute|Type|Name)Error)"
)


@on("module", "block")
def visit_statements(walk: PythonExtractor, node: Node) -> int:
    for child in node.named_children:
        kind = child.type
        if kind == "call":
            walk.mark_call(visit_call(walk, child))
        elif kind != "string":
            walk.handlers[child.kind_id](walk, child)
    return UNKNOWN


@on("return_statement")
def visit_return(walk: PythonExtractor, node: Node) -> int:
    for child in node.named_children:
        walk.results.append(walk.visit(child))
    return UNKNOWN


@on("yield")
def visit_yield(walk: PythonExtractor, node: Node) -> int:
    value = walk.union([walk.visit(child) for child in node.named_children])
    if node.child_count > 2:
        value = element_of(walk, value)
    typed = walk.type_of(value) and walk.builtin("Iterator", value)
    walk.results.append(value and walk.value(LIST, typed, (value,)))
    return UNKNOWN


@on("for_statement", "for_in_clause")
def visit_for(walk: PythonExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    element = element_of(walk, walk.visit(right))
    if left:
        bind_target(walk, left, element, node)
    walk.visit(node.child_by_field_name("body"))
    return walk.visit(node.child_by_field_name("alternative"))


@on("as_pattern")
def visit_as_pattern(walk: PythonExtractor, node: Node) -> int:
    subject, *targets = walk.parts(node)
    context = node.parent.type if node.parent else ""
    if context.startswith("except"):
        value = instance_of_classes(walk, subject)
    elif context == "case_pattern":
        value = walk.visit(subject)
    else:
        value = walk.visit(subject)
        value = walk.union((walk.step(value, "__enter__"), walk.step(value, "__aenter__")))
    for target in targets:
        bind_target(walk, target, value, node)
    return UNKNOWN


@on("if_statement", "elif_clause", "while_statement")
def visit_branch(walk: PythonExtractor, node: Node) -> int:
    condition, *rest = walk.parts(node) or [node.child(0)]
    saved = walk.conditional, walk.guard
    walk.conditional = 0 if walk.local else CONDITIONAL
    text = walk.text(condition)
    if not walk.local or _ENVIRONMENT.search(text):
        walk.guard = GUARDED
    walk.visit(condition)
    narrowed = narrow(walk, condition) if "isinstance" in text else {}
    for child in rest:
        walk.visit(child)
        widen(walk, narrowed)
    if text.startswith("not isinstance") and rest and _exits(walk, rest[0]):
        narrow(walk, condition.child_by_field_name("argument") or condition)
    walk.conditional, walk.guard = saved
    return UNKNOWN


def _exits(walk: PythonExtractor, block: Node) -> bool:
    ends = ("return_statement", "raise_statement", "continue_statement", "break_statement")
    return any(statement.type in ends for statement in block.named_children)


@on("assert_statement")
def visit_assert(walk: PythonExtractor, node: Node) -> int:
    walk.descend(node)
    for condition in walk.parts(node)[:1]:
        narrow(walk, condition)
    return UNKNOWN


@on("try_statement", "with_statement")
def visit_try(walk: PythonExtractor, node: Node) -> int:
    saved = walk.conditional, walk.guard
    if _expects_failure(walk, node):
        walk.guard = GUARDED
    walk.conditional = 0 if walk.local else CONDITIONAL
    walk.descend(node)
    walk.conditional, walk.guard = saved
    return UNKNOWN


def _expects_failure(walk: PythonExtractor, node: Node) -> bool:
    """Whether the errors of a missing name or a wrong call are caught or awaited here."""
    return any(
        _LOOKUP_ERROR.match(walk.source, *child.byte_range)
        for child in node.named_children
        if child.type in ("except_clause", "with_clause")
    )


@on("case_pattern", "keyword_pattern")
def visit_case_pattern(walk: PythonExtractor, node: Node) -> int:
    parts = walk.parts(node)
    if node.type == "keyword_pattern":
        parts = parts[1:]
    for part in parts:
        if part.type in ("dotted_name", "splat_pattern") and part.named_child_count == 1:
            walk.scope[walk.text(part.named_children[0])] = UNKNOWN
        else:
            walk.visit(part)
    return UNKNOWN
