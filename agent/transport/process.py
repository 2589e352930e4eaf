"""Programs that we start and talk to in lines of text.

Invariant: a child gets only the variables that it is meant to have, and neither it nor anything
that it started outlives `stop` or this process.
"""

import atexit
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ...indexer.base.processes import kill_group
from ...indexer.base.text import decode
from ..model import POLL_SECONDS
from ..redact import redact

# What any program needs to find its files, its keyring and the network. No tokens.
BASIC_VARIABLES = (
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LC_*",
    "TZ",
    "TMPDIR",
    "XDG_*",
    "DBUS_SESSION_*",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_*",
    "NODE_EXTRA_CA_CERTS",
    "SYSTEMROOT",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PATHEXT",
    "COMSPEC",
    "TEMP",
    "TMP",
)


def environment(*also: str) -> dict[str, str]:
    patterns = [pattern.upper() for pattern in (*BASIC_VARIABLES, *also)]
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in patterns)
    }


class ChildProcess:
    def __init__(self, command: Sequence[str], folder: Path, variables: dict[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the child)
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # so that one signal reaches all that it starts
        )
        self._guard = _guard(self._process.pid)
        atexit.register(self.stop)
        self._stopping = threading.Lock()
        self.errors = ""  # the end of its stderr, redacted, once it has stopped
        self._input: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._output: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._feed, daemon=True).start()
        threading.Thread(target=self._drain, daemon=True).start()

    def send(self, text: str | None) -> None:
        """Never blocks. None ends its input."""
        self._input.put(text)

    def lines(self, check: Callable[[], None]) -> Iterator[str]:
        """Its output, up to the end. `check` is called often, and raises to end the wait."""
        while True:
            check()
            try:
                line = self._output.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if line is None:
                self._output.put(None)
                return
            yield line

    def stop(self, grace: float = 0) -> int:
        """Its exit code, after at most `grace` seconds for ending by itself."""
        with self._stopping:
            if not self._errors.closed:
                self.send(None)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(grace)
                kill_group(self._process)
                if self._guard:
                    self._guard.kill()
                    self._guard.communicate()
                self._process.wait()
                atexit.unregister(self.stop)
                with self._errors:
                    self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 100_000))
                    self.errors = redact(decode(self._errors.read()))[-2000:].strip()
        return self._process.returncode

    def _feed(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            for text in iter(self._input.get, None):
                pipe.write(text.encode(errors="replace"))
                pipe.flush()

    def _drain(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                self._output.put(decode(line))
        self._output.put(None)


def _guard(group: int) -> "subprocess.Popen[bytes] | None":
    """A shell that kills the process group if we are killed, so that no model goes on spending.

    It waits on its input, which closes when this process ends.
    """
    if not os.path.exists("/bin/sh"):
        return None
    command = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        command, env={}, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
