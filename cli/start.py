"""The process of the installed command, from its start to its end.

It imports little, so that git can look at the working tree while Python loads the rest.
"""

import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress

# They answer once, about the working tree of the clone they are run in unless told otherwise.
_QUERIES = (
    *("callers", "dependencies", "find", "grep", "implementations"),
    *("outline", "path", "similar", "status", "tests"),
)


def main() -> None:
    status = 1

    def leave() -> None:
        """Python would now free every object, which takes a tenth of a query's time."""
        with suppress(OSError, ValueError, AttributeError):  # closed or absent streams
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    if sys.platform == "linux":  # Elsewhere, LMDB has semaphores to give back.
        atexit.register(leave)  # before any other, so that it runs last
    prepare_process()
    _look_ahead(*sys.argv[1:])
    from .main import root

    try:
        root(prog_name="revgraph")
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise


def prepare_process() -> None:
    # Imports and facts make many objects and few cycles: collecting early only costs time.
    gc.set_threshold(100_000, 20, 20)
    # httpx would load rich and pygments for its own command line, and does without if told so.
    sys.modules["httpx._main"] = None  # pyright: ignore[reportArgumentType]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that child processes end too. A signal that nohup ignores stays so.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _look_ahead(command: str = "", *words: str) -> None:
    if command in _QUERIES and not any(word.startswith(("--re", "--h", "-h")) for word in words):
        from ..indexer.git.repository import Repository

        Repository.open_early(None)
