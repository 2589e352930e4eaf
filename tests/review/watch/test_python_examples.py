"""The Python examples of the first release's manual, which users' programs may have copied."""

import json

from revgraph.review.evaluation.cases import read_cases
from revgraph.review.history.store import History
from revgraph.review.triage.state import Triage
from support.reviews import claim, diligent, review_with

EVALUATION = """
from revgraph.review.evaluation.replay import replay
from revgraph.review.evaluation.scores import evaluate

results = replay(cases, config)
print(evaluate(cases, results).columns[0].recall)
"""
LESSONS = """
from revgraph.review.history.store import History
from revgraph.review.learning.book import Book

with History() as history:
    book = Book(history, config)
    for entry in book.listing().proposed:
        book.accept(entry.lesson.id)
"""
WATCH = """
from revgraph.review.watch.admission import admit
from revgraph.review.watch.desk import Desk
from revgraph.review.watch.records import Ask
from revgraph.review.watch.status import status
from revgraph.review.watch.watch import Watch

with Desk(config) as desk:
    status(desk), admit(desk, Ask(url=url, source="app"))
with Watch(config, listener) as watch:
    watch.cycle()
"""


def test_evaluation(rig, shop, tmp_path, capsys):
    defect = {"path": "shop/tax.py", "line": 10, "summary": "A percentage."}
    case = {"id": "tax", "base": "main", "head": "feature", "defects": [defect]}
    (file := tmp_path / "cases.jsonl").write_text(json.dumps(case | {"repo": str(shop.path)}))
    exec(EVALUATION, {"cases": read_cases(file), "config": rig.config})
    assert "count=1, of=1" in capsys.readouterr().out


def test_lessons(rig, shop, revgraph):
    for _ in range(2):
        run, _ = review_with(revgraph, shop, lambda request: diligent(request, claim()))
        with History() as history:
            triage = Triage(history, run.json["run"])
            triage.dismiss(triage.item("F1"), "by design", "")
    exec(LESSONS, {"config": rig.config})
    assert "rank down" in revgraph("lessons").stdout
    assert revgraph("lessons", "--format=json").json["proposed"] == []


def test_watch(rig):
    exec(WATCH, {"config": rig.config, "listener": rig.events.append, "url": rig.open().url})
    assert rig.states == ["finished"]
