"""Go: the statements that give local variables their types."""

from tree_sitter import Node

from ...facts import TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import first_value, on
from .extractor import GoExtractor


def assigned_values(walk: GoExtractor, node: Node | None, count: int) -> list[int]:
    """What each of `count` names receives from the right side of an assignment."""
    if count == 1:
        return [walk.visit(node)]
    written = walk.parts(node) if node and node.type == "expression_list" else [node]
    values = [walk.visit(value) for value in written]
    if len(values) == 1 and written[0] and written[0].type == "call_expression":
        return [walk.item(values[0], position) for position in range(count)]
    return (values + [UNKNOWN] * count)[:count]


@on("expression_list")
def visit_expressions(walk: GoExtractor, node: Node) -> int:
    """It has the value of the first. Most lists have no other."""
    if node.child_count != 1:
        return first_value([walk.visit(child) for child in node.named_children])
    only = node.child(0)
    return walk.handlers[only.kind_id](walk, only)


@on("short_var_declaration")
def visit_short_declaration(walk: GoExtractor, node: Node) -> int:
    left = node.child(0)
    if left.child_count != 1:
        return visit_binding(walk, node)
    walk.scope[walk.text(left)] = walk.visit(node.child(node.child_count - 1))
    return UNKNOWN


@on("receive_statement", "range_clause")
def visit_binding(walk: GoExtractor, node: Node) -> int:
    """Names on the left get values, and with `:=` they are new."""
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    names = walk.parts(left)
    if node.type == "range_clause":
        whole = walk.visit(right)
        values = [walk.step(whole, "_key"), walk.step(whole, "_at")]
    else:
        values = assigned_values(walk, right, len(names))
    if left and right and b":=" in walk.source[left.end_byte : right.start_byte]:
        for name, value in zip(names, values, strict=False):
            walk.scope[walk.text(name)] = value
    else:
        visit_targets(walk, left)
    return UNKNOWN


@on("assignment_statement")
def visit_assignment(walk: GoExtractor, node: Node) -> int:
    left, first = node.child(0), len(walk.terms)
    visit_targets(walk, left)
    target = len(walk.terms) - 1
    value = walk.visit(node.child(node.child_count - 1))
    if walk.operator(node) == "+=":
        constants.append_to(walk, left, value)
    elif value and target >= first and left.child_count == 1 and walk.terms[target].role == WRITE:
        walk.terms[target].arguments = (value,)  # what a field or a package's variable is given
    return UNKNOWN


@on("return_statement")
def visit_return(walk: GoExtractor, node: Node) -> int:
    """Only the first result is kept."""
    walk.results.append(walk.visit(walk.first_part(node)))
    return UNKNOWN


@on("inc_statement", "dec_statement")
def visit_targets(walk: GoExtractor, node: Node | None) -> int:
    for target in walk.parts(node):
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
