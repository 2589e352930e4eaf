"""What every provider shares: its concurrency limit, its budget, stopping, and its errors."""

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
from ..loop.lenient_json import Json
from ..model import (
    POLL_SECONDS,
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

# One semaphore for each endpoint, shared by all providers in the process that use it.
_slots: dict[tuple[str, str, str, int], threading.Semaphore] = {}
_made: "WeakSet[ModelProvider]" = WeakSet()
_made_lock = threading.Lock()


class ModelTarget(NamedTuple):
    """One model at one endpoint, with all its settings worked out."""

    endpoint_name: str
    endpoint: Endpoint
    model: str
    # A worker has slots of its own, since the reviewer that waits for it holds one already.
    role: str = "reviewer"

    @property
    def name(self) -> str:
        return f"{self.endpoint_name}/{self.model}".rstrip("/")


class ModelProvider(ABC):
    concurrency: ClassVar[int] = 4

    def __init__(self, target: ModelTarget) -> None:
        self.label, self.endpoint, self.model = target.endpoint_name, target.endpoint, target.model
        self.name = target.name
        self.key = os.environ.get(self.endpoint.api_key_env, "").strip()
        keep_secret(self.key)
        self.closed = threading.Event()
        width = self.endpoint.concurrency or self.concurrency
        key = (target.role, self.label, self.endpoint.base_url, width)
        self._slots = _slots.setdefault(key, threading.Semaphore(width))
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
        self, task: Task[Answer], tracker: BudgetTracker, listener: Listener
    ) -> ModelReply[Answer]: ...

    def run(self, task: Task[Answer], listener: Listener = ignore) -> ModelReply[Answer]:
        with self._holding_slot(task, listener):
            tracker = BudgetTracker(task.budget, task.tracker)
            if task.tracker and (spent := task.tracker.exhausted()):
                raise OutOfBudget(f"The review ran out of {spent}. Raise `review_budget`.")
            listener(Event(task.name, f"{task.name}: asking {self.name}"))
            try:
                with self.named_errors():
                    reply = self.converse(task, tracker, listener)
            except ModelError as error:
                error.usage = tracker.usage
                raise
        model = f"{self.label}/{printable(reply.model)}" if reply.model else self.name
        return replace(reply, model=model, usage=tracker.usage, tools=reply.tools or task.tools)

    def close(self) -> None:
        self.closed.set()

    def raise_if_stopped(self, tracker: BudgetTracker | None) -> None:
        if self.closed.is_set():
            raise Cancelled
        if tracker and tracker.seconds_left() <= 0:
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
    def _holding_slot(self, task: Task[Answer], listener: Listener) -> Iterator[None]:
        self.raise_if_stopped(None)
        if not self._slots.acquire(blocking=False):
            listener(Event(task.name, f"{task.name}: waiting for {self.label}"))
            while not self._slots.acquire(timeout=POLL_SECONDS):
                with self.named_errors():
                    self.raise_if_stopped(task.tracker)
        try:
            yield
        finally:
            self._slots.release()


def close_all() -> None:
    """For a process that is interrupted while its other threads hold models of their own."""
    with _made_lock:
        providers = list(_made)
    for provider in providers:
        provider.close()


def dict_at(holder: Json, key: str) -> Json:
    """The object at `key`, or {}. Malformed token counts must not make us lose the answer."""
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def anthropic_usage(message: Json, cost: Any = None) -> Usage:
    """Anthropic's API and Claude Code both count cached tokens apart from the input."""
    counts = dict_at(message, "usage")
    fresh, written, read, output = (
        token_count(counts.get(f"{kind}_tokens"))
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    return Usage.reported(fresh + written + read, read, output, cost)
