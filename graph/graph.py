"""The graph of one revision: the queries that commands, tools and reviews make.

Invariant: no edge is stored. Each answer is resolved from the snapshot's facts when it is first
asked for, so it cannot drift from a fresh index.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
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
    Overview,
    Routes,
    Search,
    Similar,
    SimilarSymbol,
    Symbol,
    Tests,
    Unread,
    Unused,
)
from .languages import rules_for
from .links.catalogue import CatalogueEntry
from .links.lenient import LenientSnapshot
from .links.linked import LinkedRepositories, Links
from .links.settings import LinkSettings
from .links.visibility import Audience
from .queries import folders, gaps, keys, made_up, mentions, symbols, unseen_callers, uses
from .queries.one_pass import uses_in_one_pass
from .queries.presenter import Presenter, ranked
from .queries.trees import Branch, Level, expand, repos_in
from .resolve.files import Codebase, File, Node
from .resolve.memo import Memo
from .store.snapshot import Snapshot

if TYPE_CHECKING:
    from .selection.selector import Selector

T = TypeVar("T")
Query = str | Symbol


class Graph:
    """Usable from several threads. Rarer queries import their modules late, for start-up time."""

    withheld: Sequence[str] = ()  # the files whose content this graph was not given

    def __init__(
        self,
        repository: Repository,
        revision: Revision,
        config: Config,
        listener: Listener = ignore,
        audience: Audience = "review",
        linked_from: "Graph | None" = None,
    ) -> None:
        """`audience` decides which other repositories are seen.

        The graph of a linked repository shares the lock, the memo and the links of `linked_from`.
        """
        self.repository, self.revision, self.config = repository, revision, config
        self._listener = listener
        self.present = Presenter()
        self._passed_over: dict[str, list[str]] = {}
        self.model_view: Graph | None = None  # the same revision as models see it, made on demand
        # The resolver's memo serves one question at a time. Hold `lock` to use `codebase` directly.
        if linked_from:
            self.snapshot: Snapshot = LenientSnapshot(repository, revision, config, listener)
            self.lock, memo = linked_from.lock, linked_from.codebase.memo
            self.linked_repos: LinkedRepositories[Graph] = linked_from.linked_repos
        else:
            self.snapshot = Snapshot(repository, revision, config, listener)
            self.lock, memo = threading.RLock(), Memo()
            settings = config.section(LinkSettings)
            self.linked_repos = LinkedRepositories(self, audience, settings, self._open_linked)
        self.codebase: Codebase = Codebase(
            repository.name, self.snapshot, memo, self.linked_repos, rules_for, made_up
        )

    def _open_linked(self, entry: CatalogueEntry) -> "Graph":
        repository, revision = Repository.at(entry.home), Revision(entry.commit, entry.tree)
        try:
            config = repository_config(repository, revision, self.config)
            return type(self)(repository, revision, config, self._listener, linked_from=self)
        except BaseException:
            repository.close()
            raise

    def close(self) -> None:
        """Also closes the linked repositories, but not its own."""
        self.snapshot.close()
        self.linked_repos.close()
        if self.model_view:
            self.model_view.close()

    @property
    def met_broken_manifest(self) -> bool:
        """Whether every further answer will name a manifest that could not be parsed.

        The resolver reads a manifest once, so it cannot tell which later questions depend on it.
        Whoever keeps a graph for unrelated questions opens a new one when this is true.
        """
        with self.lock:
            own = bool(gaps.unread_manifests(self.snapshot))
        return own or (self.model_view is not None and self.model_view.met_broken_manifest)

    # Linked repositories

    def related(self, repo: str) -> "Graph":
        """The graph of a linked repository."""
        with self.lock:
            return self.linked_repos.graph(repo)

    def links(self) -> Links:
        with self.lock:
            return self.linked_repos.report()

    def codebases(self, of: Node | None = None) -> list[Codebase]:
        """The codebases that can use this repository's symbols, or the definition `of`."""
        home = of.file.rules.codebase if of else self.codebase
        return list(dict.fromkeys([home, self.codebase, *self.linked_repos.consumers(home.repo)]))

    def linked(self, repos: Iterable[str]) -> list[Linked]:
        """The commit of each other repository in `repos`, and whether it pins an older version."""
        own = self.repository.name
        return [self.linked_repos.linked(repo, own) for repo in sorted(set(repos) - {own})]

    # Definitions

    def node(self, query: Query) -> Node:
        if isinstance(query, str):
            nodes = self._matching(query)
            chosen = symbols.only(query, nodes)
            self._passed_over[query] = symbols.passed_over_notes(chosen, nodes)
            return chosen
        if query.kind in ("route", "key"):
            return self.related(query.repo).node(f"{query.address}:{query.name}")
        file = self.related(query.repo).codebase.file(query.path)
        named = symbols.listed(file, query.name) if file else []
        found = [node for node in named if node.definition.line == query.line]
        found.sort(key=lambda node: (node.qualified != query.symbol, node.kind != query.kind))
        return found[0] if found else symbols.one(self.codebase, query.address)

    def passed_over(self, query: Query) -> list[str]:
        """A note on the definitions that `node` did not choose for this query."""
        return list(self._passed_over.get(query, ())) if isinstance(query, str) else []

    def _matching(self, query: str) -> list[Node]:
        """The definitions that a query names, or else the providers of that key."""
        is_route = symbols.looks_like_route(query)
        if is_route and (found := keys.named(self.codebase, query)):
            return found
        try:
            with self._noting_unseen_definitions():
                return symbols.matching(self.codebase, query)
        except symbols.SymbolNotFound as error:
            if is_route and not re.search(r"\.\w+:", query):
                raise UserError(f"No route fits {query}. `revgraph routes` lists them.") from error
            if found := keys.named(self.codebase, query):
                return found
            raise

    def symbol(self, query: Query) -> Symbol:
        with self.lock:
            return self.present.symbol(self.node(query))

    def enclosing(self, path: str, line: int) -> Symbol | None:
        with self.lock:
            file = self.codebase.file(path)
            node = symbols.enclosing(file, line) if file else None
            return self.present.symbol(node) if node else None

    def find(self, query: str, limit: int | None = 50, with_source: bool = False) -> FoundSymbols:
        with self.lock:
            nodes = self._matching(query)
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            sources = [self.present.source(node) for node in nodes[:limit]] if with_source else []
            return FoundSymbols(len(nodes), shown, sources, **self._common_fields())

    def outline(self, path: str) -> Outline:
        with self.lock:
            if folders.is_folder(self.codebase, path):
                return folders.outline_of(self.codebase, self.present, path, self._common_fields())
            path = symbols.existing_path(self.codebase, path)
            file = self.codebase.file(path)
            nodes = (
                symbols.outline(file) if file else keys.in_file_without_graph(self.codebase, path)
            )
            shown = [self.present.symbol(node) for node in nodes]
            common = self._common_fields(gaps.file_notes(self.snapshot, path))
            routes = keys.routes_handled_in(file) if file else []
            return Outline(path, self.snapshot.language(path), shown, routes, **common)

    def routes(self, pattern: str = "", limit: int | None = None) -> Routes:
        from .queries.routes import notes_on, routes

        with self.lock:
            found = routes(self.codebase, pattern)
            unread = self._unsearched(answer_is_empty=False)
            common = self._common_fields(notes_on(found, pattern), unread=unread)
            return Routes(len(found), found[:limit], **common)

    def search(self, words: str, limit: int | None = 8) -> Search:
        """`limit` counts files."""
        from .search.results import CodeSearch

        with self.lock:
            search = CodeSearch(self.codebase, self.repository.git_dir, self.present, words)
            results = search.results(limit)
            common = self._common_fields(search.notes, unread=self._unsearched(not results))
            return Search(words, search.total, results, search.test_besides(results), **common)

    def overview(self, folder: str = "") -> Overview:
        from .overview.survey import Survey

        with self.lock:
            survey = Survey(self.codebase, self.present, folders.existing(self.codebase, folder))
            fields = survey.fields()
            common = self._common_fields(survey.notes, unread=self._unsearched(False))
            return Overview(**fields, **common)

    def unused(self, folder: str = "", limit: int | None = None) -> Unused:
        from .unused.reachability import Reachability
        from .unused.report import fields_of, notes_on

        with self.lock:
            folder = folders.existing(self.codebase, folder)
            found = Reachability(self.codebase, self.codebases).walk()
            common = self._common_fields(notes_on(found, folder), unread=self._unsearched(True))
            return Unused(**fields_of(found, self.present, folder, limit), **common)

    # Uses

    def callers(self, query: Query, depth: int = 1, limit: int | None = 50) -> Callers:
        with self.lock:
            if not self.snapshot.is_complete:
                self.snapshot.texts().read_ahead()
                if isinstance(query, str):
                    symbols.prepare_for_uses(self.codebase, query)
            target = self.node(query)
            codebases = self.codebases(target)
            named = uses_in_one_pass(target, codebases, self.codebase, self._map_files)
            found = keys.with_other_uses(target, named, codebases)
            certain, possible = self._certain_and_possible(found)
            first = self._caller_level(certain, limit, depth)
            mentioned = mentions.mentions(target, codebases, limit, found)
            shown = mentioned.ranked[:limit]

            def callers_of(node: Node) -> Level:
                further, _ = self._certain_and_possible(keys.all_uses(node, self.codebases(node)))
                return self._caller_level(further, limit, depth)

            notes = self.passed_over(query) + gaps.file_notes(self.snapshot, target.file.path)
            notes += expand(first, target, depth, callers_of)
            notes += unseen_callers.notes(target, has_uses=bool(certain))
            imports = [] if certain else [site for site in found if site.role == IMPORT]
            if importers := sorted({site.file.path for site in imports}):
                notes.append(f"It is imported or exported in {', '.join(importers[:5])}.")
            repos = [site.file.rules.codebase.repo for site in certain + possible]
            repos += repos_in(first.uses) + [mention.repo for mention in shown]
            unread = self._unsearched(answer_is_empty=not (certain or possible or shown))
            return Callers(
                target=self.present.symbol(target),
                total=first.total,
                callers=first.uses,
                possible_total=len(possible),
                possible=[self.present.use(site) for site in possible[:limit]],
                mentions_total=len(mentioned.ranked),
                mentions=shown,
                more_mentions=mentioned.more,
                unlisted=dict(Counter(site.file.path for site in certain[len(first.uses) :])),
                **self._common_fields(notes, repos, unread),
            )

    def _map_files(self, function: Callable[[File], T], paths: list[str]) -> dict[str, T]:
        from .parallel import map_files

        return map_files(self, function, paths=paths)

    def _certain_and_possible(
        self, found: list[uses.Site]
    ) -> tuple[list[uses.Site], list[uses.Site]]:
        """Both lists are ranked. An import is not a use, so neither has any."""
        found = [site for site in found if site.role != IMPORT]
        certain = [site for site in found if site.confidence != "possible"]
        possible = [site for site in found if site.confidence == "possible"]
        return ranked(certain, self.repository.name), ranked(possible, self.repository.name)

    def _caller_level(self, sites: list[uses.Site], limit: int | None, depth: int) -> Level:
        branches = [
            Branch(
                self.present.use(site), next(iter(keys.users_at(site)), None) if depth > 1 else None
            )
            for site in sites[:limit]
        ]
        return Level(len(sites), branches)

    def dependencies(self, query: Query, depth: int = 1, limit: int | None = 50) -> Dependencies:
        """What a definition uses, or what a file imports."""
        from .queries.dependencies import Used, imported_by, level_of, used_by

        with self.lock:
            if isinstance(query, str) and (path := query.removeprefix("./")) in self.snapshot:
                target, file = None, self.codebase.file(path)
                used = imported_by(file) if file else Used([], [], [], [])
            else:
                target = keys.served(self.node(query))
                path, used = target.file.path, used_by(target)
            first = level_of(used, self.present, limit)
            possible = [each for each in used.definitions if each.site.confidence == "possible"]

            def dependencies_of(node: Node) -> Level:
                return level_of(used_by(node), self.present, limit)

            notes = self.passed_over(query) + gaps.file_notes(self.snapshot, path)
            notes += expand(first, target, depth, dependencies_of)
            if used.unresolved:
                notes.append(f"Not resolved, here or outside: {some_of(used.unresolved, 5)}.")
            return Dependencies(
                target=self.present.symbol(target) if target else None,
                path=path,
                total=first.total,
                dependencies=first.uses,
                possible_total=len(possible),
                possible=[self.present.dependency(site, node) for site, node in possible[:limit]],
                external=used.external,
                **self._common_fields(notes, repos_in(first.uses)),
            )

    def implementations(self, query: Query, limit: int | None = 50) -> Implementations:
        from .queries.implementations import implementations, possible_implementations

        with self.lock:
            target = self.node(query)
            codebases = self.codebases(target)
            nodes = symbols.distinct(implementations(target, codebases))
            possible = [n for n in possible_implementations(target, codebases) if n not in nodes]
            shown = [self.present.symbol(node) for node in nodes[:limit]]
            notes = self.passed_over(query) + gaps.file_notes(self.snapshot, target.file.path)
            notes += gaps.places_note(
                "These may count too, but their base is computed or not resolved",
                [(node.file.path, node.definition.line) for node in possible],
            )
            notes += _code_without_graph_note(target.name, codebases)
            repos = [symbol.repo for symbol in shown]
            common = self._common_fields(notes, repos, self._unsearched(answer_is_empty=not nodes))
            return Implementations(self.present.symbol(target), len(nodes), shown, **common)

    @cached_property
    def selector(self) -> "Selector":
        """Making it indexes every file. Hold `lock` to use it."""
        from .selection.selector import Selector

        return Selector(self.codebase)

    def tests(self, query: Query, depth: int | None = 3, limit: int | None = 50) -> Tests:
        from .queries.tests import UserWalk, is_worth_selecting, test_files

        with self.lock:
            target, walk = self.node(query), UserWalk(self.codebases)
            found = test_files(walk.steps([target], walk.users, depth), self.present)
            notes = self.passed_over(query) + gaps.file_notes(self.snapshot, target.file.path)
            if not found:
                notes += self._unfollowed_uses_notes(target)
            repos = [test.repo for test in found[:limit]]
            common = self._common_fields(notes, repos, self._unsearched(answer_is_empty=not found))
            answer = Tests(self.present.symbol(target), len(found), found[:limit], **common)
            is_ours = target.file.rules.codebase is self.codebase
            if is_ours and is_worth_selecting(self.codebase, found):
                others = self.selector.for_definition(target).besides(found, self.repository.name)
                answer.may_load_total, answer.may_load = len(others), others[:limit]
            return answer

    def similar(self, query: Query, limit: int | None = 10) -> Similar:
        from .queries.similar import main_function, similar

        with self.lock:
            target = main_function(self.node(query))
            found = similar(target, self.codebases(target))
            shown = [
                SimilarSymbol(
                    symbol=self.present.symbol(match.node),
                    score=match.score,
                    structure=match.structure,
                    callees=match.callees,
                    names=match.names,
                )
                for match in found[:limit]
            ]
            notes = self.passed_over(query) + gaps.file_notes(self.snapshot, target.file.path)
            common = self._common_fields(notes, [each.symbol.repo for each in shown])
            return Similar(self.present.symbol(target), len(found), shown, **common)

    def call_paths(self, start: Query, goal: Query, limit: int | None = 3) -> CallPaths:
        from .queries.call_paths import no_path_note, shortest_paths

        with self.lock:
            first, last = keys.served(self.node(start)), keys.served(self.node(goal))
            present = self.present
            found, complete = shortest_paths(first, last, self.codebases)
            shown = [
                CallPath(present.symbol(edges[0].user), [edge.hop(present) for edge in edges])
                for edges in found[:limit]
            ]
            repos = [hop.symbol.repo for path in shown for hop in path.hops]
            notes, unread = self.passed_over(start) + self.passed_over(goal), []
            if not found:
                notes += [*self._unfollowed_uses_notes(last), no_path_note(complete)]
                unread = self._unsearched(answer_is_empty=True)
            return CallPaths(
                start=present.symbol(first),
                goal=present.symbol(last),
                total=len(found),
                routes=shown,
                complete=complete,
                **self._common_fields(notes, repos, unread),
            )

    # What an answer could not see

    def _unsearched(self, answer_is_empty: bool) -> list[Unread]:
        """The paths that a search of the whole repository does not enter."""
        unread = gaps.unread_code(self.snapshot, self.revision)
        if answer_is_empty:
            unread += gaps.unread_texts(self.snapshot, self.revision)
            withheld = filter(gaps.may_hold_a_use, self.withheld)
            unread += [Unread(path, "withheld from models") for path in withheld]
        return unread

    def _unfollowed_uses_notes(self, target: Node) -> list[str]:
        """Name the possible uses and the mentions, which a walk along resolved uses skips."""
        codebases = self.codebases(target)
        found = keys.all_uses(target, codebases)
        _, possible = self._certain_and_possible(found)
        places = [(site.file.path, site.line) for site in possible]
        mentioned = mentions.mentions(target, codebases, 1, found, documents=False).likely
        return [
            *gaps.places_note(f"These may use {target.name}, and were not followed", places),
            *gaps.mentions_note(target.name, mentioned),
        ]

    @contextmanager
    def _noting_unseen_definitions(self) -> Iterator[None]:
        """Add to a "no definition" error the places where one could stand unseen."""
        try:
            yield
        except symbols.NoDefinition as error:
            error.notes = _code_without_graph_note(error.name, [self.codebase])
            error.notes += gaps.unread_notes(self._unsearched(answer_is_empty=True))
            raise

    def _common_fields(
        self, notes: Iterable[str] = (), repos: Iterable[str] = (), unread: Iterable[Unread] = ()
    ) -> dict[str, Any]:
        """The fields of `Answer`. `repos` are those that the answer draws on."""
        unread = [*gaps.unread_manifests(self.snapshot), *unread]
        return {
            "repo": self.repository.name,
            "commit": self.revision.commit,
            "uncommitted": self.revision.uncommitted,
            "linked": self.linked(repos),
            "notes": [*notes, *gaps.unread_notes(unread), *self.linked_repos.failures.values()],
            "unread": unread,
        }


def _code_without_graph_note(name: str, codebases: list[Codebase]) -> list[str]:
    return gaps.mentions_note(name, mentions.in_code_without_graph(name, codebases))
