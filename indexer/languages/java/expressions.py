"""Java: expressions and patterns."""

from tree_sitter import Node

from ...facts import (
    CALL,
    CONSTRUCT,
    DEFINITION,
    INHERIT,
    MEMBER,
    NAME,
    READ,
    REFER,
    SELF,
    SPREAD,
    SUPER,
    TOP,
    TYPE,
    UNKNOWN,
    WRITE,
)
from ..common import constants
from ..common.extractor import on
from .extractor import JavaExtractor
from .types import read_parameters, read_type_body

_INTEGERS = ("decimal", "hex", "octal", "binary")


@on(*[f"{base}_integer_literal" for base in _INTEGERS])
def visit_integer(walk: JavaExtractor, node: Node) -> int:
    return walk.builtin("long" if walk.source[node.end_byte - 1] in b"lL" else "int")


@on("decimal_floating_point_literal", "hex_floating_point_literal")
def visit_fraction(walk: JavaExtractor, node: Node) -> int:
    return walk.builtin("float" if walk.source[node.end_byte - 1] in b"fF" else "double")


@on("this")
def visit_this(walk: JavaExtractor, node: Node) -> int:
    return walk.term(SELF)


@on("super")
def visit_super(walk: JavaExtractor, node: Node) -> int:
    return walk.term(SUPER)


def _outer_instance(walk: JavaExtractor, op: int, qualifier: Node) -> int:
    """`Outer.this` or `Outer.super`; failing that, an instance of the interface so named."""
    name, index = walk.text(qualifier), walk.owner
    written = walk.visit_as(qualifier, TYPE)
    while index != TOP:
        found = walk.definitions[index]
        if found.name == name and found.kind not in ("constructor", "method", "field"):
            term = walk.term(op)
            walk.terms[term].owner = index
            return term
        index = found.parent
    return written


@on("field_access", role=True)
def visit_field_access(walk: JavaExtractor, node: Node, role: int = READ) -> int:
    receiver, field = node.child_by_field_name("object"), node.child_by_field_name("field")
    if receiver is None or field is None:
        return UNKNOWN
    if field.type == "this":
        return _outer_instance(walk, SELF, receiver)
    return walk.member(walk.visit(receiver), field, role)


@on("method_invocation")
def visit_call(walk: JavaExtractor, node: Node) -> int:
    parts = node.named_children
    if len(parts) == 2:
        call = walk.unscoped(parts[0], CALL)
        if (word := walk.names[call]) in ("super", "this"):  # as repairs.py respells it
            walk.terms[call].line = 0
            call = walk.delegation(parts[0], to_base=word == "super")
    elif len(parts) == 3 and not parts[1].is_extra:
        call = walk.member(walk.handlers[parts[0].kind_id](walk, parts[0]), parts[1], CALL)
    else:
        call = _unusual_callee(walk, node)
    return walk.pass_arguments(call, walk.parts(parts[-1]) if parts else ())


def _unusual_callee(walk: JavaExtractor, node: Node) -> int:
    """One with type arguments or comments, or `Outer.super.f`."""
    field = node.child_by_field_name
    receiver, name = field("object"), field("name")
    if receiver is None or name is None:
        return walk.unscoped(name, CALL) if name else walk.with_role(UNKNOWN, CALL)
    is_super = any(part.type == "super" for part in node.named_children[1:])
    value = _outer_instance(walk, SUPER, receiver) if is_super else walk.visit(receiver)
    call = walk.member(value, name, CALL)
    walk.terms[call].type_arguments = tuple(walk.visit_parts(field("type_arguments")))
    return call


@on("explicit_constructor_invocation")
def visit_constructor_call(walk: JavaExtractor, node: Node) -> int:
    field = node.child_by_field_name
    if (word := field("constructor")) is None:
        return UNKNOWN
    walk.visit(field("object"))
    call = walk.delegation(word, to_base=word.type == "super")
    walk.pass_arguments(call, walk.parts(field("arguments")))
    return UNKNOWN


@on("object_creation_expression")
def visit_creation(walk: JavaExtractor, node: Node) -> int:
    field, parts = node.child_by_field_name, walk.parts(node)
    written = field("type")
    call = walk.visit_as(written, CONSTRUCT)
    if parts and parts[0].start_byte == node.start_byte:  # outer.new Inner()
        around = walk.visit(parts[0])
        walk.terms[call].op, walk.terms[call].target = MEMBER, around
    walk.pass_arguments(call, walk.parts(field("arguments")))
    if not parts or parts[-1].type != "class_body":
        return call
    index, made = walk.define(None, "object", node), walk.terms[call]
    outer = walk.enter(index, local=False)
    base = walk.site(made.op, walk.names[call], made.line, INHERIT, made.target)
    walk.definitions[index].bases = (walk.apply(base, made.type_arguments),)
    read_type_body(walk, parts[-1])
    walk.leave(outer)
    return walk.term(DEFINITION, index)


