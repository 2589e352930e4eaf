"""Who depends on the changed symbols, and which tests reach them.

Invariant: the bounds count definitions and files, never time or what is indexed, so a change
always gives a review the same answer.
"""

import posixpath
import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from ...indexer.facts import ABSTRACT, CALLABLE_KINDS, DECLARATION, TOP, WRAPPED
from ..answers import TestFile, Use
from ..checks.comparison import Comparison
from ..checks.pairing import DefinitionChange
from ..checks.type_members import is_fully_known
from ..languages import checks_for
from ..queries import keys, mentions
from ..queries.outside_values import on_outside_values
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
from .affected_uses import most_affected_first
from .model import RISKIEST_FIRST, ChangedSymbol, Dependent

_CALLERS_KEPT, _POSSIBLE_KEPT = 10, 3
_MOST_SOUGHT_IN_STRINGS = 10  # members
_RARE_NAME = re.compile(r"(?a)(?!__)(?=\w{8})\w*(_|[a-z][A-Z])\w+")
_STEPS_TO_A_TEST = 4  # definitions that one symbol's search for a test may open
_NOBODY = Users([], [], truncated=False)
_NOT_SEARCHED = Users([], [], truncated=True)


class _Bounds(NamedTuple):
    direct_files: int  # searched for direct users, and shared among the changed symbols
    files_for_a_name: int  # the least share of those, and the limit in each later step
    onward_files: int  # in all later steps together
    onward_definitions: int


_SMALL_REPOSITORY = 400  # sources; all of them parse in about a second
_TIGHT = _Bounds(direct_files=120, files_for_a_name=5, onward_files=20, onward_definitions=12)
_WIDE = _Bounds(
    direct_files=10_000,
    files_for_a_name=_SMALL_REPOSITORY,
    onward_files=10_000,
    onward_definitions=200,
)
# With the tight bounds: the changed definitions whose users are sought, and are so in strings and
# templates too. The riskiest come first.
_MOST_ROOTS, _MOST_ROOTS_IN_FULL = 600, 100
_LONG_WALK = 500  # definitions; to search for these costs about as much as to read every import


