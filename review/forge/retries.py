"""When a request to a forge is tried again, and after how long."""

from collections.abc import Callable
from typing import TypeVar

from .errors import Unavailable

Value = TypeVar("Value")

WAITS = (0.5, 2, 8)  # seconds before each further attempt
LONGEST_WAIT = 60  # seconds in all that a forge may ask for; a longer wait is left to the caller
_DAY = 86_400


def with_retries(attempt: Callable[[], Value]) -> Value:
    """Call `attempt` again after `Unavailable`, waiting at least as long as the forge asks."""
    from tenacity import RetryCallState, Retrying, retry_if_exception_type

    requested: dict[int, float] = {}  # by attempt, the seconds that the forge asked for

    def note_request(state: RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, Unavailable)
        requested[state.attempt_number] = error.seconds

    def wait(state: RetryCallState) -> float:
        return wait_after(state.attempt_number, requested[state.attempt_number])

    def stop(state: RetryCallState) -> bool:
        return state.attempt_number > len(WAITS) or sum(requested.values()) > LONGEST_WAIT

    retrying = Retrying(
        retry=retry_if_exception_type(Unavailable),
        after=note_request,
        wait=wait,
        stop=stop,
        reraise=True,
    )
    return retrying(attempt)


def wait_after(attempt_number: int, requested: float = 0) -> float:
    return max(requested, WAITS[min(attempt_number, len(WAITS)) - 1])


def retry_after(header: str, since: int = 0) -> int:
    """The seconds that a header asks us to wait, and at most a day, however large its number."""
    return int(min(float(header) - since, _DAY)) if header.isdecimal() else 0
