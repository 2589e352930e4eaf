"""A string of one word that is renamed in one file only."""

from revgraph.graph.impact import remaining_paths
from support.changes import changes


def test_a_common_word_does_not_hide_the_rename_of_a_rare_one(monkeypatch):
    monkeypatch.setattr(remaining_paths, "_MOST_LINES", 20)
    files = {
        "common.js": 'show("open");\n' * 30,
        "send.js": 'toggle("open");\nsend("saved");\n',
        "web.js": 'listen("saved");\n',
    }
    with changes(files) as impact:
        [found] = impact({"send.js": 'toggle("shut");\nsend("stored");\n'}).unconfirmed
    assert (found.path, found.line, found.symbol) == ("send.js", 2, "saved")
