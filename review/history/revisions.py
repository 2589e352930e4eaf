"""Open the repository and the trees that a stored run reviewed, even if the cache lost them."""

from contextlib import suppress
from pathlib import Path

from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener
from ...indexer.git.repository import Repository, Revision
from ..change import Change
from .records import Run


def repository_of(run: Run, change: Change, listener: Listener) -> Repository:
    """A clone that is gone is replaced by the pull request's own repository."""
    hosted = change.pull.repository if change.pull and not Path(run.location).is_dir() else ""
    return Repository.open(hosted or run.location, listener)


def restore_revision(repository: Repository, revision: Revision, change: Change) -> Revision:
    """That revision with all its files readable, fetched again if need be."""
    if not revision.uncommitted:
        if not revision.commit:
            return revision
        if change.pull and revision.commit == change.head.commit:
            return repository.pull_head(change.pull.number, revision.commit)
        return repository.revision(revision.commit)
    if revision.commit:
        repository.revision(revision.commit)
    now = repository.staged() if change.uncommitted == "staged" else repository.revision(None)
    if now.tree == revision.tree:
        return now
    with suppress(UserError):
        repository.diff(revision, now, context=0)
        return revision
    raise UserError(
        "That run reviewed uncommitted edits, which have changed since and are no longer in the "
        "cache. Run `revgraph review` again."
    )
