"""SIGKILL before each write."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from revgraph.review.history.store import History
from support.kills import kills, whole_history
from support.model_server import ModelServer
from support.reviews import claim, diligent, make_shop


@pytest.mark.parametrize("version", [0, 3])
def test_a_killed_migration_ends_as_one_that_was_not(home, version):
    def restore():
        shutil.rmtree(home / "data", ignore_errors=True)
        (home / "data").mkdir()
        for dump in Path(__file__).with_name("stored").glob(f"version-{version}.sql"):
            with closing(sqlite3.connect(home / "data/history.sqlite")) as connection:
                connection.executescript(dump.read_text("utf-8"))

    restore()
    whole = whole_history()
    restore()
    deaths = kills("history")
    assert whole_history() == whole
    assert any("INDEX open_jobs" in each for each in deaths)


def test_a_killed_review_is_stored_whole_or_as_interrupted(revgraph, tmp_path):
    shop = make_shop(tmp_path / "shop")
    History().close()
    with ModelServer(lambda request: diligent(request, claim())) as server:
        deaths = kills("review", *server.flags(), "--no-verify", cwd=shop.path)
    assert all(any(f"INTO {table}" in each for each in deaths) for table in ("reviews", "findings"))
    assert sum('INTO "findings"' in line for line in whole_history()) == 1
    last, *killed = map(json.loads, revgraph("history", "export").stdout.splitlines())
    assert last["run"]["findings"] == len(last["review"]["findings"]) == 1
    assert {(each["run"]["outcome"], each["review"]) for each in killed} == {("interrupted", None)}
