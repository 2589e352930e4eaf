"""Who depends on the changed symbols, and which tests reach them.

Invariant: the bounds count definitions and files, never time or what is indexed, so a change
always gives the same answer.
"""

import posixpath
import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from ...indexer.facts import ABSTRACT, CALLABLE_KINDS, DECLARATION, TOP, WRAPPED
from ..answers import TestFile, Use
from ..checks.comparison import Comparison
from ..checks.pairing import Pair
from ..checks.type_members import is_plain
from ..languages import checks_for
from ..queries.symbols import enclosing
from ..queries.tests import (
    Users,
    UserWalk,
    UseStep,
    holds_tests,
    is_in_test,
    is_test_case,
    is_test_code,
    test_files,
)
from ..queries.uses import Site
from ..resolve import members, sites
from ..resolve.files import File, Node
from .model import ChangedSymbol, Dependent

_CALLERS_KEPT, _POSSIBLE_KEPT = 10, 3
_RARE_NAME = re.compile(r"(?a)(?!__)(?=\w{8})\w*(_|[a-z][A-Z])\w+")
_STEPS_TO_A_TEST = 4  # definitions that one symbol's search for a test may open
_NOBODY = Users([], [], False)


class _Bounds(NamedTuple):
    direct_files: int  # shared among the changed symbols
    files_for_a_name: int  # at least, and in each step after the first
    onward_files: int  # in all the steps after the first
    onward_definitions: int


_TIGHT = _Bounds(120, 5, 20, 12)
_SMALL_REPOSITORY = 400  # sources; all of them parse in about a second
_WIDE = _Bounds(10_000, _SMALL_REPOSITORY, 10_000, 200)


