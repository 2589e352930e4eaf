"""The watch's side: hand each task to a worker, and wait for its result.

Invariant: a task's ticket is in Redis before the task is sent, so a watch that restarts waits for
the worker that has it. Only a worker that is gone is replaced.
"""

import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from ....agent.settings import ModelSettings
from ....indexer.base.errors import UserError
from ....indexer.base.events import Event, Listener
from ....indexer.base.folders import data_home
from ...findings import digest
from ..context import WatchContext
from ..executor import ReviewTask, TaskResult
from ..failures import JobFailure
from .broker import HEARTBEAT, Broker, Unreadable, WorkerHeartbeat

_POLL_SECONDS = 0.25  # between checks for a result
_BESIDES_THE_MODEL = 1800  # seconds that fetching and the graph may take
_NO_WORKER = JobFailure(
    "no worker", "No worker is free. `revgraph worker` starts one.", 2 * HEARTBEAT
)


class _Ticket(Struct, frozen=True):
    id: str
    worker: WorkerHeartbeat


class ClusterExecutor:
    def __init__(self, context: WatchContext, wake: Callable[[], None]) -> None:
        self._context, self._wake = context, wake
        self._broker = Broker(context.settings.cluster.broker)
        self._model_seconds = context.config.section(ModelSettings).review_budget.seconds
        self._load: Counter[str] = Counter()
        self._lock, self._cancelled = threading.Lock(), threading.Event()
        self._slots = sum(each.slots for each in self._broker.workers())
        self._counting = threading.Thread(target=self._keep_counting, daemon=True)
        self._counting.start()

    def capacity(self) -> int:
        """With no worker, one job still runs: it may only have to publish, or to collect."""
        return min(max(self._slots, 1), self._context.settings.watch.parallel or 64)

    def unavailable(self, url: str, head: str) -> JobFailure | None:
        try:
            if self._broker.get(_key(url, head), _Ticket) or self._free(self._broker.workers()):
                return None
        except UserError as error:
            return JobFailure("no worker", str(error), 2 * HEARTBEAT)
        return _NO_WORKER

    def execute(self, task: ReviewTask, listener: Listener, writes: bool) -> TaskResult:
        """A worker never writes."""
        try:
            ticket = self._broker.get(_key(task.url, task.head), _Ticket)
            if ticket := self._assigned(task, ticket):
                listener(Event("worker", f"with worker {ticket.worker.name}", finished=True))
                try:
                    return _checked(self._awaited(task, ticket), task, ticket.worker.name)
                finally:
                    with self._lock:
                        self._load -= Counter([ticket.worker.inbox])
        except UserError as error:
            return TaskResult(failure=JobFailure("no worker", str(error), 2 * HEARTBEAT))
        return TaskResult(failure=_NO_WORKER)

    def forget(self, task: ReviewTask) -> None:
        with suppress(UserError):
            if ticket := self._broker.get(_key(task.url, task.head), _Ticket):
                self._broker.drop(_key(task.url, task.head), f"result {ticket.id}")

    def cancel(self) -> None:
        """Workers go on, and the next watch collects what they made."""
        self._cancelled.set()

    def close(self) -> None:
        self.cancel()
        self._counting.join(HEARTBEAT)
        self._broker.close()

    def _keep_counting(self) -> None:
        while not self._cancelled.wait(HEARTBEAT):
            with suppress(UserError):
                self._slots = sum(each.slots for each in self._broker.workers())
                self._wake()

    def _free(self, workers: list[WorkerHeartbeat]) -> list[WorkerHeartbeat]:
        return [each for each in workers if self._load[each.inbox] < each.slots]

    def _assigned(self, task: ReviewTask, ticket: _Ticket | None) -> _Ticket | None:
        """To a free worker: one that has the repository in its cache, or else the least busy."""
        workers = [] if ticket else self._broker.workers()
        warm = {e.name for e in workers if self._broker.get(f"warm {e.name} {task.repo}", bool)}
        with self._lock:
            if not ticket:
                if not (free := self._free(workers)):
                    return None
                best = min(free, key=lambda e: (e.name not in warm, self._load[e.inbox] / e.slots))
                ticket = _Ticket(uuid.uuid4().hex, best)
            self._load[ticket.worker.inbox] += 1
        return ticket

    def _awaited(self, task: ReviewTask, ticket: _Ticket) -> TaskResult:
        broker, worker = self._broker, ticket.worker
        broker.put(_key(task.url, task.head), ticket)
        if not broker.get(f"taken {ticket.id}", bool):  # A worker takes a ticket only once.
            broker.send(worker.inbox, ticket.id, task)
        seen = started = time.monotonic()
        problem = f"Worker {worker.name} gave no result in time."
        while (now := time.monotonic()) < started + self._model_seconds + _BESIDES_THE_MODEL:
            try:
                present = broker.get(f"worker {worker.inbox}", WorkerHeartbeat)
            except UserError:  # The worker cannot reach Redis either, and is no less alive.
                seen = now
            else:
                try:
                    if outcome := broker.get(f"result {ticket.id}", TaskResult):
                        return outcome
                except Unreadable as error:
                    return TaskResult(failure=JobFailure("permanent", str(error)), asked=True)
                seen = now if present else seen
            # After Redis restarts, a worker shows again only with its next heartbeat.
            if now - seen > 2 * HEARTBEAT:
                problem = f"Worker {worker.name} is gone."
                break
            if self._cancelled.wait(_POLL_SECONDS):
                return TaskResult(failure=JobFailure("transient", "It was interrupted."))
        taken = not broker.put(f"taken {ticket.id}", True, if_new=True)
        broker.drop(_key(task.url, task.head))
        return TaskResult(failure=JobFailure("no worker", problem, 1), asked=taken)


def _key(url: str, head: str) -> str:
    return f"ticket {digest([str(data_home()), url, head])}"


def _checked(outcome: TaskResult, task: ReviewTask, worker: str) -> TaskResult:
    """The review says where it is posted, and a worker's login or limit is not the watch's."""
    review, failure = outcome.review, outcome.failure
    pull = review and review.change.pull
    home = pull and pull.repository.removesuffix(".git").lower()
    if review and not (pull and pull.url == task.url and task.url.lower().startswith(f"{home}/")):
        wrong_review = JobFailure("permanent", f"Worker {worker} sent another review.")
        return TaskResult(failure=wrong_review, asked=True)
    if failure:
        kind = "transient" if failure.kind in ("login", "forge limit") else failure.kind
        failure = JobFailure(kind, f"Worker {worker}: {failure.message}", failure.seconds)
    return TaskResult(review, failure, outcome.asked)
