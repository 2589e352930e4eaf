"""Histories that earlier releases wrote. Never edit a dump: add a migration, or a default."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from revgraph.review.history.schema import BASELINE_VERSION, VERSION
from revgraph.review.history.store import History

STORED = Path(__file__).with_name("stored")


def is_within(stored, loaded):
    """Later releases may add fields, and the records that are lists may grow at their end."""
    if isinstance(stored, dict):
        return all(key in loaded and is_within(stored[key], loaded[key]) for key in stored)
    if isinstance(stored, list):
        return len(stored) <= len(loaded) and all(map(is_within, stored, loaded))
    return stored == loaded


@pytest.fixture(params=range(BASELINE_VERSION, VERSION + 1))
def documents(request, home):
    """Restores the dump of that version, and gives its reviews as they are stored."""
    (home / "data").mkdir()
    with closing(sqlite3.connect(home / "data/history.sqlite")) as connection:
        connection.executescript((STORED / f"version-{request.param}.sql").read_text("utf-8"))
        rows = connection.execute("SELECT run, document FROM reviews").fetchall()
    return {run: json.loads(zlib.decompress(document)) for run, document in rows}


def test_it_opens_whole(revgraph, documents):
    exported = revgraph("history", "export")
    assert exported.exit_code == 0, exported.stderr
    records = {each["run"]["id"]: each for each in map(json.loads, exported.stdout.splitlines())}
    outcomes = ["complete", "graph-only", "skipped", "failed", "interrupted"]
    assert [records[run]["run"]["outcome"] for run in range(1, 6)] == outcomes
    assert len(documents) >= 3
    for run, stored in documents.items():
        assert records[run]["review"] == stored
        assert is_within(stored, revgraph("history", "show", run, "--format=json").json["review"])
    actions = [each["action"] for each in records[1]["decisions"]]
    assert actions == ["ask", "edit", "dismiss", "defer", "end"]
    assert list(records[1]["numbers"].values()) == [1] and records[1]["run"]["published"]

    text = revgraph("history", "show", 1).stdout
    for part in ("F1  Tax is 100 times too high", "A: Only total.", "dismissed: Callers check it"):
        assert part in text


def test_it_ends_up_with_the_tables_of_a_new_history(documents, tmp_path):
    def tables(history):
        with history:
            rows = history.database.rows("SELECT sql FROM sqlite_master WHERE sql NOT NULL")
        return sorted("".join(sql.split()) for (sql,) in rows)

    assert tables(History()) == tables(History(tmp_path / "new.sqlite"))


def test_its_published_findings_are_still_followed(revgraph, documents):
    total = revgraph("history", "--stats", "--format=json").json["total"]
    assert (total["published"], total["open"]) == (1, 1)
    assert revgraph("lessons").exit_code == revgraph("misses").exit_code == 0


def test_a_cost_that_is_no_number_is_not_printed(revgraph, home):
    (home / "data").mkdir()
    with closing(sqlite3.connect(home / "data/history.sqlite")) as connection:
        connection.executescript((STORED / "version-3.sql").read_text("utf-8"))
        [(document,)] = connection.execute("SELECT document FROM reviews WHERE run = 1")
        odd = zlib.decompress(document).replace(b'"cost":null', b'"cost":NaN')
        assert b"NaN" in odd
        connection.execute("UPDATE reviews SET document = ? WHERE run = 1", [zlib.compress(odd)])
        connection.execute("UPDATE runs SET cost = 9e999")
        connection.commit()
    for command in (["export"], ["show", 1, "--format=json"]):
        printed = revgraph("history", *command).stdout
        assert '"cost"' in printed and "NaN" not in printed and "Infinity" not in printed


def test_its_runs_belong_to_their_project(revgraph, documents):
    found = revgraph("history", "http://127.0.0.1:43041/acme/shop", "--format=json").json
    assert [each["id"] for each in found["runs"]] == [4, 3, 2, 1]
