"""PHP: conditions, and the types that `instanceof` proves inside them."""

from tree_sitter import Node

from ...facts import BOUND, CONDITIONAL, GUARDED, TYPE, UNKNOWN
from ..common import constants
from ..common.extractor import on
from .extractor import PhpExtractor
from .names import NAMES

_EXITS = (b"return", b"throw", b"continue", b"break", b"exit")
Narrowed = dict[str, tuple[int, int]]  # variable or `$this->property` -> before, during


@on("binary_expression")
def visit_binary(walk: PhpExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    operator = walk.operator(node)
    first = walk.visit(left)
    if operator == "instanceof":
        named = right is not None and right.type in NAMES
        walk.tested[node.id] = walk.visit_as(right, TYPE) if named else walk.visit(right)
        return UNKNOWN
    if left and operator in ("&&", "and", "||", "or"):
        _visit_assuming(walk, left, operator in ("&&", "and"), right)
        return UNKNOWN
    second = walk.visit(right)
    if operator == ".":
        return constants.joined(walk, (first, second), node, UNKNOWN)
    return walk.union((first, second)) if operator == "??" else UNKNOWN


@on("conditional_expression")
def visit_ternary(walk: PhpExtractor, node: Node) -> int:
    condition, body = node.named_children[0], node.child_by_field_name("body")
    tested = walk.visit(condition)
    value = _visit_assuming(walk, condition, True, body) if body else tested
    other = _visit_assuming(walk, condition, False, node.child_by_field_name("alternative"))
    return walk.union((value, other))


@on("match_expression")
def visit_match(walk: PhpExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("condition"))
    return walk.union(walk.visit_parts(node.child_by_field_name("body")))


@on("if_statement", "else_if_clause", "while_statement")
def visit_branch(walk: PhpExtractor, node: Node) -> int:
    condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
    if condition is None or body is None:
        return walk.descend(node)
    saved, text = (walk.conditional, walk.guard), walk.text(condition)
    walk.visit(condition)
    walk.conditional = CONDITIONAL
    if "_exists(" in text or "defined(" in text or "VERSION" in text:
        walk.guard = GUARDED
    before = walk.scope.copy()
    _visit_assuming(walk, condition, True, body)
    taken, walk.scope = walk.scope, before
    narrowed = narrow(walk, condition, False)
    for alternative in node.children_by_field_name("alternative"):
        walk.conditionally([alternative])
    last = body if body.type != "compound_statement" else (walk.parts(body) or [body])[-1]
    if not walk.source.startswith(_EXITS, last.start_byte):
        _widen(walk, narrowed)
        walk.merge({name: value for name, value in taken.items() if ">" not in name})
    walk.conditional, walk.guard = saved
    return UNKNOWN


@on("case_statement", "default_statement")
def visit_case(walk: PhpExtractor, node: Node) -> int:
    walk.conditionally(node.named_children)
    return UNKNOWN


def _visit_assuming(walk: PhpExtractor, condition: Node, holds: bool, node: Node | None) -> int:
    narrowed = narrow(walk, condition, holds)
    value = walk.visit(node)
    _widen(walk, narrowed)
    return value


def narrow(walk: PhpExtractor, condition: Node, holds: bool) -> Narrowed:
    """Retype what an already visited condition tests. Undo it with `_widen`."""
    narrowed: Narrowed = {}
    if walk.source.find(b"instanceof", condition.start_byte, condition.end_byte) >= 0:
        for name, value in _implied_types(walk, condition, holds).items():
            before = walk.scope.get(name, UNKNOWN)
            # An interface adds to what the value was known to be.
            walk.scope[name] = during = walk.term(BOUND, value, (before,))
            narrowed[name] = (before, during)
    return narrowed


def _implied_types(walk: PhpExtractor, node: Node, holds: bool) -> dict[str, int]:
    parts = walk.parts(node)
    if node.type in ("parenthesized_expression", "argument") and parts:
        return _implied_types(walk, parts[-1], holds)
    if node.type == "unary_op_expression" and parts and walk.text(node)[0] == "!":
        return _implied_types(walk, parts[-1], not holds)
    if node.type != "binary_expression" or len(parts) != 2:
        return {}
    operator = walk.operator(node)
    if operator == "instanceof":
        value = walk.tested.get(node.id, UNKNOWN)
        return {walk.text(parts[0]): value} if holds and value else {}
    if operator not in ("&&", "and", "||", "or"):
        return {}
    left, right = [_implied_types(walk, side, holds) for side in parts]
    if (operator in ("&&", "and")) == holds:
        return left | right
    return {name: walk.union((left[name], right[name])) for name in left if name in right}


def _widen(walk: PhpExtractor, narrowed: Narrowed) -> None:
    for name, (before, during) in narrowed.items():
        if walk.scope.get(name) == during:
            if before:
                walk.scope[name] = before
            else:
                del walk.scope[name]
