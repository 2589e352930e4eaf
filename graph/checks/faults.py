"""What every check yields."""

from typing import Literal, NamedTuple

from ..queries.uses import Site
from ..resolve.files import File, Node

Check = Literal["removed", "private", "signature", "async", "abstract", "override", "undefined"]


class Place(NamedTuple):
    file: File
    line: int
    side: Literal["new", "old"] = "new"


class Fault(NamedTuple):
    """One broken use. Those of one check, symbol and place make one finding."""

    check: Check
    symbol: str
    title: str
    why: str
    fix: str
    place: Place | None  # of the edit that causes it; None if that is the use itself
    use: Site | Node  # in head

    @property
    def line(self) -> int:
        return self.use.line if isinstance(self.use, Site) else self.use.definition.line


def at(node: Node, side: Literal["new", "old"] = "new") -> Place:
    return Place(node.file, node.definition.line, side)
