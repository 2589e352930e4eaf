import asyncio

import pytest

from revgraph.cli.tui.triage.screen import TriageApp
from revgraph.indexer.base.config import Config
from revgraph.review.history.store import History
from revgraph.review.triage.agent import TriageAgent
from revgraph.review.triage.state import Triage
from support.github_fake import FakeGitHub
from support.model_server import Fail, ModelServer, answer
from support.reviews import BROKEN_TAX, READ, SHOP, cite, claim
from support.runs import reviewed, two_findings

SHOUTING = claim(line=5, quote="country = country.upper()", title="[b]None[/] has no upper")


def states(run=1):
    with History() as history:
        return [item.state for item in Triage(history, run).items]


def choices(**actions):
    return answer(
        decisions=[{"finding": k, "action": v, "reason": "As told."} for k, v in actions.items()]
    )


@pytest.fixture
def run(revgraph, shop):
    return reviewed(revgraph, shop)


@pytest.fixture
def pull(revgraph, tmp_path, monkeypatch):
    with FakeGitHub(tmp_path, monkeypatch) as hub, ModelServer(two_findings()) as model:
        hub.add("acme/shop", SHOP)
        pull = hub.open_pull("acme/shop", {"shop/tax.py": BROKEN_TAX}, number=7)
        assert revgraph("review", "acme/shop#7", *model.flags()).exit_code == 0
        yield hub, pull, model


def posted(hub):
    calls = (call for call, *_ in hub.calls if call.method == "POST")
    return [call.body for call in calls if call.route.endswith("/reviews")]


def test_prompts_save_each_decision_and_resume(revgraph, shop, run):
    cut = revgraph("triage", cwd=shop.path, input="x\nd\n\ne\np0\nTax is 100 times off\n\n\nn\n")
    assert cut.exit_code == 1 and "decisions are saved" in cut.stderr
    assert states() == ["selected", "open"]
    resumed = revgraph("triage", run, input="d\nthe callers check it\nreport\n")
    assert "1 of 1" in resumed.stderr and "approve" not in resumed.stderr
    assert "P0 · Tax is 100 times off" in resumed.stdout and "score 1/5" in resumed.stdout
    assert "KeyError" not in resumed.stdout and "percent / 100" not in resumed.stdout
    assert "dismissed: the callers check it" in revgraph("history", run).stdout
    revgraph("triage", run, "--all", "--end=nothing", input="l\ns\n")
    assert states() == ["deferred", "selected"]


def test_a_deferred_finding_keeps_the_report_from_reading_clean(revgraph, run):
    text = revgraph("triage", run, "--end=report", input="l\nd\nno\n").stdout
    assert "Clean" not in text and "left out 1 finding" in text


def test_a_run_without_findings_asks_nothing(revgraph, shop):
    revgraph("review", "--provider=none", cwd=shop.path)
    done = revgraph("triage", cwd=shop.path)
    assert (done.exit_code, "no finding to triage" in done.stderr) == (0, True)


def test_a_question_is_answered_with_tools_and_may_add_a_finding(revgraph, shop, run):
    shop.commit({"shop/cart.py": "# gone since\n"})
    invented = claim(quote="return nothing_like_it", category="security")
    reply = answer(answer="Only total.", evidence=[cite()], findings=[SHOUTING, invented, claim()])
    with ModelServer([Fail(401), READ, reply]) as model:
        typed = "a\nWho?\na\nWho calls it?\ns\ns\ns\nreport\n"
        done = revgraph("triage", run, *model.flags(), input=typed)
    assert "Error:" in done.stderr and "A: Only total." in done.stderr
    assert model.requests[1].prompt.endswith("Who calls it?")
    assert "net * rate(country)" in model.requests[2].results[1]
    assert "A new finding was dropped" in done.stderr
    assert states() == ["selected"] * 3 and "has no upper" in done.stdout


def test_a_question_without_a_model_names_the_remedy(revgraph, run):
    assert (
        "takes a model" in revgraph("triage", run, "--provider=none", input="a\nWhy?\nq\n").stderr
    )


