"""What an expression can stand for. None means that nothing is known.

A value that leads to a file is part of a cycle: with `gc=False` it would keep its graph for ever.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from ...indexer.facts import TOP

if TYPE_CHECKING:
    from .files import File, Node
    from .rules import Rules


class Variable(Struct, frozen=True):
    """Type parameter `position` of a definition, or its `self` if the position is OWN.

    If `definition` is TOP, `position` is the index of a VARIABLE term.
    """

    file: "File"
    definition: int
    position: int


OWN = -1
Bindings: TypeAlias = "dict[Variable | None, Value]"  # None stands for any `self`


class Named(Struct, frozen=True):
    """The definitions that a name was found to mean, before anything is done with them."""

    nodes: "tuple[Node, ...]"
    receiver: "Value" = None
    accessor: bool = False  # a getter that is read as a property, or a property called as a getter


class Instance(Struct, frozen=True):
    node: "Node"
    arguments: "tuple[Value, ...]" = ()
    captured: "Bindings | None" = None  # a nameless type uses the type parameters around it


class ClassOf(Struct, frozen=True):
    instance: "Value"


class Super(Struct, frozen=True):
    own: Variable


class Function(Struct, frozen=True):
    """A FUNCTION term. Its parts are evaluated late, since a lambda's depend on its callee."""

    file: "File"
    term: int
    captured: "Bindings | None" = None


class Tuple(Struct, frozen=True):
    items: "tuple[Value, ...]"


class Union(Struct, frozen=True):
    options: "tuple[Value, ...]"


class Module(Struct, frozen=True):
    """The top of some files, or a scope inside one. `path` is where its submodules are."""

    rules: "Rules"
    files: "tuple[File, ...]"
    path: str = ""
    scope: int = TOP


class Namespace(Struct, frozen=True):
    """The first of these dotted names that has the wanted member. None of them need exist."""

    rules: "Rules"
    names: tuple[str, ...]


class External(Struct, frozen=True, gc=False):
    """Shown to be defined outside the repository and the library stubs."""

    name: str = ""
    instance: bool = False


class Foreign(Struct, frozen=True, gc=False):
    """A value that outside code returned. It may be of one of our types, but none is guessed."""


FOREIGN = Foreign()

Value: TypeAlias = (
    Named
    | Instance
    | ClassOf
    | Super
    | Variable
    | Function
    | Tuple
    | Union
    | Module
    | Namespace
    | External
    | Foreign
    | None
)
_MOST_OPTIONS = 8


def options(value: Value) -> tuple[Value, ...]:
    if value is None:
        return ()
    return value.options if type(value) is Union else (value,)


def either(values: Iterable[Value]) -> Value:
    known: list[Value] = []
    for value in values:
        for option in options(value):
            if option not in known:
                known.append(option)
    if len(known) > 1:
        return Union(tuple(known[:_MOST_OPTIONS]))
    return known[0] if known else None


def each(value: Value, change: Callable[[Value], Value]) -> Value:
    if type(value) is Union:
        return either([change(option) for option in value.options])
    return change(value)


def nodes_of(value: Value) -> "list[Node]":
    return [node for option in options(value) if type(option) is Named for node in option.nodes]
