"""The graph of one revision: the calls that commands, tools and reviews make.

Invariant: no edge is stored. Each answer is resolved from the snapshot's facts when it is first
asked for, so it cannot drift from a fresh index.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..indexer.base.config import Config
from ..indexer.base.events import Listener, ignore
from ..indexer.base.text import some_of
from ..indexer.facts import IMPORT
from ..indexer.git.repository import Repository, Revision
from ..indexer.git.repository_config import repository_config
from .answers import (
    Callers,
    CallPath,
    CallPaths,
    Dependencies,
    FoundSymbols,
    Implementations,
    Linked,
    Outline,
    Similar,
    SimilarSymbol,
    Symbol,
    Tests,
    Unread,
    Use,
)
from .languages import rules_for
from .links.catalogue import CatalogueEntry
from .links.lenient import LenientSnapshot
from .links.linked import LinkedRepositories, Links
from .links.settings import LinkSettings
from .links.visibility import Audience
from .queries import gaps, mentions, symbols, uses
from .queries.dependencies import Used, imported_by, used_by
from .queries.implementations import implementations, possible_below
from .queries.presenter import Presenter, ranked
from .resolve.files import Codebase, Node
from .resolve.memo import Memo
from .store.snapshot import Snapshot

if TYPE_CHECKING:
    from .selection.selector import Selector

Query = str | Symbol
Edges = list[tuple[Use, Node | None]]  # each with the definition that a deeper level starts from
_MOST_BRANCHES = 400  # that one answer with a depth opens


class Graph:
    withheld: Sequence[str] = ()  # the files whose content this graph was not given

    def __init__(
        self,
        repository: Repository,
        revision: Revision,
        config: Config,
        listener: Listener = ignore,
        audience: Audience = "review",
        beside: "Graph | None" = None,
    ) -> None:
        """`audience` decides which other repositories are seen. A linked graph stands `beside`."""
        self.repository, self.revision, self.config = repository, revision, config
        kind = LenientSnapshot if beside else Snapshot
        self.snapshot: Snapshot = kind(repository, revision, config, listener)
        self.present = Presenter()
        self.twin: Graph | None = None  # the same revision as models see it, made on demand
        # The resolver's memo serves one question at a time. Hold this to use `codebase` directly.
        self.lock = beside.lock if beside else threading.RLock()

        def open_linked(entry: CatalogueEntry) -> Graph:
            other, pinned = Repository.at(entry.home), Revision(entry.commit, entry.tree)
            try:
                settings = repository_config(other, pinned, config)
                return type(self)(other, pinned, settings, listener, beside=self)
            except BaseException:
                other.close()
                raise

        self.network: LinkedRepositories = (
            beside.network
            if beside
            else LinkedRepositories(self, audience, config.section(LinkSettings), open_linked)
        )
        memo = beside.codebase.memo if beside else Memo()
        self.codebase: Codebase = Codebase(
            repository.name, self.snapshot, memo, self.network, rules_for
        )

    def close(self) -> None:
        """Also closes the linked repositories, but not its own."""
        self.snapshot.close()
        self.network.close()
        if self.twin:
            self.twin.close()

    def related(self, repo: str) -> "Graph":
        with self.lock:
            return self.network.graph(repo)

    def links(self) -> Links:
        with self.lock:
            return self.network.report()

    def codebases(self, of: Node | None = None) -> list[Codebase]:
        """Where this repository's symbols, or that definition, can be used."""
        home = of.file.rules.codebase if of else self.codebase
        return list(dict.fromkeys([home, self.codebase, *self.network.consumers(home.repo)]))

    def linked(self, repos: Iterable[str]) -> list[Linked]:
        """The commits of the other repositories among these, and whether they pin an older one."""
        own = self.repository.name
        return [self.network.linked(repo, own) for repo in sorted(set(repos) - {own})]

    def node(self, query: Query) -> Node:
        if isinstance(query, str):
            with self._explaining_absence():
                return symbols.one(self.codebase, query)
        file = self.related(query.repo).codebase.file(query.path)
        found = [n for n in file.defined(query.name) if symbols.is_listed(n)] if file else []
        found = [node for node in found if node.definition.line == query.line]
        found.sort(key=lambda node: (node.qualified != query.symbol, node.kind != query.kind))
        return found[0] if found else symbols.one(self.codebase, query.address)

    def symbol(self, query: Query) -> Symbol:
        with self.lock:
            return self.present.symbol(self.node(query))

    def enclosing(self, path: str, line: int) -> Symbol | None:
        with self.lock:
            file = self.codebase.file(path)
            node = symbols.enclosing(file, line) if file else None
            return self.present.symbol(node) if node else None

    def find(self, query: str, limit: int | None = 50) -> FoundSymbols:
        with self.lock, self._explaining_absence():
            nodes = symbols.matching(self.codebase, query)
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            return FoundSymbols(len(nodes), shown, **self._about())

    def outline(self, path: str) -> Outline:
        with self.lock:
            path = self._existing(path)
            file = self.codebase.file(path)
            ways = {node: symbols.outline_parents(node) for node in file.nodes()} if file else {}
            nodes = [node for node, way in ways.items() if way[-1:] == [node]]
            nodes.sort(key=lambda node: [(o.definition.line, o.index) for o in ways[node]])
            shown = [self.present.symbol(node) for node in nodes]
            about = self._about(self._limits(path))
            return Outline(path, self.snapshot.language(path), shown, **about)

    def callers(self, query: Query, depth: int = 1, limit: int | None = 50) -> Callers:
        with self.lock:
            if not self.snapshot.is_complete:
                self.snapshot.texts().read_ahead()
                if isinstance(query, str):
                    symbols.prepare_for_uses(self.codebase, query)
            target = self.node(query)
            codebases = self.codebases(target)
            found = uses.uses(target, codebases)
            certain, possible = self._split(found)
            edges = self._caller_edges(certain[:limit])
            mentioned = mentions.mentions(target, codebases, limit, found)
            shown = mentioned.ranked[:limit]

            def deeper(node: Node) -> tuple[int, Edges]:
                further, _ = self._split(uses.uses(node, self.codebases(node)))
                return len(further), self._caller_edges(further[:limit])

            notes = self._limits(target.file.path) + _grow(edges, target, depth, deeper)
            if symbols.runs_implicitly(target):
                notes.append("The language calls it implicitly, and such calls are not listed.")
            importers = sorted({site.file.path for site in found if site.role == IMPORT})
            if importers and not certain:
                notes.append(f"It is imported or exported in {', '.join(importers[:5])}.")
            repos = [site.file.rules.codebase.repo for site in certain + possible]
            repos += _repos([use for use, _ in edges]) + [each.repo for each in shown]
            return Callers(
                target=self.present.symbol(target),
                total=len(certain),
                callers=[use for use, _ in edges],
                possible_total=len(possible),
                possible=[self.present.use(site) for site in possible[:limit]],
                mentions_total=len(mentioned.ranked),
                mentions=shown,
                more_mentions=mentioned.more,
                **self._about(notes, repos, self._unsearched(not (certain or possible or shown))),
            )

    def _split(self, found: list[uses.Site]) -> tuple[list[uses.Site], list[uses.Site]]:
        """The certain uses and the possible ones, ranked. An import is not a use."""
        found, home = [site for site in found if site.role != IMPORT], self.repository.name
        certain = ranked([site for site in found if site.confidence != "possible"], home)
        return certain, ranked([site for site in found if site.confidence == "possible"], home)

    def _caller_edges(self, sites: list[uses.Site]) -> Edges:
        return [(self.present.use(s), symbols.named_owner(s.file, s.owner)) for s in sites]

    def dependencies(self, query: Query, depth: int = 1, limit: int | None = 50) -> Dependencies:
        with self.lock:
            if isinstance(query, str) and (path := query.removeprefix("./")) in self.snapshot:
                target, file = None, self.codebase.file(path)
                used = imported_by(file) if file else Used([], [], [], [])
            else:
                target = self.node(query)
                path, used = target.file.path, used_by(target)
            total, edges = self._dependency_edges(used, limit)
            possible = [pair for pair in used.definitions if pair[0].confidence == "possible"]

            def deeper(node: Node) -> tuple[int, Edges]:
                return self._dependency_edges(used_by(node), limit)

            notes = self._limits(path) + _grow(edges, target, depth, deeper)
            if used.unresolved:
                notes.append(f"Not resolved, here or outside: {some_of(used.unresolved, 5)}.")
            return Dependencies(
                self.present.symbol(target) if target else None,
                path,
                total,
                [use for use, _ in edges],
                len(possible),
                [self.present.dependency(*pair) for pair in possible[:limit]],
                used.external,
                **self._about(notes, _repos([use for use, _ in edges])),
            )

    def _dependency_edges(self, used: Used, limit: int | None) -> tuple[int, Edges]:
        edges: Edges = []
        for site, module in used.modules:
            path = module.files[0].path if len(module.files) == 1 else module.path
            repo = module.rules.codebase.repo
            edges.append((Use(repo, path, 1, "", "import", "exact", at=site.line), None))
        known = [pair for pair in used.definitions if pair[0].confidence != "possible"]
        edges += [(self.present.dependency(*pair), pair[1]) for pair in known[:limit]]
        return len(used.modules) + len(known), edges[:limit]

    def implementations(self, query: Query, limit: int | None = 50) -> Implementations:
        with self.lock:
            target = self.node(query)
            codebases = self.codebases(target)
            nodes = symbols.distinct(implementations(target, codebases))
            possible = [node for node in possible_below(target, codebases) if node not in nodes]
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            notes = self._limits(target.file.path)
            notes += gaps.places_note(
                "These may count too, but their base is computed or not resolved",
                [(node.file.path, node.definition.line) for node in possible],
            )
            notes += self._in_code_without_graph(target.name, codebases)
            repos = [symbol.repo for symbol in shown]
            about = self._about(notes, repos, self._unsearched(not nodes))
            return Implementations(self.present.symbol(target), len(nodes), shown, **about)

    @cached_property
    def selector(self) -> "Selector":
        """It indexes and reads every file. Hold `lock` to use it."""
        from .selection.selector import Selector

        return Selector(self.codebase)

    def tests(self, query: Query, depth: int | None = 3, limit: int | None = 50) -> Tests:
        from .queries.tests import UserWalk, is_worth_selecting, test_files

        with self.lock:
            target, walk = self.node(query), UserWalk(self.codebases)
            found = test_files(walk.spread([target], walk.users, depth), self.present)
            notes = self._limits(target.file.path) + ([] if found else self._unresolved(target))
            about = self._about(notes, [t.repo for t in found[:limit]], self._unsearched(not found))
            answer = Tests(self.present.symbol(target), len(found), found[:limit], **about)
            if target.file.rules.codebase is self.codebase and is_worth_selecting(
                self.codebase, found
            ):
                others = self.selector.of_definition(target).besides(found, self.repository.name)
                answer.may_load_total, answer.may_load = len(others), others[:limit]
            return answer

    def similar(self, query: Query, limit: int | None = 10) -> Similar:
        from .queries.similar import similar

        with self.lock:
            target = self.node(query)
            found = similar(target, self.codebases(target))
            shown = [
                SimilarSymbol(self.present.symbol(n), s, *parts) for n, s, parts in found[:limit]
            ]
            about = self._about(self._limits(target.file.path), [s.symbol.repo for s in shown])
            return Similar(self.present.symbol(target), len(found), shown, **about)

    def call_paths(self, start: Query, goal: Query, limit: int | None = 3) -> CallPaths:
        from .queries.call_paths import limits, shortest_paths

        with self.lock:
            ends, present = (self.node(start), self.node(goal)), self.present
            found, complete = shortest_paths(*ends, self.codebases)
            shown = [
                CallPath(present.symbol(edges[0].user), [edge.hop(present) for edge in edges])
                for edges in found[:limit]
            ]
            repos = [hop.symbol.repo for route in shown for hop in route.hops]
            notes = [] if found else [*self._unresolved(ends[1]), limits(complete)]
            about = self._about(notes, repos, [] if found else self._unsearched(True))
            first, last = map(present.symbol, ends)
            return CallPaths(first, last, len(found), shown, complete, **about)

    def _existing(self, path: str) -> str:
        path = path.removeprefix("./")
        if path not in self.snapshot:
            if path and (inside := self.snapshot.under(path)):
                raise symbols.SymbolNotFound(f"{path} is a folder, not a file.", inside[:8])
            reason = f"There is no file {path}."
            raise symbols.SymbolNotFound(reason, symbols.similar_paths(self.codebase, path))
        return path

    def _limits(self, path: str) -> list[str]:
        return gaps.file_notes(self.snapshot, path)

    def _unsearched(self, is_empty: bool) -> list[Unread]:
        """For an answer that searches the whole repository."""
        unread = gaps.unread_code(self.snapshot, self.revision)
        if is_empty:
            unread += gaps.unread_texts(self.snapshot, self.revision)
            withheld = filter(gaps.may_hold_a_use, self.withheld)
            unread += [Unread(path, "withheld from models") for path in withheld]
        return unread

    def _unresolved(self, target: Node) -> list[str]:
        """Notes on the ways to a definition that a walk along edges does not take."""
        codebases = self.codebases(target)
        found = uses.uses(target, codebases)
        possible = [(site.file.path, site.line) for site in self._split(found)[1]]
        mentioned = mentions.mentions(target, codebases, 1, found, documents=False).likely
        return [
            *gaps.places_note(f"These may use {target.name}, and were not followed", possible),
            *gaps.mentions_note(target.name, mentioned),
        ]

    def _in_code_without_graph(self, name: str, codebases: list[Codebase]) -> list[str]:
        return gaps.mentions_note(name, mentions.in_code_without_graph(name, codebases))

    @contextmanager
    def _explaining_absence(self) -> Iterator[None]:
        """Adds to "no definition" the places where one could stand unseen."""
        try:
            yield
        except symbols.NoDefinition as error:
            error.notes = self._in_code_without_graph(error.name, [self.codebase])
            error.notes += gaps.unread_notes(self._unsearched(True))
            raise

    def _about(
        self, notes: Iterable[str] = (), repos: Iterable[str] = (), unread: Iterable[Unread] = ()
    ) -> dict[str, Any]:
        unread = [*gaps.unread_manifests(self.snapshot), *unread]
        return {
            "repo": self.repository.name,
            "commit": self.revision.commit,
            "uncommitted": self.revision.uncommitted,
            "linked": self.linked(repos),
            "notes": [*notes, *gaps.unread_notes(unread), *self.network.failures.values()],
            "unread": unread,
        }


def _repos(tree: list[Use]) -> list[str]:
    return [repo for use in tree for repo in (use.repo, *_repos(use.children))]


def _grow(
    edges: Edges, root: Node | None, depth: int, deeper: Callable[[Node], tuple[int, Edges]]
) -> list[str]:
    """Open the edges level by level, each definition once. Returns a note if that was cut short."""
    opened = {root}
    waiting = deque([(edge, 2) for edge in edges])
    while waiting and waiting[0][1] <= depth:
        (use, node), level = waiting.popleft()
        if node is None or node in opened:
            continue
        if len(opened) > _MOST_BRANCHES:
            return [
                f"Only the first {_MOST_BRANCHES} branches were followed. Ask about one of them."
            ]
        opened.add(node)
        use.total, further = deeper(node)
        use.children = [child for child, _ in further]
        waiting.extend([(edge, level + 1) for edge in further])
    return []
