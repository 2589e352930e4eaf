"""Take one job as far as it can go: check it, have it judged, store the review, publish it.

Invariant: a review is stored before it is published, and a stored one is never judged again. The
process may be killed between any two lines.
"""

import threading
from contextlib import nullcontext
from typing import NamedTuple

from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..change import Request
from ..forge.errors import Denied, Missing
from ..forge.pulls import PullRequest
from ..history.recording import Recording
from ..publish.model import HeadMoved
from ..publish.posting import pull_lock
from ..publish.runs import publish_run
from .desk import Desk, moment, tokens_of
from .faults import MOST_FAILURES, MOST_PAID, Fault, Halt, backoff, fault_of
from .hooks import run_hook
from .judging import Judges, Order
from .queue import CI_FAILING
from .records import Job, State
from .roster import Watched
from .settings import seconds

_CI_LOOK = 60  # seconds between looks at running checks


class Shift(NamedTuple):
    """What the jobs of one watch share."""

    desk: Desk
    judges: Judges
    halt: Halt
    abandoned: threading.Event
    paying: threading.Lock  # so that two jobs do not both take the last place under a limit


class Turn:
    """One turn of a job that is marked as running. It ends the job, or puts it back."""

    def __init__(self, shift: Shift, job: Job) -> None:
        self._shift, self._desk, self._queue, self._job = shift, shift.desk, shift.desk.queue, job
        self._asks = self._queue.asks(job.id)
        self._watched = self._desk.roster.get(job.repo)

    def take(self) -> None:
        try:
            if self._watched and self._watched.mode != "index":
                self._advance(self._watched)
            else:
                self._end("skipped", "The repository's pull requests are no longer watched.")
        except Exception as error:
            self._set_back(fault_of(error))

    def _advance(self, watched: Watched) -> None:
        job, forge = self._job, watched.forge
        publishes = watched.entry.publish and any(ask.publish for ask in self._asks)
        with pull_lock(forge, job.pull) if publishes else nullcontext():
            pull = forge.pull(job.pull)
            run = self._queue.stored_run(job)
            # The post may have landed just before a kill. Publishing finds that out.
            if not (run and publishes) and self._is_stale(pull):
                return
            if not run and not (self._checks_allow(watched, pull) and self._judge(publishes)):
                return
            if run := run or self._queue.stored_run(job):
                self._deliver(watched, run, publishes)
            elif not self._is_stale(forge.pull(job.pull)):
                raise UserError("The head moved during the review, and has come back.")

    def _is_stale(self, pull: PullRequest) -> bool:
        """If it is, the job has been ended."""
        if not pull.open:
            self._end("skipped", "The pull request is closed.")
        elif pull.head_commit != self._job.head:
            self._queue.move(self._job, pull)
        return not pull.open or pull.head_commit != self._job.head

    def _checks_allow(self, watched: Watched, pull: PullRequest) -> bool:
        """Somebody who asks does not wait for CI."""
        ci, job = self._desk.settings.ci, self._job
        left = job.created + seconds(ci.wait) - self._desk.clock()
        asked = any(ask.source != "watch" for ask in self._asks)
        if asked or (left <= 0 and ci.on_failure == "review"):
            return True
        try:
            checks = watched.forge.checks(pull)
        except (Denied, Missing) as error:
            self._desk.say(f"{job.label}: its checks are not waited for. {error}", warning=True)
            return True
        if ci.on_failure == "skip" and any(check.state == "failed" for check in checks):
            self._end("skipped", CI_FAILING)
            return False
        if left > 0 and (running := [check.name for check in checks if check.state == "running"]):
            reason = f"Waiting for CI: {', '.join(running)[:200]}."
            self._queue.put_back(job, reason, min(_CI_LOOK, left))
            if reason != job.reason:
                self._desk.say(f"{job.label}: {reason}")
            return False
        return True

    def _judge(self, publishes: bool) -> bool:
        """False if the job has been ended or put back."""
        desk, queue, job, judges = self._desk, self._queue, self._job, self._shift.judges
        if (paid := queue.paid_attempts(job)) >= MOST_PAID:
            self._end("failed", f"Its review was cut off {paid} times.")
            return False
        if missing := judges.shortage(job.url, job.head):
            self._set_back(missing)
            return False
        with self._shift.paying:
            if desk.hold():
                queue.put_back(job, job.reason)
                return False
            attempt = queue.begin_attempt(job)
        desk.say(f"{job.label}: reviewing.")
        run_hook(desk, queue.job(job.id), "started")
        with Recording(Request(pull=job.url), self._listen, self._asks[0].source) as recording:
            if not recording.id:
                queue.drop_attempt(attempt)
                raise UserError("Its review could not be stored.")
            order = Order(job.repo, job.url, job.head, recording.earlier())
            judged = judges.judge(order, self._listen, publishes)
            review, fault = judged.review, judged.fault
            if self._shift.abandoned.is_set() and (fault or not review):
                queue.drop_attempt(attempt)
                queue.put_back(job, "It was interrupted.")
                return False
            tokens = tokens_of(review.usage) if review else 0
            last = paid + 1 >= MOST_PAID or job.failures + 1 >= MOST_FAILURES
            usable = bool(review and (not fault or (last and review.outcome == "partial")))
            if review and (tokens or (usable and review.outcome != "skipped")):
                # Before the review is stored: one that is to be done again must never look final.
                queue.end_attempt(attempt, recording.id, tokens, usable)
            elif review or not judged.asked:
                queue.drop_attempt(attempt)
            if review:
                recording.finish(review)
            elif fault:
                recording.fail(fault.message)
        if not fault or fault.kind != "no worker":
            judges.forget(order)
        if review and review.outcome == "skipped":
            if not (review.change.pull and self._is_stale(review.change.pull)):
                self._end("skipped", " ".join(review.notes))
            return False
        if fault and not usable:
            self._set_back(fault)
        elif not recording.id:
            raise UserError("Its review could not be stored.")
        return usable

    def _deliver(self, watched: Watched, run: int, publishes: bool) -> None:
        reason, url = "", None
        if publishes:
            try:
                publication = publish_run(run, listener=self._listen)
            except HeadMoved:
                if self._is_stale(watched.forge.pull(self._job.pull)):
                    return
                raise
            url, reason = publication.url, "" if publication.is_posted else publication.reason
        self._end("finished", reason, url)

    def _set_back(self, fault: Fault) -> None:
        job, queue = self._job, self._queue
        halted = self._shift.halt(fault, self._watched.server if self._watched else "")
        spent = queue.paid_attempts(job) >= MOST_PAID and not queue.stored_run(job)
        if halted and not spent:
            queue.put_back(job, fault.message)
        elif fault.kind == "no worker" and not spent:
            queue.put_back(job, fault.message, fault.seconds)
            if fault.message != job.reason:
                self._desk.say(f"{job.label}: {fault.message}", warning=True)
        elif spent or fault.kind == "lasting" or job.failures + 1 >= MOST_FAILURES:
            self._end("failed", fault.message)
        else:
            wait = max(backoff(job.failures + 1), fault.seconds)
            queue.put_back(job, fault.message, wait, failed=True)
            again = moment(self._desk.clock() + wait)
            self._desk.say(f"{job.label}: trying again at {again}. {fault.message}", warning=True)

    def _end(self, state: State, reason: str, published: str | None = None) -> None:
        """A job that could not post keeps its review too."""
        run = self._queue.stored_run(self._job)
        verdict = self._desk.history.run(run).verdict if run else None
        # Someone who joined during the turn may want a post, or no wait for CI.
        heard = len(self._asks) if state != "failed" else None
        self._queue.end(
            self._job, state, reason, heard, run=run, verdict=verdict, published=published
        )

    def _listen(self, event: Event) -> None:
        job = self._job
        message = f"{job.label}: {event.message}"
        self._desk.listener(event._replace(task=f"job {job.id} {event.task}", message=message))
