"""The graph of one revision: the calls that commands, tools and reviews make.

Invariant: no edge is stored. Each answer is resolved from the snapshot's facts when it is first
asked for, so it cannot drift from a fresh index.
"""

import re
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, starmap
from typing import Any

from ..indexer.base.config import Config
from ..indexer.base.events import Listener, ignore
from ..indexer.facts import IMPORT, PARTLY_PARSED
from ..indexer.git.repository import Repository, Revision
from .answers import (
    CallEdge,
    Callers,
    Dependencies,
    Found,
    Implementations,
    Likeness,
    Linked,
    Outline,
    Route,
    Routes,
    Similar,
    Symbol,
    Tests,
    Use,
)
from .links.catalogue import Entry
from .links.lenient import LenientSnapshot
from .links.network import Links, Network
from .links.settings import LinkSettings
from .links.visibility import Audience
from .opening import repository_config
from .present import Presenter, ranked
from .queries import symbols, uses
from .queries.dependencies import Used, calls_in, imported_by, used_by
from .queries.implementations import implementations
from .resolve.files import Codebase, Node
from .resolve.memo import Memo
from .store.snapshot import Snapshot

Query = str | Symbol
Edges = list[tuple[Use, Node | None]]  # each with the definition that a deeper level starts from
_MOST_BRANCHES = 400  # that one answer with a depth opens


