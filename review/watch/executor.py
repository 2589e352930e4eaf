"""Make the review of one commit, in this process or on a worker.

Invariant: a task and its result are plain data that hold no token, and every error becomes a
`JobFailure` in the result.
"""

import threading
from typing import Protocol

from msgspec import Struct

from ...agent.model import BadAnswer, Cancelled
from ...agent.providers.choose import connect, targets
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ..change import ReviewRequest
from ..report import Review
from ..run import FailedAfterAsking, RunOptions, RunResult, run
from .failures import JobFailure, classify

_WITHOUT_MODEL = 2  # reviews at once


class ReviewTask(Struct, frozen=True):
    repo: str  # the key of a watched repository
    url: str
    head: str
    earlier: Review | None = None


class TaskResult(Struct, frozen=True):
    review: Review | None = None  # of a newer head than the task's, if that moved just then
    # Why there is no review, or why trying again could give a better one.
    failure: JobFailure | None = None
    asked: bool = False  # whether a model was asked


class ReviewExecutor(Protocol):
    def capacity(self) -> int:
        """How many tasks can run at once now."""
        ...

    def unavailable(self, url: str, head: str) -> JobFailure | None:
        """Why that commit's review should not even begin now."""
        ...

    def execute(self, task: ReviewTask, listener: Listener, writes: bool) -> TaskResult: ...

    def forget(self, task: ReviewTask) -> None:
        """The task's result is stored in the history, so the executor need not keep it."""
        ...

    def cancel(self) -> None: ...

    def close(self) -> None: ...


class LocalExecutor:
    """Reviews in this process."""

    def __init__(self, config: Config, capacity: int = 0) -> None:
        self._config, self._cancelled = config, threading.Event()
        self._capacity = capacity or _provider_concurrency(config)

    def capacity(self) -> int:
        return self._capacity

    def unavailable(self, url: str, head: str) -> JobFailure | None:
        return None

    def execute(self, task: ReviewTask, listener: Listener, writes: bool) -> TaskResult:
        def listen(event: Event) -> None:
            if self._cancelled.is_set() and not event.finished:
                raise Cancelled  # for a model that was made after the others were closed
            listener(event)

        publish = "yes" if writes else "dry run"
        options = RunOptions("watch", publish, hand_back=True, earlier=task.earlier)
        try:
            result = run(ReviewRequest(pull=task.url), self._config, listen, options)
        except FailedAfterAsking as failure:
            return TaskResult(None, classify(failure.error), asked=True)
        except UserError as error:
            return TaskResult(None, classify(error))
        except Exception as error:  # A fault of ours can come at any point, so it counts as paid.
            return TaskResult(None, classify(error), asked=True)
        return TaskResult(result.review, _failure_in(result), result.asked_model)

    def forget(self, task: ReviewTask) -> None:
        pass

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        pass


def _failure_in(result: RunResult) -> JobFailure | None:
    """Why trying again could give a better review."""
    review = result.review
    pull = review.change.pull
    if pull and pull.open and pull.head_commit != review.change.head.commit:
        # A forge may list a commit before it hands that out.
        return JobFailure("transient", " ".join(review.notes[:1]))
    if review.outcome not in ("failed", "partial"):
        return None
    faults = [classify(each) for each in result.model_errors if not isinstance(each, BadAnswer)]
    worst_first = ("login", "model limit", "transient", "permanent")
    failure = min(faults, key=lambda each: worst_first.index(each.kind), default=None)
    if review.outcome == "failed":
        return failure or JobFailure("transient", " ".join(review.problems))
    return None if failure and failure.kind == "permanent" else failure


def _provider_concurrency(config: Config) -> int:
    for target in targets(config.section(ModelSettings)):
        return target.endpoint.concurrency or connect(target).concurrency
    return _WITHOUT_MODEL
