"""One run at a time on a pull request, among the runs that share a data folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

import filelock

from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.folders import data_home, private_folder
from ..change import ReviewRequest, open_repository
from ..findings import digest
from ..forge.model import Forge
from ..forge.registry import open_forge, parse_pull, pull_label

_LOCK_SECONDS = 3600


def request_lock(request: ReviewRequest, listener: Listener) -> AbstractContextManager[None]:
    """The lock of the pull request that it names."""
    assert request.pull is not None
    with open_repository(request, ignore) as repository:
        address = repository.address
    if not address:  # The review will say that a remote is needed.
        return nullcontext()
    return pull_lock(open_forge(address), parse_pull(request.pull).number, listener)


@contextmanager
def pull_lock(forge: Forge, number: int, listener: Listener = ignore) -> Iterator[None]:
    """Hold the pull request's lock. A thread may take it twice, and a kill releases it."""
    name = digest([forge.url.lower(), str(number)])
    path = private_folder(data_home() / "locks") / f"{name}.lock"
    lock = filelock.FileLock(path, is_singleton=True)
    label = pull_label(forge.repo, number, forge.url)
    waiting = Event("lock", f"Waiting for another run on {label}")
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(timeout=0))
        except filelock.Timeout:
            listener(waiting)
            try:
                held.enter_context(lock.acquire(timeout=_LOCK_SECONDS))
            except filelock.Timeout:
                raise UserError(
                    f"Another run has held {label} for an hour. Stop it, and retry."
                ) from None
            listener(waiting._replace(finished=True))
        yield
