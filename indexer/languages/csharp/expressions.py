"""C#: expressions."""

from tree_sitter import Node

from ...facts import (
    AWAIT,
    AWAITED,
    BOUND,
    BY_NAME,
    CALL,
    CONSTRUCT,
    OPTIONAL,
    READ,
    REST,
    TYPE,
    UNKNOWN,
    WRITE,
    Parameter,
)
from ..common import constants
from ..common.extractor import first_value, on
from .extractor import CSharpExtractor
from .types import member_named

_SUFFIXES = {"l": "long", "u": "uint", "ul": "ulong", "lu": "ulong"}
_REAL_SUFFIXES = {"f": "float", "m": "decimal"}


@on("integer_literal")
def visit_integer(walk: CSharpExtractor, node: Node) -> int:
    text = walk.text(node).lower()
    return walk.builtin("_" + _SUFFIXES.get(text[len(text.rstrip("ul")) :], "int"))


@on("real_literal")
def visit_real(walk: CSharpExtractor, node: Node) -> int:
    return walk.builtin("_" + _REAL_SUFFIXES.get(walk.text(node)[-1:].lower(), "double"))


@on("interpolated_string_expression")
def visit_interpolated(walk: CSharpExtractor, node: Node) -> int:
    plain = ("string_content", "escape_sequence", "interpolation_quote")
    return constants.string(walk, node, walk.builtin("String"), plain)


@on("interpolation")
def visit_interpolation(walk: CSharpExtractor, node: Node) -> int:
    return next(filter(None, walk.visit_parts(node)), UNKNOWN)


@on("string_literal", "verbatim_string_literal", "raw_string_literal")
def visit_string(walk: CSharpExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("String"))


