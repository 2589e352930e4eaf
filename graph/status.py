"""How much of a revision is indexed, what was left out, and what it is linked to."""

from collections import Counter

from msgspec import Struct

from ..indexer.facts import PARTLY_PARSED
from ..indexer.file_kinds import file_type
from ..indexer.languages import is_template, language_of
from .graph import Graph
from .links.linked import Links
from .store.cache import folder_size
from .store.store import graph_folder


class FileProblem(Struct):
    path: str
    reason: str


class IndexStatus(Struct):
    repo: str
    commit: str
    uncommitted: bool
    complete: bool
    files: int  # that have a language and are not excluded
    indexed: int  # of those files
    symbols: int  # in the indexed files
    languages: dict[str, int]
    graph_bytes: int
    excluded: int
    left_out: list[FileProblem]
    partly_parsed: list[str]
    no_graph: dict[str, int]  # the other files, by their ending
    submodules: list[str]  # which are not read
    links: Links


def status(graph: Graph) -> IndexStatus:
    """Parses nothing."""
    repository, revision, snapshot = graph.repository, graph.revision, graph.snapshot
    sources, summaries = snapshot.sources(), snapshot.summaries()
    problems = {path: problem for path, (_, problem) in summaries.items() if problem}
    problems |= {path: reason for path, reason in revision.left_out if language_of(path)}
    others = [path for path in snapshot.paths if not snapshot.language(path)]
    return IndexStatus(
        repo=repository.name,
        commit=revision.commit,
        uncommitted=revision.uncommitted,
        complete=len(summaries) == len(sources),
        files=len(sources),
        indexed=len(summaries),
        symbols=sum(symbols for symbols, _ in summaries.values()),
        languages=dict(
            Counter(_language_name(snapshot.language(path)) for path in sources).most_common()
        ),
        graph_bytes=folder_size(graph_folder(repository.folder)),
        excluded=sum(1 for path in snapshot.paths if snapshot.language(path)) - len(sources),
        left_out=[FileProblem(path, why) for path, why in problems.items() if why != PARTLY_PARSED],
        partly_parsed=[path for path, why in problems.items() if why == PARTLY_PARSED],
        no_graph=dict(Counter(map(file_type, others)).most_common()),
        submodules=snapshot.submodules,
        links=graph.links(),
    )


def _language_name(language: str | None) -> str:
    """A template's language is only guessed from its path."""
    return "templates" if is_template(language) else language or ""
