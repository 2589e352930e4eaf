"""What callers see of any model: a task goes in, a validated answer and its usage come out.

Invariant: `run` returns an answer that the model gave and the schema accepts, or raises a
ModelError. Nothing stands in for a missing answer.
"""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING, Annotated, Any, Generic, Protocol, TypeVar

from msgspec import Meta, Struct

from ..indexer.base.errors import UserError
from ..indexer.base.events import Listener, ignore
from .tools.interface import Tools

if TYPE_CHECKING:
    from pydantic import BaseModel

Answer = TypeVar("Answer", bound="BaseModel")

POLL_SECONDS = 0.05  # how often a wait checks whether it should stop
_LARGEST_REPORTED = 10**9  # tokens or dollars, for one conversation


class Budget(Struct, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[int, Meta(ge=1, description="Rounds of tool calls.")] = 30
    tokens: Annotated[int, Meta(ge=1, description="Output plus uncached input.")] = 1_500_000
    seconds: Annotated[float, Meta(gt=0, le=1e6, description="Time on the clock.")] = 1200


class Usage(Struct, frozen=True):
    input: int = 0  # includes `cached`
    cached: int = 0
    output: int = 0
    cost: float | None = None  # US dollars, where the provider reports them

    @classmethod
    def reported(cls, input: Any, cached: Any, output: Any, cost: Any = None) -> Usage:
        """From whatever a server sent. A value that cannot be right counts as not reported."""
        input, cached = token_count(input), token_count(cached)
        if cached > input:  # This server counts the cached part separately.
            input += cached
        return cls(input, cached, token_count(output), _plausible(cost))

    def __add__(self, other: Usage) -> Usage:
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.input + other.input,
            self.cached + other.cached,
            self.output + other.output,
            sum(costs) if costs else None,
        )


def token_count(reported: Any) -> int:
    """The reported number of tokens, or 0 if the value cannot be one."""
    return int(_plausible(reported) or 0)


def _plausible(reported: Any) -> float | None:
    try:
        number = float(reported)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= _LARGEST_REPORTED else None  # NaN fails both.


class BudgetTracker:
    """Counts what is spent of a budget, from any thread. A `parent` is charged the same."""

    # The share of the time that tool calls may take. The rest is kept for the final answer.
    EXPLORING = 0.8

    def __init__(self, budget: Budget, parent: BudgetTracker | None = None) -> None:
        self.budget, self.parent = budget, parent
        self.steps, self.usage = 0, Usage()
        self._started = time.monotonic()
        self._lock = threading.Lock()

    def charge(self, usage: Usage = Usage(), steps: int = 0) -> None:  # noqa: B008
        with self._lock:
            self.usage += usage
            self.steps += steps
        if self.parent:
            self.parent.charge(usage, steps)

    def seconds_left(self) -> float:
        left = self._started + self.budget.seconds - time.monotonic()
        return min(left, self.parent.seconds_left()) if self.parent else left

    def exhausted(self) -> str:
        """Which part has run out, if any: the model must now answer with what it has."""
        if self.steps >= self.budget.steps:
            return "steps"
        if self.usage.input - self.usage.cached + self.usage.output >= self.budget.tokens:
            return "tokens"
        if time.monotonic() - self._started >= self.budget.seconds * self.EXPLORING:
            return "time"
        return self.parent.exhausted() if self.parent else ""


class Task(Struct, Generic[Answer], frozen=True):
    system: str
    prompt: str
    tools: Tools | None
    answer: type[Answer]
    budget: Budget = Budget()
    name: str = "model"  # the `task` of its progress events
    tracker: BudgetTracker | None = None  # shared with the other passes of a review


class ModelReply(Struct, Generic[Answer], frozen=True):
    answer: Answer
    usage: Usage
    model: str  # who really answered, as provider/model
    # What ran out: steps, tokens, time, context or attempts. The answer holds what was found.
    exhausted: str = ""
    # The tools, and so the ledger, of the conversation that answered: the task's own, or a
    # `fresh()` copy if another model took over.
    tools: Any = None
    dropped: bool = False  # whether a reply that could not be used reported more than the answer

    @property
    def incomplete(self) -> str:
        """Why the answer may be incomplete, as words that follow "the model". Empty if it isn't."""
        if self.dropped:
            return "sent a reply that could not be used, and its final answer may lack a part of it"
        return f"ran out of {self.exhausted} before it was done" if self.exhausted else ""


class Model(Protocol):
    name: str

    def prompt_room(self) -> int:
        """The characters that a task's system text and prompt may take together."""
        ...

    def run(self, task: Task[Answer], listener: Listener = ignore) -> ModelReply[Answer]:
        """Thread-safe. Waits while the provider is at its `concurrency` limit."""
        ...

    def close(self) -> None:
        """From any thread: ends every child process, and every `run` with Cancelled."""
        ...


class ModelError(UserError):
    usage = Usage()  # what the failed run had spent
    until: float | None = None  # when a limit resets, in seconds since 1970, if the service says


class NotInstalled(ModelError):
    """The provider's program is missing, or too old."""


class NotLoggedIn(ModelError):
    """No login or key, or one that the service refuses."""


class ModelRateLimited(ModelError):
    """Too many requests, even after waiting as told."""


class UsageLimit(ModelError):
    """The plan or the credit is used up; waiting a moment does not help."""

    def __init__(self, message: str, resets: str = "", until: float | None = None) -> None:
        super().__init__(message + (f" It resets at {resets}." if resets else ""))
        self.resets, self.until = resets, until


class ContextOverflow(ModelError):
    """The conversation does not fit the model's context."""


class Truncated(ModelError):
    """The server gave the model only a part of the request, and answered as if it had all."""


class Refusal(ModelError):
    """The model, or a filter in front of it, declined."""


class BadAnswer(ModelError):
    """No answer that fits the schema, even when asked again."""


class Unreachable(ModelError):
    """The service is down, or the address is wrong."""


class UnknownModel(ModelError):
    """The provider has no model of that name."""


class NoTools(ModelError):
    """The model cannot call our tools, or could use others besides."""


class OutOfBudget(ModelError):
    """The budget ended before there was any answer."""


class Cancelled(ModelError):
    """The model was closed while it ran."""

    def __init__(self, message: str = "The model was stopped.") -> None:
        super().__init__(message)


# After one of these, the same model would fail again.
PERMANENT_ERRORS = (NotInstalled, NotLoggedIn, Truncated, UnknownModel, UsageLimit)
