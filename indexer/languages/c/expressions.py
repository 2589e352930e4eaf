"""C: expressions. A pointer stands for what it points at."""

from tree_sitter import Node

from ...facts import CALL, MEMBER, READ, SUBSCRIPT, TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import on
from .extractor import CExtractor


@on("number_literal")
def visit_number(walk: CExtractor, node: Node) -> int:
    is_whole = walk.source.find(b".", node.start_byte, node.end_byte) < 0
    is_float = walk.source[node.end_byte - 1] in b"fF"
    return walk.builtin("int" if is_whole else "float" if is_float else "double")


@on("concatenated_string")
def visit_joined_string(walk: CExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("_text")


@on("call_expression")
def visit_call(walk: CExtractor, node: Node) -> int:
    children = node.named_children
    call = walk.visit_as(children[0], CALL)
    return walk.pass_arguments(call, children[-1].named_children)


@on("parenthesized_expression", "pointer_expression", role=True)
def visit_transparent(walk: CExtractor, node: Node, role: int = READ) -> int:
    *others, inner = node.named_children or [None]
    for other in others:
        walk.visit(other)
    if role == WRITE and walk.source[node.start_byte] == ord("*"):  # `*p = x` only reads p
        role = READ
    return walk.visit_as(inner, role) if role else walk.visit(inner)


@on("subscript_expression")
def visit_subscript(walk: CExtractor, node: Node) -> int:
    values = [walk.handlers[child.kind_id](walk, child) for child in node.named_children]
    return walk.item(values[0], SUBSCRIPT)


@on("cast_expression")
def visit_cast(walk: CExtractor, node: Node) -> int:
    written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
    walk.visit(value)
    return walk.visit_as(written, TYPE)


@on("conditional_expression")
def visit_conditional(walk: CExtractor, node: Node) -> int:
    values = [walk.visit(child) for child in node.named_children]
    return next(filter(None, values[1:]), UNKNOWN)


@on("assignment_expression", "update_expression")
def visit_assignment(walk: CExtractor, node: Node) -> int:
    target, *values = node.named_children
    written = walk.visit_as(target, WRITE)
    for value in values:
        constants.assign(walk, written, walk.handlers[value.kind_id](walk, value))
    return written


@on("compound_literal_expression")
def visit_compound_literal(walk: CExtractor, node: Node) -> int:
    built = walk.visit_as(node.child_by_field_name("type"), TYPE)
    read_initializer(walk, node.child_by_field_name("value"), built)
    return built


def read_initializer(walk: CExtractor, node: Node | None, built: int) -> int:
    """Visit a value for something of a known type, whose fields it may name."""
    if node is None or node.type != "initializer_list":
        return walk.visit(node)
    for position, element in enumerate(walk.parts(node)):
        kind = element.type
        if kind == "initializer_pair":
            *designators, value = element.named_children
            part = built
            for designator in designators:
                if designator.type == "field_designator" and designator.named_child_count:
                    part = walk.member(part, designator.named_children[0], WRITE)
                else:
                    walk.visit(designator)
                    part = walk.item(part, SUBSCRIPT)
            held = read_initializer(walk, value, part)
            if held != part:
                constants.assign(walk, part, held)
        elif kind == "initializer_list":
            is_array = walk.names[built] == "_array"
            read_initializer(walk, element, walk.terms[built].arguments[0] if is_array else UNKNOWN)
        else:
            held = walk.handlers[element.kind_id](walk, element)
            if kind in ("identifier", "pointer_expression") and walk.names[built] != "_array":
                _fill_field(walk, built, position, held)
    return built


def _fill_field(walk: CExtractor, built: int, position: int, held: int) -> None:
    """A field that is given by its position has that as its name. Constants are of no interest."""
    if built and walk.names[held] and not walk.names[held].isupper():
        constants.assign(walk, walk.step(built, str(position), WRITE), held)


@on("offsetof_expression")
def visit_offset(walk: CExtractor, node: Node) -> int:
    whole = walk.visit_as(node.child_by_field_name("type"), TYPE)
    if name := node.child_by_field_name("member"):
        walk.site(MEMBER, walk.text(name), name.start_point[0] + 1, READ, whole)
    return UNKNOWN
