"""What every check yields."""

from typing import Literal, NamedTuple

from ..languages.common.checks import Check
from ..languages.common.exemptions import Exemption
from ..queries.uses import Site
from ..resolve.files import File, Node


class EditPlace(NamedTuple):
    file: File
    line: int
    side: Literal["new", "old"] = "new"


class Problem(NamedTuple):
    """What is wrong, in the words of a finding."""

    check: Check
    symbol: str
    title: str
    why: str
    fix: str
    place: EditPlace | None  # of the edit that causes it; None if that is the use itself
    cause: str = ""  # what that edit did, as a clause: "`rate` was removed"


class BrokenUse(NamedTuple):
    """One use that is broken, or would be but for its exemption."""

    problem: Problem
    use: Site | Node  # in head
    exemption: Exemption | None = None

    @property
    def line(self) -> int:
        return self.use.line if isinstance(self.use, Site) else self.use.definition.line

    @property
    def name(self) -> str:
        """As the use spells it."""
        if isinstance(self.use, Site):
            return self.use.file.names[self.use.term]
        return self.problem.symbol.rpartition(".")[2]


def place_of(node: Node, side: Literal["new", "old"] = "new") -> EditPlace:
    return EditPlace(node.file, node.definition.line, side)


def site_at(file: File, index: int) -> Site:
    return Site(file, index, file.term(index).role, "exact")
