"""Gather and judge one commit, here or on a worker.

Invariant: an order and its result are plain data that hold no token, and every failure is a
`Fault` in the result.
"""

import threading
from typing import Protocol

from msgspec import Struct

from ...agent.model import BadAnswer, Cancelled
from ...agent.providers.choose import connect, targets
from ...agent.providers.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener
from ..change import Request
from ..judging.asking import STAGES
from ..publish.runs import review_if_due
from ..report import Review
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
        faults: list[Fault] = []
        asked = threading.Event()

        def listen(event: Event) -> None:
            if self._cancelled.is_set() and not event.finished:
                raise Cancelled  # for a model that was made after the others were closed
            if event.task.startswith(STAGES):
                asked.set()
            if event.error and not isinstance(event.error, BadAnswer):
                faults.append(fault_of(event.error))
            listener(event)

        try:
            request = Request(pull=order.url)
            review = review_if_due(request, self._config, listen, order.earlier, writes=writes)
        except Exception as error:
            return Judged(None, fault_of(error), asked.is_set())
        if review.outcome not in ("failed", "partial"):
            return Judged(review, None, asked.is_set())
        gravest = ("login", "model limit", "passing", "lasting")
        fault = min(faults, key=lambda each: gravest.index(each.kind), default=None)
        if review.outcome == "failed":
            fault = fault or Fault("passing", " ".join(review.problems))
        elif fault and fault.kind == "lasting":
            fault = None
        return Judged(review, fault, asked.is_set())

    def forget(self, order: Order) -> None:
        pass

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        pass


def _lane(config: Config) -> int:
    for target in targets(config.section(ModelSettings)):
        return target.endpoint.concurrency or connect(target).concurrency
    return _WITHOUT_MODEL
