"""Run a command again and again, with a SIGKILL before each kind of write to the history.

As a program, this forks each run from one process, which keeps the imports of the runs before.
"""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

from revgraph.cli.main import root
from revgraph.review.history.store import History

_WRITE = re.compile(r"INSERT|UPDATE|DELETE|CREATE|PRAGMA \w+ =")


def kills(*words, cwd=None):
    """Until a run exits with 0. Gives the statement before which each of the others died."""
    command = [sys.executable, __file__, *words]
    return subprocess.check_output(command, cwd=cwd, text=True, timeout=300).splitlines()


def whole_history():
    """As SQL, once SQLite has found it sound."""
    with History() as history, closing(sqlite3.connect(history.database.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        return list(connection.iterdump())


def _live(words, past, will):
    connect = sqlite3.connect

    def before(statement):
        kind = " ".join(re.sub(r"x?'([^']|'')*'|\d[\d.e+]*|NULL", "?", statement).split())
        if _WRITE.match(kind) and kind not in past:
            will.write_text("\n".join([kind, *sys.modules]))
            os.kill(os.getpid(), signal.SIGKILL)

    def connected(*args, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA cache_size = 1")  # so that unfinished writes reach the disk
        connection.set_trace_callback(before)
        return connection

    sqlite3.connect = connected
    os.dup2(2, 1)
    if jobs := sys.modules.get("revgraph.review.watch.job_runner"):
        jobs.MAX_PAID_ATTEMPTS = 100  # It would rightly give up a review cut off this often.
    try:
        root(words)
    except SystemExit as end:
        os._exit(end.code or 0)


def _main(*words):
    with tempfile.NamedTemporaryFile() as file:
        past, will = [], Path(file.name)
        while True:
            if not (pid := os.fork()):
                _live(words, past, will)
            if (code := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])) != -signal.SIGKILL:
                print(*past, sep="\n")
                return code
            kind, *modules = will.read_text().splitlines()
            past.append(kind)
            for name in modules:
                with suppress(ImportError):  # Some are only aliases.
                    import_module(name)


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