class Graph:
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
        # The resolver's memo serves one question at a time. Hold this to use `codebase` directly.
        self.lock = beside.lock if beside else threading.RLock()

        def open_linked(entry: Entry) -> Graph:
            other, pinned = Repository.at(entry.home), Revision(entry.commit, entry.tree)
            try:
                settings = repository_config(other, pinned, config)
                return Graph(other, pinned, settings, listener, beside=self)
            except BaseException:
                other.close()
                raise

        self.network: Network = (
            beside.network
            if beside
            else Network(self, audience, config.section(LinkSettings), open_linked)
        )
        memo = beside.codebase.memo if beside else Memo()
        self.codebase: Codebase = Codebase(repository.name, self.snapshot, memo, self.network)

    def close(self) -> None:
        """Also closes the linked repositories, but not its own."""
        self.snapshot.close()
        self.network.close()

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

    def find(self, query: str, limit: int | None = 50) -> Found:
        with self.lock:
            nodes = symbols.matching(self.codebase, query)
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            return Found(len(nodes), shown, **self._about())

    def outline(self, path: str) -> Outline:
        with self.lock:
            path = self._existing(path)
            file = self.codebase.file(path)
            ways = {node: symbols.outline_parents(node) for node in file.nodes()} if file else {}
            nodes = [node for node, way in ways.items() if way[-1:] == [node]]
            nodes.sort(key=lambda node: [(o.definition.line, o.index) for o in ways[node]])
            shown = [self.present.symbol(node) for node in nodes]
            language = self.snapshot.language(path)
            return Outline(path, language, shown, **self._about(self._limits(path)))

    def callers(self, query: Query, depth: int = 1, limit: int | None = 50) -> Callers:
        with self.lock:
            if isinstance(query, str) and not self.snapshot.is_complete:
                symbols.prepare_for_uses(self.codebase, query)
            target = self.node(query)
            found = uses.uses(target, self.codebases(target))
            certain, possible = self._split(found)
            edges = self._caller_edges(certain[:limit])

            def deeper(node: Node) -> tuple[int, Edges]:
                further, _ = self._split(uses.uses(node, self.codebases(node)))
                return len(further), self._caller_edges(further[:limit])

            notes = self._limits(target.file.path) + _grow(edges, target, depth, deeper)
            notes += self._unseen(target)
            importers = sorted({site.file.path for site in found if site.role == IMPORT})
            if importers and not certain:
                notes.append(f"It is imported or exported in {', '.join(importers[:5])}.")
            users = [site.file.rules.codebase.repo for site in certain + possible]
            return Callers(
                self.present.symbol(target),
                len(certain),
                [use for use, _ in edges],
                len(possible),
                [self.present.use(site) for site in possible[:limit]],
                **self._about(notes, users + _repos([use for use, _ in edges])),
            )

    def _unseen(self, target: Node) -> list[str]:
        """Files that have no graph, and hold the name."""
        name = re.escape(target.name.encode(errors="replace"))
        word = re.compile(rb"%s(?<!\w%s)(?!\w)" % (name, name))
        paths = self.snapshot.left_out(target.file.rules.owns)
        holding = (path for path in paths if word.search(self.snapshot.read(path) or b""))
        return [f"{self._limits(path)[0]} It holds this name." for path in islice(holding, 3)]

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
                used = imported_by(file) if file else Used([], [], [])
            else:
                target = self.node(query)
                path, used = target.file.path, used_by(target)
            total, edges = self._dependency_edges(used, limit)
            possible = [pair for pair in used.definitions if pair[0].confidence == "possible"]

            def deeper(node: Node) -> tuple[int, Edges]:
                return self._dependency_edges(used_by(node), limit)

            notes = self._limits(path) + _grow(edges, target, depth, deeper)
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
            nodes = symbols.distinct(implementations(target, self.codebases(target)))
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            about = self._about(self._limits(target.file.path), [symbol.repo for symbol in shown])
            return Implementations(self.present.symbol(target), len(nodes), shown, **about)

    def tests(self, query: Query, depth: int | None = 3, limit: int | None = 50) -> Tests:
        from .queries.tests import Walk, test_files

        with self.lock:
            target, walk = self.node(query), Walk(self.codebases)
            found = test_files(walk.spread([target], walk.users, depth), self.present)
            about = self._about(self._limits(target.file.path), [t.repo for t in found[:limit]])
            return Tests(self.present.symbol(target), len(found), found[:limit], **about)

    def similar(self, query: Query, limit: int | None = 10) -> Similar:
        from .queries.similar import similar

        with self.lock:
            target = self.node(query)
            found = similar(target, self.codebases(target))
            shown = [Likeness(self.present.symbol(n), s, *parts) for n, s, parts in found[:limit]]
            about = self._about(self._limits(target.file.path), [s.symbol.repo for s in shown])
            return Similar(self.present.symbol(target), len(found), shown, **about)

    def routes(self, start: Query, goal: Query, limit: int | None = 3) -> Routes:
        from .queries.routes import limits, routes

        with self.lock:
            ends, present = (self.node(start), self.node(goal)), self.present
            found, complete = routes(*ends, self.codebases)
            shown = [
                Route(present.symbol(edges[0].user), [edge.hop(present) for edge in edges])
                for edges in found[:limit]
            ]
            repos = [hop.symbol.repo for route in shown for hop in route.hops]
            about = self._about([] if found else [limits(complete)], repos)
            first, last = map(present.symbol, ends)
            return Routes(first, last, len(found), shown, complete, **about)

    def call_edges(self) -> Iterator[CallEdge]:
        """Every exact or inferred call of a definition in this repository."""
        from .spread import over_files

        for path, rows in over_files(self, calls_in).items():
            yield from starmap(partial(CallEdge, path), rows)

    def _existing(self, path: str) -> str:
        path = path.removeprefix("./")
        if path not in self.snapshot:
            if path and (inside := self.snapshot.under(path)):
                raise symbols.SymbolNotFound(f"{path} is a folder, not a file.", inside[:8])
            reason = f"There is no file {path}."
            raise symbols.SymbolNotFound(reason, symbols.similar_paths(self.codebase, path))
        return path

    def _limits(self, path: str) -> list[str]:
        if self.snapshot.language(path) is None:
            return [
                f"{path} has no graph: its language is not supported. It can still be searched."
            ]
        if (facts := self.snapshot.facts(path) if path in self.snapshot else None) is None:
            return [f"{path} has no graph: index.exclude leaves it out."] * (path in self.snapshot)
        if facts.problem == PARTLY_PARSED:
            return [f"{path} was only partly parsed, so something in it may be missing."]
        return [f"{path} has no graph: {facts.problem}."] if facts.problem else []

    def _about(self, notes: Iterable[str] = (), repos: Iterable[str] = ()) -> dict[str, Any]:
        return {
            "repo": self.repository.name,
            "commit": self.revision.commit,
            "uncommitted": self.revision.uncommitted,
            "linked": self.linked(repos),
            "notes": [*notes, *self.network.failures.values()],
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
