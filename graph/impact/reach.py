"""Who depends on the changed symbols, and which tests reach them.

Invariant: the bounds count definitions and files, never time or what is indexed, so a change
always gives the same answer.
"""

from collections import Counter
from typing import NamedTuple

from ...indexer.facts import ABSTRACT, CALLABLE_KINDS, DECLARATION
from ..answers import TestFile
from ..checks.comparison import Comparison, Pair
from ..present import ranked
from ..queries.tests import (
    Step,
    Users,
    Walk,
    holds_tests,
    is_in_test,
    is_test_case,
    is_test_code,
    test_files,
)
from ..resolve import sites
from ..resolve.files import Node
from .model import ChangedSymbol, Dependent

_CALLERS_KEPT = 10
_STEPS_TO_A_TEST = 4  # definitions that one symbol's search for a test may open
_NOBODY = Users([], [], False)


class _Bounds(NamedTuple):
    direct_files: int  # shared among the changed symbols
    files_for_a_name: int  # at least, and in each step after the first
    onward_files: int  # in all the steps after the first
    onward_definitions: int


_TIGHT = _Bounds(200, 6, 30, 24)
_SMALL_REPOSITORY = 400  # sources; all of them parse in about a second
_WIDE = _Bounds(10_000, _SMALL_REPOSITORY, 10_000, 200)


class Reach:
    def __init__(self, change: Comparison, bounded: bool) -> None:
        self._change, self.complete = change, True
        self._walk, self._old_walk = Walk(change.head.codebases), Walk(change.base.codebases)
        self._roots = {sites.entity(p.new): p for p in change.pairs if p.new}
        size = sum(len(codebase.snapshot.sources()) for codebase in change.codebases)
        bounds = _WIDE if size <= _SMALL_REPOSITORY else _TIGHT
        self._bounds = bounds if bounded else None
        roots = [root for root in self._roots if not is_test_case(root)]
        share = bounds.direct_files // (sum(not is_test_case(p.node) for p in change.pairs) or 1)
        self._most = max(share, bounds.files_for_a_name) if bounded else None
        for root in roots:
            self._walk.users(root, self._most)
        self._start = len(self._walk.known), len(self._walk.searched)
        self._tested = {root: self._is_tested(root) for root in roots if _wants_test(root)}
        self._steps = list(self._walk.spread(self._roots, self._users))
        self._steps += [
            Step(site, pair.node, 1)
            for pair in change.pairs
            for site in ([] if pair.new else self._left_behind(pair.node).sites)
        ]
        self._steps.sort(key=lambda step: step.distance)

    def _users(self, node: Node) -> Users | None:
        """None once the bounds are reached."""
        walk, bounds = self._walk, self._bounds
        if is_test_case(node):
            return _NOBODY
        is_spent = bounds and (
            len(walk.known) - self._start[0] >= bounds.onward_definitions
            or len(walk.searched) - self._start[1] >= bounds.onward_files
        )
        most = bounds.files_for_a_name if bounds else None
        found = walk.known.get(node) if is_spent else walk.users(node, most)
        self.complete &= found is not None and not found.cut
        return found

    def _is_tested(self, root: Node) -> bool | None:
        opened: list[Users | None] = []
        start = len(self._walk.known)

        def users(node: Node) -> Users | None:
            spent = self._bounds is _TIGHT and len(self._walk.known) - start >= _STEPS_TO_A_TEST
            opened.append(None if spent and node not in self._walk.known else self._users(node))
            return opened[-1]

        if any(is_in_test(step.site) for step in self._walk.spread([root], users)):
            return True
        # A use by name alone may well be the test.
        unsure = any(not u or u.cut or any(map(is_in_test, u.possible)) for u in opened)
        return None if unsure else False

    def _left_behind(self, old: Node) -> Users:
        """The uses that a removed definition had, where their lines are still in head."""
        if is_test_case(old):
            return _NOBODY
        found = self._old_walk.users(old, self._most)
        kept = [
            new for site in found.sites if not site.via and (new := self._change.new_site(site))
        ]
        return found._replace(sites=kept)

    def changed(self, pair: Pair) -> ChangedSymbol:
        change, node = self._change, sites.entity(pair.node)
        found = (self._users(node) if pair.new else self._left_behind(pair.node)) or Users(
            [], [], True
        )
        outside = ranked([s for s in found.sites if not change.is_added(s.file, s.line)])
        return ChangedSymbol(
            change.head.present.symbol(pair.node),
            pair.change,
            [change.head.present.use(site) for site in outside[:_CALLERS_KEPT]],
            len(outside),
            found.cut,
            self._tested.get(node),
        )

    def dependents(self) -> list[Dependent]:
        """The nearest first; then those in other repositories, and those that the most leads to."""
        first: dict[Node, Step] = {}
        origins: dict[Node, set[Node]] = {}
        for step in self._steps:
            user = step.user
            if user and user not in self._roots and not is_test_code(user):
                first.setdefault(user, step)
                origins.setdefault(user, set()).update(origins.get(step.used, {step.used}))
        used = Counter(step.used for step in self._steps)
        home, present = self._change.head.codebase, self._change.head.present

        def rank(user: Node) -> tuple[object, ...]:
            step, ours = first[user], user.file.rules.codebase is home
            unsure = step.site.confidence != "exact"
            return (step.distance, ours, unsure, -len(origins[user]), -used[user], user.file.path)

        return [
            Dependent(
                present.symbol(user),
                first[user].distance,
                present.symbol(first[user].used),
                present.use(first[user].site),
                len(origins[user]),
            )
            for user in sorted(first, key=rank)
        ]

    def tests(self) -> list[TestFile]:
        change, steps = self._change, list(self._steps)
        if not self._bounds:  # For a runner, a test too many is better than one too few.
            farthest = max([step.distance for step in steps], default=0) + 1
            known = self._walk.known.items()
            steps += [Step(site, node, farthest) for node, u in known for site in u.possible]
        found = {(t.repo, t.path): t for t in test_files(steps, change.head.present)}
        repo = change.head.repository.name
        for path, edit in change.edits.items():
            file = edit.new
            if file and (
                holds_tests(file)
                or any(p.new and p.new.file is file and is_test_case(p.new) for p in change.pairs)
            ):
                found.setdefault((repo, path), TestFile(repo, path, 0)).distance = 0
        return sorted(found.values(), key=lambda each: each.distance)


def _wants_test(node: Node) -> bool:
    runs = node.kind in CALLABLE_KINDS and not node.flags & (ABSTRACT | DECLARATION)
    return runs and not is_test_code(node)
