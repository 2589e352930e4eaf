"""The process of the installed command, from its start to its end.

It imports little, so that git can look at the working tree while Python loads the rest.
"""

import atexit
import os
import sys
from contextlib import suppress

from .process import prepare_process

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


def _look_ahead(command: str = "", *words: str) -> None:
    if command in _QUERIES and not any(word.startswith(("--re", "--h", "-h")) for word in words):
        from ..indexer.git.repository import Repository

        Repository.open_early(None)