@on("member_access_expression", role=True)
def visit_member_access(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    receiver = walk.visit(node.child_by_field_name("expression"))
    return member_named(walk, receiver, node.child_by_field_name("name"), role)


@on("conditional_access_expression", role=True)
def visit_conditional_access(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    walk.tested = walk.visit(node.child_by_field_name("condition"))
    return walk.visit_as(node.children[-1], role)


@on("member_binding_expression", role=True)
def visit_member_binding(walk: CSharpExtractor, node: Node, role: int = READ) -> int:
    return member_named(walk, walk.tested, node.child_by_field_name("name"), role)


@on("element_access_expression", "element_binding_expression")
def visit_element_access(walk: CSharpExtractor, node: Node) -> int:
    whole = node.child_by_field_name("expression")
    element = walk.step(walk.visit(whole) if whole else walk.tested, "this")
    keys = node.child_by_field_name("subscript") or node
    with_arguments(walk, element or walk.with_role(UNKNOWN, CALL), keys)
    return element


@on("invocation_expression")
def visit_call(walk: CSharpExtractor, node: Node) -> int:
    callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee is not None and walk.source[callee.start_byte : callee.end_byte] == b"nameof":
        walk.visit(listed)
        name = walk.text(listed).strip("() ").rpartition(".")[2] if listed else ""
        return constants.text(walk, name, node, walk.builtin("String"))
    return with_arguments(walk, walk.visit_as(callee, CALL), listed)


def with_arguments(walk: CSharpExtractor, call: int, listed: Node | None) -> int:
    arguments = [argument.children or [argument] for argument in walk.parts(listed)]
    labels = {
        position: walk.text(parts[0])
        for position, parts in enumerate(arguments)
        if len(parts) > 2 and parts[1].type == ":"
    }
    values = [parts[-1] for parts in arguments]
    term = walk.terms[walk.pass_labelled(call, values, labels)]
    if UNKNOWN in term.arguments:  # `this` has no handler
        pairs = zip(values, term.arguments, strict=True)
        term.arguments = tuple([t if v.is_named else walk.visit(v) for v, t in pairs])
    return call


@on("argument", "arrow_expression_clause", "checked_expression", "parenthesized_expression")
def visit_wrapper(walk: CSharpExtractor, node: Node) -> int:
    parts = [part for part in node.children if part.is_named or part.type == "this"]
    parts = [part for part in parts if not part.is_extra]
    expected = walk.returns if node.type == "arrow_expression_clause" else UNKNOWN
    return walk.visit_expecting(parts[-1], expected) if parts else UNKNOWN


@on("object_creation_expression")
def visit_creation(walk: CSharpExtractor, node: Node) -> int:
    field = node.child_by_field_name
    call = with_arguments(walk, walk.visit_as(field("type"), CONSTRUCT), field("arguments"))
    return _read_initializer(walk, call, field("initializer"))


@on("implicit_object_creation_expression")
def visit_implicit_creation(walk: CSharpExtractor, node: Node) -> int:
    """`new()` builds the type that its place declares."""
    (place, argument), walk.passed_to = walk.passed_to or (UNKNOWN, 0), None
    parts = {part.type: part for part in node.named_children}
    declared = place if argument < 0 and walk.terms[place].role == TYPE else UNKNOWN
    call = walk.with_role(UNKNOWN, CONSTRUCT)
    named = walk.unapplied(declared)
    if declared and walk.terms[named].line:
        call = walk.site(BOUND, walk.names[named], node.start_point[0] + 1, CONSTRUCT, named)
    with_arguments(walk, call, parts.get("argument_list"))
    _read_initializer(walk, declared, parts.get("initializer_expression"))
    return declared


def _read_initializer(walk: CSharpExtractor, made: int, initializer: Node | None) -> int:
    for part in walk.parts(initializer):
        left = part.child_by_field_name("left") if part.type == "assignment_expression" else None
        if left is not None and left.type == "identifier":
            written = walk.member(made, left, WRITE)
            walk.visit_expecting(part.child_by_field_name("right"), written)
        elif made and part.type == "lambda_expression":  # an element of a collection
            walk.pass_arguments(walk.step(made, "Add"), [part])
        else:
            walk.visit(part)
    return made


@on("anonymous_object_creation_expression", "with_initializer")
def visit_named_values(walk: CSharpExtractor, node: Node) -> int:
    entries: list[tuple[str | None, int]] = []
    name = None
    for part in walk.parts(node):
        if (after := part.next_sibling) is not None and after.type == "=":
            name = walk.text(part)
        else:
            entries.append((name, walk.visit(part)))
            name = None
    return constants.mapping(walk, entries, node, UNKNOWN)


@on("with_expression")
def visit_with(walk: CSharpExtractor, node: Node) -> int:
    return first_value(walk.visit_parts(node))


@on("array_creation_expression", "cast_expression", "typeof_expression")
def visit_typed(walk: CSharpExtractor, node: Node) -> int:
    written, declared = node.child_by_field_name("type"), walk.written(node)
    for part in walk.parts(node):
        if part != written:
            walk.visit_expecting(part, declared)
    return walk.builtin("Type") if node.type == "typeof_expression" else declared


@on("implicit_array_creation_expression")
def visit_implicit_array(walk: CSharpExtractor, node: Node) -> int:
    items = [walk.visit(part) for part in walk.parts(node.children[-1])]
    return constants.listed(walk, items, node, walk.builtin("_Array", *items[:1]))


@on("as_expression", "is_expression")
def visit_as(walk: CSharpExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("left"))
    declared = walk.written(node, "right")
    return declared if node.type == "as_expression" else walk.builtin("_bool")


@on("is_pattern_expression")
def visit_is_pattern(walk: CSharpExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("_bool")


@on("await_expression")
def visit_await(walk: CSharpExtractor, node: Node) -> int:
    value = walk.visit(awaited := node.children[-1])
    if awaited.type == "invocation_expression":
        walk.mark_call(value, AWAITED)
    return walk.term(AWAIT, value)


@on("prefix_unary_expression", "postfix_unary_expression")
def visit_unary(walk: CSharpExtractor, node: Node) -> int:
    role = WRITE if any(part.type in ("++", "--") for part in node.children) else READ
    return first_value([walk.visit_as(part, role) for part in walk.parts(node)])


@on("binary_expression")
def visit_binary(walk: CSharpExtractor, node: Node) -> int:
    field = node.child_by_field_name
    left, right = walk.visit(field("left")), walk.visit(field("right"))
    operator = walk.operator(node)
    return left or right if operator in ("", "??") else walk.binary(node, left, right)


@on("conditional_expression")
def visit_conditional(walk: CSharpExtractor, node: Node) -> int:
    return walk.either(walk.visit_parts(node)[1:])


@on("assignment_expression")
def visit_assignment(walk: CSharpExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is not None and left.type in ("declaration_expression", "tuple_expression"):
        bind_variable(walk, left, walk.visit(right))
        return UNKNOWN
    target = walk.visit_as(left, WRITE)
    walk.visit_expecting(right, target)
    return target


@on("lambda_expression", "anonymous_method_expression")
def visit_lambda(walk: CSharpExtractor, node: Node) -> int:
    passed, head = walk.callback_types(), node.child_by_field_name("parameters")
    if head is not None and head.type != "parameter_list":
        bound = [(walk.text(head), UNKNOWN)]
    else:
        bound = read_parameters(walk, head)[1]
    written = [value for _, value in bound]
    bound = [(name, value or passed(at)) for at, (name, value) in enumerate(bound)]
    return walk.lambda_value(written, walk.lambda_body(bound, node.children[-1]))


def read_parameters(
    walk: CSharpExtractor, node: Node | None
) -> tuple[tuple[Parameter, ...], list[tuple[str, int]]]:
    """The parameters, and what their names stand for. One with `params` has no node."""
    found: list[Parameter] = []
    bound: list[tuple[str, int]] = []
    for item in [*walk.parts(node), node] if node else ():
        name = item.child_by_field_name("name")
        if name is None or (item.type != "parameter" and item is not node):
            continue
        declared, parts = walk.written(item), item.children
        parameter = Parameter(walk.text(name), declared)
        if item is node:
            parameter.type, parameter.flags = element_of(walk, declared), REST | BY_NAME
        elif len(parts) > 2 and parts[-2].type == "=":
            parameter.flags = OPTIONAL
            walk.visit(parts[-1])
        if parts[0].type == "attribute_list":
            walk.visit(parts[0])
        found.append(parameter)
        bound.append((parameter.name, declared))
    return tuple(found), bound


def element_of(walk: CSharpExtractor, items: int) -> int:
    if walk.names[items] == "_Array":
        return first_value(walk.terms[items].arguments)
    return walk.step(walk.step(items, "GetEnumerator"), "Current", READ)


def bind_variable(walk: CSharpExtractor, target: Node | None, value: int) -> None:
    if target is None:
        return
    if (kind := target.type) == "identifier":
        walk.scope[walk.text(target)] = value
    elif kind == "argument" and target.children[-1].type != "identifier":
        bind_variable(walk, target.children[-1], value)
    elif kind in ("tuple_pattern", "tuple_expression", "parenthesized_variable_designation"):
        for position, part in enumerate(walk.parts(target)):
            bind_variable(walk, part, walk.item(value, position))
    elif kind == "declaration_expression":
        bind_variable(walk, target.children[-1], walk.written(target) or value)
    else:
        walk.visit(target)
