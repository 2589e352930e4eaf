"""Rust: expressions."""

from tree_sitter import Node

from ...facts import AWAIT, AWAITED, CALL, CONSTRUCT, READ, SELF, SPREAD, TYPE, UNKNOWN, WRITE
from ..common import constants
from ..common.extractor import on
from .extractor import RustExtractor
from .patterns import bind_pattern, field_of
from .types import collected_type, type_arguments

_NO_ARGUMENTS = frozenset({"attribute_item", "line_comment", "block_comment"})
_FILLERS = ("push", "push_back", "push_front", "insert")


@on("self")
def visit_self(walk: RustExtractor, node: Node) -> int:
    return walk.scope.get("self") or walk.term(SELF)


@on("field_expression", role=True)
def visit_field(walk: RustExtractor, node: Node, role: int = READ) -> int:
    children = node.named_children
    subject, name = children[0], children[-1]
    receiver = walk.handlers[subject.kind_id](walk, subject)
    if name.type == "field_identifier":
        return walk.member(receiver, name, role)
    position = walk.text(name)
    is_position = position.isdecimal() and len(position) < 4
    return walk.with_role(walk.item(receiver, int(position)) if is_position else UNKNOWN, role)


@on("call_expression")
def visit_call(walk: RustExtractor, node: Node) -> int:
    children = node.named_children
    callee, passed = children[0], children[-1]
    generic = callee if callee.type == "generic_function" else None
    call = walk.visit_as(callee.child(0) if generic else callee, CALL)
    term, name = walk.terms[call], walk.names[call]
    if values := passed.named_children:
        plain = [value for value in values if value.type not in _NO_ARGUMENTS]
        walk.pass_arguments(call, plain)
        if len(plain) < len(values) and any(v.type == "attribute_item" for v in values):
            term.flags |= SPREAD  # `#[cfg]` may take some away
    if generic:
        written = walk.parts(generic.child_by_field_name("type_arguments"))
        if name == "collect" and written:
            return collected_type(walk, written[0], walk.item(call, 0))
        term.type_arguments = tuple(type_arguments(walk, generic))
    elif term.target in walk.unfilled and name in _FILLERS and any(term.arguments):
        walk.unfilled.remove(term.target)
        walk.terms[term.target].arguments = term.arguments
    return call


@on("struct_expression")
def visit_struct_expression(walk: RustExtractor, node: Node) -> int:
    made = walk.visit_as(node.child_by_field_name("name"), CONSTRUCT)
    term, values = walk.terms[made], dict[str, int]()
    for field in walk.parts(node.child_by_field_name("body")):
        name = field.child_by_field_name("field")
        if field.type == "shorthand_field_initializer":
            name = value = field.named_children[-1]
        else:
            value = field.child_by_field_name("value") or field
        held = walk.visit(value)
        if name is None or name.type == "integer_literal":
            term.flags |= SPREAD
        else:
            values[walk.text(name)] = held
            field_of(walk, made, walk.text(name), name.start_point[0] + 1, UNKNOWN, WRITE)
    term.arguments, term.keywords = tuple(values.values()), tuple(values)
    return made


@on("try_expression")
def visit_try(walk: RustExtractor, node: Node) -> int:
    value = walk.step(walk.last_value(node), "branch")
    return walk.item(value, 0)


@on("await_expression")
def visit_await(walk: RustExtractor, node: Node) -> int:
    value = walk.last_value(node)
    if node.named_child_count and node.named_children[0].type == "call_expression":
        walk.mark_call(value, AWAITED)
    return value and walk.term(AWAIT, value)


@on("type_cast_expression")
def visit_cast(walk: RustExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("value"))
    return walk.visit_as(node.child_by_field_name("type"), TYPE)


@on("index_expression")
def visit_index(walk: RustExtractor, node: Node) -> int:
    parts = walk.parts(node)
    values = [walk.visit(part) for part in parts]
    if len(parts) != 2:
        return UNKNOWN
    return values[0] if parts[1].type == "range_expression" else walk.step(values[0], "index")


@on("range_expression")
def visit_range(walk: RustExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("Iterator", walk.builtin("usize"))


@on("array_expression")
def visit_array(walk: RustExtractor, node: Node) -> int:
    values = [walk.visit(part) for part in node.named_children]
    typed = walk.builtin("Slice", next(filter(None, values), UNKNOWN))
    return constants.listed(walk, values, node, typed)


@on("string_literal", "raw_string_literal")
def visit_string(walk: RustExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("Str"))


@on("closure_expression")
def visit_closure(walk: RustExtractor, node: Node) -> int:
    passed = walk.callback_types()
    outer = walk.enter(walk.owner, local=True)
    written = node.child_by_field_name("parameters")
    parameters = [
        child
        for child in (written.children if written else ())
        if (child.is_named and not child.is_extra) or child.type == "_"
    ]
    for position, parameter in enumerate(parameters):
        if parameter.type == "parameter":
            declared = walk.visit_as(parameter.child_by_field_name("type"), TYPE)
            bind_pattern(
                walk, parameter.child_by_field_name("pattern"), declared or passed(position)
            )
        else:
            bind_pattern(walk, parameter, passed(position))
    declared = walk.visit_as(node.child_by_field_name("return_type"), TYPE)
    value = walk.visit(node.child_by_field_name("body"))
    walk.leave(outer)
    return walk.lambda_value([UNKNOWN] * len(parameters), declared or value)
