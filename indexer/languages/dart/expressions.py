"""Dart: literals, operators, assignments and constructions."""

from tree_sitter import Node

from ...facts import (
    AWAIT,
    AWAITED,
    CALL,
    CONSTRUCT,
    DECORATE,
    READ,
    SELF,
    SUPER,
    TUPLE,
    UNKNOWN,
    WRITE,
)
from ..common.extractor import first_value, on
from .chains import call, chains, construction, last_value, named_chains, values, visit_chain
from .extractor import DartExtractor
from .promotions import promote


@on("parenthesized_expression", "template_substitution", "record_field", "type_cast", "type_test")
@on("type_cast_expression")
def visit_wrapper(walk: DartExtractor, node: Node) -> int:
    return last_value(walk, node)


@on("throw_expression", "throw_expression_without_cascade", "assertion_arguments", "ERROR")
@on("yield_statement", "yield_each_statement", "type_arguments", "constructor_tearoff")
def visit_parts(walk: DartExtractor, node: Node) -> int:
    values(walk, node)
    return UNKNOWN


@on("this", "super")
def visit_own(walk: DartExtractor, node: Node) -> int:
    return walk.term(SELF if node.type == "this" else SUPER)


@on("string_literal")
def visit_string(walk: DartExtractor, node: Node) -> int:
    walk.descend(node)
    return walk.builtin("String")


@on("list_literal", "set_or_map_literal")
def visit_collection(walk: DartExtractor, node: Node) -> int:
    written: list[int] = []
    items: list[int] = []
    is_map = True
    for chain in named_chains(node):
        if chain[0].type == "type_arguments":
            written = values(walk, chain[0])
        elif chain[0].type != "const_builtin":
            items.append(visit_chain(walk, chain, expected=first_value(written)))
            is_map = is_map and chain[0].type in ("pair", "spread_element")
    if node.type == "list_literal":
        return walk.builtin("List", *written or _common(walk, items))
    if len(written) == 2 or (is_map and not written):
        pairs = [walk.terms[item].arguments for item in items if walk.terms[item].op == TUPLE]
        return walk.builtin("Map", *written or (pairs[0] if len(items) == len(pairs) == 1 else ()))
    return walk.builtin("Set", *written or _common(walk, items))


def _common(walk: DartExtractor, items: list[int]) -> list[int]:
    """The elements' type, if they are all written alike. Their common base is not known."""
    is_alike = len({walk.names[item] for item in items}) == 1
    return items[:1] if is_alike else []


@on("pair", "record_literal")
def visit_record(walk: DartExtractor, node: Node) -> int:
    parts = [chain for chain in named_chains(node) if chain[0].type != "const_builtin"]
    return walk.term(TUPLE, arguments=tuple([visit_chain(walk, chain) for chain in parts]))


@on("spread_element")
def visit_spread(walk: DartExtractor, node: Node) -> int:
    return walk.step(last_value(walk, node), "first", READ)


@on("new_expression", "const_object_expression", "constructor_invocation")
def visit_construction(walk: DartExtractor, node: Node) -> int:
    made = construction(walk, chains(node.children), CONSTRUCT)
    for part in node.named_children:
        if part.type == "arguments":
            call(walk, made, part)
    return made


@on("annotation")
def visit_annotation(walk: DartExtractor, node: Node) -> int:
    has_arguments = any(part.type == "arguments" for part in node.named_children)
    term = walk.visit_as(node.child_by_field_name("name"), CALL if has_arguments else DECORATE)
    return call(walk, term, node) if term else UNKNOWN


@on("scoped_identifier", "qualified", role=True)
def visit_dotted(walk: DartExtractor, node: Node, role: int = READ) -> int:
    first, *names = walk.parts(node) or [node]
    if not names:
        return UNKNOWN
    value = walk.name(first) if first.type == "type_identifier" else walk.visit(first)
    for name in names:
        value = walk.member(value, name, role if name is names[-1] else READ)
    return value


@on("assignable_expression", role=True)
def visit_target(walk: DartExtractor, node: Node, role: int = WRITE) -> int:
    return first_value([visit_chain(walk, chain, role) for chain in named_chains(node)])


@on("assignment_expression", "assignment_expression_without_cascade")
def visit_assignment(walk: DartExtractor, node: Node) -> int:
    """A local keeps the type that it was declared with."""
    value = UNKNOWN
    for chain in named_chains(node):
        value = visit_chain(walk, chain, expected=value) or value
    return value


@on("await_expression")
def visit_await(walk: DartExtractor, node: Node) -> int:
    first = len(walk.terms)
    value = last_value(walk, node)
    if value >= first:
        walk.mark_call(value, AWAITED)
    return walk.term(AWAIT, value)


@on("unary_expression", "postfix_expression")
def visit_unary(walk: DartExtractor, node: Node) -> int:
    value = first_value([*filter(None, values(walk, node))])
    return walk.builtin("bool") if walk.source[node.start_byte] == ord("!") else value


@on("type_test_expression")
def visit_test(walk: DartExtractor, node: Node) -> int:
    walk.tested[node.id] = last_value(walk, node)
    return walk.builtin("bool")


@on("equality_expression", "relational_expression")
def visit_comparison(walk: DartExtractor, node: Node) -> int:
    values(walk, node)
    return walk.builtin("bool")


@on("logical_and_expression", "logical_or_expression")
def visit_logical(walk: DartExtractor, node: Node) -> int:
    """An operand runs only if those before it were all true, or all false."""
    scope, walk.scope = walk.scope, walk.scope.copy()
    for chain in named_chains(node):
        visit_chain(walk, chain)
        promote(walk, chain, node.type == "logical_and_expression")
    walk.scope = scope
    return walk.builtin("bool")


@on("if_null_expression")
def visit_if_null(walk: DartExtractor, node: Node) -> int:
    return first_value([*filter(None, values(walk, node))])


@on("conditional_expression")
def visit_conditional(walk: DartExtractor, node: Node) -> int:
    condition, *branches = named_chains(node) or [[]]
    if not condition:
        return UNKNOWN
    visit_chain(walk, condition)
    scope, results = walk.scope, list[int]()
    for at, branch in enumerate(branches):
        walk.scope = scope.copy()
        promote(walk, condition, at == 0)
        results.append(visit_chain(walk, branch))
    walk.scope = scope
    return walk.either(results)


@on("additive_expression", "multiplicative_expression", "shift_expression")
@on("bitwise_or_expression", "bitwise_xor_expression", "bitwise_and_expression")
def visit_operation(walk: DartExtractor, node: Node) -> int:
    """An operator is a method of its left operand."""
    value, operator = UNKNOWN, ""
    for chain in chains(node.children):
        if not chain[0].is_named or chain[0].type.endswith("_operator"):
            operator = "operator" + walk.text(chain[0])
        elif not operator:
            value = visit_chain(walk, chain)
        else:
            right = visit_chain(walk, chain)
            if value := walk.step(value, operator):
                walk.terms[value].arguments = (right,)
    return value
