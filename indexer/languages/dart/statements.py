"""Dart: locals, branches and loops, as statements and as elements of a collection."""

from tree_sitter import Node

from ...facts import READ, UNKNOWN
from ..common.extractor import on
from .chains import Chain, chains, first_type, is_type, last_value, named_chains, visit_chain
from .extractor import DartExtractor
from .patterns import bind, is_pattern, read_case
from .promotions import promote

_EXITS = ("return", "throw", "break", "continue", "rethrow")


@on("expression_statement")
def visit_statement(walk: DartExtractor, node: Node) -> int:
    for chain in named_chains(node):
        value = visit_chain(walk, chain)
        if chain[-1].type == "selector" and walk.source[chain[-1].end_byte - 1] == ord(")"):
            walk.mark_call(value)
    return UNKNOWN


@on("return_statement")
def visit_return(walk: DartExtractor, node: Node) -> int:
    value = last_value(walk, node, walk.returns)
    if walk.names[value] != "_Null":
        walk.results.append(value)
    return UNKNOWN


@on("initialized_variable_definition")
def visit_locals(walk: DartExtractor, node: Node) -> int:
    parts = chains(node.children)
    declared = first_type(walk, parts)
    further = [chain[0] for chain in parts if chain[0].type == "initialized_identifier"]
    first = [chain for chain in parts if chain[0].type != "initialized_identifier"]
    for declarator in (first, *[chains(each.children) for each in further]):
        name, value = read_declarator(walk, declarator, declared)
        if name:
            walk.scope[walk.text(name)] = declared or value
    return UNKNOWN


def read_declarator(
    walk: DartExtractor, parts: list[Chain], declared: int
) -> tuple[Node | None, int]:
    """The name and the visited value of `name = value`."""
    name, value = None, UNKNOWN
    for chain in parts:
        if name and chain[0].is_named:
            value = visit_chain(walk, chain, expected=declared)
        elif chain[0].type == "identifier":
            name = chain[0]
    return name, UNKNOWN if walk.names[value] == "_Null" else value


@on("if_statement", "if_element", "while_statement")
def visit_if(walk: DartExtractor, node: Node) -> int:
    parts = chains(node.children)
    kinds = [chain[0].type for chain in parts]
    condition = next((chain for chain in parts if chain[0].is_named), None)
    if condition is None:
        return UNKNOWN
    otherwise = kinds.index("else") if "else" in kinds else len(parts)
    scope, subject = walk.scope, visit_chain(walk, condition)
    walk.scope = scope.copy()
    promote(walk, condition, is_true=True)
    value = read_case(walk, parts[parts.index(condition) + 1 : otherwise], subject)
    goes_on = node.type != "if_statement" or not _exits(walk, parts[otherwise - 1][0])
    walk.scope = scope.copy() if goes_on else scope
    promote(walk, condition, is_true=False)
    read_case(walk, parts[otherwise:], subject)
    walk.scope = scope
    return value


def _exits(walk: DartExtractor, statement: Node) -> bool:
    if statement.type == "block":
        return any(_exits(walk, last) for last in walk.parts(statement)[-1:])
    start = walk.source[statement.start_byte : statement.start_byte + 9]
    return start.replace(b";", b" ").decode("ascii", "replace").partition(" ")[0] in _EXITS


@on("for_statement", "for_element")
def visit_for(walk: DartExtractor, node: Node) -> int:
    scope, walk.scope = walk.scope, walk.scope.copy()
    value = last_value(walk, node)
    walk.scope = scope
    return value


@on("for_loop_parts")
def visit_loop_header(walk: DartExtractor, node: Node) -> int:
    parts = chains(node.children)
    kinds = [chain[0].type for chain in parts]
    if "in" not in kinds:
        return last_value(walk, node)
    variable, iterated = parts[: kinds.index("in")], parts[kinds.index("in") + 1 :]
    element = walk.step(read_case(walk, iterated, UNKNOWN), "_element", READ)
    element = first_type(walk, variable) or element
    for chain in variable:
        if is_pattern(chain):
            bind(walk, chain, element, declares=True)
        elif chain[0].type == "identifier":
            walk.scope[walk.text(chain[0])] = element
    return UNKNOWN


@on("switch_statement", "switch_expression")
def visit_switch(walk: DartExtractor, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    subject, scope, results = walk.visit(condition), walk.scope, list[int]()
    bodies = node.children_by_field_name("body")
    for case in bodies if node.type == "switch_expression" else walk.parts((bodies or [None])[0]):
        walk.scope, parts = scope.copy(), chains(case.children)
        _promote_subject(walk, condition, parts)
        results.append(read_case(walk, parts, subject))
    walk.scope = scope
    return walk.either(results)


def _promote_subject(walk: DartExtractor, condition: Node | None, case: list[Chain]) -> None:
    """`switch (x) { case A(): ... }` makes the local an `A`."""
    name, patterns = walk.text(condition)[1:-1] if condition else "", [*filter(is_pattern, case)]
    if walk.scope.get(name, -1) >= 0 and len(patterns) == 1:
        first = len(walk.terms)
        if patterns[0][0].type in ("object_pattern", "variable_pattern"):
            walk.scope[name] = first_type(walk, named_chains(patterns[0][0])) or walk.scope[name]
        walk.drop_sites(first)


@on("try_statement")
def visit_try(walk: DartExtractor, node: Node) -> int:
    scope, caught = walk.scope, UNKNOWN
    for chain in named_chains(node):
        if is_type(chain):
            caught = visit_chain(walk, chain)
        elif chain[0].type == "catch_clause":
            names = map(walk.text, walk.parts(walk.first_part(chain[0])))
            types = (caught, walk.builtin("StackTrace"))
            walk.scope = scope | dict(zip(names, types, strict=False))
        else:
            visit_chain(walk, chain)
            walk.scope, caught = scope, UNKNOWN
    walk.scope = scope
    return UNKNOWN
