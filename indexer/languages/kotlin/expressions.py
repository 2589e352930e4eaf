"""Kotlin: names, calls, lambdas and operators."""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CALLBACK,
    FUNCTION,
    NAME,
    OWN_RECEIVER,
    READ,
    REFER,
    SPREAD,
    SUPER,
    TRAILING,
    TYPE,
    UNKNOWN,
    WHOLE,
    WRITE,
)
from ..common import constants
from ..common.extractor import on
from .extractor import KotlinExtractor
from .types import type_arguments, type_in

_TESTS = ("comparison", "equality", "conjunction", "disjunction")


@on("simple_identifier", "interpolated_identifier", role=True)
def visit_identifier(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    name = walk.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
    bound = walk.scope.get(name)
    if bound is None or (role == CALL and _is_data(walk, bound)):
        if bound:  # unless its type has an `invoke`
            walk.terms[walk.name(node, role)].flags |= SPREAD
        return walk.site(NAME, name, node.start_point[0] + 1, role, walk.receiver_tuple)
    term = walk.name(node, role)
    if bound < 0 and _is_local_extension(walk, walk.terms[-bound].target):
        walk.terms[term].flags |= SPREAD  # the receiver is not among the arguments
    return term


def _is_data(walk: KotlinExtractor, bound: int) -> bool:
    """Whether `x()` is likelier to be a function of the same name than this local variable."""
    if bound <= 0:
        return False
    term = walk.terms[bound]
    return term.op not in (FUNCTION, CALLBACK)


@on("this_expression")
def visit_this(walk: KotlinExtractor, node: Node) -> int:
    return walk.scope.get(walk.text(node), UNKNOWN)


@on("super_expression")
def visit_super(walk: KotlinExtractor, node: Node) -> int:
    return type_in(walk, node) or walk.term(SUPER)


@on("navigation_expression", "directly_assignable_expression", role=True)
def visit_navigation(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    parts = node.named_children
    if len(parts) == 2:
        return _apply_suffix(walk, walk.handlers[parts[0].kind_id](walk, parts[0]), parts[1], role)
    if len(parts := walk.parts(node)) < 2:
        return walk.visit_as(parts[0] if parts else None, role)
    value = walk.visit(parts[0])
    for suffix in parts[1:]:
        own = role if suffix is parts[-1] else READ
        value = _apply_suffix(walk, value, suffix, own)
    return value


def _apply_suffix(walk: KotlinExtractor, value: int, suffix: Node, role: int) -> int:
    if suffix.type != "navigation_suffix":
        keys = tuple(walk.visit_parts(suffix))
        if element := walk.step(value, "get"):
            walk.terms[element].arguments = keys
        return walk.with_role(element, role)
    word = suffix.children[-1]
    if word.type != "simple_identifier":
        return walk.with_role(UNKNOWN, role)
    bound = walk.scope.get(walk.text(word), UNKNOWN) if role == CALL else UNKNOWN
    local = walk.terms[abs(bound)]
    if bound > 0 and local.op == FUNCTION and local.type_arguments:
        return walk.with_role(bound, role)
    if bound < 0 and _is_local_extension(walk, local.target):
        return visit_identifier(walk, word, role)
    return walk.member(value, word, REFER if walk.source[suffix.start_byte] == ord(":") else role)


def _is_local_extension(walk: KotlinExtractor, index: int) -> bool:
    parameters = walk.definitions[index].parameters
    return bool(parameters) and parameters[0].name == "this"


@on("indexing_expression")
def visit_indexing(walk: KotlinExtractor, node: Node) -> int:
    return visit_navigation(walk, node)


@on("call_expression")
def visit_call(walk: KotlinExtractor, node: Node) -> int:
    parts = node.children
    callee, suffix = parts[0], parts[-1]
    suffixes, start = suffix.named_children, suffix.start_byte
    if b"\n" in walk.source[callee.end_byte : start] and walk.source.startswith(b"(", start):
        walk.visit(callee)  # the parenthesis starts another statement
        inner = [part.children[-1] for group in suffixes[:1] for part in walk.parts(group)]
        return walk.term(BOUND, walk.scoped(*inner, *suffixes[1:]))
    if callee.type == "call_expression" and suffixes and suffixes[0].type == "annotated_lambda":
        suffixes = callee.children[-1].named_children + suffixes
        callee = callee.children[0]
    return with_arguments(walk, walk.visit_as(callee, CALL), suffixes)


def with_arguments(walk: KotlinExtractor, call: int, suffixes: list[Node]) -> int:
    values: list[Node] = []
    labels: dict[int, str] = {}
    flags = 0
    for suffix in suffixes:
        if (kind := suffix.type) == "value_arguments":
            for argument in suffix.named_children:
                if argument.is_extra or not (parts := argument.children):
                    continue
                if len(parts) > 2 and parts[-2].type == "=":
                    labels[len(values)] = walk.text(parts[-3])
                values.append(parts[-1])
                flags |= SPREAD if parts[-1].type == "spread_expression" else 0
        elif kind == "annotated_lambda":
            labels[len(values)] = TRAILING
            values.append(suffix.children[-1])
        elif kind == "type_arguments":
            walk.terms[call].type_arguments = type_arguments(walk, suffix)
    return walk.pass_labelled(call, values, labels, flags)


@on("infix_expression")
def visit_infix(walk: KotlinExtractor, node: Node) -> int:
    if len(parts := walk.parts(node)) != 3:
        return walk.descend(node)
    return walk.pass_arguments(walk.member(walk.visit(parts[0]), parts[1], CALL), parts[2:])


@on("callable_reference")
def visit_callable_reference(walk: KotlinExtractor, node: Node) -> int:
    first, word = node.children[0], node.children[-1]
    if first.type == "::":
        return visit_identifier(walk, word, REFER)
    holder = (
        visit_this(walk, first) if walk.text(first) == "this" else visit_identifier(walk, first)
    )
    if word.type == "class":
        return walk.builtin("KClass", walk.term(BOUND, holder, role=TYPE))
    return walk.member(holder, word, REFER)


@on("lambda_literal")
def visit_lambda(walk: KotlinExtractor, node: Node) -> int:
    (place, argument), walk.passed_to = walk.passed_to or (UNKNOWN, WHOLE), None
    parts = walk.by_kind(node)

    def passed(position: int, otherwise: int = UNKNOWN) -> int:
        return walk.term(CALLBACK, place, (argument, position, otherwise))

    saved, scope = (walk.receivers, walk.receiver_tuple), walk.scope
    walk.scope = scope.copy()
    if place:
        this = passed(OWN_RECEIVER, scope.get("this", UNKNOWN))
        walk.push_receiver(passed(OWN_RECEIVER, walk.builtin("void")), walk.names[place], this)
    written = walk.parts(parts.get("lambda_parameters"))
    for position, parameter in enumerate(written):
        bind_variable(walk, parameter, passed(position))
    if not written:
        walk.scope["it"] = passed(0, max(scope.get("it", UNKNOWN), UNKNOWN))
    smart_casts, walk.smart_casts = walk.smart_casts, None
    result = walk.lambda_body([], parts.get("statements"))
    (walk.receivers, walk.receiver_tuple), walk.scope, walk.smart_casts = saved, scope, smart_casts
    function = walk.lambda_value([UNKNOWN] * len(written), result)
    walk.terms[function].flags |= 0 if written else SPREAD  # it takes `it`, or nothing
    return function


def bind_variable(walk: KotlinExtractor, target: Node, value: int) -> None:
    if target.type == "multi_variable_declaration":
        for position, part in enumerate(walk.parts(target)):
            bind_variable(walk, part, walk.item(value, position))
    elif word := walk.by_kind(target).get("simple_identifier"):
        walk.scope[walk.text(word)] = type_in(walk, target) or value


@on("prefix_expression", role=True)
def visit_prefix(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    """The grammar reads `!f<T>(x)` as a call of `!f`."""
    *before, operand = walk.parts(node) or [node.children[0]]
    for part in before:
        walk.visit(part)
    if node.children[0].type != "!" or (smart_casts := walk.smart_casts) is None:
        return walk.visit_as(operand, role)
    walk.smart_casts = smart_casts[1], smart_casts[0]
    scope, walk.scope = walk.scope, walk.scope.copy()
    value = walk.visit_as(operand, role)
    walk.smart_casts, walk.scope = smart_casts, scope
    return value


@on("range_expression")
def visit_range(walk: KotlinExtractor, node: Node) -> int:
    return walk.builtin("Iterable", walk.last_value(node))


@on("string_literal")
def visit_string(walk: KotlinExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("String"), ("string_content",))


@on("interpolated_expression")
def visit_interpolation(walk: KotlinExtractor, node: Node) -> int:
    return walk.last_value(node)


@on("collection_literal")
def visit_collection(walk: KotlinExtractor, node: Node) -> int:
    return constants.listed(walk, walk.visit_parts(node), node, UNKNOWN)


@on(*[f"{kind}_expression" for kind in _TESTS], role=True)
def visit_comparison(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    value = _read_operands(walk, node, role)[-1]
    return value if role == CALL else walk.builtin("boolean")


@on("additive_expression", "multiplicative_expression", role=True)
def visit_arithmetic(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    """An operator mostly gives the type of its left side."""
    values = _read_operands(walk, node, role)
    if role == CALL:
        return values[-1]
    is_sum = any(part.type == "+" for part in node.children)
    return constants.joined(walk, values, node, values[0]) if is_sum else walk.type_of(values[0])


@on("elvis_expression", role=True)
def visit_elvis(walk: KotlinExtractor, node: Node, role: int = READ) -> int:
    values = _read_operands(walk, node, role)
    return values[-1] if role == CALL else values[0] or values[-1]


def _read_operands(walk: KotlinExtractor, node: Node, role: int) -> list[int]:
    """The grammar reads `a + f<T>(x)` as a call of `a + f`, so the last takes the role."""
    *before, last = walk.parts(node) or [None]
    values: list[int] = []
    for part in before:
        values.append(walk.visit(part))
        if walk.smart_casts and node.type == "disjunction_expression":
            walk.scope.update(walk.smart_casts[1])
    return [*values, walk.visit_as(last, role)]


@on("as_expression")
def visit_cast(walk: KotlinExtractor, node: Node) -> int:
    walk.visit(operand := node.children[0])
    declared = type_in(walk, node)
    if "as" in walk.by_kind(node) and walk.scope.get(walk.text(operand), -1) >= 0:
        walk.scope[walk.text(operand)] = declared
    return declared


@on("check_expression", "type_test")
def visit_type_check(walk: KotlinExtractor, node: Node) -> int:
    parts, name = walk.by_kind(node), walk.subject
    if "is" not in parts and "!is" not in parts:
        walk.descend(node)
        return walk.builtin("boolean")
    if node.type == "check_expression":
        walk.visit(operand := node.children[0])
        name = walk.text(operand)
    tested = type_in(walk, node)
    if walk.smart_casts and name.isidentifier() and walk.scope.get(name, UNKNOWN) >= 0:
        if_holds, if_fails = walk.smart_casts
        if "is" in parts:
            if_holds[name] = walk.scope[name] = tested
        else:
            if_fails[name] = tested
    return walk.builtin("boolean")


@on("assignment")
def visit_assignment(walk: KotlinExtractor, node: Node) -> int:
    if len(parts := walk.parts(node)) != 2:
        return walk.descend(node)
    walk.visit_expecting(parts[1], walk.visit_as(parts[0], WRITE))
    return UNKNOWN
