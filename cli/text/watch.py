"""The watch's log and status, as text."""

import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...indexer.base.events import Event, Listener
from ...indexer.base.text import plural
from ...review.watch.context import local_time
from ..output import Part, print_text

if TYPE_CHECKING:
    from ...review.queue.records import Job
    from ...review.watch.status import WatchStatus

_LISTED = 30
STYLES = {"running": "cyan", "finished": "green", "failed": "red", "skipped": "dim", "queued": ""}


def log(verbose: bool) -> Listener:
    """One line with the time for each thing that happens. A review's steps only if `verbose`."""
    lock = threading.Lock()

    def listen(event: Event) -> None:
        if event.task == "watch" or event.warning or (verbose and not event.done):
            level: Part = ("Warning: " if event.warning else "", "yellow")
            with lock:
                stamp: Part = (f"{local_time(time.time())}  ", "dim")
                print_text(stamp, level, " ".join(event.message.split()), err=True)

    return listen


def status_lines(status: "WatchStatus") -> Iterator[list[Part]]:
    if status.running:
        since = f" since {local_time(status.started)}" if status.started else ""
        yield [("Running", "bold green"), f"{since}, as process {status.pid}."]
    else:
        yield [("Not running.", "bold"), " `revgraph watch` starts it."]
    repositories = status.repositories
    yield [
        f"{plural(len(repositories), 'repository', 'repositories')}: "
        f"{sum(bool(each.indexed) for each in repositories):,} indexed, "
        f"{sum(each.publish for each in repositories):,} published on. "
        f"{plural(status.reviews_last_hour, 'review')} in the last hour, "
        f"{plural(status.tokens_last_day, 'token')} in the last day."
    ]
    for hold in status.holds:
        yield [(f"Paused until {local_time(hold.until)}: ", "yellow"), hold.reason]
    for problem in status.problems:
        yield [("Problem: ", "red"), problem]
    yield []
    yield [("Queue", "bold"), "" if status.jobs else " is empty."]
    yield from _table(status.jobs[:_LISTED])
    if len(status.jobs) > _LISTED:
        yield [f"  and {len(status.jobs) - _LISTED:,} more"]
    if status.recent:
        yield []
        yield [("Last ended", "bold")]
        yield from _table(status.recent)


def _table(jobs: "list[Job]") -> Iterator[list[Part]]:
    width = max((len(job.name) for job in jobs), default=0)
    for job in jobs:
        waits = job.state == "queued" and job.due > time.time()
        details = [
            f"until {local_time(job.due)}" if waits else "",
            f"{job.verdict}, run {job.run}" if job.run else "",
            " ".join(job.reason.split()) or job.published,
        ]
        yield [
            f"{job.id:>6}  {job.name:<{width}}  {job.head[:10]}  ",
            (f"{job.state:<8}", STYLES[job.state]),
            "".join(f"  {each}" for each in details if each),
        ]
