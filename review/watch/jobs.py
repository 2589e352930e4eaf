"""Take one job as far as it can go: check that it is due, run it, and end it or put it back.

Invariant: a review is stored before it is published, and a stored one is never judged again. The
process may be killed between any two lines.
"""

import threading
from contextlib import closing
from typing import NamedTuple

from ...agent.model import Cancelled
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..change import Request
from ..forge.errors import Denied, Missing
from ..forge.pulls import PullRequest
from ..publish.model import HeadMoved
from ..run import RunOptions, RunResult, run
from .attempt import Attempt
from .desk import Desk, moment
from .faults import MOST_FAILURES, MOST_PAID, Fault, Halt, backoff, fault_of
from .hooks import run_hook
from .judging import Judges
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

    def _may_pay(self) -> bool:
        """If not, the job has been ended or put back."""
        job = self._job
        if (paid := self._queue.paid_attempts(job)) >= MOST_PAID:
            self._end("failed", f"Its review was cut off {paid} times.")
            return False
        if missing := self._shift.judges.shortage(job.url, job.head):
            self._set_back(missing)
            return False
        return True

    def _run(self, publishes: bool, stored: int | None) -> RunResult | None:
        """None if the job has been put back."""
        desk, job, shift = self._desk, self._job, self._shift
        attempt = Attempt(desk, shift.judges, job, self._listen, publishes, shift.abandoned)
        if not stored:
            with shift.paying:
                if desk.hold():
                    self._queue.put_back(job, job.reason)
                    return None
                attempt.begin()
            desk.say(f"{job.label}: reviewing.")
            run_hook(desk, self._queue.job(job.id), "started")
        options = RunOptions(self._asks[0].source, "yes" if publishes else "no", resume=stored)
        try:
            with closing(attempt):
                result = run(Request(pull=job.url), desk.config, self._listen, options, attempt)
        except Cancelled:
            self._queue.put_back(job, "It was interrupted.")
            return None
        if attempt.fault:
            self._set_back(attempt.fault)
            return None
        return result

    def _conclude(self, watched: Watched, result: RunResult) -> None:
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
        stored = self._queue.stored_run(self._job)
        verdict = self._desk.history.run(stored).verdict if stored else None
        # Someone who joined during the turn may want a post, or no wait for CI.
        heard = len(self._asks) if state != "failed" else None
        self._queue.end(
            self._job, state, reason, heard, run=stored, verdict=verdict, published=published
        )

    def _listen(self, event: Event) -> None:
        job = self._job
        message = f"{job.label}: {event.message}"
        self._desk.listener(event._replace(task=f"job {job.id} {event.task}", message=message))
