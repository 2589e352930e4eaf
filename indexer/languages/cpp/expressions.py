"""C++: constructions, lambdas, and the other expressions and statements that C lacks."""

from tree_sitter import Node

from ...facts import CALL, CONSTRUCT, ELEMENT, POINTEE, READ, SELF, SPREAD, TYPE, UNKNOWN
from ..c.declarators import declarator
from ..c.expressions import read_initializer, visit_compound_literal, visit_transparent
from ..c.extractor import CExtractor
from ..c.macros import read_words
from ..c.types import derived_type, read_parameters
from ..common.extractor import first_value, on
from .names import CALLS, type_arguments, visit_qualified

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_SIZES = (b"unsigned(", b"long(", b"short(")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_FACTORIES = ("make_unique", "make_shared")
NAMED_TYPES = ("type_identifier", "qualified_identifier", "template_type")


@on("field_expression", role=True)
def visit_field(walk: CExtractor, node: Node, role: int = READ) -> int:
    whole, *_, name = node.named_children
    value = walk.handlers[whole.kind_id](walk, whole)
    if walk.masked.code.find(b"->", whole.end_byte, name.start_byte) >= 0:
        value = value if whole.type == "this" else walk.item(value, POINTEE)
    return visit_qualified(walk, name, role, None if name.type == "qualified_identifier" else value)


@on("pointer_expression", role=True)
def visit_dereference(walk: CExtractor, node: Node, role: int = READ) -> int:
    value = visit_transparent(walk, node, role)
    reads_through = walk.source[node.start_byte] == ord("*") and role not in CALLS
    if reads_through and walk.terms[value].op != SELF:
        return walk.item(value, POINTEE)
    return value


@on("binary_expression")
def visit_binary(walk: CExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("bool") if walk.operator(node) in _COMPARISONS else UNKNOWN


@on("call_expression")
def visit_template_call(walk: CExtractor, node: Node) -> int:
    callee, passed = node.named_children[0], node.named_children[-1]
    if callee.type == "primitive_type" or walk.source.startswith(_SIZES, callee.start_byte):
        walk.descend(passed)
        return walk.builtin(walk.text(callee))
    last = callee
    while last.type == "qualified_identifier" and (name := last.child_by_field_name("name")):
        last = name
    if last.type == "template_function":
        word = walk.text(last.named_children[0])
        if word in _CASTS:
            walk.descend(passed)
            return first_value(type_arguments(walk, last))
        listed = walk.parts(last.child_by_field_name("arguments"))
        if word in _FACTORIES and len(listed) == 1:
            made = construct(walk, listed[0].child_by_field_name("type"), passed)
            return walk.builtin("_owner", made)
    return with_arguments(walk, walk.visit_as(callee, CALL), passed)


def with_arguments(walk: CExtractor, call: int, passed: Node | None) -> int:
    values = passed.named_children if passed else []
    unpacks = any(value.type == "parameter_pack_expansion" for value in values[-1:])
    return walk.pass_arguments(call, values, flags=SPREAD if unpacks else 0)


def construct(walk: CExtractor, written: Node | None, passed: Node | None) -> int:
    """The value is the type as written, since a constructor knows no type arguments."""
    made = walk.visit_as(written, CONSTRUCT)
    built = constructed_type(walk, made)
    if passed and any(value.type == "initializer_pair" for value in passed.named_children):
        walk.terms[made].flags |= SPREAD
        return read_initializer(walk, passed, built)
    with_arguments(walk, made, passed)
    return built


def constructed_type(walk: CExtractor, made: int) -> int:
    term = walk.terms[made]
    written = walk.site(term.op, walk.names[made], 0, TYPE, term.target)
    return walk.apply(written, term.type_arguments) if term.type_arguments else written


@on("new_expression")
def visit_new(walk: CExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("placement"))
    walk.visit(node.child_by_field_name("declarator"))
    field = node.child_by_field_name
    return construct(walk, field("type"), field("arguments"))


@on("compound_literal_expression")
def visit_braced_construction(walk: CExtractor, node: Node) -> int:
    written = node.child_by_field_name("type")
    if written and written.type in NAMED_TYPES:
        return construct(walk, written, node.child_by_field_name("value"))
    return visit_compound_literal(walk, node)


@on("lambda_expression")
def visit_lambda(walk: CExtractor, node: Node) -> int:
    passed = walk.callback_types()
    outer = walk.enter(walk.owner, local=True)
    for capture in walk.parts(node.child_by_field_name("captures")):
        if name := capture.child_by_field_name("left"):
            walk.bind(name, walk.visit(capture.child_by_field_name("right")))
    function = node.child_by_field_name("declarator")
    types = []
    for position, parameter in enumerate(read_parameters(walk, function)):
        types.append(parameter.type or passed(position))
        walk.scope[parameter.name] = types[-1]
    result = walk.trailing_type(function)
    walk.visit(node.child_by_field_name("body"))
    result = result or walk.union(walk.results)
    walk.leave(outer)
    return walk.lambda_value(types, result)


@on("return_statement")
def visit_return(walk: CExtractor, node: Node) -> int:
    walk.results += map(walk.visit, node.named_children)
    return UNKNOWN


@on("for_range_loop", "catch_clause")
def visit_with_variable(walk: CExtractor, node: Node) -> int:
    field = node.child_by_field_name
    scope, walk.scope = walk.scope, walk.scope.copy()
    read_parameters(walk, node)
    walk.visit(field("initializer"))
    element = walk.item(walk.visit(field("right")), ELEMENT)
    name, layers, _ = declarator(field("declarator"))
    if name:
        walk.bind(name, derived_type(walk, walk.visit_as(field("type"), TYPE), layers) or element)
    walk.visit(field("body"))
    walk.scope = scope
    return UNKNOWN


def mistaken_arguments(walk: CExtractor, function: Node) -> tuple[int, ...]:
    """The arguments of `Lock lock(mutex);`, which the grammar takes for parameters."""
    values = []
    for item in walk.parts(function.child_by_field_name("parameters")):
        written, rest = item.child_by_field_name("type"), item.child_by_field_name("declarator")
        if written and written.type == "type_identifier" and rest is None:
            values.append(walk.name(written))
        else:
            read_words(walk, walk.masked, item.start_byte, item.end_byte)
            values.append(UNKNOWN)
    return tuple(values)
