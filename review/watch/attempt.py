"""One attempt at a job's review: have it made, count its cost, and decide whether it is final.

Invariant: an attempt is marked as usable or not before its review is recorded, so a review that is
to be done again never looks final.
"""

import threading

from ...agent.model import Cancelled
from ...indexer.base.events import Listener
from ..queue.records import Job
from ..report import Review
from ..run import RunResult
from .context import WatchContext, tokens_of
from .executor import ReviewExecutor, ReviewTask, TaskResult
from .failures import MAX_FAILURES, MAX_PAID_ATTEMPTS, ClassifiedError, JobFailure


class Attempt:
    """The supervisor of the job's run. Close it once the run has ended."""

    def __init__(
        self,
        context: WatchContext,
        executor: ReviewExecutor,
        job: Job,
        listener: Listener,
        publishes: bool,
        abandoned: threading.Event,
    ) -> None:
        self._queue, self._executor, self._job = context.queue, executor, job
        self._listener, self._publishes, self._abandoned = listener, publishes, abandoned
        self._id: int | None = None
        self._is_last = False
        self._is_paid = False  # whether it counts against the limits
        self._collected: ReviewTask | None = None  # a task whose result has come
        self.failure: JobFailure | None = None  # why the recorded review is to be done again

    def begin(self) -> None:
        """From now on it counts as paid, even if the process is killed."""
        job = self._job
        paid = self._queue.paid_attempts(job)
        self._is_last = paid + 1 >= MAX_PAID_ATTEMPTS or job.failures + 1 >= MAX_FAILURES
        self._id = self._queue.begin_attempt(job)

    def review(self, run_id: int, earlier: Review | None) -> RunResult:
        job = self._job
        task = ReviewTask(job.repo, job.url, job.head, earlier)
        self._is_paid = True
        outcome = self._executor.execute(task, self._listener, self._publishes)
        if self._abandoned.is_set() and (outcome.failure or not outcome.review):
            self._is_paid = False
            raise Cancelled
        if not outcome.failure or outcome.failure.kind != "no worker":
            self._collected = task
        if not outcome.review:
            self._is_paid = outcome.asked
            raise ClassifiedError(
                outcome.failure or JobFailure("transient", "No review came back.")
            )
        final = self._account_for(run_id, outcome, outcome.review)
        return RunResult(outcome.review, asked_model=outcome.asked, final=final)

    def close(self) -> None:
        if self._id and not self._is_paid:
            self._queue.drop_attempt(self._id)
        if self._collected:
            self._executor.forget(self._collected)

    def _account_for(self, run_id: int, outcome: TaskResult, review: Review) -> bool:
        """Whether the review is the one that the job ends with."""
        assert self._id, "the attempt has begun"
        if outcome.failure and not (self._is_last and review.outcome == "partial"):
            self.failure = outcome.failure
        pull = review.change.pull
        is_for_job = pull is not None and self._job.is_for(pull)
        usable = is_for_job and not self.failure and review.outcome != "skipped"
        tokens = tokens_of(review.usage)
        self._is_paid = bool(tokens or usable)
        if self._is_paid:
            self._queue.end_attempt(self._id, run_id, tokens, usable)
        return usable
