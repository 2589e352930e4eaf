"""Dart's extensions: their members count only in the libraries that can see them."""

from ....indexer.facts import PRIVATE, STATIC
from ...resolve import flow, generics, members
from ...resolve.files import File, Node
from ...resolve.values import External, Function, Instance, Named, Tuple, Value, Variable
from .libraries import modules_of

_FAR = 100  # further than any ancestor


def visible(file: File, name: str) -> list[Node]:
    """The definitions of a name in the files that a file can see."""
    modules = modules_of(file)
    library = modules.library_of(file)
    seen, own = modules.visible_from(library), modules.with_parts(library)
    homes = dict.fromkeys([file.rules, *[rules for _, rules in file.rules.providers()]])
    nodes = [node for rules in homes for node in rules.defined(name) if node.file in seen]
    return [node for node in nodes if node.file in own or not node.flags & PRIVATE]


def members_named(file: File, name: str) -> list[Node]:
    return [
        node
        for node in visible(file, name)
        if node.parent and node.parent.kind == "extension" and not node.flags & STATIC
    ]


def most_specific(candidates: list[Node], receiver: Value) -> list[Node]:
    """Those of the extensions' members that apply to the receiver and fit it best."""
    costed = [
        (cost, node)
        for node in candidates
        if node.parent and (cost := _cost(extended_type(node.parent), receiver)) is not None
    ]
    least = min([cost for cost, _ in costed], default=0)
    return [node for cost, node in costed if cost == least]


def extended_type(extension: Node) -> Value:
    return flow.evaluate(extension.file, extension.definition.type)


def _cost(wanted: Value, given: Value, depth: int = 3) -> int | None:
    """How far a value is from the extended type; None if it is shown not to be of it."""
    if type(given) is Variable:
        given = generics.bound_of(given)
    if type(wanted) is Variable:
        bound = generics.bound_of(wanted)
        cost = _cost(bound, given, depth - 1) if bound and depth else _FAR
        return None if cost is None else cost + 1
    if type(wanted) is External:
        outside = members.lineage(given.node).externals if type(given) is Instance else ()
        return _FAR - 1 if wanted.name in (generics.type_name(given), *outside) else None
    if type(wanted) is not Instance:
        return 0 if _has_same_shape(wanted, given) else None
    if wanted.node.name == "Object" and wanted.node.file.in_library:
        return _FAR
    return _instance_cost(wanted, given, depth)


def _has_same_shape(wanted: Value, given: Value) -> bool:
    """Of a record type or a function type."""
    if type(wanted) is Tuple:
        return type(given) is Tuple and len(given.items) == len(wanted.items)
    return type(wanted) is Function and type(given) in (Function, Named)


def _instance_cost(wanted: Instance, given: Value, depth: int) -> int | None:
    if type(given) is not Instance or not (seen := generics.as_ancestor(given, wanted.node)):
        return None
    pairs = zip(wanted.arguments, seen.arguments if depth else (), strict=False)
    # An argument that is not known may be anything.
    costs = [_cost(one, other, depth - 1) for one, other in pairs if type(other) is Instance]
    if None in costs:
        return None
    ancestors = members.lineage(given.node).types
    distance = ancestors.index(seen.node) if seen.node in ancestors else 0
    return distance + sum(1 for cost in costs if cost and cost >= _FAR)
