"""The process of the installed command, from its start to its end."""

import atexit
import os
import sys
from contextlib import suppress

from .process import prepare_process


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
    from .main import root  # Late, so that it loads with the settings above.

    try:
        root(prog_name="revgraph")
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
