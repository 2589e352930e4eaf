"""One try at a job's review: have it judged, count what that cost, and say whether it stands.

Invariant: an attempt is marked as usable or not before its review is recorded, so a review that is
to be done again never looks final.
"""

import threading

from ...agent.model import Cancelled
from ...indexer.base.events import Listener
from ..report import Review
from ..run import RunResult
from .desk import Desk, tokens_of
from .faults import MOST_FAILURES, MOST_PAID, Fault, Faulted
from .judging import Judged, Judges, Order
from .records import Job


class Attempt:
    """The supervisor of the job's run. Close it once the run has ended."""

    def __init__(
        self,
        desk: Desk,
        judges: Judges,
        job: Job,
        listener: Listener,
        publishes: bool,
        abandoned: threading.Event,
    ) -> None:
        self._queue, self._judges, self._job = desk.queue, judges, job
        self._listener, self._publishes, self._abandoned = listener, publishes, abandoned
        self._id: int | None = None
        self._is_last = False
        self._costs = False  # whether it counts against the limits
        self._collected: Order | None = None  # an order whose result has come
        self.fault: Fault | None = None  # why the recorded review is to be done again

    def begin(self) -> None:
        """From now on it counts as paid, even if the process is killed."""
        job = self._job
        paid = self._queue.paid_attempts(job)
        self._is_last = paid + 1 >= MOST_PAID or job.failures + 1 >= MOST_FAILURES
        self._id = self._queue.begin_attempt(job)

    def review(self, run_id: int, earlier: Review | None) -> RunResult:
        job = self._job
        order = Order(job.repo, job.url, job.head, earlier)
        self._costs = True
        judged = self._judges.judge(order, self._listener, self._publishes)
        if self._abandoned.is_set() and (judged.fault or not judged.review):
            self._costs = False
            raise Cancelled
        if not judged.fault or judged.fault.kind != "no worker":
            self._collected = order
        if not judged.review:
            self._costs = judged.asked
            raise Faulted(judged.fault or Fault("passing", "No review came back."))
        final = self._account_for(run_id, judged, judged.review)
        return RunResult(judged.review, asked_model=judged.asked, final=final)

    def close(self) -> None:
        if self._id and not self._costs:
            self._queue.drop_attempt(self._id)
        if self._collected:
            self._judges.forget(self._collected)

    def _account_for(self, run_id: int, judged: Judged, review: Review) -> bool:
        """Whether the review is the one that the job ends with."""
        assert self._id, "the attempt has begun"
        if judged.fault and not (self._is_last and review.outcome == "partial"):
            self.fault = judged.fault
        pull = review.change.pull
        is_for_job = pull is not None and self._job.is_for(pull)
        usable = is_for_job and not self.fault and review.outcome != "skipped"
        tokens = tokens_of(review.usage)
        self._costs = bool(tokens or usable)
        if self._costs:
            self._queue.end_attempt(self._id, run_id, tokens, usable)
        return usable
