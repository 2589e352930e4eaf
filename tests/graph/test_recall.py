"""A slow answer is kept, and given again only while it is the one that resolving would give."""

import os

import pytest

from revgraph.graph import recall
from revgraph.graph.queries import symbols
from revgraph.graph.store import guard
from support.repos import make_repo

FILES = {
    "pyproject.toml": '[project]\nname = "money"\n',
    "money.py": "class Coin:\n    def flip(self): ...\nclass Cent(Coin): ...\n"
    "def toss():\n    Coin().flip()\n",
    "test_money.py": "from money import toss\ndef test_toss():\n    toss()\n",
}


@pytest.fixture
def money(tmp_path, monkeypatch):
    monkeypatch.setattr(recall, "WORTH_KEEPING", 0)
    return make_repo(tmp_path / "money", FILES)


@pytest.fixture
def lookups(monkeypatch):
    """The symbols that were really looked up."""
    asked, one = [], symbols.one
    monkeypatch.setattr(symbols, "one", lambda home, name: asked.append(name) or one(home, name))
    return asked


@pytest.mark.parametrize(
    "query",
    [
        "callers Coin.flip --depth 2",
        "dependencies toss",
        "implementations Coin",
        "tests Coin.flip",
        "similar toss",
        "path test_toss Coin.flip",
    ],
)
def test_the_same_question_is_resolved_once(query, money, revgraph, lookups):
    first = revgraph(*query.split(), "--format=json", cwd=money.path).json
    assert lookups
    lookups.clear()
    assert revgraph(*query.split(), "--format=json", cwd=money.path).json == first
    assert not lookups


def test_whatever_can_change_an_answer_does(money, revgraph, home, tmp_path, monkeypatch, lookups):
    def ask(*options):
        return revgraph("callers", "toss", "--format=json", *options, cwd=money.path).json

    assert ask()["total"] == 1
    money.write({"game.py": "import money\nmoney.toss()\n"})
    assert (ask()["total"], len(ask("--limit=1")["callers"])) == (2, 1)
    money.commit()
    assert (ask()["uncommitted"], ask()["commit"]) == (False, money.git("rev-parse", "@"))

    (home / "config").mkdir(exist_ok=True)
    (config := home / "config/config.yml").write_text("index: {exclude: [game.py]}")
    assert ask()["total"] == 1
    config.unlink()

    lookups.clear()
    monkeypatch.setattr(recall, "_code_version", lambda: b"next")
    assert (ask()["total"], lookups) == (2, ["toss"])

    shop = {"requirements.txt": "money\n", "till.py": "import money\nmoney.toss()\n"}
    revgraph("index", money.path, make_repo(tmp_path / "shop", shop).path)
    assert ask()["total"] == 3


def test_code_that_was_replaced_while_it_ran_shares_no_answer(monkeypatch):
    version = recall._code_version.__wrapped__
    assert version() == version()
    monkeypatch.setattr(recall, "_LOADED", 0)
    assert version() != version()


def test_a_path_that_is_not_utf8_is_still_answered(money, revgraph):
    path = os.fsdecode(b"caf\xe9.py")
    money.write({path: "import money\nmoney.toss()\n"})
    for _ in range(2):
        answer = revgraph("callers", "toss", "--format=json", cwd=money.path).json
        assert answer["callers"][0]["path"] == path


def test_keeping_an_answer_waits_for_no_other_writer(money, revgraph, home, monkeypatch):
    revgraph("export", cwd=money.path)
    monkeypatch.setattr(guard, "WRITE_WAIT", 3600)
    [store] = (home / "cache").glob("repositories/*/graph/*")
    with guard.Guard(store).turn():
        assert revgraph("callers", "toss", "--format=json", cwd=money.path).json["total"] == 1
