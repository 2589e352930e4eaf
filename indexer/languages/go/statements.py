"""Go: the statements that give local variables their types."""

from tree_sitter import Node

from ...facts import TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import on
from .extractor import GoExtractor


def assigned_values(walk: GoExtractor, node: Node | None, count: int) -> list[int]:
    """What each of `count` names receives from the right side of an assignment."""
    written = walk.parts(node) if node and node.type == "expression_list" else [node]
    values = [walk.visit(value) for value in written]
    if len(values) == 1 < count and written[0] and written[0].type == "call_expression":
        return [walk.item(values[0], position) for position in range(count)]
    return (values + [UNKNOWN] * count)[:count]


@on("short_var_declaration", "receive_statement", "range_clause")
def visit_short_declaration(walk: GoExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    names = walk.parts(left)
    if node.type == "range_clause":
        whole = walk.visit(right)
        values = [walk.step(whole, "_key"), walk.step(whole, "_at")]
    else:
        values = assigned_values(walk, right, len(names))
    if left and right and b":=" in walk.source[left.end_byte : right.start_byte]:
        walk.scope.update(zip([walk.text(name) for name in names], values, strict=False))
    else:
        visit_targets(walk, left)
    return UNKNOWN


@on("assignment_statement")
def visit_assignment(walk: GoExtractor, node: Node) -> int:
    left = node.child_by_field_name("left")
    first = len(walk.terms)
    visit_targets(walk, left)
    target = len(walk.terms) - 1
    [value] = assigned_values(walk, node.child_by_field_name("right"), 1)
    if walk.operator(node) == "+=":
        constants.append_to(walk, left, value)
    elif value and target >= first and left and left.named_child_count == 1:
        note_written(walk, target, value)
    return UNKNOWN


def note_written(walk: GoExtractor, target: int, value: int) -> None:
    """Keep what a field or a package's variable is given."""
    if walk.terms[target].role == WRITE:
        walk.terms[target].arguments = (value,)


@on("return_statement")
def visit_return(walk: GoExtractor, node: Node) -> int:
    """Only the first result is kept."""
    walk.results += assigned_values(walk, walk.first_part(node), 1)
    return UNKNOWN


@on("inc_statement", "dec_statement")
def visit_targets(walk: GoExtractor, node: Node | None) -> int:
    for target in node.named_children if node else ():
        if walk.source[target.start_byte : target.end_byte] != b"_":
            walk.visit_as(target, WRITE)
    return UNKNOWN


@on("type_switch_statement")
def visit_type_switch(walk: GoExtractor, node: Node) -> int:
    outside, walk.scope = walk.scope, walk.scope.copy()
    walk.visit(node.child_by_field_name("initializer"))
    subject = walk.visit(node.child_by_field_name("value"))
    alias, shared = node.child_by_field_name("alias"), walk.scope
    for case in node.named_children:
        if case.type in ("type_case", "default_case"):
            walk.scope = shared.copy()
            written = [item for item in case.children_by_field_name("type") if item.is_named]
            types = [walk.visit_as(item, TYPE) for item in written]
            if alias:
                walk.scope[walk.text(alias)] = types[0] if len(types) == 1 else subject
            for statement in walk.parts(case)[len(written) :]:
                walk.visit(statement)
    walk.scope = outside
    return UNKNOWN
