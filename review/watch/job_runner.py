"""Take one job as far as it can go: check that it is due, run it, and end or requeue it.

Invariant: a review is stored before it is published, and a stored one is never made again. The
process may be killed between any two lines.
"""

import threading
from contextlib import closing
from typing import NamedTuple

from ...agent.model import Cancelled
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..change import ReviewRequest
from ..forge.errors import NotFound, PermissionDenied
from ..forge.pulls import PullRequest
from ..publish.model import HeadMoved
from ..queue.jobs import CI_FAILING
from ..queue.records import Job, State
from ..run import RunOptions, RunResult, run
from .attempt import Attempt
from .context import WatchContext, local_time
from .executor import ReviewExecutor
from .failures import MAX_FAILURES, MAX_PAID_ATTEMPTS, Halt, JobFailure, backoff, classify
from .hooks import run_hook
from .repositories import WatchedRepository
from .settings import seconds

_CI_POLL_SECONDS = 60  # between polls of running checks


class JobServices(NamedTuple):
    """What the jobs of one watch share."""

    context: WatchContext
    executor: ReviewExecutor
    halt: Halt
    abandoned: threading.Event
    budget_lock: threading.Lock  # so that two jobs do not both take the last place under a limit


class JobRunner:
    """Runs a job that is marked as running, once. Afterwards the job is ended or queued again."""

    def __init__(self, services: JobServices, job: Job) -> None:
        self._services, self._job = services, job
        self._context, self._queue = services.context, services.context.queue
        self._requests = self._queue.requests(job.id)
        self._watched = self._context.watch_list.get(job.repo)

    def run(self) -> None:
        try:
            if self._watched and self._watched.mode != "index":
                self._advance(self._watched)
            else:
                self._end("skipped", "The repository's pull requests are no longer watched.")
        except Exception as error:
            self._handle_failure(classify(error))

    def _advance(self, watched: WatchedRepository) -> None:
        job, forge = self._job, watched.forge
        publishes = watched.entry.publish and any(request.publish for request in self._requests)
        pull, stored = forge.pull(job.pull), self._queue.stored_run(job)
        # The post may have landed just before a kill. Publishing finds that out.
        if not (stored and publishes) and self._is_stale(pull):
            return
        if not stored and not (self._checks_allow(watched, pull) and self._may_pay()):
            return
        if result := self._run(publishes, stored):
            self._conclude(watched, result)

    def _is_stale(self, pull: PullRequest) -> bool:
        """If it is, the job has been ended."""
        if not pull.open:
            self._queue.forget_seen(self._job)  # It may be open again before the next look.
            self._end("skipped", "The pull request is closed.")
            return True
        if not self._job.is_for(pull):
            self._queue.move(self._job, pull)
            return True
        return False

    def _checks_allow(self, watched: WatchedRepository, pull: PullRequest) -> bool:
        """Whether CI lets the review start. A job that a person asked for does not wait for CI."""
        ci, job = self._context.settings.ci, self._job
        left = job.created + seconds(ci.wait) - self._context.clock()
        asked = any(request.source != "watch" for request in self._requests)
        if asked or (left <= 0 and ci.on_failure == "review"):
            return True
        try:
            checks = watched.forge.checks(pull)
        except (PermissionDenied, NotFound) as error:
            self._context.log(f"{job.label}: its checks are not waited for. {error}", warning=True)
            return True
        if ci.on_failure == "skip" and any(check.state == "failed" for check in checks):
            self._end("skipped", CI_FAILING)
            return False
        if left > 0 and (running := [check.name for check in checks if check.state == "running"]):
            reason = f"Waiting for CI: {', '.join(running)[:200]}."
            self._queue.requeue(job, reason, min(_CI_POLL_SECONDS, left))
            if reason != job.reason:
                self._context.log(f"{job.label}: {reason}")
            return False
        return True

    def _may_pay(self) -> bool:
        """If not, the job has been ended or put back."""
        job = self._job
        if (paid := self._queue.paid_attempts(job)) >= MAX_PAID_ATTEMPTS:
            self._end("failed", f"Its review was cut off {paid} times.")
            return False
        if missing := self._services.executor.unavailable(job.url, job.head):
            self._handle_failure(missing)
            return False
        return True

    def _run(self, publishes: bool, stored: int | None) -> RunResult | None:
        """None if the job has been put back."""
        context, job, services = self._context, self._job, self._services
        attempt = Attempt(
            context, services.executor, job, self._listen, publishes, services.abandoned
        )
        if not stored:
            with services.budget_lock:
                if context.hold():
                    self._queue.requeue(job, job.reason)
                    return None
                attempt.begin()
            context.log(f"{job.label}: reviewing.")
            run_hook(context, self._queue.job(job.id), "started")
        options = RunOptions(self._requests[0].source, "yes" if publishes else "no", resume=stored)
        try:
            with closing(attempt):
                result = run(
                    ReviewRequest(pull=job.url), context.config, self._listen, options, attempt
                )
        except Cancelled:
            self._queue.requeue(job, "It was interrupted.")
            return None
        if attempt.failure:
            self._handle_failure(attempt.failure)
            return None
        return result

    def _conclude(self, watched: WatchedRepository, result: RunResult) -> None:
        review, error, publication = result.review, result.post_error, result.publication
        if review.outcome == "skipped":
            if not (review.change.pull and self._is_stale(review.change.pull)):
                self._end("skipped", " ".join(review.notes))
        elif not result.final or isinstance(error, HeadMoved):
            if not self._is_stale(watched.forge.pull(self._job.pull)):
                raise error or UserError("The head moved during the review, and has come back.")
        elif error:
            raise error
        elif publication:
            reason = "" if publication.is_posted else publication.reason
            self._end("finished", reason, publication.url)
        else:
            self._end("finished", "")

    def _handle_failure(self, failure: JobFailure) -> None:
        job, queue = self._job, self._queue
        halted = self._services.halt(failure, self._watched.server if self._watched else "")
        spent = queue.paid_attempts(job) >= MAX_PAID_ATTEMPTS and not queue.stored_run(job)
        if halted and not spent:
            queue.requeue(job, failure.message)
        elif failure.kind == "no worker" and not spent:
            queue.requeue(job, failure.message, failure.seconds)
            if failure.message != job.reason:
                self._context.log(f"{job.label}: {failure.message}", warning=True)
        elif spent or failure.kind == "permanent" or job.failures + 1 >= MAX_FAILURES:
            self._end("failed", failure.message)
        else:
            wait = max(backoff(job.failures + 1), failure.seconds)
            queue.requeue(job, failure.message, wait, failed=True)
            again = local_time(self._context.clock() + wait)
            self._context.log(
                f"{job.label}: trying again at {again}. {failure.message}", warning=True
            )

    def _end(self, state: State, reason: str, published: str | None = None) -> None:
        """A job that could not post keeps its review too."""
        stored = self._queue.stored_run(self._job)
        verdict = self._context.history.run(stored).verdict if stored else None
        # Someone who joined meanwhile may want a post, or no wait for CI.
        served = len(self._requests) if state != "failed" else None
        self._queue.end(
            self._job, state, reason, served, run=stored, verdict=verdict, published=published
        )

    def _listen(self, event: Event) -> None:
        job = self._job
        message = f"{job.label}: {event.message}"
        self._context.listener(event._replace(task=f"job {job.id} {event.task}", message=message))
