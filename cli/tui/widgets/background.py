"""A thread that does a widget's slow work, so that the interface never blocks."""

import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any, TypeVar

from textual.dom import DOMNode

from ....indexer.base.errors import UserError
from .terminal import show_error

T = TypeVar("T")
Failed = Callable[[str], object]


class BackgroundThread:
    """One thread that runs jobs in order. Unlike a Textual worker, it cannot hold up an exit."""

    def __init__(self, widget: DOMNode) -> None:
        self._widget = widget
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._round = 0
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        for job in iter(self._jobs.get, None):
            job()

    def cancel(self) -> None:
        """Discard the results of all work that was submitted so far."""
        self._round += 1

    def close(self) -> None:
        self.cancel()
        self._jobs.put(None)

    def run(
        self, work: Callable[[], T], show: Callable[[T], object], failed: Failed | None = None
    ) -> None:
        self.stream(lambda: [work()], show, failed)

    def stream(
        self,
        work: Callable[[], Iterable[T]],
        show: Callable[[T], object],
        failed: Failed | None = None,
    ) -> None:
        """Each result is shown on the interface's thread. A cancelled job stops at the next one."""
        asked = self._round

        def deliver(receiver: Callable[[Any], object], value: object) -> None:
            if asked == self._round:
                receiver(value)

        def job() -> None:
            try:
                for result in work() if asked == self._round else ():
                    if asked != self._round:
                        break
                    self._widget.call_later(deliver, show, result)
            except (UserError, OSError) as error:
                self._widget.call_later(deliver, failed or self._report, str(error))
            except Exception as error:  # A fault of ours ends the app, with its traceback.
                self._widget.call_later(deliver, _raise, error)

        self._jobs.put(job)

    def _report(self, message: str) -> None:
        show_error(self._widget, message)


def _raise(error: Exception) -> None:
    raise error
