"""Two projects may have one name, and one project may have several worktrees."""

import shutil

import pytest

from revgraph.indexer.base.config import Config
from revgraph.review.history.store import History
from revgraph.review.setup.known import known_repositories
from revgraph.review.triage.state import Triage
from support.reviews import BROKEN_TAX, make_shop, review_with
from support.runs import reviewed, two_findings


@pytest.fixture(params=["no remote", "remotes"])
def twins(request, tmp_path, refusing_address):
    """Two projects of one name."""
    shops = [make_shop(tmp_path / owner / "shop") for owner in ("one", "two")]
    for shop in shops if request.param == "remotes" else ():
        url = f"{refusing_address}/{shop.path.parent.name}/acme/shop.git"
        shop.git("remote", "add", "origin", url)
    return shops


def runs(revgraph, *name, cwd=None):
    return revgraph("history", *name, "--format=json", cwd=cwd).json["runs"]


def test_prune_deletes_the_runs_of_one_project(revgraph, twins):
    for shop in twins:
        revgraph("review", "--provider=none", "--base=main", cwd=shop.path)
    second, first = runs(revgraph)
    assert runs(revgraph, first["repo"]) == [second, first]
    assert runs(revgraph, ".", cwd=twins[0].path) == [first]
    assert [each.runs for each in known_repositories(Config()) if each.runs] == [1, 1]

    prune = ["history", "prune", "--older-than=2200-01-01", "--yes"]
    by_name = revgraph(*prune, first["repo"])
    assert by_name.exit_code == 2 and second["project"] in by_name.stderr
    assert revgraph(*prune, ".", cwd=twins[0].path).stdout == "Deleted 1 run.\n"
    shutil.rmtree(twins[0].path)
    assert revgraph(*prune, twins[0].path).stdout == "Deleted 0 runs.\n"
    assert revgraph(*prune, second["project"]).stdout == "Deleted 1 run.\n"


def test_dismissals_teach_only_their_own_project(revgraph, twins):
    def dismiss(shop):
        with History() as history:
            triage = Triage(history, reviewed(revgraph, shop, "--base=main"))
            triage.dismiss(triage.item("F1"), "by design", "")
        return revgraph("lessons", "--format=json").json["proposed"]

    one, two = twins
    assert dismiss(one) == dismiss(two) == []
    [proposal] = dismiss(one)
    revgraph("lessons", "accept", proposal["lesson"]["id"])
    reviews = [review_with(revgraph, shop, two_findings(), "--base=main")[0] for shop in twins]
    assert [len(review.json["hidden"]) for review in reviews] == [1, 0]
    [other] = dismiss(two)
    assert other["lesson"]["id"] != proposal["lesson"]["id"]


def test_fix_edits_only_the_worktree_that_was_reviewed(revgraph, twins, tmp_path):
    shop, other = twins[0], tmp_path / "other"
    shop.git("worktree", "add", "-qb", "other", str(other))
    run = reviewed(revgraph, shop, "--base=main")
    assert len(runs(revgraph, ".", cwd=other)) == 1
    assert "no review" in revgraph("fix", "--yes", cwd=other).stderr
    assert f"a change in {shop.path}" in revgraph("fix", run, "--yes", cwd=other).stderr
    assert revgraph("fix", run, "--yes", cwd=twins[1].path).exit_code == 0
    texts = [(each / "shop/tax.py").read_text() for each in (shop.path, other, twins[1].path)]
    assert [text == BROKEN_TAX for text in texts] == [False, True, True]
    assert revgraph("fix", run, "--yes", "--repo=.", cwd=other).exit_code == 0
    assert (other / "shop/tax.py").read_text() == texts[0]
