"""SIGKILL at seeded moments. They are counted in SQLite's steps, so that a failure repeats."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from revgraph.review.history.store import History
from support.model_server import ModelServer
from support.reviews import claim, diligent, make_shop

# Runs the command line, dies at that step if there is one, and else says how many there were.
DYING = """
import atexit, itertools, os, sqlite3, sys
last, steps, connect = int(sys.argv.pop(1)), itertools.count(1), sqlite3.connect

def connected(*args, **options):
    connection = connect(*args, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that unfinished writes reach the disk
    connection.set_progress_handler(lambda: next(steps) == last and os.kill(os.getpid(), 9), 1)
    return connection

sqlite3.connect = connected
atexit.register(lambda: print(next(steps) - 1, file=sys.stderr))
from revgraph.cli.main import root
root()
"""


def dying(step, *words, cwd=None):
    command = [sys.executable, "-c", DYING, str(step), *words]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def moments(whole, count):
    """One in each equal part of a run that was not killed."""
    assert whole.returncode == 0, whole.stderr
    part, chance = int(whole.stderr.split()[-1]) // count, random.Random(11)
    return [number * part + chance.randint(1, part) for number in range(count)]


def dump():
    with History() as history, closing(sqlite3.connect(history.database.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        return list(connection.iterdump())


def test_a_killed_migration_ends_as_one_that_was_not(home):
    def migrated(step):
        shutil.rmtree(home / "data", ignore_errors=True)
        (home / "data").mkdir()
        with closing(sqlite3.connect(home / "data/history.sqlite")) as connection:
            connection.executescript(script)
        return dying(step, "history", "--format=json")

    script = (Path(__file__).with_name("stored") / "version-1.sql").read_text("utf-8")
    steps, whole = moments(migrated(0), 8), dump()
    for step in steps:
        assert migrated(step).returncode == -9
        assert dump() == whole, step


def test_a_killed_review_is_stored_whole_or_as_interrupted(revgraph, tmp_path):
    shop = make_shop(tmp_path / "shop")
    History().close()
    with ModelServer(lambda request: diligent(request, claim())) as server:
        words = ("review", *server.flags(), "--no-verify")
        for step in moments(dying(0, *words, cwd=shop.path), 3):
            assert dying(step, *words, cwd=shop.path).returncode == -9
    assert dump()
    first, *others = sorted(
        map(json.loads, revgraph("history", "export").stdout.splitlines()),
        key=lambda each: each["run"]["id"],
    )
    assert first["run"]["findings"] == len(first["review"]["findings"]) == 1
    assert "interrupted" in [each["run"]["outcome"] for each in others]
    for each in others:
        stored = (each["run"]["outcome"], each["review"] and each["review"]["findings"])
        assert stored in [("interrupted", None), ("complete", first["review"]["findings"])]
