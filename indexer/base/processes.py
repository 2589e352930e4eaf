"""End a child process, and whatever it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any


def kill_group(child: subprocess.Popen[Any]) -> None:
    """The child must lead a session of its own. One that has just ended is no error."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(child.pid, signal.SIGKILL)
        elif child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        child.kill()
