"""Run work on a bounded number of threads, without ever waiting for it.

Invariant: a key is in a pool at most once. A thread ends with its work, and never keeps the
process alive.
"""

import ctypes
import gc
import signal
import sys
import threading
from collections.abc import Callable, Hashable

_M_ARENA_MAX = -8  # from malloc.h


def with_cleanup(work: Callable[[], object]) -> Callable[[], None]:
    """Wrap work that opens repositories on a thread of a long-running process."""

    def run() -> None:
        # A terminal sends Ctrl-C to git as well. Children inherit this, and so can finish.
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            work()
        finally:
            gc.collect()  # A graph refers to itself, and holds its store open.

    return run


def _use_one_heap() -> None:
    """glibc gives threads heaps of their own, and each would keep a whole job's peak for good."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


class KeyedThreadPool:
    def __init__(
        self, capacity: int, failed: Callable[[Exception], None], freed: Callable[[], None]
    ) -> None:
        _use_one_heap()
        self.capacity, self._failed, self._freed = capacity, failed, freed
        self._waiting: dict[Hashable, Callable[[], object]] = {}
        self._running: set[Hashable] = set()
        self._lock = threading.Lock()

    def keys(self) -> set[Hashable]:
        with self._lock:
            return self._running | self._waiting.keys()

    def add(self, key: Hashable, work: Callable[[], object]) -> None:
        with self._lock:
            if key in self._running or key in self._waiting:
                return
            if len(self._running) >= self.capacity:
                self._waiting[key] = work
                return
            self._running.add(key)
        threading.Thread(target=self._run, args=(key, work), daemon=True).start()

    def clear(self) -> None:
        """Drop what has not begun."""
        with self._lock:
            self._waiting.clear()

    def _run(self, key: Hashable, work: Callable[[], object] | None) -> None:
        while work:
            try:
                work()
            except Exception as error:
                self._failed(error)
            with self._lock:
                self._running.remove(key)
                key = next(iter(self._waiting), None)
                if work := self._waiting.pop(key, None):
                    self._running.add(key)
        self._freed()
