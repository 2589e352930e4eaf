"""The watch's main loop: it hands due work to thread pools, and keeps nothing only in memory.

Invariant: `step` never waits for a forge, a model or a command, so nothing slow stalls the rest.
"""

import os
import threading
import time
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Self

import filelock

from ...graph.links.settings import LinkSettings
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.folders import data_home
from ...indexer.base.text import plural
from ..forge.pulls import PullRequest
from ..model_review.models import ModelTracker
from ..queue.records import ON_THE_FORGE
from .context import Clock, WatchContext, local_time
from .executor import LocalExecutor, ReviewExecutor
from .failures import ACCOUNT_FAILURES, JobFailure, backoff, classify
from .indexing import BackgroundIndexer
from .job_runner import JobRunner, JobServices
from .periodic import PERIODIC_TASKS, PeriodicTask
from .polling import poll
from .repositories import WatchedRepository
from .requests import ForgeRequests, RequestSource, report_job_end, serve_request
from .settings import seconds
from .status import watch_lock
from .threads import KeyedThreadPool, with_cleanup

if TYPE_CHECKING:
    from .slack import SlackRequests

TICK = 1.0  # seconds between steps; another process may have added to the queue
_SLACK_POLL_SECONDS = 60  # at least, between reads of a channel; Slack allows 50 calls a minute
_SHUTDOWN_SECONDS = 5  # seconds that abandoned work gets to end
_LONGEST_BACKOFF = 1800  # of a repository that cannot be read
_FIRST_PAUSE, _LONGEST_PAUSE = 300, 7200  # of a limit that does not say when it resets


