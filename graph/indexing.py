"""Index a repository ahead of time, and say how much of it is indexed."""

import time
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
from ..indexer.base.events import Listener, ignore
from ..indexer.facts import PARTLY_PARSED
from ..indexer.git.address import without_login
from ..indexer.git.repository import Repository, Revision
from ..indexer.languages import language_of
from ..indexer.pool import warm_up
from .links import catalogue
from .store.cache import folder_size
from .store.snapshot import Snapshot
from .store.store import graph_folder


class FileProblem(Struct):
    path: str
    reason: str


class Status(Struct):
    repo: str
    commit: str
    uncommitted: bool
    complete: bool
    files: int  # that have a language and are not excluded
    indexed: int  # The figures below this one, but for `languages` and `excluded`, count these.
    symbols: int
    languages: dict[str, int]
    graph_bytes: int
    excluded: int
    left_out: list[FileProblem]
    partly_parsed: list[str]


class Indexed(Struct):
    repo: str
    commit: str
    uncommitted: bool
    files: int
    extracted: int  # blobs that the store did not have
    seconds: float


class Failure(Struct):
    repo: str
    error: str


class IndexReport(Struct):
    indexed: list[Indexed]
    failed: list[Failure]


def repository_config(repository: Repository, revision: Revision, config: Config) -> Config:
    """With the settings that the repository has at this revision."""
    return config.for_repository(repository.name, lambda path: repository.read(revision.tree, path))


def index_all(
    specs: Sequence[str | None], ref: str | None, config: Config, listener: Listener = ignore
) -> IndexReport:
    """One after another, as each fills every core. A failure does not stop the rest."""
    report = IndexReport([], [])
    for spec in dict.fromkeys(specs):
        try:
            report.indexed.append(index(spec, ref, config, listener))
        except (UserError, OSError) as error:
            report.failed.append(Failure(without_login(spec or "."), str(error)))
    return report


def index(spec: str | None, ref: str | None, config: Config, listener: Listener) -> Indexed:
    start = time.monotonic()
    warm_up()
    with Repository.open(spec, listener) as repository:
        revision, snapshot = _open(repository, ref, config, listener, fetch=True)
        snapshot.complete()
        catalogue.record(repository, revision, snapshot)
        return Indexed(
            repository.name,
            revision.commit,
            revision.uncommitted,
            files=len(snapshot.sources()),
            extracted=snapshot.extracted,
            seconds=round(time.monotonic() - start, 2),
        )


def status(spec: str | None, ref: str | None, config: Config, listener: Listener) -> Status:
    """Parses nothing."""
    with Repository.open(spec, listener) as repository:
        revision, snapshot = _open(repository, ref, config, listener)
        sources, summaries = snapshot.sources(), snapshot.summaries()
        problems = {path: problem for path, (_, problem) in summaries.items() if problem}
        problems |= {path: reason for path, reason in revision.left_out if language_of(path)}
        return Status(
            repository.name,
            revision.commit,
            revision.uncommitted,
            complete=len(summaries) == len(sources),
            files=len(sources),
            indexed=len(summaries),
            symbols=sum(symbols for symbols, _ in summaries.values()),
            languages=dict(Counter(filter(None, map(language_of, sources))).most_common()),
            graph_bytes=folder_size(graph_folder(repository.folder)),
            excluded=sum(1 for path in snapshot.paths if language_of(path)) - len(sources),
            left_out=[FileProblem(*item) for item in problems.items() if item[1] != PARTLY_PARSED],
            partly_parsed=[path for path, why in problems.items() if why == PARTLY_PARSED],
        )


def _open(
    repository: Repository,
    ref: str | None,
    config: Config,
    listener: Listener,
    fetch: bool | None = None,
) -> tuple[Revision, Snapshot]:
    revision = repository.revision(ref, fetch)
    config = repository_config(repository, revision, config)
    return revision, Snapshot(repository, revision, config, listener)
