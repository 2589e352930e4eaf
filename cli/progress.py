"""Progress on stderr: live bars in a terminal, and a line for each step anywhere else.

Invariant: work that ends within DELAY shows nothing but its warnings, and never imports rich.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..indexer.base.events import Event, Listener
from ..indexer.base.text import printable
from .output import is_terminal, print_text, wants_colour

if TYPE_CHECKING:
    from rich.progress import TaskID

DELAY = 0.5  # seconds


@contextmanager
def progress(delay: float = DELAY) -> Iterator[Listener]:
    display = _Delayed(delay)
    try:
        yield display.report
    finally:
        display.close()


class _Lines:
    """For a log: the first and the last state of each task, once, however often it runs."""

    def __init__(self) -> None:
        self._running: set[str] = set()
        self._said: set[tuple[str, str]] = set()

    def show(self, event: Event) -> None:
        task, message = line = event.task, event.message
        if (event.finished or task not in self._running) and line not in self._said:
            print_text(message, err=True)
            self._said.add(line)
        if event.finished:
            self._running.discard(task)
        else:
            self._running.add(task)

    def warn(self, message: str) -> None:
        print_text(("Warning: ", "yellow"), message, err=True)

    def close(self) -> None:
        pass


class _Bars:
    """One row for each running task. Nothing but warnings stays on the screen."""

    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console
        from rich.table import Column

        self._progress = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            bars.BarColumn(bar_width=24),
            bars.TextColumn("{task.fields[count]}", style="dim"),
            bars.TimeElapsedColumn(),
            console=Console(stderr=True, no_color=not wants_colour(sys.stderr)),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=8,
        )
        self._rows: dict[str, TaskID] = {}
        self._progress.start()

    def show(self, event: Event) -> None:
        if event.finished:
            if event.task in self._rows:
                self._progress.remove_task(self._rows.pop(event.task))
            return
        message = printable(" ".join(event.message.split()))[: self._progress.console.width - 48]
        count = f"{event.done:,}/{event.total:,}" if event.total else ""
        if event.task not in self._rows:
            self._rows[event.task] = self._progress.add_task(message, total=None, count=count)
        self._progress.update(
            self._rows[event.task],
            description=message,
            completed=event.done,
            total=event.total or None,
            count=count,
        )

    def warn(self, message: str) -> None:
        from rich.text import Text

        self._progress.console.print(Text.assemble(("Warning: ", "yellow"), printable(message)))

    def close(self) -> None:
        self._progress.stop()


class _Delayed:
    """Holds events back until the work has shown itself to be slow."""

    def __init__(self, delay: float) -> None:
        self._lock = threading.Lock()
        self._timer = threading.Timer(delay, self._begin)
        self._timer.daemon = True
        self._held: dict[str, Event] = {}
        self._warned: set[str] = set()
        self._view: _Lines | _Bars | None = None
        self._closed = False

    def report(self, event: Event) -> None:
        with self._lock:
            if event.warning and event.message not in self._warned:
                self._warned.add(event.message)
                (self._view or _Lines()).warn(event.message)
            if self._closed or (event.warning and not event.finished):
                return
            if self._view:
                if not event.warning or isinstance(self._view, _Bars):
                    self._view.show(event)
            elif event.finished:
                self._held.pop(event.task, None)
            else:
                self._held[event.task] = event
                if self._timer.ident is None:
                    self._timer.start()

    def _begin(self) -> None:
        with self._lock:
            if not self._closed:
                self._view = _Bars() if is_terminal(sys.stderr) else _Lines()
                for event in self._held.values():
                    self._view.show(event)

    def close(self) -> None:
        self._timer.cancel()
        with self._lock:
            self._closed = True
            if self._view:
                self._view.close()
                self._view = None
