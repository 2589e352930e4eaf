"""For the parts that reach a forge or a model: revgraph gets no login, client or outside address.

Importing this module also makes the tests' fakes importable, as `support`.
"""

import os
import pty
import select
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from .measuring import BenchmarkError, Cost, Revgraph

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from conftest import ADDRESSES, PROXIES

SCREEN_TIMEOUT = 120


@contextmanager
def isolated(folder: Path, repo: Path) -> Iterator[Revgraph]:
    """Meanwhile this process has the same environment as the revgraph that it gives."""
    revgraph = Revgraph(folder, repo)
    programs = folder / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git") or "git")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        revgraph.env |= dict.fromkeys((*ADDRESSES, *PROXIES), nowhere)
        revgraph.env.update(PATH=str(programs), TERM="xterm-256color", no_proxy="127.0.0.1")
        with patch.dict(os.environ, revgraph.env, clear=True):
            yield revgraph


def on_screen(revgraph: Revgraph, text: str, *args: object) -> Cost:
    """From the start in a real terminal until that text shows."""
    ours, theirs = pty.openpty()
    began, shown = time.perf_counter(), b""
    command = [str(word) for word in (*revgraph.command, *args)]
    child = subprocess.Popen(
        command, cwd=revgraph.repo, env=revgraph.env, stdin=theirs, stdout=theirs, stderr=theirs
    )
    while text.encode() not in shown and time.perf_counter() - began < SCREEN_TIMEOUT:
        if select.select([ours], [], [], 1)[0]:
            shown += os.read(ours, 65536)
    wall = time.perf_counter() - began
    child.kill()
    _, child.returncode, usage = os.wait4(child.pid, 0)
    os.close(ours)
    os.close(theirs)
    if text.encode() not in shown:
        raise BenchmarkError(f"{' '.join(command)} did not show {text!r}.")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
