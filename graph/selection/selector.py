"""Walk from changed code to the tests that may load or run it.

The first walk goes from file to file, and finds the tests that may load the code. Where only
functions changed, the second goes from definition to definition, and keeps those that may run it.
"""

import math
from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..answers import PossibleTest, TestFile
from ..resolve.files import Codebase, Node
from .file_edges import Loading
from .steps import Discovered, Edge, Exported, Loaded, Selected, Step

# Files that the searches for names may read in all. Beyond it, a definition stands for its file.
_MOST_FILES_SEARCHED = 3000
_BY_USE = "imports and uses lead to it"


class SelectedTests(NamedTuple):
    tests: dict[str, str]  # each with the reason for it
    total: int  # of the repository's test files

    def besides(self, reached: Iterable[TestFile], repo: str) -> list[PossibleTest]:
        known = {each.path for each in reached if each.repo == repo}
        return [
            PossibleTest(path, reason)
            for path, reason in sorted(self.tests.items(), key=lambda pair: pair[1] != _BY_USE)
            if path not in known
        ]


class Selector:
    def __init__(self, codebase: Codebase) -> None:
        codebase.snapshot.complete()
        self._codebase = codebase
        self.loading = Loading(codebase)
        self._loaders = cache(lambda path: list(self.loading.loaders(path)))

    def select(self, start: Iterable[Edge], bounded: bool = True) -> SelectedTests:
        start, suite = list(start), self.loading.suite.paths
        may_load = self._walk(start, set(suite), 0)
        may_run = self._walk(start, set(may_load), _MOST_FILES_SEARCHED if bounded else math.inf)
        return SelectedTests(dict(sorted(may_run.items())), len(suite))

    def _walk(self, start: list[Edge], wanted: set[str], files_left: float) -> dict[str, str]:
        """Ends as soon as all the wanted tests are found. Edges with a reason are followed last,
        so that a test gets one only if it needs one."""
        found: dict[str, str] = {}
        seen: set[Step] = set()
        waiting = deque(start)
        while waiting and len(found) < len(wanted):
            step, reason = waiting.popleft()
            if isinstance(step, Node) and step not in seen:
                if files_left > 0 and not self.loading.suite.is_runnable(step.file.path):
                    files_left -= len(self._codebase.snapshot.mentioning(step.name)) + 1
                else:
                    step = Loaded(step.file.path)
            if step in seen:
                continue
            seen.add(step)
            if isinstance(step, Selected):
                if step.path in wanted:
                    found[step.path] = _said_of(step.path, reason)
                continue
            for edge in self._onward(step):
                if edge.to in seen:
                    continue
                if edge.reason:
                    waiting.append(edge)
                else:
                    waiting.appendleft(Edge(edge.to, reason))
        return found

    def _onward(self, step: Loaded | Exported | Discovered | Node) -> Iterable[Edge]:
        if isinstance(step, Loaded):
            return self._loaders(step.path)
        if isinstance(step, Exported):
            return self.loading.exporters(step.path)
        if isinstance(step, Discovered):
            return self.loading.discoverers(step)
        return self.loading.running.users(step)

    def for_definition(self, node: Node) -> SelectedTests:
        """The tests for an edit inside it."""
        path = node.file.path
        if not self.loading.suite.paths:
            return SelectedTests({}, 0)
        place = self.loading.running.place(path, node.definition.line)
        return self.select([Edge(place), *self.loading.changed(path)])


def _said_of(test: str, reason: str) -> str:
    if reason.startswith(test + " "):
        return "the test" + reason.removeprefix(test)
    return reason or _BY_USE
