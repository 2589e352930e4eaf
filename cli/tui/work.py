"""What the app runs as jobs. Each is the call that the command of the same name makes."""

import threading
from typing import TYPE_CHECKING

from .job import JobContext

if TYPE_CHECKING:
    from ...graph.indexing import IndexReport
    from ...review.change import ReviewRequest
    from ...review.preview import Preview
    from ...review.run import RunResult


def review(request: "ReviewRequest", context: JobContext) -> "RunResult":
    from ...review.run import RunOptions, run

    return run(request, context.config, context.listener, RunOptions(source="app"))


def prompt(request: "ReviewRequest", context: JobContext) -> "Preview":
    from ...review.preview import preview

    return preview(request, context.config, context.listener)


def index(specs: list[str], context: JobContext) -> "IndexReport":
    from ...graph.indexing import index_all

    return index_all(specs, None, context.config, context.listener)


def outcomes(context: JobContext) -> list[str]:
    """Gives the problems."""
    from ...review.history.records import Filter
    from ...review.history.store import History
    from ...review.learning.refresh import refresh

    with History() as history:
        return refresh(history, context.config, Filter(), context.listener).problems


def watch(context: JobContext) -> None:
    from ...review.watch.watch import Watch

    with Watch(context.config, context.listener) as running:

        def stop_when_asked() -> None:
            context.finishing.wait()
            running.stop()

        threading.Thread(target=stop_when_asked, daemon=True).start()
        running.run()
