"""Run our own code in a child process, and end child processes.

Invariant: a child is a new interpreter and never a fork, so it inherits no thread, lock or open
store. `multiprocessing` does not fit: its children import from the current folder, which may be
the code under review, and its pools give up on all their work when one child dies.
"""

import math
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from .cgroups import cpu_limit, memory_limit
from .channel import Channel
from .errors import UserError
from .text import decode

_ERROR_BYTES_KEPT = 2000
_BYTES_PER_PROCESS = 256 * 2**20  # for a busy child, and its share of the parent and of git


class PythonProcess:
    """A child that runs `code`. That code calls `connect_to_parent` to get its end of `channel`."""

    def __init__(self, code: str, own_session: bool = False) -> None:
        """A child in its `own_session` has no terminal, so nothing in it can prompt."""
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
            self._process = process = subprocess.Popen(
                # -P keeps the current folder off the import path.
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=own_session,
            )
        except OSError as error:
            raise UserError(f"Cannot start another process: {error}") from error
        assert process.stdin and process.stdout
        self.channel = Channel(process.stdout, process.stdin)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait(self, seconds: float) -> int | None:
        """Its exit code, which is negative after a signal. None if it is still running."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode

    def error_output(self) -> str:
        """The end of what it printed."""
        self._errors.seek(0)
        return decode(self._errors.read()[-_ERROR_BYTES_KEPT:]).strip()

    def kill(self) -> None:
        """Safe from any thread. Whoever waits for a message then receives None."""
        self._process.kill()

    def close(self) -> None:
        """Kills it if it is still running."""
        self._process.kill()
        self._process.wait()
        self.channel.close()
        self._errors.close()


def cores() -> int:
    """How many busy children to run at once, within a container's CPU quota and memory."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    usable = math.ceil(min(len(os.sched_getaffinity(0)), cpu_limit()))
    return max(1, int(min(usable, memory_limit() / _BYTES_PER_PROCESS)))


def kill_group(child: subprocess.Popen[Any]) -> None:
    """End a child that leads a session of its own, and whatever it started.

    It is no error if the child has just ended.
    """
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(child.pid, signal.SIGKILL)
        elif child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        child.kill()
