"""The commit status that gates a merge."""

import pytest

from revgraph.indexer.base.folders import config_home
from revgraph.review.publish.posting import publish
from support.forge_contract import MENDED
from support.publishing import FOUND, finding
from support.reviews import BROKEN_TAX, configure


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"findings": [finding(severity="P2")]}, ("passed", "1 open finding, none blocking")),
        ({"outcome": "partial"}, ("failed", "Partial review: no open findings")),
        ({"outcome": "graph-only"}, ("passed", "Graph-only review: no open findings")),
        (
            {"outcome": "graph-only", "problems": ["A file is unread."]},
            ("failed", "Partial review: no open findings"),
        ),
    ],
)
def test_a_skipped_run_after_a_rebase_keeps_the_status(shop, revgraph, fields, expected):
    publish(shop.review(**fields))
    assert shop.status() == [expected]
    shop.pull.push({"shop/tax.py": BROKEN_TAX, "uv.lock": "x"}, onto="main")
    run = revgraph("review", shop.pull.url, "--publish", "--format=json")
    assert (run.json["outcome"], shop.status()) == ("skipped", [expected])


def test_a_resolved_finding_blocks_no_longer_after_the_next_run(shop):
    publish(shop.review(finding()))
    shop.pull.resolve(shop.pull.inline[0]["id"])
    shop.run([], "--publish")
    assert shop.status() == [("passed", "No open findings")]


def test_a_posted_finding_that_turns_out_graver_blocks(shop):
    publish(shop.review(finding(severity="P2")))
    shop.pull.push({"b.py": "b = 1\n"})
    publish(shop.review(finding(severity="P1")))
    assert (shop.page().counts[2], shop.status()) == (
        [1],
        [("failed", "1 open finding, 1 blocking")],
    )


def test_a_change_with_nothing_to_review_can_be_merged(shop):
    shop.pull.push({"uv.lock": "x"}, onto="main")
    shop.run([], "--publish")
    assert shop.status() == [("passed", "Nothing to review: no open findings")]


def test_a_token_gets_a_check_run_or_else_one_note(shop, hub):
    hub.may_set_status = False
    run, _ = shop.run(FOUND, "--publish")
    assert (run.exit_code, run.stderr.count("statuses: write`)"), shop.status()) == (0, 1, [])
    hub.may_add_checks = True
    for _ in range(2):
        assert "commit status" not in shop.run([], "--publish")[0].stderr
    assert [state for state, _ in shop.status()] == ["failed"]
    assert [status for e, status, _ in hub.calls if e.writes and "check" in e.route] == [403, 201]


def test_the_user_can_turn_it_off(shop):
    configure(config_home(), {"config.yml": "publishing: {status: false}\nprovider: none\n"})
    publish(shop.review(finding()))
    assert shop.status() == []


def test_triage_obeys_the_config_that_was_named(shop, revgraph, tmp_path):
    configure(tmp_path, {"other.yml": "publishing: {status: false}\n"})
    shop.run(FOUND)
    done = revgraph(
        "--config", tmp_path / "other.yml", "triage", 1, "--end=comment", input="s\ns\n"
    )
    assert "Commented" in done.stderr and shop.status() == []


def test_the_history_knows_a_fix_without_a_refresh(shop, revgraph):
    shop.pull.push({"shop/tax.py": BROKEN_TAX.replace("(country)", "(country, year)")})
    for outcome in ("open", "fixed"):
        revgraph("review", shop.pull.url, "--publish")
        listed = revgraph("history", shop.pull.url, "--format=json").json["outcomes"]
        assert [each["outcome"] for each in listed] == [outcome]
        shop.pull.push(MENDED)
