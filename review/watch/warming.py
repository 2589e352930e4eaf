"""Graphs ahead of need: default branches, clones, and pull requests that are settling."""

from contextlib import closing, suppress

from ...graph.indexing import index
from ...graph.opening import repository_config
from ...graph.store.snapshot import Snapshot
from ...indexer.base.errors import UserError
from ...indexer.base.events import ignore
from ...indexer.base.text import plural
from ..change import Request, open_repository, select
from ..forge.connect import is_served
from ..forge.pulls import PullRequest
from .desk import Desk
from .faults import backoff, fault_of
from .roster import Watched


class Warmer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        # Not stored: the cache may have been deleted since the last run.
        self._indexed: dict[str, str] = {}
        self._failed: dict[str, tuple[int, float]] = {}  # how often, and when to try again

    def is_behind(self, watched: Watched) -> bool:
        """A forge says so with a conditional request. Elsewhere only indexing can tell."""
        if self._failed.get(watched.key, (0, 0))[1] > self._desk.clock():
            return False
        if not (watched.address and is_served(watched.address)):
            return True
        return watched.forge.tip() != self._indexed.get(watched.key, "")

    def index(self, watched: Watched) -> None:
        desk, key = self._desk, watched.key
        try:
            done = index(watched.spec, None, desk.config, ignore)
        except Exception as error:
            failures = self._failed.get(key, (0, 0))[0] + 1
            self._failed[key] = failures, desk.clock() + backoff(failures)
            desk.complain("index", key, f"Indexing {watched.name}", fault_of(error).message)
            return
        self._failed.pop(key, None)
        self._indexed[key] = done.commit
        desk.complain("index", key, f"Indexing {watched.name}", None)
        if desk.memory.keep("indexed", key, done.commit) or done.extracted:
            work = f"{plural(done.extracted, 'new blob')} in {done.seconds:.1f} s"
            desk.say(f"{watched.name}: indexed {done.commit[:10]}, {work}.")

    def prepare(self, pull: PullRequest) -> None:
        """Whatever goes wrong here is left for the review to meet, and to report."""
        request = Request(pull=pull.url)
        with suppress(UserError), open_repository(request, ignore) as repository:
            selection = select(repository, request, ignore)
            config = repository_config(repository, selection.governing, self._desk.config)
            for revision in selection.change.revisions():
                with closing(Snapshot(repository, revision, config, ignore)) as snapshot:
                    snapshot.complete()
