"""Index a repository ahead of time, and enter it in the catalogue that links are made from."""

import time
from collections.abc import Sequence

from msgspec import Struct

from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
from ..indexer.base.events import Listener, ignore
from ..indexer.git.address import without_login
from ..indexer.git.repository import Repository
from ..indexer.git.repository_config import repository_config
from ..indexer.pool import warm_up
from .links import catalogue
from .store.codec import WORDS
from .store.snapshot import Snapshot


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
        revision = repository.revision(ref, fetch=True)
        config = repository_config(repository, revision, config)
        snapshot = Snapshot(repository, revision, config, listener)
        snapshot.complete()
        if words := snapshot.texts().reindexed():
            snapshot.keep(WORDS, words)
        catalogue.record(repository, revision, snapshot)
        return Indexed(
            repository.name,
            revision.commit,
            revision.uncommitted,
            files=len(snapshot.sources()),
            extracted=snapshot.extracted,
            seconds=round(time.monotonic() - start, 2),
        )