class Reach:
    """A walk from the changed definitions, which are its roots, to their users and on to tests."""

    def __init__(self, change: Comparison, bounded: bool, use_index: bool = False) -> None:
        """`use_index` drops the bounds if there is an index. If `bounded` is false, they are
        always dropped, and tests that match by name alone are listed too."""
        self._change, self._bounded = change, bounded
        reads_everything = not bounded or (use_index and _is_indexed(change))
        self.complete = True  # False once the walk has stopped at a bound
        self._walk = UserWalk(change.head.codebases)
        self._reached: set[File] = set()
        self._loading_tests: dict[File, set[File] | None] = {}
        self._old_walk = UserWalk(change.base.codebases)
        self._roots = {sites.entity(pair.new): pair for pair in change.pairs if pair.new}
        self._bounds = None if reads_everything else _bounds_for(change)
        self._files_per_root = _files_per_root(change, self._bounds) if self._bounds else None

        # The order matters: the search for each root's tests has first claim on the bounds.
        roots = [root for root in self._roots if not is_test_case(root)]
        in_full = self._find_direct_users(roots)
        self._direct_definitions = len(self._walk.known)
        self._direct_files = len(self._walk.searched)
        wanted = [root for root in roots if root in in_full and _wants_test(root)]
        self._tested = {root: self._is_tested(root) for root in wanted}
        self._steps = self._all_steps()

    def _find_direct_users(self, roots: list[Node]) -> set[Node]:
        """Gives the roots whose search left out neither strings nor templates."""
        in_full = set(roots)
        if self._bounds is _TIGHT:
            ranked = sorted(roots, key=self._risk)
            self._walk.known |= dict.fromkeys(ranked[_MOST_ROOTS:], _NOT_SEARCHED)
            roots, in_full = ranked[:_MOST_ROOTS], set(ranked[:_MOST_ROOTS_IN_FULL])
        if self._files_per_root:
            self._walk.prepare(roots, self._files_per_root)
        elif roots:  # One pass on every core costs less than a scan for each name.
            self._change.head.snapshot.complete()
        for root in roots:
            self._walk.users(root, self._files_per_root, only_code=root not in in_full)
        return in_full

    def _risk(self, root: Node) -> tuple[bool, int]:
        return is_test_code(root), RISKIEST_FIRST.index(self._roots[root].change)

    def _all_steps(self) -> list[UseStep]:
        """The nearest first."""
        left: list[UseStep] = []
        for old in [pair.node for pair in self._change.pairs if not pair.new]:
            found = self.remaining_uses(old)
            self.complete &= not found.truncated
            left += [UseStep(site, old, distance=1) for site in found.sites]
        reached = [user for step in left for user in keys.users_at(step.site)]
        steps: list[UseStep] = []
        for step in self._walk.steps(self._roots, self._onward_users, reached=reached):
            steps.append(step)
            self._reached.add(step.site.file)
        return sorted(steps + left, key=lambda step: step.distance)

    def _onward_users(self, node: Node) -> Users | None:
        is_long = self._bounds is None and len(self._walk.known) > _LONG_WALK
        if is_long and node not in self._walk.known and self._leads_to_no_new_test(node.file):
            return _NOBODY
        return self._users(node)

    def _leads_to_no_new_test(self, file: File) -> bool:
        """A much-used class reaches every model and helper of the tests. To search for the uses
        of them all costs far more than the product does, and finds the same test files."""
        if not file.is_test or file.rules.codebase is not self._change.head.codebase:
            return False
        if file not in self._loading_tests:
            from .loading_tests import loading_tests

            self._loading_tests[file] = loading_tests(self._change.head, file)
        tests = self._loading_tests[file]
        return tests is not None and tests <= self._reached

    def _users(self, node: Node) -> Users | None:
        """None once the bounds are reached."""
        if is_test_case(node):
            return _NOBODY
        if self._is_at_bounds():
            found = self._walk.known.get(node)
        else:
            most_files = self._bounds.files_for_a_name if self._bounds else None
            found = self._walk.users(node, most_files, only_code=self._bounds is _TIGHT)
        if found is None or found.truncated:
            self.complete = False
        return found

    def _is_at_bounds(self) -> bool:
        if self._bounds is None:
            return False
        definitions = len(self._walk.known) - self._direct_definitions
        files = len(self._walk.searched) - self._direct_files
        return definitions >= self._bounds.onward_definitions or files >= self._bounds.onward_files

    def _is_tested(self, root: Node) -> bool | None:
        """None if that is not known."""
        opened: dict[Node, Users | None] = {}
        start = len(self._walk.known)

        def users(node: Node) -> Users | None:
            spent = self._bounds is _TIGHT and len(self._walk.known) - start >= _STEPS_TO_A_TEST
            opened[node] = self._walk.known.get(node) if spent else self._users(node)
            return opened[node]

        if any(is_in_test(step.site) for step in self._walk.steps([root], users)):
            return True
        if any(map(_may_hide_a_test, opened.values())) or self._may_run_unseen(list(opened)):
            return None
        return False

    def _may_run_unseen(self, nodes: list[Node]) -> bool:
        """Whether a framework may run one of these for a test, with no call that the graph sees."""
        if any(map(_is_wrapped_or_inherited, nodes)):
            return True
        from ..selection.registration import is_open_to_frameworks

        if any(map(is_open_to_frameworks, nodes)):
            return True
        names = dict.fromkeys([outer.name for node in nodes for outer in node.outwards()])
        return any(mentions.may_be_looked_up(name, self._change.head.codebase) for name in names)

    def remaining_uses(self, old: Node) -> Users:
        """The uses that a removed definition had, where their lines are still in head."""
        if is_test_case(old):
            return _NOBODY
        found, in_head = self._old_walk.users(old, self._files_per_root), self._change.new_site
        certain = [new for site in found.sites if not site.via and (new := in_head(site))]
        possible = [new for site in found.possible if (new := in_head(site))]
        return Users(certain, possible, found.truncated)

    def changed(self, pair: DefinitionChange) -> ChangedSymbol:
        """A changed definition with its uses outside the diff."""
        node, present = sites.entity(pair.node), self._change.head.present
        found = (self._users(node) if pair.new else self.remaining_uses(pair.node)) or _NOBODY
        outside = _one_per_file_first(self._outside_the_diff(found.sites, pair.node))
        outside = most_affected_first(pair, outside)
        likely = [] if found.truncated else self._on_outside_values(pair)
        by_name = self._outside_the_diff([*likely, *found.possible], pair.node)
        by_name.sort(key=lambda site: site.file.is_test)
        in_strings = self._in_strings(pair.node) if pair.node in self._sought_in_strings else []
        possible = [*in_strings, *map(present.use, by_name[:_POSSIBLE_KEPT])]
        successor = None if pair.new else self._change.successor(pair.node) or _new_target(outside)
        return ChangedSymbol(
            symbol=present.symbol(pair.node),
            change=pair.change,
            callers=[present.use(site) for site in outside[:_CALLERS_KEPT]],
            total_callers=len(outside),
            more_callers=found.truncated,
            possible=possible[:_POSSIBLE_KEPT],
            total_possible=len(in_strings) + len(by_name),
            moved_to=present.symbol(successor) if successor else None,
            tested=self._tested.get(node),
        )

    def _on_outside_values(self, pair: DefinitionChange) -> list[Site]:
        """The likely uses that do not resolve, such as `g.order.pay()`, as head has them."""
        node = pair.node
        if is_test_case(node):
            return []
        found = [
            Site(file, index, file.term(index).role, "possible")
            for file, is_likely in on_outside_values(node, node.file.rules.codebase)
            for index in file.sites(node.name)
            if is_likely.get(file.term(index).line)
        ]
        return found if pair.new else list(filter(None, map(self._change.new_site, found)))

    def _outside_the_diff(self, found: list[Site], node: Node) -> list[Site]:
        """Also without uses inside the definition, as where a setter names its property."""
        own_lines = range(node.definition.start, node.definition.end + 1)
        return [
            site
            for site in found
            if not self._change.is_added(site.file, site.line)
            and not (site.file is node.file and site.line in own_lines)
        ]

    @cached_property
    def _sought_in_strings(self) -> list[Node]:
        """Added and removed members with rare names, which `getattr` or the like may look up."""
        nodes = [pair.node for pair in self._change.pairs if pair.change in ("added", "removed")]
        rare = [node for node in nodes if node.is_member and _RARE_NAME.fullmatch(node.name)]
        sought = [node for node in rare if not is_test_code(node) and checks_for(node.file).dynamic]
        return sought[:_MOST_SOUGHT_IN_STRINGS]

    def _in_strings(self, member: Node) -> list[Use]:
        """The unchanged lines in the member's folder with a string that is just its name."""
        codebase, folder = self._change.head.codebase, member.file.folder
        found: list[Use] = []
        for each in mentions.in_strings(
            member.name, codebase, among=lambda path: posixpath.dirname(path) == folder
        ):
            file = codebase.file(each.path)
            is_whole_string = re.search(f"""["']{member.name}["']""", each.text)
            if file and is_whole_string and not self._change.is_added(file, each.line):
                owner = enclosing(file, each.line)
                symbol = owner.qualified if owner else ""
                use = Use(each.repo, each.path, each.line, symbol, "reference", "possible")
                use.text = each.text
                found.append(use)
        return sorted(found, key=lambda use: (use.path, use.line))

    def dependents(self) -> list[Dependent]:
        """The nearest first. Among equals, those in other repositories, then the most affected."""
        first: dict[Node, UseStep] = {}
        roots_of: dict[Node, set[Node]] = {}  # the changed definitions that each one leads to
        for step in self._steps:
            user = step.user
            if user and user not in self._roots and not is_test_code(user):
                first.setdefault(user, step)
                roots_of.setdefault(user, set()).update(roots_of.get(step.used, {step.used}))
        use_counts = Counter(step.used for step in self._steps)
        home, present = self._change.head.codebase, self._change.head.present

        def rank(user: Node) -> tuple[object, ...]:
            step, is_ours = first[user], user.file.rules.codebase is home
            is_inferred = step.site.confidence != "exact"
            weight = (-len(roots_of[user]), -use_counts[user])
            return step.distance, is_ours, is_inferred, weight, user.file.path

        return [
            Dependent(
                symbol=present.symbol(user),
                distance=first[user].distance,
                through=present.symbol(first[user].used),
                use=present.use(first[user].site),
                reaches=len(roots_of[user]),
            )
            for user in sorted(first, key=rank)
        ]

    def tests(self) -> list[TestFile]:
        """The nearest first. Changed test files have the distance 0."""
        change, steps = self._change, list(self._steps)
        if not self._bounded:
            farthest = max([step.distance for step in steps], default=0) + 1
            by_name: dict[Site, Node] = {}  # One site may fit a hundred definitions.
            for node, users in self._walk.known.items():
                by_name |= dict.fromkeys(users.possible, node)
            steps += [UseStep(site, node, farthest) for site, node in by_name.items()]
        found = {(test.repo, test.path): test for test in test_files(steps, change.head.present)}
        repo = change.head.repository.name
        edited_tests = {p.new.file for p in change.pairs if p.new and is_test_case(p.new)}
        for path, edit in change.edits.items():
            if edit.new and (edit.new in edited_tests or holds_tests(edit.new)):
                found.setdefault((repo, path), TestFile(repo, path, 0)).distance = 0
        return sorted(found.values(), key=lambda each: each.distance)


