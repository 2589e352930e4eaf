"""Extend a list of callers or dependencies into a tree, for a query with a depth."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..answers import Use
from ..resolve.files import Node

_MOST_EXPANDED = 400  # definitions, in one answer


class Branch(NamedTuple):
    use: Use
    node: Node | None  # the definition that the next level starts from


class Level(NamedTuple):
    """The callers or the dependencies of one definition."""

    total: int
    branches: list[Branch]  # up to the query's limit

    @property
    def uses(self) -> list[Use]:
        return [branch.use for branch in self.branches]


def expand(
    first: Level, root: Node | None, depth: int, level_of: Callable[[Node], Level]
) -> list[str]:
    """Fill in the children of each use, breadth first. Each definition is expanded once.

    Returns a note for the answer if the tree was cut short.
    """
    expanded = {root}
    waiting = deque([(branch, 1) for branch in first.branches])
    while waiting:
        (use, node), use_depth = waiting.popleft()
        if use_depth >= depth:
            break
        if node is None or node in expanded:
            continue
        if len(expanded) > _MOST_EXPANDED:
            return [
                f"Only the first {_MOST_EXPANDED} branches were followed. Ask about one of them."
            ]
        expanded.add(node)
        below = level_of(node)
        use.total, use.children = below.total, below.uses
        waiting.extend([(branch, use_depth + 1) for branch in below.branches])
    return []


def repos_in(tree: Iterable[Use]) -> list[str]:
    repos: list[str] = []
    for use in tree:
        repos += [use.repo, *repos_in(use.children)]
    return repos
