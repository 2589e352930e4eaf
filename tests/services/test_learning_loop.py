"""The whole loop, on a real Gitea with a scripted model."""

import pytest

from support.gitea_server import RealGitea, running_gitea
from support.learning import MENDED_TAX, Loop
from support.model_server import answer
from support.reviews import READ, cite, claim

pytestmark = pytest.mark.services


@pytest.fixture
def loop(offline, revgraph, tmp_path, monkeypatch):
    with running_gitea() as server, RealGitea(server, tmp_path / "gitea", monkeypatch) as hub:
        yield Loop(hub, revgraph)


def test_rejections_become_a_lesson_and_a_comment_becomes_a_case(loop, tmp_path):
    first = loop.published()
    first.answer(loop.first(first), "Who multiplies by it?")
    script = [READ, answer(answer="total does.", evidence=[cite()], finding="stands")]
    assert loop.asking(script, "reply", first.url).json["replies"][0]["status"] == "posted"
    assert loop.asking([], "reply", first.url).json["replies"] == []
    first.comment("/revgraph F1 rejected: an outsider's word", user="mallory")
    first.react(loop.first(first), "-1")
    assert [*map(loop.outcome(first).get, ("outcome", "negative", "replied"))] == ["open", 1, 1]

    first.comment("/revgraph F1 rejected: we use percentages")
    loop.rejected()
    assert [each["lesson"]["effect"] for each in loop.proposed()] == ["rank down"]
    loop.rejected()
    [proposal] = loop.proposed()
    assert (proposal["lesson"]["effect"], len(proposal["evidence"])) == ("drop", 3)
    assert loop.json("history", "--stats")["total"]["dismissed"] == 3
    assert loop.revgraph("lessons", "accept", proposal["lesson"]["id"]).exit_code == 0

    after = loop.review(quiet := loop.open(), claim())
    assert after["findings"] == loop.threads(quiet) == []
    said = loop.forge.conversation(loop.forge.pull(quiet.number))
    assert f"dropped by lesson {proposal['lesson']['id']}" in said[-1].body

    loop.review(pull := loop.open())
    pull.thread("shop/tax.py", 9, "Spain is not in this table.")
    pull.push({"shop/tax.py": MENDED_TAX.replace("table[country]", "table.get(country, 0)")})
    [miss] = loop.misses()
    assert (miss["author"], miss["line"], miss["why"]) == ("alice", 9, "read but not reported")
    (cases := tmp_path / "cases.jsonl").write_text(loop.revgraph("misses", "export").stdout)
    spain = claim(line=9, quote="percent = table[country]", title="KeyError for Spain")
    assert loop.finding([spain], "eval", cases)["columns"][0]["recall"] == {"count": 1, "of": 1}
