"""Gather and judge one commit, here or on a worker.

Invariant: an order and its result are plain data that hold no token, and every failure is a
`Fault` in the result.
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
from ..change import Request
from ..report import Review
from ..run import FailedAfterAsking, RunOptions, RunResult, run
from .faults import Fault, fault_of

_WITHOUT_MODEL = 2  # reviews at once


class Order(Struct, frozen=True):
    repo: str  # the key of a watched repository
    url: str
    head: str
    earlier: Review | None = None


class Judged(Struct, frozen=True):
    review: Review | None = None  # of a newer head than the order's, if that moved just then
    fault: Fault | None = None  # why there is none, or why trying again could give a better one
    asked: bool = False  # whether a model was


class Judges(Protocol):
    def width(self) -> int:
        """How many orders can run at once, as things stand."""
        ...

    def shortage(self, url: str, head: str) -> Fault | None:
        """Why that commit's review should not even begin now."""
        ...

    def judge(self, order: Order, listener: Listener, writes: bool) -> Judged: ...

    def forget(self, order: Order) -> None:
        """Its result is stored."""
        ...

    def cancel(self) -> None: ...

    def close(self) -> None: ...


class OwnJudges:
    """Judges in this process."""

    def __init__(self, config: Config, width: int = 0) -> None:
        self._config, self._cancelled = config, threading.Event()
        self._width = width or _lane(config)

    def width(self) -> int:
        return self._width

    def shortage(self, url: str, head: str) -> Fault | None:
        return None

    def judge(self, order: Order, listener: Listener, writes: bool) -> Judged:
        def listen(event: Event) -> None:
            if self._cancelled.is_set() and not event.finished:
                raise Cancelled  # for a model that was made after the others were closed
            listener(event)

        publish = "yes" if writes else "dry run"
        options = RunOptions("watch", publish, hand_back=True, earlier=order.earlier)
        try:
            result = run(Request(pull=order.url), self._config, listen, options)
        except FailedAfterAsking as failure:
            return Judged(None, fault_of(failure.error), asked=True)
        except UserError as error:
            return Judged(None, fault_of(error))
        except Exception as error:  # A fault of ours can come at any point, so it counts as paid.
            return Judged(None, fault_of(error), asked=True)
        return Judged(result.review, _fault_in(result), result.asked_model)

    def forget(self, order: Order) -> None:
        pass

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        pass


def _fault_in(result: RunResult) -> Fault | None:
    """Why trying again could give a better review."""
    review = result.review
    pull = review.change.pull
    if pull and pull.open and pull.head_commit != review.change.head.commit:
        # A forge may list a commit before it hands that out.
        return Fault("passing", " ".join(review.notes[:1]))
    if review.outcome not in ("failed", "partial"):
        return None
    faults = [fault_of(each) for each in result.model_errors if not isinstance(each, BadAnswer)]
    gravest = ("login", "model limit", "passing", "lasting")
    fault = min(faults, key=lambda each: gravest.index(each.kind), default=None)
    if review.outcome == "failed":
        return fault or Fault("passing", " ".join(review.problems))
    return None if fault and fault.kind == "lasting" else fault


def _lane(config: Config) -> int:
    for target in targets(config.section(ModelSettings)):
        return target.endpoint.concurrency or connect(target).concurrency
    return _WITHOUT_MODEL
