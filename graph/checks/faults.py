"""What every check yields."""

from typing import Literal, NamedTuple

from ..queries.uses import Site
from ..resolve.files import File, Node


class Place(NamedTuple):
    file: File
    line: int
    side: Literal["new", "old"] = "new"


class Fault(NamedTuple):
    """One broken use. Those that agree in all but `use` make one finding."""

    check: str
    symbol: str
    title: str
    why: str
    fix: str
    place: Place | None  # of the edit that causes it; None if that is the use itself
    use: Site | Node  # in head
