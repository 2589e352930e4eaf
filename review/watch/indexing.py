"""Graphs ahead of need: default branches, clones, and pull requests that are settling."""

from contextlib import closing, suppress

from ...graph.indexing import index
from ...graph.store.snapshot import Snapshot
from ...indexer.base.errors import UserError
from ...indexer.base.events import ignore
from ...indexer.base.text import plural
from ...indexer.git.repository_config import repository_config
from ..change import ReviewRequest, open_repository, resolve_change
from ..forge.pulls import PullRequest
from ..forge.registry import server_of
from .context import WatchContext
from .failures import backoff, classify
from .repositories import WatchedRepository


class BackgroundIndexer:
    def __init__(self, context: WatchContext) -> None:
        self._context = context
        # Not stored: the cache may have been deleted since the last run.
        self._indexed: dict[str, str] = {}
        self._failures: dict[str, int] = {}  # in a row
        self._retry_at: dict[str, float] = {}

    def is_behind(self, watched: WatchedRepository) -> bool:
        """A forge says so with a conditional request. Elsewhere only indexing can tell."""
        if self._retry_at.get(watched.key, 0) > self._context.clock():
            return False
        if not (watched.address and server_of(watched.address)):
            return True
        return watched.forge.tip() != self._indexed.get(watched.key, "")

    def index(self, watched: WatchedRepository) -> None:
        context, key = self._context, watched.key
        try:
            done = index(watched.spec, None, context.config, ignore)
        except Exception as error:
            self._failures[key] = self._failures.get(key, 0) + 1
            self._retry_at[key] = context.clock() + backoff(self._failures[key])
            context.report_problem(
                "index", key, f"Indexing {watched.name}", classify(error).message
            )
            return
        self._failures.pop(key, None)
        self._retry_at.pop(key, None)
        self._indexed[key] = done.commit
        context.report_problem("index", key, f"Indexing {watched.name}", None)
        if context.state.keep("indexed", key, done.commit) or done.extracted:
            work = f"{plural(done.extracted, 'new blob')} in {done.seconds:.1f} s"
            context.log(f"{watched.name}: indexed {done.commit[:10]}, {work}.")

    def prepare(self, pull: PullRequest) -> None:
        """Whatever goes wrong here is left for the review to meet, and to report."""
        request = ReviewRequest(pull=pull.url)
        with suppress(UserError), open_repository(request, ignore) as repository:
            resolved = resolve_change(repository, request, ignore)
            config = repository_config(repository, resolved.config_revision, self._context.config)
            for revision in resolved.change.revisions():
                with closing(Snapshot(repository, revision, config, ignore)) as snapshot:
                    snapshot.complete()
