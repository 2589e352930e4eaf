"""Progress as values, so that the layers below the terminal never print."""

from collections.abc import Callable
from typing import NamedTuple


class Event(NamedTuple):
    """The state of one task. A later event with the same `task` replaces it."""

    task: str
    message: str
    done: int = 0
    total: int = 0  # 0 when the work cannot be counted
    finished: bool = False
    warning: bool = False
    failed: bool = False


# Listeners may be called from any thread.
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller that shows no progress."""
