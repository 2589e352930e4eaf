"""The state of the watch, read from the queue, so that any process can show it."""

import time

import filelock
from msgspec import Struct

from ...indexer.base.folders import data_home
from ..queue.records import Hold, Job
from .context import HOUR, WatchContext, local_time
from .settings import Mode

_RECENT = 10
_POLL_SECONDS = 0.25  # between checks of a job that is waited for


class RepositoryStatus(Struct, frozen=True):
    repo: str
    mode: Mode
    publish: bool
    indexed: str | None  # the commit


class WatchStatus(Struct, frozen=True):
    running: bool
    pid: int | None
    started: float | None
    holds: list[Hold]
    problems: list[str]
    reviews_last_hour: int
    tokens_last_day: int
    repositories: list[RepositoryStatus]
    jobs: list[Job]  # the open ones, in the order in which they will run
    recent: list[Job]


def watch_lock() -> filelock.BaseFileLock:
    """Held by the one watch of a data folder. A kill frees it."""
    return filelock.FileLock(data_home() / "watch.lock", thread_local=False)


def is_running() -> bool:
    try:
        with watch_lock().acquire(timeout=0):
            return False
    except filelock.Timeout:
        return True


def status(context: WatchContext) -> WatchStatus:
    running, state, queue = is_running(), context.state, context.queue
    process = state.notes("process", float) if running else {}
    indexed = state.notes("indexed", str)
    servers = {watched.server for watched in context.watch_list}
    holds = [
        context.hold(),
        *(hold for scope, hold in context.pauses().items() if scope in servers),
    ]
    return WatchStatus(
        running=running,
        pid=int(process["pid"]) if "pid" in process else None,
        started=process.get("started"),
        holds=[hold for hold in holds if hold],
        problems=list(state.notes("problem", str).values()),
        reviews_last_hour=len(queue.spending(HOUR)),
        tokens_last_day=sum(tokens for _, tokens in context.spent_today()),
        repositories=[
            RepositoryStatus(each.name, each.mode, each.entry.publish, indexed.get(each.key))
            for each in context.watch_list
        ],
        jobs=queue.open_jobs(),
        recent=queue.last_ended(_RECENT),
    )


def wait_for(context: WatchContext, number: int, seconds: float) -> Job:
    """The job once it has ended, or as it is when the time is up. It follows a head that moves."""
    deadline = time.monotonic() + seconds
    while True:
        job = context.queue.job(number)
        if job.heir:
            number = job.heir
        elif job.ended is not None or time.monotonic() >= deadline:
            return job
        else:
            time.sleep(_POLL_SECONDS)


def outlook(context: WatchContext, job: Job) -> str:
    """What stands between an open job and its review, for whoever asked."""
    if job.ended is not None or job.state == "running":
        return job.reason
    ahead = [each.id for each in context.queue.open_jobs() if each.state == "queued"]
    parts = [f"It is number {ahead.index(job.id) + 1} in the queue."] if job.id in ahead else []
    if hold := context.hold():
        parts.append(f"It waits until {local_time(hold.until)}: {hold.reason}")
    if not is_running():
        parts.append("No watch is running: start `revgraph watch`.")
    return " ".join(filter(None, [job.reason, *parts]))
