"""What an interactive explorer asks of a repository, as plain values.

Invariant: finding a name and reading source do not wait for the resolver, so they stay quick
while a slow question runs in another thread.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
from ..indexer.base.events import Event
from ..indexer.git.repository import Repository, Revision
from ..indexer.git.repository_config import repository_config
from .answers import Answer, Mention, Symbol, Use
from .graph import Graph
from .queries.fuzzy_find import FuzzyFinder
from .search.terms import query_terms
from .store.snapshot import Snapshot

Relation = Literal["callers", "dependencies", "implementations"]
RELATIONS: tuple[Relation, ...] = ("callers", "dependencies", "implementations")
Place = Symbol | Use


class Related(NamedTuple):
    """The answer to any of the three relations, in one shape."""

    places: list[Place]
    total: int
    possible: list[Use]
    possible_total: int
    notes: list[str]
    mentions: Sequence[Mention] = ()
    mentions_total: int = 0
    more_mentions: bool = False


class Browser:
    """Usable from several threads. Its owner closes it, and then the repository."""

    def __init__(self, repository: Repository, ref: str | None, config: Config) -> None:
        self.repository, self._ref, self._config = repository, ref, config
        self._closed = False
        self._open(repository.revision(ref))

    def _open(self, revision: Revision) -> None:
        self._settings = repository_config(self.repository, revision, self._config)
        self.graph = self._new_graph(revision)
        self.finder = FuzzyFinder()

    def _new_graph(self, revision: Revision) -> Graph:
        return Graph(self.repository, revision, self._settings, self._stop_if_closed, "terminal")

    def _stop_if_closed(self, _: Event) -> None:
        if self._closed:  # Ends an extraction, which would otherwise hold up the exit.
            raise UserError("The explorer was closed.")

    def close(self) -> None:
        self._closed = True
        self.graph.close()

    def refresh(self) -> bool:
        """Take in edits and new commits. If there were any, returns True: call `load` again."""
        old, revision = self.graph, self.repository.revision(self._ref)
        if revision == old.revision:
            return False
        self._open(revision)
        old.close()
        return True

    def load(self) -> Iterator[tuple[int, int]]:
        """Fills `finder`, through a snapshot of its own so that no question waits for it."""
        snapshot = Snapshot(
            self.repository, self.graph.revision, self._settings, self._stop_if_closed
        )
        with closing(snapshot):
            yield from self.finder.load(self.repository.name, snapshot)

    def matches(self, typed: str, limit: int) -> list[Symbol]:
        """Several words are a question. One is a part of a name."""
        if len(typed.split()) > 1 and query_terms(typed):
            return [each.symbol for each in self.graph.search(typed).results if each.symbol]
        return self.finder.matches(typed, limit)

    def starting_points(self) -> list[Symbol]:
        """The central definitions of the overview, and then the code of its entry points."""
        found = self.graph.overview()
        places = [*found.commands, *found.jobs, *[route.handler for route in found.routes]]
        entries = [self.graph.enclosing(place.path, place.line) for place in places]
        central = [each.symbol for each in found.central]
        return list(dict.fromkeys([*central, *filter(None, entries)]))

    def unused(self) -> list[Symbol]:
        return self.graph.unused().unused

    def symbol_at(self, place: Place) -> Symbol:
        """The definition at or around a place. One that an edit has moved is found by its name."""
        graph = self._graph(place.repo)
        if not place.symbol:
            raise UserError(f"{place.path}:{place.line} is outside any definition.")
        with suppress(UserError):
            is_definition = isinstance(place, Symbol) or place.at
            query = f"{place.path}:{place.line}"
            if is_definition:
                query += ":" + place.symbol.rpartition(".")[2]
            if (found := graph.symbol(query)).symbol == place.symbol:
                return found
        with suppress(UserError):
            return graph.symbol(f"{place.path}:{place.symbol}")
        return graph.symbol(place if isinstance(place, Symbol) else f"{place.path}:{place.line}")

    def related(self, place: Place, relation: Relation, limit: int) -> Related:
        if self.graph.met_broken_manifest:
            old, self.graph = self.graph, self._new_graph(self.graph.revision)
            old.close()
        graph, symbol = self.graph, self.symbol_at(place)
        if relation == "implementations":
            below = graph.implementations(symbol, limit)
            return Related([*below.implementations], below.total, [], 0, below.notes)
        if relation == "dependencies":
            used = graph.dependencies(symbol, limit=limit)
            places: list[Place] = [*used.dependencies]
            return Related(places, used.total, used.possible, used.possible_total, _notes(used))
        callers = graph.callers(symbol, limit=limit)
        return Related(
            places=[*callers.callers],
            total=callers.total,
            possible=callers.possible,
            possible_total=callers.possible_total,
            notes=_notes(callers),
            mentions=callers.mentions,
            mentions_total=callers.mentions_total,
            more_mentions=callers.more_mentions,
        )

    def source(self, place: Place) -> bytes:
        return self._graph(place.repo).snapshot.read(place.path) or b""

    def on_disk(self, place: Place) -> Path | None:
        """The file to edit, if what is shown is that of a working tree."""
        graph = self._graph(place.repo)
        if not (clone := graph.repository.clone) or not (path := clone / place.path).is_file():
            return None
        is_live = graph is self.graph and self._ref is None
        return path if is_live or path.read_bytes() == self.source(place) else None

    def _graph(self, repo: str) -> Graph:
        return self.graph if repo == self.repository.name else self.graph.related(repo)


def _notes(answer: Answer) -> list[str]:
    return [*answer.notes, *[f"{each.repo}: {each.note}" for each in answer.linked if each.note]]
