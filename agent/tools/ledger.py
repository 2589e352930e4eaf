"""What one conversation was really shown.

Invariant: a line is recorded only if its text was delivered, after every cut.
"""

import threading
from typing import Any, Literal, NamedTuple

Side = Literal["head", "base"]


class Read(NamedTuple):
    repo: str
    side: Side
    path: str
    start: int
    end: int  # inclusive


class LoggedCall(NamedTuple):
    tool: str
    arguments: Any
    size: int  # characters of the result
    error: bool


class Ledger:
    """Safe to use from several threads."""

    def __init__(self) -> None:
        self.calls: list[LoggedCall] = []
        self._lock = threading.Lock()
        # Sorted, and neither overlapping nor touching.
        self._spans: dict[tuple[str, Side, str], list[tuple[int, int]]] = {}

    def record(self, repo: str, side: Side, path: str, start: int, end: int) -> None:
        if end < start:
            return
        with self._lock:
            apart = []
            for first, last in self._spans.get((repo, side, path), ()):
                if last < start - 1 or first > end + 1:
                    apart.append((first, last))
                else:
                    start, end = min(start, first), max(end, last)
            self._spans[repo, side, path] = sorted([*apart, (start, end)])

    def covers(self, repo: str, side: Side, path: str, start: int, end: int) -> bool:
        """Whether every line from `start` to `end` was delivered, in one result or several."""
        spans = self._spans.get((repo, side, path), ())
        return any(first <= start <= end <= last for first, last in spans)

    @property
    def reads(self) -> list[Read]:
        """The delivered lines, as the fewest ranges."""
        with self._lock:
            return [Read(*file, *span) for file, spans in self._spans.items() for span in spans]
