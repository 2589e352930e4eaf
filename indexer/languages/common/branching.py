"""For languages whose variables outlive the branch that assigns them."""

from collections.abc import Iterable

from tree_sitter import Node

from ...facts import UNKNOWN
from .extractor import Extractor


class Branching(Extractor):
    def conditionally(self, nodes: Iterable[Node | None]) -> int:
        """Visit code that may not run, for the value of its last node."""
        before, value = self.scope.copy(), UNKNOWN
        for node in nodes:
            value = self.visit(node)
        self.merge(before)
        return value

    def merge(self, other: dict[str, int]) -> None:
        """Each variable may also hold what it does on another path."""
        scope = self.scope
        if other != scope:
            for name, value in other.items():
                if scope.get(name) != value:
                    scope[name] = self.union((value, scope.get(name, UNKNOWN)))