class Reach:
    def __init__(self, change: Comparison, bounded: bool) -> None:
        self._change, self.complete = change, True
        self._walk, self._old_walk = (
            UserWalk(change.head.codebases),
            UserWalk(change.base.codebases),
        )
        self._roots = {sites.entity(p.new): p for p in change.pairs if p.new}
        size = sum(len(codebase.snapshot.sources()) for codebase in change.codebases)
        bounds = _WIDE if size <= _SMALL_REPOSITORY else _TIGHT
        self._bounds = bounds if bounded else None
        roots = [root for root in self._roots if not is_test_case(root)]
        share = bounds.direct_files // (sum(not is_test_case(p.node) for p in change.pairs) or 1)
        self._most = max(share, bounds.files_for_a_name) if bounded else None
        if self._most:
            self._walk.prepare(roots, self._most)
        for root in roots:
            self._walk.users(root, self._most)
        self._start = len(self._walk.known), len(self._walk.searched)
        self._dead_ends: dict[Node, list[Node]] = {}  # of each root that leads to no test
        self._tested = {root: self._is_tested(root) for root in roots if _wants_test(root)}
        self._tested |= dict.fromkeys(self._open_to_frameworks())
        self._steps = list(self._walk.spread(self._roots, self._users))
        self._steps += [
            UseStep(site, pair.node, 1)
            for pair in change.pairs
            for site in ([] if pair.new else self.left_behind(pair.node).sites)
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
        opened: dict[Node, Users | None] = {}
        start = len(self._walk.known)

        def users(node: Node) -> Users | None:
            spent = self._bounds is _TIGHT and len(self._walk.known) - start >= _STEPS_TO_A_TEST
            opened[node] = self._walk.known.get(node) if spent else self._users(node)
            return opened[node]

        if any(is_in_test(step.site) for step in self._walk.spread([root], users)):
            return True
        # A use by name alone, a framework or a module's own code may be a test's way to it.
        known = [found for found in opened.values() if found]
        if len(known) < len(opened) or any(found.cut or found.possible for found in known):
            return None
        at_top = any(site.owner == TOP for found in known for site in found.sites)
        if at_top or any(map(_may_run_unseen, opened)):
            return None
        self._dead_ends[root] = list(opened)
        return False

    def _open_to_frameworks(self) -> list[Node]:
        """The roots that lead to no test, but to something that a framework may run for one."""
        if not self._dead_ends:
            return []
        from ..selection.registration import is_open_to_frameworks, named_in_text

        closed = {
            root: {outer.name for node in nodes for outer in node.outwards()}
            for root, nodes in self._dead_ends.items()
            if not any(map(is_open_to_frameworks, nodes))
        }
        named = named_in_text(self._change.head, set[str]().union(*closed.values()))
        return [root for root in self._dead_ends if root not in closed or closed[root] & named]

    def left_behind(self, old: Node) -> Users:
        """The uses that a removed definition had, where their lines are still in head."""
        if is_test_case(old):
            return _NOBODY
        found = self._old_walk.users(old, self._most)
        kept = [
            new for site in found.sites if not site.via and (new := self._change.new_site(site))
        ]
        possible = list(filter(None, map(self._change.new_site, found.possible)))
        return Users(kept, possible, found.cut)

    def changed(self, pair: Pair) -> ChangedSymbol:
        change, node, present = self._change, sites.entity(pair.node), self._change.head.present
        found = (self._users(node) if pair.new else self.left_behind(pair.node)) or _NOBODY
        # A setter's decorator names its property, inside the very definition.
        first, last = pair.node.definition.start, pair.node.definition.end
        outside, possible = (
            [
                site
                for site in some
                if not change.is_added(site.file, site.line)
                and not (site.file is pair.node.file and first <= site.line <= last)
            ]
            for some in (found.sites, found.possible)
        )
        outside = _spread_over_files(outside)
        possible.sort(key=lambda site: site.file.is_test)
        quoted = self._quoted.get(node.name, []) if pair.change in ("added", "removed") else []
        successor = None if pair.new else change.successor(pair.node) or _new_target(outside)
        return ChangedSymbol(
            present.symbol(pair.node),
            pair.change,
            [present.use(site) for site in outside[:_CALLERS_KEPT]],
            len(outside),
            found.cut,
            [*quoted, *map(present.use, possible[:_POSSIBLE_KEPT])][:_POSSIBLE_KEPT],
            len(quoted) + len(possible),
            successor and present.symbol(successor),
            self._tested.get(node),
        )

    @cached_property
    def _quoted(self) -> dict[str, list[Use]]:
        """Where a member that came or went is named in a string nearby, as `getattr` takes it."""
        change, head = self._change, self._change.head
        nodes = [p.node for p in change.pairs if not (p.old and p.new) and p.node.is_member]
        nodes = [n for n in nodes if _RARE_NAME.fullmatch(n.name) and not is_test_code(n)]
        found: dict[str, list[Use]] = {}
        if not (nodes := [n for n in nodes if checks_for(n.file).dynamic][:_CALLERS_KEPT]):
            return found
        pattern = f"""["']({"|".join([node.name for node in nodes])})["']"""
        globs = sorted(
            {posixpath.join(n.file.folder, "*" + posixpath.splitext(n.file.path)[1]) for n in nodes}
        )
        for path, line, text in head.repository.grep(
            head.revision.tree, pattern, globs=globs
        ).matches:
            file = head.codebase.file(path)
            if file and not change.is_added(file, line) and (named := re.search(pattern, text)):
                owner = enclosing(file, line)
                place = (head.repository.name, path, line, owner.qualified if owner else "")
                found.setdefault(named[1], []).append(
                    Use(*place, "reference", "possible", text=head.present.text(file, line))
                )
        return found

    def dependents(self) -> list[Dependent]:
        """The nearest first; then those in other repositories, and those that the most leads to."""
        first: dict[Node, UseStep] = {}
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
        if not self._bounds:  # Asked for everything, it adds the tests that match by name alone.
            farthest = max([step.distance for step in steps], default=0) + 1
            known = self._walk.known.items()
            steps += [UseStep(site, node, farthest) for node, u in known for site in u.possible]
        found = {(t.repo, t.path): t for t in test_files(steps, change.head.present)}
        repo = change.head.repository.name
        edited_tests = {p.new.file for p in change.pairs if p.new and is_test_case(p.new)}
        for path, edit in change.edits.items():
            if edit.new and (edit.new in edited_tests or holds_tests(edit.new)):
                found.setdefault((repo, path), TestFile(repo, path, 0)).distance = 0
        return sorted(found.values(), key=lambda each: each.distance)


def _new_target(remaining: list[Site]) -> Node | None:
    """What the uses of a removed definition lead to now, such as an inherited member."""
    targets = (node for site in remaining for node in sites.resolve(site.file, site.term).targets)
    return next(targets, None)


def _spread_over_files(found: list[Site]) -> list[Site]:
    """Product code first, and there one use of each file before a second of any."""
    met = Counter[File]()
    ranks = {}
    for site in found:
        ranks[site] = (site.file.is_test, site.via is not None, met[site.file])
        met[site.file] += 1
    return sorted(found, key=ranks.__getitem__)


def _may_run_unseen(node: Node) -> bool:
    """A decorator may register it, and a base from outside may call it."""
    holder = members.holder(node)
    return bool(node.flags & WRAPPED) or bool(holder and not is_plain(holder))


def _wants_test(node: Node) -> bool:
    runs = node.kind in CALLABLE_KINDS and not node.flags & (ABSTRACT | DECLARATION)
    return runs and not is_test_code(node)
