import json

import pytest

from revgraph.review.history.store import History
from support.github_fake import FakeGitHub
from support.model_server import Fail, ModelServer
from support.reviews import BROKEN_TAX, SHOP, review_with
from support.runs import reviewed, two_findings


@pytest.fixture
def runs(revgraph, shop, monkeypatch):
    """1 complete, 2 graph-only, 3 skipped, 4 and 5 failed, 6 interrupted."""
    reviewed(revgraph, shop, "--title=Simplify 100% of the rate")
    for flags in ([], ["--base=HEAD"], ["--base=nowhere"]):
        revgraph("review", "--provider=none", *flags, cwd=shop.path)
    review_with(revgraph, shop, lambda _: Fail(401))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("revgraph.review.run.review_with_models", interrupt)
    assert revgraph("review", "--provider=none", cwd=shop.path).exit_code == 130


def listed(revgraph, *flags):
    return [run["id"] for run in revgraph("history", *flags, "--format=json").json["runs"]]


def test_every_run_is_kept_and_can_be_filtered(revgraph, runs):
    found = revgraph("history", "--format=json").json["runs"][::-1]
    outcomes = ["complete", "graph-only", "skipped", "failed", "failed", "interrupted"]
    assert [run["outcome"] for run in found] == outcomes
    assert "`nowhere`" in revgraph("history", "show", "4").stdout
    for flags, ids in {
        "--outcome=failed --outcome=skipped": [5, 4, 3],
        "--verdict=blocking": [1],
        "--grep=keyerror": [1],
        "--grep=%": [1],
        "--model=SCRIPT --outcome=complete": [1],
        "SHOP --limit=2": [6, 5],
        "acme/other": [],
        "--published": [],
        "--since=1h --source=command --limit=1": [6],
        "--until=2001-01-01": [],
    }.items():
        assert listed(revgraph, *flags.split()) == ids, flags
    table = revgraph("history", "--limit=6").stdout
    assert "blocking 3/5" in table and "Simplify 100%" in table


def test_show_gives_findings_reads_and_tokens(revgraph, shop):
    text = revgraph("history", reviewed(revgraph, shop)).stdout
    for part in ("percentage  F1", "KeyError  F2", 'read_file {"path": "shop/cart.py"}', "Tokens"):
        assert part in text
    assert "review\n  shop/tax.py (before)  1-10\n  shop/cart.py  1-6\n  shop/tax.py  1-10" in text


def test_export_and_prune(revgraph, runs):
    revgraph("triage", 1, input="d\nintended\nq\n")
    lines = [json.loads(line) for line in revgraph("history", "export").stdout.splitlines()]
    assert len(lines) == 6 and lines[5] == revgraph("history", "1", "--format=json").json
    assert lines[5]["decisions"][0]["reason"] == "intended" and lines[5]["review"]["trail"]["diffs"]
    with History() as history, history.database.writing() as connection:
        connection.execute("UPDATE runs SET started = started - 9 * 86400 WHERE id IN (1, 6)")
        connection.execute("UPDATE reviews SET document = x'00' WHERE run = 2")
    rescued = revgraph("history", "export")
    assert rescued.exit_code == 1 and rescued.stdout.count("\n") == 5 and "run 2" in rescued.stderr

    prune = ("history", "prune", "--older-than=1w")
    assert "Would delete 2 runs" in revgraph(*prune, "--dry-run").stdout
    assert revgraph(*prune, input="n\n").exit_code == 1 and len(listed(revgraph)) == 6
    assert "Deleted 2 runs" in revgraph(*prune, input="y\n").stdout
    assert listed(revgraph) == [5, 4, 3, 2]
    with History() as history:
        left = "SELECT run FROM findings UNION SELECT run FROM decisions"
        assert history.database.rows(f"{left} UNION SELECT run FROM reviews WHERE run = 1") == []
    revgraph("review", "--provider=none")
    assert listed(revgraph)[0] == 7


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("show 9", "no run 9"),
        ("show " + "9" * 25, "no run 9"),
        ("show acme/shop#7", "revgraph review acme/shop#7"),
        ("show #7", "not in a git repository"),
        ("--since=yesterday", "not an age or a date"),
        ("prune --older-than=30", "not an age or a date"),
        ("prune --older-than=99999999999d", "not an age or a date"),
    ],
)
def test_mistakes_are_explained(revgraph, args, said):
    run = revgraph("history", *args.split())
    assert run.exit_code and said in run.stderr


def test_a_second_review_builds_on_the_first(revgraph, tmp_path, monkeypatch):
    with FakeGitHub(tmp_path, monkeypatch) as hub, ModelServer(two_findings()) as model:
        hub.add("acme/shop", SHOP)
        hub.open_pull("acme/shop", {"shop/tax.py": BROKEN_TAX}, number=7)
        first, second = (
            revgraph("review", "acme/shop#7", *model.flags(), "--format=json").json for _ in "12"
        )
        assert len(model.requests) == 4
        assert [(f["id"], True) for f in first["findings"]] == [
            (f["id"], f["carried"]) for f in second["findings"]
        ]
        assert listed(revgraph, "acme/shop#7") == [2, 1] and listed(revgraph, "acme/shop#8") == []
