"""Classify an error by what the watch should do about it: retry, give up, pause or stop."""

import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from ...agent import model
from ...agent.redact import redact
from ...indexer.base.config_nodes import ConfigError
from ...indexer.base.errors import UsageError, UserError
from ..forge import errors as forge

Kind = Literal["transient", "permanent", "login", "model limit", "forge limit", "no worker"]

MAX_FAILURES = 8  # over about two hours
MAX_PAID_ATTEMPTS = 3
ACCOUNT_FAILURES = ("login", "model limit")  # any other request to the model would fail too
_LONGEST_LIMIT = 7 * 86_400  # seconds; then the model is asked again, whatever it said

_KINDS: dict[Kind, tuple[type[Exception], ...]] = {
    "login": (forge.LoginRejected, model.NotLoggedIn, model.NotInstalled),
    "forge limit": (forge.ForgeRateLimited,),
    "model limit": (model.UsageLimit, model.ModelRateLimited),
    "permanent": (
        ConfigError,
        UsageError,
        forge.PermissionDenied,
        forge.NotFound,
        forge.Refused,
        model.UnknownModel,
        model.NoTools,
        model.Refusal,
        model.ContextOverflow,
        model.OutOfBudget,
        model.Truncated,
    ),
}


class JobFailure(Struct, frozen=True):
    kind: Kind
    message: str
    seconds: float = 0  # how long the service asks us to wait, if it says


# Given a failure and its forge's host, it pauses or stops the watch if needed. True if it did.
Halt = Callable[[JobFailure, str], bool]


class ClassifiedError(UserError):
    """An error that knows its own kind."""

    def __init__(self, failure: JobFailure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def classify(error: Exception) -> JobFailure:
    if isinstance(error, ClassifiedError):
        return error.failure
    kinds: list[Kind] = [kind for kind, types in _KINDS.items() if isinstance(error, types)]
    known = isinstance(error, UserError | OSError)
    message = str(error) if known else f"A fault in revgraph: {error!r}"
    seconds = error.seconds if isinstance(error, forge.Unavailable) else 0
    if isinstance(error, model.ModelError) and error.until:
        seconds = min(max(error.until - time.time(), 1), _LONGEST_LIMIT)
    message = redact(message).encode(errors="replace").decode()
    return JobFailure(kinds[0] if kinds else "transient", message, seconds)


def backoff(failures: int, first: float = 60, longest: float = 3600) -> float:
    return min(first * 2 ** min(failures - 1, 20), max(first, longest))