@on("method_reference")
def visit_method_reference(walk: JavaExtractor, node: Node) -> int:
    parts, last = walk.parts(node), node.children[-1]
    if not parts:
        return UNKNOWN
    if last.type != "new":
        return walk.member(walk.visit(parts[0]), last, REFER)
    if parts[0].type == "array_type":
        walk.visit(parts[0])
        return UNKNOWN
    made = walk.visit_as(parts[0], CONSTRUCT)
    walk.terms[made].flags |= SPREAD
    function = walk.lambda_value((), made)
    walk.terms[function].flags |= SPREAD
    return function


@on("lambda_expression")
def visit_lambda(walk: JavaExtractor, node: Node) -> int:
    passed, head = walk.callback_types(), node.child_by_field_name("parameters")
    if head is not None and head.type == "formal_parameters":
        bound = read_parameters(walk, head)[1]
    else:
        names = [head] if head is not None and head.type == "identifier" else walk.parts(head)
        bound = [(walk.text(name), UNKNOWN) for name in names]
    written = [value for _, value in bound]
    bound = [(name, value or passed(at)) for at, (name, value) in enumerate(bound)]
    return walk.lambda_value(written, walk.lambda_body(bound, node.child_by_field_name("body")))


@on("cast_expression")
def visit_cast(walk: JavaExtractor, node: Node) -> int:
    declared = walk.union([walk.visit(part) for part in node.children_by_field_name("type")])
    walk.visit_expecting(node.child_by_field_name("value"), declared)
    return declared


@on("class_literal")
def visit_class_literal(walk: JavaExtractor, node: Node) -> int:
    return walk.builtin("Class", *walk.visit_parts(node))


@on("update_expression")
def visit_update(walk: JavaExtractor, node: Node) -> int:
    return walk.visit_as(walk.first_part(node), WRITE)


@on("unary_expression")
def visit_unary(walk: JavaExtractor, node: Node) -> int:
    value = walk.visit(node.child_by_field_name("operand"))
    if walk.source.startswith(b"!", node.start_byte):
        return walk.builtin("boolean")
    return walk.operation(value, "-", walk.builtin("int"))


@on("binary_expression")
def visit_binary(walk: JavaExtractor, node: Node) -> int:
    field = node.child_by_field_name
    left, right = walk.visit(field("left")), walk.visit(field("right"))
    return walk.binary(node, left, right)


@on("string_literal")
def visit_string(walk: JavaExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("String"))


@on("element_value_array_initializer", "array_initializer")
def visit_initializer(walk: JavaExtractor, node: Node) -> int:
    return constants.listed(walk, walk.visit_parts(node), node, UNKNOWN)


@on("ternary_expression")
def visit_ternary(walk: JavaExtractor, node: Node) -> int:
    return walk.either(walk.visit_parts(node)[1:])


@on("assignment_expression")
def visit_assignment(walk: JavaExtractor, node: Node) -> int:
    target = walk.visit_as(node.child_by_field_name("left"), WRITE)
    walk.visit_expecting(node.child_by_field_name("right"), target)
    return target


@on("array_access")
def visit_array_access(walk: JavaExtractor, node: Node) -> int:
    array = walk.visit(node.child_by_field_name("array"))
    walk.visit(node.child_by_field_name("index"))
    return walk.step(array, "get")


@on("instanceof_expression")
def visit_instanceof(walk: JavaExtractor, node: Node) -> int:
    field = node.child_by_field_name
    walk.visit(field("left"))
    declared = walk.visit(field("right") or field("pattern"))
    if name := field("name"):
        walk.scope[walk.text(name)] = declared
    return walk.builtin("boolean")


@on("type_pattern", "record_pattern_component", "catch_formal_parameter")
def visit_type_pattern(walk: JavaExtractor, node: Node) -> int:
    if len(parts := walk.parts(node)) > 1:
        walk.scope[walk.text(parts[-1])] = walk.visit(parts[-2])
    return UNKNOWN


@on("catch_type")
def visit_catch_type(walk: JavaExtractor, node: Node) -> int:
    caught = walk.visit_parts(node)
    return caught[0] if len(caught) == 1 else walk.builtin("Throwable")


@on("record_pattern")
def visit_record_pattern(walk: JavaExtractor, node: Node) -> int:
    for part in walk.parts(node):
        if part.type == "identifier" and "." in (name := walk.text(part)):  # it was respelled
            line, (outer, *inner) = part.start_point[0] + 1, name.split(".")
            found = walk.site(NAME, outer, line, TYPE)
            for word in inner:
                found = walk.site(MEMBER, word, line, TYPE, found)
        else:
            walk.visit_as(part, TYPE)
    return UNKNOWN
