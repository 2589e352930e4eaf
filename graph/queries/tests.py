"""Walk from definitions to the code that uses them, and on to the tests."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, IMPORT, OVERRIDE, TEST
from ..answers import TestFile
from ..languages import conventions_of
from ..resolve import members, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import Super
from . import keys
from .nearby import Nearby, NearbyCode, extract_together
from .presenter import Presenter, ranked
from .symbols import named_owner
from .uses import Site

# To find the tests that may load something reads every file. A query does so up to this many
# sources, and up to more if it reached no test, since that must not be taken for "untested".
_SOURCES_TO_SELECT_IN, _SOURCES_IF_NONE_REACHED = 150, 1000

_CALLED_BY_THE_LANGUAGE = re.compile(r"__\w+|operator\W.*|\W+|to_?[sS](tring)?")
_USES_OF_A_FILE = 5


class Users(NamedTuple):
    sites: list[Site]  # exact and inferred, ranked, without imports
    possible: list[Site]
    truncated: bool  # only the nearest files were searched


class UseStep(NamedTuple):
    """A use of `used`, which is `distance` uses away from where the walk began."""

    site: Site
    used: Node
    distance: int

    @property
    def user(self) -> Node | None:
        return named_owner(self.site.file, self.site.owner)


class UserWalk:
    """Remembers the users of each definition, so that several walks share one search."""

    def __init__(self, codebases: Callable[[Node], list[Codebase]]) -> None:
        self._codebases = codebases
        self.known: dict[Node, Users] = {}
        self.searched: set[File] = set()

    def users(self, node: Node, most_files: int | None = None, only_code: bool = False) -> Users:
        """`only_code` leaves templates and strings out of a search that has `most_files`."""
        if node not in self.known:
            self.known[node] = self._search(node, most_files, only_code)
        return self.known[node]

    def prepare(self, nodes: list[Node], most_files: int) -> None:
        """Extract in a few batches, on every core, most of what searching for these will read."""
        if not nodes or (home := nodes[0].file.rules.codebase).snapshot.is_complete:
            return
        classes = [node.parent for node in nodes if node.kind == "constructor" and node.parent]
        searches = [
            _nearby(home, node, most_files).batches(node.name, node.file.rules.owns)
            for node in nodes + classes
        ]
        extract_together(home, searches)

    def _search(self, node: Node, most_files: int | None, only_code: bool) -> Users:
        codebases, truncated = self._codebases(node), False
        if most_files is None:
            found = keys.all_uses(node, codebases)
        else:
            near = [_nearby(codebase, node, most_files, only_code) for codebase in codebases]
            for part in [] if node.is_key else near:
                part.mentioning(node.name, node.file.rules.owns)
            # Inferring a use from its name alone would read every file that holds the name.
            found = keys.all_uses(node, near, guess=not any(part.truncated for part in near))
            truncated = any(part.truncated for part in near)
            for part in near:
                self.searched.update(*part.searched.values())
        found = [site for site in found if site.role != IMPORT and _can_run(site, node)]
        certain = ranked([site for site in found if site.confidence != "possible"])
        possible = [site for site in found if site.confidence == "possible"]
        return Users(certain, possible, truncated)

    def steps(
        self,
        roots: Iterable[Node],
        users: Callable[[Node], Users | None],
        depth: int | None = None,
        reached: Iterable[Node] = (),
    ) -> Iterator[UseStep]:
        """Every use that leads to a root, the nearest first. `users` gives None to stop there.

        The walk also goes on from `reached`, which are one use away from a root that is gone.
        """
        distances = dict.fromkeys(roots, 0)
        waiting = list(distances)

        def go_on(nodes: Iterable[Node | None], distance: int) -> None:
            for user in map(sites.entity, filter(None, nodes)):
                if user not in distances and not is_test_case(user):
                    distances[user] = distance
                    waiting.append(user)

        go_on(reached, 1)
        for node in waiting:  # It grows as the walk goes on.
            distance = distances[node] + 1
            if (depth and distance > depth) or (found := users(node)) is None:
                continue
            # A class that nobody is seen to construct is built by its factories or a framework.
            never_called = node.kind == "constructor" and not found.sites
            followed = [
                site for site in found.sites if distance == 1 or not _leaves_tests(site, node)
            ]
            runs_unseen = never_called or _is_implicit(node) or len(followed) < len(found.sites)
            onward = [members.holder(node)] if runs_unseen else []
            for site in followed:
                yield UseStep(site, node, distance)
                onward += keys.users_at(site)
            go_on(onward, distance)


def _nearby(codebase: Codebase, node: Node, most_files: int, only_code: bool = False) -> Nearby:
    holder = members.holder(node)
    search = NearbyCode if only_code else Nearby
    return search(codebase, node.file.path, most_files, holder.name if holder else "")


def _can_run(site: Site, node: Node) -> bool:
    """A call of a base's method runs an override only if its receiver can be of that type."""
    holder = members.holder(node)
    if not site.via or not holder or node.kind == "constructor":
        return True
    receiver = receiver_of(site.file, site.term)
    known = type_of(receiver)
    if type(receiver) is Super:
        return False
    return not known or known.kind != "class" or known in members.lineage(holder).types


