"""For the commands that probe forges and providers: they get no login, client or address."""

import os
import pty
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import Cost, Revgraph

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from conftest import ADDRESSES


@contextmanager
def isolated() -> Iterator[tuple[Revgraph, Path]]:
    """A revgraph and its home. This process gets the same environment, for good."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        home, nowhere = Path(folder), f"http://127.0.0.1:{refusing.getsockname()[1]}"
        (programs := home / "bin").mkdir()
        (programs / "git").symlink_to(shutil.which("git") or "git")
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=str(programs), TERM="xterm-256color", LANG="C.UTF-8")
        os.environ.update(dict.fromkeys(ADDRESSES, nowhere))
        os.environ.update((revgraph := Revgraph(home)).env)
        yield revgraph, home


def on_screen(revgraph: Revgraph, text: str, *args: object, cwd: Path | None = None) -> Cost:
    """From the start in a real terminal until that text shows."""
    ours, theirs = pty.openpty()
    began, shown = time.perf_counter(), b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = [*revgraph.command, *map(str, args)]
    child = subprocess.Popen(command, cwd=cwd, env=revgraph.env, **streams)
    os.close(theirs)
    while text.encode() not in shown:
        shown += os.read(ours, 65536)
    wall = time.perf_counter() - began
    child.kill()
    _, child.returncode, usage = os.wait4(child.pid, 0)
    os.close(ours)
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
