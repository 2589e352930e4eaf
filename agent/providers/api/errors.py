"""Find the failure in an HTTP reply, wherever its service puts it, and whether to ask again."""

import json
import re
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any
from zoneinfo import ZoneInfo

import httpx

from ...model import BadAnswer, ModelError, ModelRateLimited, Unreachable
from ...redact import quoted
from ...transport.http import redirection
from ..failures import classify

# How Ollama, llama.cpp and Groq say that the model's reply was not a valid call.
_UNPARSED = re.compile(
    r"error parsing tool call|failed to parse (tool call|input at|json|xml)|tool_use_failed", re.I
)


class UnparsedReply(BadAnswer):
    """The server could not parse the model's reply. The message holds what it quoted of it."""


class TransientError(Exception):
    """A failure that may be gone on the next try."""

    def __init__(self, error: ModelError, wait: float | None = None) -> None:
        self.error, self.wait = error, wait


def raise_for_failure(
    response: httpx.Response, reply: Any, remedy: Callable[[type[ModelError]], str]
) -> None:
    """`reply` is the response's body, parsed."""
    if response.has_redirect_location:
        raise Unreachable(f"{redirection(response)}.")
    problem = _problem_in(reply)
    if response.is_success and not problem:
        return
    status, code = response.status_code, problem.get("code")
    if response.is_success:  # A router has sent its 200 before the model behind it fails.
        status = code if isinstance(code, int) and 400 <= code < 600 else None
    said = str(problem.get("message") or (json.dumps(problem) if problem else response.text))
    match problem:
        case {"metadata": {"raw": str(upstream)}}:
            said += f": {upstream}"
    codes = json.dumps([problem.get(key) for key in ("type", "code", "status", "details")])
    if _UNPARSED.search(f"{said[:200]} {codes}"):
        raise UnparsedReply(quoted(str(problem.get("failed_generation") or said), 20_000))
    wait = _told_wait(response.headers, codes)
    error = classify(status, said, codes, remedy, wait, ModelError if status else Unreachable)
    is_transient = isinstance(error, ModelRateLimited | Unreachable)
    advice = response.headers.get("x-should-retry")
    if advice == "true" or (is_transient and advice != "false"):
        raise TransientError(error, wait)
    raise error


def _problem_in(reply: Any) -> dict[str, Any]:
    match reply:
        case {"error": said} | [{"error": said}] | {"choices": [{"error": said}]} if said:
            return said if isinstance(said, dict) else {"message": said}
        case {"object": "error"} | {"type": "error"}:
            return reply
    return {}


def _told_wait(headers: httpx.Headers, details: str) -> float | None:
    """In seconds. Gemini puts it among the error's details."""
    if "PerDay" in details:  # Its `retryDelay` is then a few seconds, and tells nothing.
        return _until_pacific_midnight()
    in_details = re.search(r'"retryDelay": "([\d.]+)s"', details)
    told = headers.get("retry-after") or (in_details[1] if in_details else "")
    for number, unit in ((headers.get("retry-after-ms", ""), 0.001), (told, 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", number):
            return float(number) * unit
    try:
        return max(0, parsedate_to_datetime(told).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _until_pacific_midnight() -> float:
    """When Gemini's daily quotas reset."""
    tomorrow = datetime.now(ZoneInfo("America/Los_Angeles")) + timedelta(days=1)
    return tomorrow.replace(hour=0, minute=0, second=0, microsecond=0).timestamp() - time.time()
