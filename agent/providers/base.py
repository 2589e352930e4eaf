"""What every provider shares: its lane, its budget, stopping, and the form of its errors."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple
from weakref import WeakSet

from msgspec.structs import replace

from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import printable
from ..loop.answer import Json
from ..model import (
    TICK,
    Answer,
    BudgetTracker,
    Cancelled,
    ModelError,
    ModelReply,
    OutOfBudget,
    Task,
    UnknownModel,
    Usage,
    token_count,
)
from ..redact import keep_secret, redact
from ..settings import Endpoint

LONGEST_PROMPT = 240_000  # characters; reviews get worse well before a large context is full

_lanes: dict[tuple[str, str, str, int], threading.Semaphore] = {}
_made: "WeakSet[Provider]" = WeakSet()
_made_lock = threading.Lock()


class ModelTarget(NamedTuple):
    """One model at one endpoint, with all its settings worked out."""

    endpoint_name: str
    endpoint: Endpoint
    model: str
    # A worker has a lane of its own: the reviewer that waits for it holds the other.
    role: str = "reviewer"


class Provider(ABC):
    concurrency: ClassVar[int] = 4

    def __init__(self, target: ModelTarget) -> None:
        self.label, self.endpoint, self.model, role = target
        self.name = f"{self.label}/{self.model}".rstrip("/")
        self.key = os.environ.get(self.endpoint.api_key_env, "").strip()
        keep_secret(self.key)
        self.closed = threading.Event()
        width = self.endpoint.concurrency or self.concurrency
        key = (role, self.label, self.endpoint.base_url, width)
        self.lane = _lanes.setdefault(key, threading.Semaphore(width))
        with _made_lock:
            _made.add(self)

    @abstractmethod
    def prompt_room(self) -> int: ...

    @abstractmethod
    def receiver(self) -> str:
        """Who is sent the code. Empty if it stays on this computer."""

    @abstractmethod
    def check(self) -> str:
        """Say what was found, or raise what a run would raise. Spends no tokens."""

    @abstractmethod
    def converse(
        self, task: Task[Answer], allowance: BudgetTracker, listener: Listener
    ) -> ModelReply[Answer]: ...

    def run(self, task: Task[Answer], listener: Listener = ignore) -> ModelReply[Answer]:
        with self._in_lane(task, listener):
            allowance = BudgetTracker(task.budget, task.allowance)
            if task.allowance and (spent := task.allowance.exhausted()):
                raise OutOfBudget(f"The review ran out of {spent}. Raise `review_budget`.")
            listener(Event(task.name, f"{task.name}: asking {self.name}"))
            try:
                with self.named_errors():
                    reply = self.converse(task, allowance, listener)
            except ModelError as error:
                error.usage = allowance.usage
                raise
        model = f"{self.label}/{printable(reply.model)}" if reply.model else self.name
        return replace(reply, model=model, usage=allowance.usage, tools=reply.tools or task.tools)

    def close(self) -> None:
        self.closed.set()

    def stop_if_due(self, allowance: BudgetTracker | None) -> None:
        if self.closed.is_set():
            raise Cancelled
        if allowance and allowance.seconds_left() <= 0:
            raise OutOfBudget(
                "no answer in time. Raise `seconds` in `pass_budget` or `review_budget`."
            )

    def remedy(self, kind: type[ModelError]) -> str:
        return "Check `model` and `base_url`." if kind is UnknownModel else ""

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        """Say whose error it is, without the key that a service may have quoted."""
        try:
            yield
        except ModelError as error:
            error.args = (printable(redact(f"{self.name}: {error}")),)
            raise

    @contextmanager
    def _in_lane(self, task: Task[Answer], listener: Listener) -> Iterator[None]:
        self.stop_if_due(None)
        if not self.lane.acquire(blocking=False):
            listener(Event(task.name, f"{task.name}: waiting for {self.label}"))
            while not self.lane.acquire(timeout=TICK):
                with self.named_errors():
                    self.stop_if_due(task.allowance)
        try:
            yield
        finally:
            self.lane.release()


def close_all() -> None:
    """For a process that is interrupted while its other threads hold models of their own."""
    with _made_lock:
        providers = list(_made)
    for provider in providers:
        provider.close()


def part_of(holder: Json, key: str) -> Json:
    """An object of token counts. Whatever stands in its place must not cost us the answer."""
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def anthropic_usage(message: Json, cost: Any = None) -> Usage:
    """Its API and Claude Code both count the cache apart from the input."""
    counts = part_of(message, "usage")
    fresh, written, read, output = (
        token_count(counts.get(f"{kind}_tokens"))
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    return Usage.reported(fresh + written + read, read, output, cost)