class Watch:
    """Use it in a `with` block, which holds the lock that allows one watch per data folder.

    `run` goes on until `stop` or `abandon`, which any thread or a signal handler may call.
    """

    def __init__(
        self,
        config: Config,
        listener: Listener = ignore,
        clock: Clock = time.time,
        backfill: bool = False,
    ) -> None:
        self._stopping = self._abandoning = False  # plain flags: a signal handler may take no lock
        self._wake, self._fatal = threading.Event(), ""
        with ExitStack() as held:
            self.context = context = held.enter_context(WatchContext(config, listener, clock))
            if not (context.settings.watch.repos or config.section(LinkSettings).members):
                raise UserError(
                    "There is nothing to watch. List repositories in your config.yml:\n"
                    "watch:\n  repos:\n    - repo: acme/shop\n      publish: true"
                )
            held.enter_context(self._take_lock())
            executor, self._slack = self._executor(), self._slack_requests()
            held.callback(executor.close)
            if self._slack:
                held.callback(self._slack.close)
            self._begin()
            self._held = held.pop_all()
        self._services = JobServices(
            context, executor, self._halt, threading.Event(), threading.Lock()
        )
        self._indexer = BackgroundIndexer(context)
        self._forge_requests = ForgeRequests(context)
        self._models = ModelTracker()
        self._to_backfill = {watched.key for watched in context.watch_list if backfill}
        self._next: dict[object, float] = {}  # when each repository and periodic task is due
        self._failures: dict[str, int] = {}
        self._started, self._suspended_until = clock(), 0.0
        self._polled: set[object] | None = None  # what this cycle has already started
        self._pools: list[KeyedThreadPool] = []
        self._polls = self._new_pool(8)
        self._reviews = self._new_pool(64)
        self._indexing = self._new_pool(2)
        self._notifications = self._new_pool(4)
        self._periodic = self._new_pool(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.abandon()
        self._wind_down()
        self._held.close()

    def run(self) -> None:
        """Raises a UserError with the remedy if a login is rejected."""
        while not self._stopping:
            self.step()
            self._wake.wait(TICK)
        self._finish()

    def cycle(self) -> None:
        """Poll each repository that is due, once, and do all that can follow without waiting."""
        self._polled = set()
        try:
            while not self._stopping:
                was_busy = self._busy()
                self.step()
                if not (was_busy or self._busy() or self._wake.is_set() or self._stopping):
                    return
                if self._busy():
                    self._wake.wait(TICK)
        finally:
            self._polled = None
        self._finish()

    def step(self) -> None:
        """Start what is due."""
        self._wake.clear()
        if self.context.clock() < self._suspended_until:
            return
        try:
            paused = self.context.pauses()
            self._start_notifications()
            self._start_reviews(set(paused))
            self._start_periodic_tasks()
            for watched in self.context.watch_list:
                if watched.server not in paused and self._is_due(watched.key):
                    self._next[watched.key] = self.context.clock() + self._interval
                    self._polls.add(watched.key, partial(self._poll, watched))
        except (UserError, OSError) as error:  # such as a full disk, which may be fixed
            self._failed(error)

    def stop(self) -> None:
        """Start nothing more, and let running reviews finish."""
        self._stopping = True

    def abandon(self) -> None:
        """Stop running reviews too. They go back into the queue."""
        self._stopping = self._abandoning = True

    @property
    def _interval(self) -> float:
        return seconds(self.context.settings.watch.interval)

    def _new_pool(self, threads: int) -> KeyedThreadPool:
        self._pools.append(KeyedThreadPool(threads, self._failed, self._wake.set))
        return self._pools[-1]

    def _take_lock(self) -> filelock.AcquireReturnProxy:
        try:
            return watch_lock().acquire(timeout=0.5)  # `--status` holds it for a moment.
        except filelock.Timeout:
            pid = self.context.state.note("process", "pid", int)
            raise UserError(
                f"A watch is already running on {data_home()}, as process {pid}. "
                "`revgraph watch --status` shows it."
            ) from None

    def _executor(self) -> ReviewExecutor:
        settings = self.context.settings
        if not settings.cluster.broker:
            return LocalExecutor(self.context.config, settings.watch.parallel)
        from .cluster.dispatch import ClusterExecutor

        return ClusterExecutor(self.context, self._wake.set)

    def _slack_requests(self) -> "SlackRequests | None":
        if not self.context.settings.slack.channels:
            return None
        from .slack import SlackRequests

        return SlackRequests(self.context, self._wake.set)

    def _begin(self) -> None:
        context, state = self.context, self.context.state
        state.keep("process", "pid", os.getpid())
        state.keep("process", "started", context.clock())
        for name in state.notes("problem", str):
            state.keep("problem", name, None)
        reviewed = [each.key for each in context.watch_list if each.mode != "index"]
        state.forget_all_but(reviewed, context.settings.slack.by_id())
        count = plural(len(context.settings.watch.repos), "repository", "repositories")
        context.log(f"Watching {count}, every {context.settings.watch.interval}.")

    def _is_due(self, key: object) -> bool:
        if self._next.get(key, 0) > self.context.clock() or key in (self._polled or ()):
            return False
        if self._polled is not None:
            self._polled.add(key)
        return True

    def _start_notifications(self) -> None:
        context = self.context
        busy = self._notifications.keys()  # Read first, so that no row below is out of date.
        for job in context.queue.unreported():
            if ("job", job.id) not in busy:
                self._notifications.add(("job", job.id), partial(report_job_end, context, job))
        for request in [] if self._fatal else context.queue.to_serve():
            origin: RequestSource | None = (
                self._forge_requests if request.source in ON_THE_FORGE else self._slack
            )
            if ("ask", request.id) not in busy:
                self._notifications.add(
                    ("ask", request.id),
                    partial(serve_request, context, request, origin, self._halt),
                )
        if self._slack and not self._stopping and self._is_due("slack"):
            self._next["slack"] = context.clock() + max(self._interval, _SLACK_POLL_SECONDS)
            self._notifications.add("slack", partial(self._slack.listen, self._halt))

    def _start_reviews(self, paused: set[str]) -> None:
        context, running = self.context, self._reviews.keys()
        context.queue.recover(running)
        hold = context.hold()
        due = context.queue.due(only_stored=bool(hold))
        if hold and hold.scope != context.model:  # A model's pause was logged when it began.
            until = f"Reviews wait until {local_time(hold.until)}."
            if context.state.keep("limit", "", until):
                context.log(f"{until} {hold.reason} `{hold.scope}` sets that.", warning=True)
        room, begun = self._services.executor.capacity() - len(running), set[tuple[str, int]]()
        for job in due:
            if len(begun) >= room:
                break
            blocked = job.repo.partition("/")[0] in paused or (job.repo, job.pull) in begun
            if not blocked and job.id not in running and context.queue.start(job):
                begun.add((job.repo, job.pull))
                runner = JobRunner(self._services, job)
                self._reviews.add(job.id, with_cleanup(partial(self._models.run, runner.run)))

    def _start_periodic_tasks(self) -> None:
        now, idle = self.context.clock(), not self._reviews.keys()
        for task in PERIODIC_TASKS:
            late = now > self._next.get(task, self._started) + task.period
            if (idle or late) and self._is_due(task):
                self._next[task] = now + task.period
                self._periodic.add(task, partial(self._run_periodic, task))

    def _run_periodic(self, task: PeriodicTask) -> None:
        problem = None
        try:
            self._models.run(partial(task.work, self.context))
        except Exception as error:
            failure = classify(error)
            halted = failure.kind in ACCOUNT_FAILURES and self._halt(failure, "")
            problem = None if halted or self._abandoning else failure.message
        self.context.report_problem("chore", task.name, task.name, problem)

    def _poll(self, watched: WatchedRepository) -> None:
        context, key, problem = self.context, watched.key, None
        if watched.server in context.pauses():  # The pause began while this waited for a thread.
            self._next[key] = 0
            return
        try:
            if watched.mode != "index":
                poll(context, watched, key in self._to_backfill, self._prepare)
                self._to_backfill.discard(key)
            if self._indexer.is_behind(watched) and not self._stopping:
                self._indexing.add(key, with_cleanup(partial(self._indexer.index, watched)))
            self._failures.pop(key, None)
        except Exception as error:
            if self._halt(failure := classify(error), watched.server):
                self._next[key] = 0
                return
            problem, self._failures[key] = failure.message, self._failures.get(key, 0) + 1
            wait = backoff(self._failures[key], self._interval, _LONGEST_BACKOFF)
            self._next[key] = context.clock() + max(wait, failure.seconds)
        context.report_problem("poll", key, watched.name, problem)

    def _prepare(self, pull: PullRequest) -> None:
        if not (self.context.settings.cluster.broker or self._stopping):  # Workers have own caches.
            work = with_cleanup(partial(self._indexer.prepare, pull))
            self._indexing.add((pull.url, pull.head_commit), work)

    def _halt(self, failure: JobFailure, server: str) -> bool:
        if failure.kind == "login":
            self._fatal, self._stopping = failure.message, True
            return True
        if failure.kind in ("forge limit", "model limit"):
            self.context.pause(
                server if failure.kind == "forge limit" else self.context.model,
                failure.message,
                lambda times: failure.seconds or backoff(times, _FIRST_PAUSE, _LONGEST_PAUSE),
            )
            return True
        return False

    def _failed(self, error: Exception) -> None:
        """An error escaped the work's own handling. Without a rest it would recur at once."""
        self._suspended_until = self.context.clock() + 30
        if self._polled is not None:  # A cycle cannot wait, and must not look as if it went well.
            self._fatal, self._stopping = classify(error).message, True
        elif not self._services.abandoned.is_set():
            self.context.log(classify(error).message, warning=True)

    def _busy(self) -> bool:
        return any(pool.keys() for pool in self._pools)

    def _finish(self) -> None:
        if running := len(self._reviews.keys()):
            self.context.log(f"Stopping after {plural(running, 'running review')}.")
        for pool in (self._polls, self._indexing, self._periodic):
            pool.clear()
        while not self._abandoning:
            self._wake.clear()
            was_busy = self._reviews.keys() or self._notifications.keys()
            if self.context.clock() >= self._suspended_until:
                self._start_notifications()
            if self._reviews.keys() or self._notifications.keys():
                self._wake.wait(TICK / 10)
            elif not was_busy:
                break
        if self._fatal:
            raise UserError(f"The watch has stopped, and its jobs stay queued. {self._fatal}")

    def _wind_down(self) -> None:
        self._services.abandoned.set()
        for pool in self._pools:
            pool.clear()
        if self._reviews.keys():
            self._services.executor.cancel()
        self._models.close()
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while self._busy() and time.monotonic() < deadline:
            time.sleep(TICK / 50)
        self.context.queue.recover(())
