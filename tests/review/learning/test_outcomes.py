"""Published findings, followed on the fake GitHub."""

from types import SimpleNamespace

import pytest

from revgraph.review.history.store import History
from revgraph.review.publish.commands import commands_in
from revgraph.review.triage.state import Triage
from support.learning import MENDED_TAX
from support.reviews import CART, claim


def test_a_thread_is_followed_as_it_changes(loop):
    pull = loop.published()
    thread = loop.first(pull)

    def state():
        return tuple(map(loop.outcome(pull).get, ("outcome", "negative", "replied")))

    assert state() == ("open", False, False)
    pull.react(thread, "-1")
    pull.answer(thread, "Hm.")
    pull.resolve(thread)
    assert state() == ("dismissed", True, True)
    pull.reopen(thread)
    pull.close(merged=True)
    writes = len([call for call, *_ in loop.hub.calls if call.writes])
    assert state() == ("ignored", True, True)
    assert len([call for call, *_ in loop.hub.calls if call.writes]) == writes
    assert loop.json("history", "show", 1)["decisions"] == []
    assert "F1  ignored" in loop.revgraph("history", pull.url).stdout
    assert "Read 0 pull requests" in loop.revgraph("history", "--refresh").stderr


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        ({"shop/tax.py": MENDED_TAX}, "fixed"),
        ({"shop/cart.py": CART.replace("rate(country)", "rate(country) / 100")}, "fixed"),
        ({"README": "Elsewhere."}, "ignored"),
    ],
)
def test_the_last_push_before_a_merge_counts(loop, edit, outcome):
    pull = loop.published()
    pull.push(edit)
    pull.close(merged=True)
    assert loop.outcome(pull)["outcome"] == outcome


def test_only_a_writers_last_order_counts(loop):
    pull = loop.published()
    pull.comment("/revgraph F1 rejected: trust me", user="mallory")
    assert loop.outcome(pull)["outcome"] == "open"
    for word, outcome in [("waived", "dismissed"), ("fixed", "fixed"), ("accepted", "open")]:
        pull.answer(loop.first(pull), f"/revgraph F1 {word}: so be it")
        assert loop.outcome(pull)["outcome"] == outcome
    pull.comment("/revgraph F1 rejected: on purpose\n/revgraph F9 fixed")
    assert "no F9" in loop.revgraph("history", "--refresh").stderr
    [decision] = loop.json("history", "show", 1)["decisions"]
    assert [decision[key] for key in ("action", "reason", "author")] == [
        "dismiss",
        "on purpose",
        "alice",
    ]
    assert loop.review(pull)["findings"] == []  # a skip, in which F1 no longer blocks


@pytest.mark.parametrize(
    ("body", "orders"),
    [
        ("Thanks.\r\n/Revgraph f2 Rejected - no\r\n", [(2, "dismiss", "no")]),
        ("/revgraph F1, F3 waived", [(1, "waive", ""), (3, "waive", "")]),
        ("> /revgraph F1 rejected", []),
        ("```\n/revgraph F1 rejected\n```", []),
        ("Write `/revgraph F1 rejected` to", []),
        ("/revgraph F1 fixedly", []),
    ],
)
def test_the_spelling_of_an_order(body, orders):
    assert [each[:3] for each in commands_in(SimpleNamespace(body=body))] == orders


def test_stats_count_triage_and_charge_the_clean_reviews_too(loop):
    loop.review(loop.open())
    for reason in ("fixed: in the next commit", "not so"):
        run = loop.review(loop.open(), claim())["run"]
        with History() as history:
            triage = Triage(history, run)
            triage.dismiss(triage.item("F1"), reason)
    found = loop.json("history", "--stats")
    tokens = [run["input"] + run["output"] for run in loop.json("history")["runs"]]
    [repo], [lens], [model] = found["repository"], found["lens"], found["model"]
    assert (repo["name"], repo["published"], repo["fixed"], repo["dismissed"]) == (
        "acme/shop",
        2,
        1,
        1,
    )
    assert repo["tokens_per_fixed"] == model["tokens_per_fixed"] == sum(tokens) > sum(tokens[:2])
    assert (lens["name"], lens["tokens_per_fixed"]) == ("general", sum(tokens[:2]))
    assert "50%" in loop.revgraph("history", "--stats").stdout
    assert loop.json("history", "--refresh", "--stats") == found
    assert loop.json("history", "acme/other", "--stats")["total"]["published"] == 0
    loop.revgraph("history", "prune", "--older-than=2999-01-01", "--yes")
    assert loop.json("history", "--stats")["total"]["published"] == 0


def test_a_pull_request_that_cannot_be_read_stops_no_other(loop):
    first, second = loop.rejected(), loop.rejected()
    loop.hub.fail(f"pulls/{second.number}$", 404)
    run = loop.revgraph("history", "--refresh", "--stats", "--format=json")
    assert run.exit_code == 1 and f"#{second.number} is not read" in run.stderr
    assert run.json["total"]["dismissed"] == first.number == 1
