"""Python: the types that `isinstance` proves for local variables."""

from tree_sitter import Node

from ...facts import BOUND, TYPE
from .extractor import PythonExtractor


def instance_of_classes(walk: PythonExtractor, node: Node) -> int:
    """An instance of a class, or of any in a tuple, as `except` and `isinstance` take them."""
    options = walk.parts(node) if node.type == "tuple" else [node]
    return walk.union([walk.visit_as(option, TYPE) for option in options])


def narrow(walk: PythonExtractor, condition: Node) -> dict[str, tuple[int, int]]:
    """Retype the locals that an already visited condition tests. Undo it with `widen`."""
    if condition.type == "boolean_operator" and walk.operator(condition) == "and":
        left, right = [narrow(walk, side) for side in walk.parts(condition)]
        return right | left
    if condition.type != "call" or not walk.text(condition).startswith("isinstance("):
        return {}
    tested = walk.parts(condition.child_by_field_name("arguments"))
    if len(tested) != 2 or walk.scope.get(name := walk.text(tested[0]), -1) < 0:
        return {}
    first_term, before = len(walk.terms), walk.scope[name]
    walk.scope[name] = walk.term(BOUND, instance_of_classes(walk, tested[1]))
    walk.drop_sites(first_term)
    return {name: (before, walk.scope[name])}


def widen(walk: PythonExtractor, narrowed: dict[str, tuple[int, int]]) -> None:
    while narrowed:
        name, (before, during) = narrowed.popitem()
        if walk.scope.get(name) == during:
            walk.scope[name] = before