def test_the_agent_decides_only_what_is_open(revgraph, run):
    revgraph("triage", run, input="s\nq\n")
    with ModelServer([choices(), choices(F1="dismiss", F2="dismiss")]) as model:
        flags = ("triage", run, "--agent", "--instructions=No small things", *model.flags())
        silent, done = revgraph(*flags), revgraph(*flags)
    assert silent.exit_code == 1 and "no usable decision on F2" in silent.stderr
    assert model.requests[1].prompt.endswith("No small things")
    assert states() == ["selected", "dismissed"] and "by a model dismissed 1" in done.stdout


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--agent --end=approve", "never approves"),
        ("--agent --end=request-changes", "never approves"),
        ("--end=comment", "no review of a pull request"),
        ("--instructions=x", "Add --agent"),
    ],
)
def test_impossible_requests_are_refused_at_once(revgraph, run, flags, said):
    refused = revgraph("triage", run, "--provider=none", *flags.split())
    assert refused.exit_code == 2 and said in refused.stderr


@pytest.mark.parametrize(
    ("ending", "event"),
    [("comment", "COMMENT"), ("approve", "APPROVE"), ("request-changes", "REQUEST_CHANGES")],
)
def test_only_the_selected_findings_are_posted(revgraph, pull, ending, event):
    done = revgraph("triage", "acme/shop#7", input=f"d\nmeant\ne\n\nMy words\n\n\n\n{ending}\n")
    assert done.exit_code == 0, done.stderr
    [review] = posted(pull[0])
    [comment] = review["comments"]
    assert review["event"] == event and comment["line"] == 9 and "My words" in comment["body"]
    assert not any("returns a percentage" in str(call.body) for call, *_ in pull[0].calls)
    with History() as history:
        assert Triage(history, 1).item("F1").finding.title == "My words"


def test_a_moved_head_is_not_approved(revgraph, pull):
    pull[1].push({"other.py": "x = 1\n"})
    done = revgraph("triage", 1, "--end=approve", input="s\ns\n")
    assert done.exit_code == 1 and posted(pull[0]) == [] and states() == ["selected"] * 2


def test_an_agent_that_selects_nothing_posts_nothing(revgraph, pull):
    with ModelServer([choices(F1="dismiss", F2="defer")]) as model:
        done = revgraph("triage", 1, "--agent", "--end=comment", *model.flags())
    assert "nothing is posted" in done.stderr
    assert not any(call.writes for call, *_ in pull[0].calls)


def test_a_dismissal_holds_for_the_next_review_of_the_pull_request(revgraph, pull):
    revgraph("triage", 1, input="d\nmeant\ns\nnothing\n")
    revgraph("review", "acme/shop#7", *pull[2].flags())
    assert states(2) == ["dismissed", "open"]


def test_the_full_screen(run):
    async def drive(app):
        async with app.run_test(size=(80, 24)) as pilot:
            screen = app.screen
            assert "10▶+    return percent" in str(screen.diff.content)
            rows = (screen.findings.render_line(y) for y in (0, 1))
            assert [all(part.style.reverse for part in row) for row in rows] == [True, False]
            await pilot.press("?", "s", "a", *"why", "enter")
            async with asyncio.timeout(30):
                while screen.findings.option_count < 3:
                    await pilot.pause(0.05)
            assert "A: [red]So\\x1b." in str(screen.detail.content)
            assert "[b]None[/]" in str(screen.findings.get_option_at_index(2).prompt)
            await pilot.press("e", "end", "!", "ctrl+s", "d", "enter", "escape")
            assert states() == ["selected", "open", "open"]
            await pilot.press("d", *"no", "enter", "l", "f", "enter")

    reply = answer(answer="[red]So\x1b.", findings=[SHOUTING])
    with History() as history, ModelServer([READ, reply]) as model:
        triage = Triage(history, run)
        app = TriageApp(triage, TriageAgent(triage, Config().with_flags(model.settings())))
        asyncio.run(drive(app))
    assert app.return_value == "report" and states() == ["selected", "dismissed", "deferred"]
    assert triage.items[0].finding.title == "rate returns a percentage!"
