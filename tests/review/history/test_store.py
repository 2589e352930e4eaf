import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

from revgraph.review.history import database
from revgraph.review.history.database import HistoryError
from revgraph.review.history.records import Filter, RunSubject
from revgraph.review.history.schema import MIGRATIONS, VERSION
from revgraph.review.history.store import History
from support.runs import reviewed

SHOP = RunSubject("acme/shop", "forge/acme/shop", "https://forge/acme/shop.git", 7)


@pytest.fixture
def file(home):
    return home / "data" / "history.sqlite"


def sql(file, script):
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def killed(code):
    prelude = "import os; from revgraph.review.history.store import *; h = History();"
    done = subprocess.run([sys.executable, "-c", f"{prelude}{code};os.kill(os.getpid(), 9)"])
    assert done.returncode == -9


def test_the_file_is_private(file):
    with History() as history:
        history.begin(SHOP, "command")
        assert {each.stat().st_mode & 0o777 for each in file.parent.iterdir()} == {0o600}


def newer(file):
    History().close()
    sql(file, "PRAGMA user_version = 999")


def newer_with_a_log(file):
    killed("h.database.rows('PRAGMA user_version = 999')")


def garbage(file):
    file.parent.mkdir()
    file.write_bytes(b"not a database" * 100)


def truncated(file):
    History().close()
    os.truncate(file, 6000)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (newer, "newer revgraph"),
        (newer_with_a_log, "newer revgraph"),
        (garbage, "is damaged"),
        (truncated, "is damaged"),
        (lambda file: sql(file, "CREATE TABLE theirs (a)"), "another program"),
    ],
)
def test_an_unusable_file_is_left_alone_and_costs_no_review(revgraph, shop, file, spoil, said):
    spoil(file)
    before = file.read_bytes()
    listed = revgraph("history")
    assert listed.exit_code == 1 and said in listed.stderr
    run = revgraph("review", "--provider=none", "--format=json", cwd=shop.path)
    assert (run.exit_code, run.json["outcome"], run.json["run"]) == (0, "graph-only", None)
    assert "This run is not saved" in run.stderr and said in run.stderr
    assert file.read_bytes() == before


def test_a_data_folder_that_cannot_be_made_costs_no_review(revgraph, shop, home):
    (home / "data").write_text("a file")
    run = revgraph("review", "--provider=none", cwd=shop.path)
    assert run.exit_code == 0 and "Graph-only" in run.stdout and "not saved" in run.stderr


def test_each_migration_lands_whole_or_not_at_all(monkeypatch):
    with History() as history:
        run = history.begin(SHOP, "command")
    steps = [["CREATE TABLE a (x)"], ["CREATE TABLE b (x)", "DELETE FROM runs", "no SQL"]]
    monkeypatch.setattr(database, "MIGRATIONS", MIGRATIONS | dict(enumerate(steps, VERSION + 1)))
    monkeypatch.setattr(database, "VERSION", VERSION + 2)
    with pytest.raises(HistoryError):
        History()
    monkeypatch.setattr(database, "VERSION", VERSION + 1)
    with History() as history:
        tables = history.database.rows("SELECT name FROM sqlite_master WHERE name IN ('a', 'b')")
        assert tables == [("a",)] and history.run(run).repo == "acme/shop"


def test_an_open_history_stops_writing_once_a_newer_release_migrated_it(file):
    with History() as history:
        sql(file, "PRAGMA user_version = 999")
        with pytest.raises(HistoryError, match="newer"):
            history.begin(SHOP, "command")


def test_processes_that_start_together_lose_nothing():
    code = (
        "from revgraph.review.history.store import *; print(flush=True); input()\n"
        "for _ in range(15):\n"
        "    with History() as h: h.abort(h.begin(RunSubject('a'), 'command'), 'failed', '')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(4)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        os.write(writer.stdin.fileno(), b"\n")
    for writer in writers:
        writer.communicate(timeout=60)
    assert [writer.returncode for writer in writers] == [0] * 4
    with History() as history:
        assert history.count(Filter(outcomes=("failed",))) == 60


def test_a_kill_within_a_write_leaves_an_interrupted_run():
    killed(
        "h.begin(RunSubject('a'), 'command'); w = h.database.writing();"
        "w.__enter__().execute('DELETE FROM runs')"
    )
    with History() as history:
        assert history.run(1).outcome == "interrupted"
        assert history.count(Filter(outcomes=("interrupted",))) == 1
        assert history.count(Filter(outcomes=("running",))) == 0
        alive = history.begin(SHOP, "command")
        assert history.prune(Filter()) == 1
        assert [(run.id, run.outcome) for run in history.runs()] == [(alive, "running")]


def test_names_that_are_not_utf8_are_kept(revgraph, shop):
    with History() as history:
        review = history.review(reviewed(revgraph, shop))
        odd = replace(review, findings=[replace(review.findings[0], path="caf\udce9\0.py")])
        run = history.begin(RunSubject("caf\udce9", location="/caf\udce9"), "command")
        history.finish(run, odd)
        assert history.review(run) == odd and history.run(run).location == "/caf\udce9"
