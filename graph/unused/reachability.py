"""Walk from what runs unasked to all that it names: first from the product, then from the tests.

Invariant: a name reaches every definition that it may mean. Only a certain resolution of a name
that is no member's spares its namesakes.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...indexer.facts import EXTENDS, MODULE, TOP
from ...indexer.languages import is_basic
from ..languages import conventions_of
from ..queries.public_api import PublicApi, is_private
from ..queries.tests import is_test_code
from ..resolve import sites
from ..resolve.files import Codebase, File, Node
from ..resolve.rows import all_names
from .candidates import is_candidate, is_own_source
from .modules import OpenModules
from .unseen_uses import UnseenUse, unseen_use

_Reference = tuple[File, int, str]  # a term and its name


class Unreached(NamedTuple):
    """A definition is left out if one around it is listed."""

    judged: list[Node]
    basic_files: list[str]  # their definitions are not judged
    unused: list[Node]
    only_in_tests: list[Node]
    unconfirmed: dict[Node, str]  # nothing names these; each has the reason why it may be in use


class Reachability:
    def __init__(self, codebase: Codebase, codebases: Callable[[Node], list[Codebase]]) -> None:
        codebase.snapshot.complete()
        files = codebase.files(codebase.snapshot.sources())
        own = [file for file in files if is_own_source(file)]
        self._basic_files = [file.path for file in files if is_basic(file.language)]
        self._codebases = codebases
        self._modules = OpenModules(files, PublicApi(codebase))
        self._candidates = [node for file in own for node in file.nodes() if is_candidate(node)]
        self._inside: dict[Node, list[_Reference]] = {node: [] for node in self._candidates}
        self._unnamed: dict[str, list[Node]] = {}  # the candidates that nothing has named yet
        for node in self._candidates:
            self._unnamed.setdefault(node.name, []).append(node)
        self._reached: set[Node] = set()
        self._waiting: dict[Node, list[Node]] = {}  # members that count once their type does
        self._at_top: list[_Reference] = []
        self._in_tests: list[_Reference] = []
        for file in files:
            self._collect(file)

    def walk(self) -> Unreached:
        self._follow(self._at_top)
        unseen = self._reach_unseen()
        left = [n for n in self._candidates if n not in self._reached and self._is_outermost(n)]
        self._follow(self._in_tests)
        self._reach([node for node, use in unseen.items() if use.in_tests])
        # All the members of a type that tests need are still there once the rest is deleted.
        outermost = set(left)
        while further := self._members_of_reached(outermost):
            self._reach(further)
        return Unreached(
            judged=self._candidates,
            basic_files=self._basic_files,
            unused=[node for node in left if node not in self._reached],
            only_in_tests=[node for node in left if node in self._reached],
            unconfirmed={
                node: use.reason
                for node, use in unseen.items()
                if use.reason and not use.in_tests and node in self._unnamed[node.name]
            },
        )

    def _collect(self, file: File) -> None:
        """File each reference to a candidate's name under the code that holds it."""
        terms, lists = file.terms(), {TOP: self._in_tests if file.is_test else self._at_top}
        for index, name in enumerate(all_names(file.facts.term_table)):
            if name in self._unnamed and (term := terms[index]).op != MODULE:
                if term.owner not in lists:
                    lists[term.owner] = self._references_in(file.node(term.owner))
                lists[term.owner].append((file, index, name))
        # An export under another name, such as `export default function page`, may have no term.
        for each in file.facts.imports:
            if each.alias == "default" and not file.names[each.term]:
                exported = sites.resolve(file, each.term, guess=False).targets
                self._at_top += [(file, each.term, node.name) for node in exported]
        file.release_terms()

    def _references_in(self, owner: Node) -> list[_Reference]:
        if is_test_code(owner):
            return self._in_tests
        candidate = self._nearest_candidate(owner)
        return self._inside[candidate] if candidate else self._at_top

    def _nearest_candidate(self, node: Node | None) -> Node | None:
        return next((n for n in node.outwards() if n in self._inside), None) if node else None

    def _is_outermost(self, node: Node) -> bool:
        around = self._nearest_candidate(node.parent)
        return around is None or around in self._reached

    def _follow(self, references: Iterable[_Reference]) -> None:
        self._reach([node for reference in references for node in self._named_by(*reference)])

    def _reach(self, nodes: list[Node]) -> None:
        for node in nodes:  # It grows as the walk goes on.
            if node in self._reached:
                continue
            if not self._is_outermost(node) and (around := self._nearest_candidate(node.parent)):
                self._waiting.setdefault(around, []).append(node)
                if node.flags & EXTENDS or node.kind != "method":  # It is used without its type.
                    nodes.append(around)
                continue
            self._reached.add(node)
            nodes += self._waiting.pop(node, ())
            for reference in self._inside[node]:
                nodes += self._named_by(*reference)

    def _named_by(self, file: File, index: int, name: str) -> list[Node]:
        """Those that it may mean, and that nothing has named before."""
        if not (namesakes := self._unnamed.get(name)):
            return []
        named = namesakes
        if len(file.rules.defined(name)) > 1 and not all(node.is_member for node in namesakes):
            certainty, targets = sites.resolve(file, index, guess=False)
            if certainty == "exact" and targets:
                homes = {_module(target.file) for target in targets}
                named = [
                    node for node in namesakes if _module(node.file) in homes or _has_twins(node)
                ]
        self._unnamed[name] = [node for node in namesakes if node not in named]
        return named

    def _reach_unseen(self) -> dict[Node, UnseenUse]:
        """Keep what may be used in ways that the graph does not see, and all that it names."""
        found: dict[Node, UnseenUse] = {}
        # The cheap question comes first for all, since what it reaches needs no search.
        for look in (self._by_others, lambda node: unseen_use(node, self._codebases)):
            asked = set[Node]()
            while todo := self._not_yet(asked):
                asked.update(todo)
                for node in todo:
                    if node not in self._reached and (use := self._by_others(node) or look(node)):
                        found[node] = use
                        if not use.in_tests:
                            self._reach([node, *self._open_members(node)])
        return found

    def _by_others(self, node: Node) -> UnseenUse | None:
        return UnseenUse(reason) if (reason := self._modules.reason_for(node)) else None

    def _not_yet(self, asked: set[Node]) -> list[Node]:
        unreached = (n for n in self._candidates if n not in self._reached and n not in asked)
        return list(filter(self._is_outermost, unreached))

    def _open_members(self, node: Node) -> list[Node]:
        """Whatever finds a type by unseen ways may call its members so too."""
        return [n for n in node.all_children() if n in self._inside and not is_private(n)]

    def _members_of_reached(self, types: set[Node]) -> list[Node]:
        return [
            node
            for node in self._candidates
            if node not in self._reached
            and any(each in types and each in self._reached for each in node.outwards())
        ]


def _module(file: File) -> tuple[str, str]:
    """The same for `a.ts`, `a.js` and `a.ios.ts`, any of which a build may take for `./a`."""
    return file.folder, file.path.rpartition("/")[2].partition(".")[0]


def _has_twins(node: Node) -> bool:
    """Whether a use of a namesake in another file may be a use of this one too."""
    conventions = conventions_of(node.file.rules.family)
    return node.is_member or conventions.linked_by != "import"
