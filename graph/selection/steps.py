"""The places that the walk from a change to its tests goes through."""

from typing import NamedTuple, TypeAlias

from msgspec import Struct

from ..resolve.files import Node


class Loaded(Struct, frozen=True):
    """Whoever loads or reads this file may meet the change."""

    path: str


class LoadedByName(Struct, frozen=True):
    """Whoever loads this source without an import, as by a string, may meet it."""

    path: str


class Exported(Struct, frozen=True):
    """Whoever can use this module's names without spelling them, as `getattr` does, may meet it."""

    path: str
    is_offered: bool = True  # or else it only imports the name for its own use


class Inner(Struct, frozen=True):
    """Code in a function inside a definition, such as a decorator's wrapper or a method."""

    outer: Node
    depth: int
    needs_instance: bool = False


class Requested(Struct, frozen=True):
    """Whoever sends any request to the application may meet it."""

    family: str


class Routed(Struct, frozen=True):
    """Whoever sends a request to the routes that this line declares may meet it."""

    path: str
    line: int


class Discovered(Struct, frozen=True):
    """Whoever finds the files of this folder by its name, as plug-ins are found, may meet it."""

    folder: str
    family: str
    is_imported: bool  # the file in question is imported too, so it is less likely to be one


class Selected(Struct, frozen=True):
    """This test file may meet it."""

    path: str


# A Node is a definition at the top of a file, or a method of one: whoever uses it may meet it.
Step: TypeAlias = (
    Loaded | LoadedByName | Exported | Discovered | Requested | Routed | Selected | Inner | Node
)


class Edge(NamedTuple):
    to: Step
    reason: str = ""  # for an edge that no import or use shows
    is_link: bool = False  # the product makes a URL, which only some tests go on to request
