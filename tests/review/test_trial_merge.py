"""The checks see what the target branch gained or lost since the change left it."""

import pytest

from revgraph.agent.tools.live import BranchChange, LiveTools
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.events import ignore
from revgraph.review.change import ReviewRequest, resolve_change
from support.repos import make_repo

TAX = "def rate():\n    return 1\n\n\ndef spare():\n    return 2\n\n\ndef legacy():\n    return 0\n"
WITHOUT_LEGACY = TAX.partition("\n\ndef legacy")[0]
CALLER = "from tax import legacy\n\nlegacy()\n"


@pytest.fixture
def diverged(revgraph, tmp_path):
    """Commits `on_main`, and reviews `edits` on a branch that left main before that."""

    def review(on_main, edits):
        repo = make_repo(tmp_path / "shop", {"tax.py": TAX})
        repo.git("switch", "-qc", "feature")
        repo.commit_at("refs/heads/main", repo.git("rev-parse", "HEAD"), on_main)
        repo.write(edits)
        run = revgraph("review", "--provider=none", "--format=json", cwd=repo.path)
        return run.json, revgraph("impact", cwd=repo.path).stdout

    return review


def test_a_caller_that_the_target_gained_is_found_and_anchored_in_the_diff(diverged):
    review, impact = diverged(
        {"old.py": CALLER, "tax.py": "import os\n" + TAX}, {"tax.py": WITHOUT_LEGACY}
    )
    [finding] = review["findings"]
    assert (finding["path"], finding["line"], finding["in_diff"]) == ("tax.py", 9, True)
    assert ("old.py", "legacy()") in [(at["path"], at["text"]) for at in finding["evidence"]]
    assert "merged with main" in finding["why"]
    assert "old.py:3" in impact and "merge base with main at" in impact


def test_the_impact_tool_sees_the_merge_but_no_withheld_file(diverged, tmp_path):
    def change(repository):
        resolved = resolve_change(repository, ReviewRequest(), ignore)
        return BranchChange(*resolved.change.revisions(), "", resolved.merge_target)

    on_main = {"old.py": CALLER, "private.py": CALLER.replace("()", "()  # CANARY")}
    ignoring = {".revgraph/config.yml": "review: {ignore: [private.py]}"}
    review, _ = diverged(on_main, {"tax.py": WITHOUT_LEGACY} | ignoring)
    text = LiveTools(str(tmp_path / "shop"), Config.load(), change).call("impact", {}).text
    assert "old.py:3" in text and "CANARY" not in text + str(review["findings"])


def test_a_new_call_of_what_the_target_removed_is_found(diverged):
    review, _ = diverged({"tax.py": WITHOUT_LEGACY}, {"new.py": CALLER})
    assert [each["path"] for each in review["findings"]] == ["new.py"]


def test_a_file_that_the_target_moved_is_followed(diverged):
    moved = {"tax.py": None, "vat.py": TAX, "old.py": CALLER.replace("tax", "vat")}
    review, _ = diverged(moved, {"tax.py": WITHOUT_LEGACY})
    assert [(each["path"], each["in_diff"]) for each in review["findings"]] == [("vat.py", False)]


def test_what_the_target_broke_by_itself_is_no_finding(diverged):
    review, impact = diverged({"old.py": "from tax import gone\n"}, {"tax.py": WITHOUT_LEGACY})
    assert review["findings"] == [] and "no broken use" in impact


def test_a_conflict_is_named_and_gives_no_all_clear(diverged):
    review, impact = diverged({"tax.py": TAX + "\n\nlegacy()\n"}, {"tax.py": WITHOUT_LEGACY})
    assert (review["findings"], [each["path"] for each in review["unread"]]) == ([], ["tax.py"])
    assert "conflicts with main" in impact and "no broken use" not in impact