def _leaves_tests(site: Site, node: Node) -> bool:
    """The product runs a test's override only for the tests that use the overriding class."""
    return site.via is not None and node.file.is_test and not site.file.is_test


def _is_implicit(node: Node) -> bool:
    """Whether the language or a framework runs it for whoever uses its type."""
    if node.kind == "constructor" or not node.is_member:
        return False
    overrides_outside_code = bool(node.flags & OVERRIDE) and not members.overridden(node)
    return overrides_outside_code or _CALLED_BY_THE_LANGUAGE.fullmatch(node.name) is not None


def is_test_case(node: Node) -> bool:
    if node.flags & TEST:
        return True
    if node.kind not in CALLABLE_KINDS or not node.file.is_test:
        return False
    return bool(re.match(conventions_of(node.file.rules.family).test_case, node.name))


def is_test_code(node: Node) -> bool:
    return node.file.is_test or any(n.flags & TEST or n.name == "tests" for n in node.outwards())


@remembered_once
def holds_tests(file: File) -> bool:
    """Whether a runner finds tests in it, as it does not in a test's helpers."""
    if not file.is_test:
        return False
    test_calls = conventions_of(file.rules.family).test_calls
    return any(map(file.sites, test_calls)) or any(map(is_test_case, file.nodes()))


def is_in_test(site: Site) -> bool:
    file = site.file
    around = owner.outwards() if (owner := file.node_or_none(site.owner)) else ()
    fixtures = conventions_of(file.rules.family).fixtures
    is_set_up = fixtures is not None and posixpath.basename(file.path) == fixtures.shared_file
    return is_set_up or bool(holds_tests(file)) or any(node.flags & TEST for node in around)


def test_files(steps: Iterable[UseStep], present: Presenter) -> list[TestFile]:
    found: dict[File, TestFile] = {}
    seen: set[tuple[File, Node | None]] = set()
    for step in steps:
        file = step.site.file
        if file in found and len(found[file].uses) == _USES_OF_A_FILE:
            continue
        if is_in_test(step.site) and (file, step.user) not in seen:
            seen.add((file, step.user))
            new = TestFile(file.rules.codebase.repo, file.path, step.distance)
            found.setdefault(file, new).uses.append(present.use(step.site))
    return sorted(found.values(), key=lambda each: (each.distance, each.repo, each.path))


def is_worth_selecting(codebase: Codebase, reached: list[TestFile]) -> bool:
    """Whether a query can afford to look for the tests that may load the code too."""
    most = _SOURCES_TO_SELECT_IN if reached else _SOURCES_IF_NONE_REACHED
    return len(codebase.snapshot.sources()) <= most
