"""What LMDB does not do for itself: give up on its write lock, and survive a page that kills it.

Invariant: between writes the guard's file is empty, unless a process died after it last used this
environment. It then holds that writer's mark, or the stack that Python wrote on a fatal signal.
"""

import faulthandler
import os
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...indexer.base.errors import UserError

WRITE_WAIT = 60.0  # seconds; the largest write takes a few
# Elsewhere LMDB locks with a semaphore, which a killed writer keeps for as long as any other
# process has the store open.
LOCK_DIES_WITH_WRITER = sys.platform == "linux"
_RECORDS_CRASHES = not faulthandler.is_enabled()  # Whoever enabled it is debugging.


class Damaged(UserError):
    """The store's files do not hold what was written to them."""

    def __str__(self) -> str:
        return f"The graph cache is damaged ({self.args[0]}). Run `revgraph cache clear`."


class Guard:
    _watching: "Guard | None" = None  # keeps open the file that a crash is written to

    def __init__(self, folder: Path) -> None:
        self._path = folder / "guard"
        self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._close = weakref.finalize(self, os.close, self._file)
        self._close.atexit = False

    def close(self) -> None:
        if Guard._watching is self:
            faulthandler.disable()
            Guard._watching = None
        self._close()

    def crashed_in(self, module_file: str) -> bool:
        return Path(module_file).name.encode() in self._path.read_bytes()

    def watch(self) -> None:
        if _RECORDS_CRASHES and Guard._watching is not self:
            faulthandler.enable(self._file, all_threads=False)
            Guard._watching = self

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait here, where a deadline and Ctrl-C work, for a writer that Ctrl-Z has suspended."""
        with self._lock():
            if LOCK_DIES_WITH_WRITER:
                yield
                return
            if os.fstat(self._file).st_size:
                raise Damaged("a writer was killed, and its lock may never be freed")
            try:
                os.write(self._file, b"writing\n")
                yield
            finally:
                os.ftruncate(self._file, 0)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        if sys.platform == "win32":
            import filelock

            try:
                held = filelock.FileLock(self._path.with_name("turn")).acquire(WRITE_WAIT)
            except filelock.Timeout:
                raise self._waited_in_vain() from None
            with held:
                yield
            return
        import fcntl  # Loading filelock would add a fifth to a query's time.

        deadline = time.monotonic() + WRITE_WAIT
        while True:
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise self._waited_in_vain() from None
                time.sleep(0.005)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def _waited_in_vain(self) -> UserError:
        return UserError(
            f"Another revgraph has been writing to {self._path.parent} for "
            f"{WRITE_WAIT:g} seconds. If it is suspended, resume it (`fg`) or stop it."
        )
