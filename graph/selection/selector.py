"""Walk from changed code to the tests that may load or run it.

Each of four walks finds all the tests that matter, so a test is kept only if they all find it. The
first goes from file to file. Where only functions changed, the second goes along the uses of
functions and classes. The third also tells methods apart, and the fourth routes.
"""

import math
from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..answers import PossibleTest, TestFile
from ..resolve.files import Codebase, Node
from .conventions import family_of
from .definition_edges import whole_class
from .file_edges import FileEdges
from .steps import (
    Discovered,
    Edge,
    Exported,
    Inner,
    Loaded,
    LoadedByName,
    Requested,
    Routed,
    Selected,
    Step,
)

# Files that the searches for names may read in all. Beyond it, a definition stands for its file.
_MOST_FILES_SEARCHED = 3000
_CLASSES, _METHODS, _ROUTES, _LINKS = range(4)  # how much a walk tells apart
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
        self.loading = FileEdges(codebase)
        self._onward = cache(self._find_onward)

    def select(self, start: Iterable[Edge], bounded: bool = True) -> SelectedTests:
        start, suite = list(start), self.loading.suite.paths
        most_files = _MOST_FILES_SEARCHED if bounded else math.inf
        found = self._walk(start, set(suite), 0, _CLASSES)
        for detail in (_CLASSES, _METHODS):
            found = self._walk(start, set(found), most_files, detail)
        direct = self._walk(start, set(found), most_files, _ROUTES)
        followers = self._following_links(found.keys() - direct.keys())
        linked = self._walk(start, followers, most_files, _LINKS)
        return SelectedTests(dict(sorted((linked | direct).items())), len(suite))

    def _following_links(self, tests: set[str]) -> set[str]:
        """Those that may follow a redirect, or request a URL that the product gives them."""
        found: set[str] = set()
        for family in set(map(family_of, tests)):
            own = {test for test in tests if family_of(test) == family}
            edges = self.loading.running.applications.link_followers(family)
            found.update(own if edges is None else self._walk(edges, own, math.inf, _METHODS))
        return found

    def _walk(
        self, start: list[Edge], wanted: set[str], files_left: float, detail: int
    ) -> dict[str, str]:
        """Ends as soon as all the wanted tests are found. Edges with a reason are followed late,
        so that a test gets one only if it needs one, and those that cost most to find come last."""
        found: dict[str, str] = {}
        seen: set[Step] = set()
        waiting, costly = deque(start), deque[Edge]()
        while (waiting or costly) and len(found) < len(wanted):
            step, reason, _ = (waiting or costly).popleft()
            step = self._at_detail(step, detail)
            node = step.outer if isinstance(step, Inner) else step
            if isinstance(node, Node) and step not in seen:
                if files_left > 0 and not self.loading.suite.is_runnable(node.file.path):
                    files_left -= len(self._codebase.snapshot.mentioning(node.name)) + 1
                else:
                    step = Loaded(node.file.path)
            if step in seen:
                continue
            seen.add(step)
            if isinstance(step, Selected):
                if step.path in wanted:
                    found[step.path] = _said_of(step.path, reason)
                continue
            for edge in self._onward(step):
                if edge.is_link and detail < _LINKS:
                    continue
                if isinstance(edge.to, LoadedByName | Exported | Routed):
                    costly.append(Edge(edge.to, reason))
                elif edge.reason:
                    waiting.append(edge)
                else:
                    waiting.appendleft(Edge(edge.to, reason))
        return found

    def _at_detail(self, step: Step, detail: int) -> Step:
        running = self.loading.running
        if isinstance(step, Node) and step.parent and detail < _METHODS:
            return whole_class(step)
        if isinstance(step, Routed):
            is_followed = detail >= _ROUTES and running.routes.is_known(step.path, step.line)
            return step if is_followed else running.any_request(step)
        return step

    def _find_onward(self, step: Step) -> list[Edge]:
        running = self.loading.running
        match step:
            case Loaded(path):
                return list(self.loading.loaders(path))
            case LoadedByName(path):
                return list(self.loading.other_loaders(path))
            case Exported():
                return list(self.loading.exporters(step))
            case Discovered():
                return self.loading.discoverers(step)
            case Requested():
                return list(running.applications.requesters(step))
            case Routed():
                return list(running.routes.requesters(step))
            case Inner(outer, depth, needs_instance):
                return list(running.users(outer, depth, needs_instance))
            case Node():
                return list(running.member_users(step) if step.parent else running.users(step))
            case Selected():
                return []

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
