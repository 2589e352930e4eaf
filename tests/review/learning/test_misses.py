"""What people pointed out, and what vanished."""

import json

import pytest

from support.learning import DROPPING, MENDED_TAX, write_lessons
from support.reviews import BROKEN_TAX, claim, diligent, ruling, rulings


def pointed_out(loop, *claims, user="alice"):
    loop.review(pull := loop.open(), *claims)
    pull.thread("shop/tax.py", 10, "This is a percentage now.", user)
    pull.push({"shop/tax.py": MENDED_TAX})
    return pull


def test_a_thread_becomes_a_miss_once_its_lines_change_and_then_a_case(loop, tmp_path):
    loop.review(pull := loop.open())
    reviewed = pull.head
    pull.push({"shop/tax.py": f"# Tax.\n\n{BROKEN_TAX}"})
    pull.thread("shop/tax.py", 12, "This is a percentage now.")
    assert loop.misses() == []
    pull.push({"shop/tax.py": f"# Tax.\n\n{MENDED_TAX}"})
    [miss] = loop.misses()
    assert (miss["head"], miss["line"], miss["why"]) == (reviewed, 10, "read but not reported")
    assert "alice: This is a percentage now." in loop.revgraph("misses").stdout
    (cases := tmp_path / "cases.jsonl").write_text(loop.revgraph("misses", "export").stdout)
    assert json.loads(cases.read_text())["defects"][0]["summary"] == "This is a percentage now."
    for command in (["eval", cases], ["misses", "replay"]):
        assert loop.finding([claim()], *command)["columns"][0]["recall"] == {"count": 1, "of": 1}
        assert "percentage now" not in loop.requests[0].text
    assert loop.revgraph("misses", "replay", "--provider=none").exit_code == 2


@pytest.mark.parametrize(
    ("confidence", "lessons", "why"),
    [(30, "", ["under the cut"]), (90, DROPPING, ["hidden by a lesson"]), (90, "", [])],
)
def test_a_finding_nearby_explains_it(loop, confidence, lessons, why):
    write_lessons(lessons)
    loop.review(pull := loop.open(), claim(confidence=confidence))
    pull.thread("shop/tax.py", 9, "This is a percentage now.")
    pull.push({"shop/tax.py": MENDED_TAX})
    assert [each["why"] for each in loop.misses()] == why


def test_the_verifier_and_the_ledger_explain_it(loop):
    def doubting(request):
        asked = "Finding 1 (" in request.prompt
        return rulings(ruling(verdict="rejected")) if asked else diligent(request, claim())

    pull = loop.open({"shop/tax.py": BROKEN_TAX, "uv.lock": "version = 1\n"})
    loop.asking(doubting, "review", pull.url)
    pull.thread("shop/tax.py", 10, "A percentage.")
    pull.thread("uv.lock", 1, "Too old.")
    pull.push({"shop/tax.py": MENDED_TAX, "uv.lock": "version = 2\n"})
    whys = {each["path"]: each["why"] for each in loop.misses()}
    assert whys == {"shop/tax.py": "rejected by verification", "uv.lock": "never read"}


def test_a_number_is_no_subcommand_of_misses(revgraph):
    assert revgraph("misses", "7").stdout == revgraph("misses", "list", "7").stdout != ""


def test_only_a_listed_bot_counts(loop, monkeypatch):
    pull = pointed_out(loop, user="lint[bot]")
    pull.inline[-1]["user"]["type"] = "Bot"
    assert loop.misses() == []
    monkeypatch.setenv("REVGRAPH_LEARNING_BOTS", "lint")
    assert [each["origin"] for each in loop.misses()] == ["bot"]


@pytest.mark.parametrize(("tax", "origins"), [(BROKEN_TAX, ["vanished"]), (MENDED_TAX, [])])
def test_a_finding_that_vanishes_from_unchanged_code(loop, monkeypatch, tax, origins):
    monkeypatch.setenv("REVGRAPH_REVIEW_INCREMENTAL", "false")
    loop.review(pull := loop.open(), claim(), flags=["--no-verify"])
    pull.push({"shop/tax.py": tax, "shop/more.py": "MORE = 1\n"})
    loop.review(pull, flags=["--no-verify"])
    assert [each["origin"] for each in loop.misses()] == origins


def test_repeated_misses_teach_where_to_look_but_not_an_outsiders(loop):
    pointed_out(loop), pointed_out(loop, user="mallory")
    assert len(loop.misses()) == 2 and loop.proposed() == []
    pointed_out(loop)
    [proposal] = loop.proposed()
    id = proposal["lesson"]["id"]
    assert [each["author"] for each in proposal["evidence"]] == ["alice", "alice"]

    def learner(request):
        return diligent(request, *[claim(rule=f"lesson-{id}")] * ("percentage now" in request.text))

    cases = loop.asking(learner, "lessons", "try", id).json["cases"]
    assert [(each["found_without"], each["found_under"]) for each in cases] == [(0, 1), (0, 1)]
    pull = loop.open()
    assert loop.asking(learner, "review", pull.url).json["findings"] == []
    loop.revgraph("lessons", "accept", id)
    assert loop.asking(learner, "review", pull.url).json["findings"][0]["rule"] == f"lesson-{id}"
