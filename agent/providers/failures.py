"""Tell a service's failures apart by status and wording, for HTTP and the programs alike."""

import re
import time
from collections.abc import Callable

from ..model import (
    ContextOverflow,
    ModelError,
    ModelRateLimited,
    NotLoggedIn,
    NoTools,
    Refusal,
    UnknownModel,
    Unreachable,
    UsageLimit,
)
from ..redact import quoted


class NoWorkspace(NotLoggedIn):
    """An Anthropic key that belongs to no one workspace, sent without naming one."""


_WORDING: dict[type[ModelError], str] = {
    NoWorkspace: r"anthropic-workspace-id",
    UsageLimit: r"insufficient.(quota|credits)|(usage|spend).limit|credit.balance|PerDay",
    ContextOverflow: r"context.(length|window|size|limit)|maximum (model|prompt) length|\bn_ctx\b"
    r"|(prompt|input) is too long|input token count|(request|entity|payload).too.large",
    NoTools: r"not support tool|support tool use|tool.choice.{0,9} requires|requires --jinja",
    NotLoggedIn: r"API.key.(not valid|invalid)|not logged in",
    Refusal: r"content.(filter|policy)|usage polic|flagged|(bio|cyber)_policy|policy.violation",
    UnknownModel: r"model_not_found|not a valid model|model.{0,80}(not found|not exist)"
    r"|model is not supported|unexpected endpoint",
    ModelRateLimited: r"rate.limit",
    Unreachable: r"connection (refused|failed|error)|disconnected|high demand|capacity|timed out"
    r"|overloaded",
}
_STATUS: dict[int, type[ModelError]] = {
    401: NotLoggedIn,
    402: UsageLimit,
    403: NotLoggedIn,
    404: UnknownModel,
    408: Unreachable,
    409: Unreachable,
    413: ContextOverflow,
    429: ModelRateLimited,
}
_REMEDIES: dict[type[ModelError], str] = {
    NoWorkspace: "Set ANTHROPIC_WORKSPACE_ID, or add that header to the endpoint's `headers`.",
    ContextOverflow: "Set `context_window` to the model's real size, or choose a larger model.",
    NoTools: "Choose a model that can call tools.",
    ModelRateLimited: "Try again later, or lower the endpoint's `concurrency`.",
    Unreachable: "Try again later, and check the address.",
    Refusal: "Try another model.",
}
_LATEST_RESET = 2**32  # seconds since 1970; every platform's clock can show it


def reset_time(epoch: object) -> float | None:
    """None for a time at which no limit can reset."""
    if isinstance(epoch, int | float) and 0 < epoch < _LATEST_RESET:
        return epoch
    return None


def classify(
    status: int | None,
    message: str,
    details: str = "",
    remedy: Callable[[type[ModelError]], str] = lambda kind: "",
    wait: float | None = None,
    otherwise: type[ModelError] = ModelError,
) -> ModelError:
    """Turn a service's failure into a typed error. `details` are the error's codes.

    Only the start of `message` is read, because the rest may echo our own prompt.
    """
    said = quoted(message).rstrip(".") or "no reason given"
    text = f"{said} {details}"
    kind = next((k for k, words in _WORDING.items() if re.search(words, text, re.I)), None)
    if status == 429 and kind is not UsageLimit and "Request too large" not in text:
        kind = ModelRateLimited
    if kind is None:
        kind = Unreachable if (status or 0) >= 500 else _STATUS.get(status or 0, otherwise)
    said += f" (HTTP {status})." if status and str(status) not in said else "."
    until = reset_time(time.time() + wait) if wait else None
    if kind is UsageLimit:
        return UsageLimit(said, clock_time(until) if until else "", until)
    if kind is ModelRateLimited and wait:
        said += f" It asks for a wait of {wait:.0f} s."
    error = kind(f"{said} {remedy(kind) or _REMEDIES.get(kind, '')}".rstrip())
    error.until = until
    return error


def clock_time(epoch: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(epoch))
