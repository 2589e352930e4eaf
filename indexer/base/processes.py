"""End a child process, and whatever it started."""

import os
import signal
from contextlib import suppress
from subprocess import Popen
from typing import Any


def kill_group(child: Popen[Any]) -> None:
    """The child must lead a session of its own. One that has just ended is no error."""
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