def _is_indexed(change: Comparison) -> bool:
    """Or so nearly that the rest parses in about a second, as after a pull."""
    return change.head.snapshot.unparsed() <= _SMALL_REPOSITORY


def _bounds_for(change: Comparison) -> _Bounds:
    size = sum(len(codebase.snapshot.sources()) for codebase in change.codebases)
    return _WIDE if size <= _SMALL_REPOSITORY else _TIGHT


def _files_per_root(change: Comparison, bounds: _Bounds) -> int:
    changed = [pair for pair in change.pairs if not is_test_case(pair.node)]
    return max(bounds.direct_files // max(len(changed), 1), bounds.files_for_a_name)


def _new_target(remaining: list[Site]) -> Node | None:
    """What the uses of a removed definition lead to now, such as an inherited member."""
    targets = (node for site in remaining for node in sites.resolve(site.file, site.term).targets)
    return next(targets, None)


def _one_per_file_first(found: list[Site]) -> list[Site]:
    """Product code first, and there one use of each file before a second of any."""
    met = Counter[File]()
    ranks = {}
    for site in found:
        ranks[site] = (site.file.is_test, site.via is not None, met[site.file])
        met[site.file] += 1
    return sorted(found, key=lambda site: ranks[site])


def _may_hide_a_test(users: Users | None) -> bool:
    """An unfinished search, a use by name alone, or a module's own code may lead to a test."""
    if users is None or users.truncated or users.possible:
        return True
    return any(site.owner == TOP for site in users.sites)


def _is_wrapped_or_inherited(node: Node) -> bool:
    """A decorator may register it, and a base from outside may call it."""
    holder = members.holder(node)
    return bool(node.flags & WRAPPED) or bool(holder and not is_fully_known(holder))


def _wants_test(node: Node) -> bool:
    runs = node.kind in CALLABLE_KINDS and not node.flags & (ABSTRACT | DECLARATION)
    return runs and not is_test_code(node)
