"""A status line above the summary, while passes run and after a review that failed.

Invariant: it shows the names of passes and nothing that a model or a provider said, and a failure
to show it never stops the review.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...indexer.base.events import Event, Listener
from ..forge.errors import ForgeError
from ..forge.model import Forge
from ..forge.pulls import PullRequest
from ..report import STAGES
from ..reporting.markdown import code
from .record import PostingRecord
from .sync import show_summary

_SECONDS = 20  # between edits; GitHub allows 500 writes an hour
_NAMED = 5


@contextmanager
def live(forge: Forge, pull: PullRequest, listener: Listener) -> Iterator[Listener]:
    """A listener that also keeps the summary up to date, from the first pass on."""
    passes: dict[str, bool] = {}
    begun, ended = threading.Event(), threading.Event()

    def listen(event: Event) -> None:
        listener(event)
        if event.task.startswith(STAGES) and not event.warning:
            passes[event.task] = event.finished
            begun.set()

    def keep_showing() -> None:
        begun.wait()
        while not ended.is_set():
            running = [name for name, finished in passes.copy().items() if not finished]
            status = f"{len(passes) - len(running)} of {len(passes)} passes done"
            if running:
                status += f"; running {', '.join(map(code, running[:_NAMED]))}"
            _show(forge, pull, f"is under way: {status}.", create=True)
            ended.wait(_SECONDS)

    thread = threading.Thread(target=keep_showing, daemon=True)
    thread.start()
    try:
        yield listen
    finally:
        ended.set()
        begun.set()
        thread.join()  # or a late edit could replace the result


def show_failure(forge: Forge, pull: PullRequest) -> None:
    """Warn in an existing summary, which could be mistaken for the verdict on this commit."""
    _show(forge, pull, "did not finish. Nothing here covers that commit.", create=False)


def _show(forge: Forge, pull: PullRequest, state: str, create: bool) -> None:
    with suppress(ForgeError):
        record = PostingRecord(forge, pull, forge.conversation(pull), [])
        status = f"> **The automated review of {code(pull.head_commit[:10])}** {state}"
        if create or record.summaries:
            reviewed = not create and record.rounds_of(pull.head_commit)
            show_summary(forge, pull, record, "" if reviewed else status)
