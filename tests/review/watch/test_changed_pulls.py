"""A pull request can change without a new diff, and without a new commit."""

import pytest

from support.model_server import call
from support.reviews import BROKEN_TAX, READ, claim, diligent, paths_in
from support.watching import BROKEN, posted, variant

UNUSED = "\n\ndef legacy():\n    return 0\n"
CALLER = {"shop/old.py": "from shop.tax import legacy\n\nlegacy()\n"}


@pytest.mark.parametrize("publish", [True, False])
def test_a_caller_that_the_target_gained_is_found_after_a_rebase(rig, publish):
    rig.configure({"publish": publish})
    rig.model.script = diligent
    rig.repo.commit({"shop/tax.py": BROKEN_TAX + UNUSED})
    rig.start()
    pull = rig.open()
    rig.after()
    rig.repo.commit(CALLER)
    pull.push(BROKEN, onto="main")
    rig.after()
    assert [job.verdict for job in rig.jobs] == ["clean", "blocking"]
    assert not publish or (rig.paid, len(posted(pull))) == (1, 2)


def test_a_use_that_is_newly_unconfirmed_is_published_once(rig):
    rig.model.script = diligent
    rig.repo.commit({"shop/tax.py": BROKEN_TAX + UNUSED})
    rig.start()
    pull = rig.open()
    rig.after()
    guarded = "try:\n    from shop.tax import legacy\nexcept ImportError:\n    pass\n"
    for files in ({"shop/old.py": guarded}, {"notes.txt": "More.\n"}):
        rig.repo.commit(files)
        pull.push(BROKEN, onto="main")
        rig.after()
    assert (rig.paid, len(posted(pull))) == (1, 2)
    assert "shop/old.py:2" in pull.comments[0]["body"]


def test_another_target_is_reviewed_and_so_is_the_way_back(rig):
    rig.start()
    pull = rig.open()
    rig.repo.git("branch", "below", pull.head)
    pull.push({"notes.py": "x = 1\n"})
    summaries = []
    for target in ("below", "main", "below"):
        pull.retarget(target)
        rig.model.script = finds_in_diff
        rig.after()
        rig.after()
        summaries.append(pull.comments[0]["body"])
    assert rig.states == ["finished"] * 3
    assert ["rate returns" in each for each in summaries[:2]] == [False, True]
    assert len(posted(pull)) == 3


def finds_in_diff(request):
    if not request.results:
        return READ + call("read_file", path="notes.py")
    return diligent(request, *([claim()] if "shop/tax.py" in paths_in(request) else []))


def test_a_review_for_the_old_target_is_not_posted(rig):
    rig.start()
    pull = rig.open()
    rig.repo.git("branch", "below", pull.head)
    pull.push({"notes.py": "x = 1\n"})
    pull.retarget("below")
    rig.model.script = lambda request: pull.retarget("main") or finds_in_diff(request)
    rig.after()
    assert posted(pull) == []
    rig.after()
    assert [(job.state, job.verdict) for job in rig.jobs][1:] == [("finished", "blocking")]


@pytest.mark.parametrize(
    "steps",
    [
        "close look push look open",
        "push look close wait open",
    ],
)
def test_a_push_to_a_closed_pull_request_is_reviewed_once_it_is_open_again(rig, steps):
    rig.configure(watch={"settle": "1m", "interval": "1h"})
    rig.start()
    pull = rig.open()
    actions = {
        "push": lambda: pull.push(variant(1)),
        "close": pull.close,
        "open": pull.open_again,
        "look": lambda: rig.after(3601),
        "wait": lambda: rig.after(61),
    }
    for step in ("look", "wait", *steps.split(), "look", "wait"):
        actions[step]()
    assert posted(pull)[1:] == [pull.head]


def test_a_commit_that_cannot_be_fetched_yet_is_tried_again(rig):
    rig.start()
    pull = rig.open()
    hidden = rig.repo.path / ".git/objects" / pull.head[:2] / pull.head[2:]
    content = hidden.read_bytes()
    rig.repo.git("update-ref", "-d", f"refs/pull/{pull.number}/head")
    hidden.unlink()
    rig.after()
    hidden.write_bytes(content)
    rig.repo.git("update-ref", f"refs/pull/{pull.number}/head", pull.head)
    rig.after()
    assert (rig.states, posted(pull)) == (["finished"], [pull.head])


def test_a_history_that_recorded_no_targets_repeats_nothing_and_sees_the_next_change(rig):
    rig.start()
    pull = rig.open()
    rig.after()
    with rig.watch.context.history.database.writing() as connection:
        for table in ("jobs", "pulls"):
            connection.execute(f"UPDATE {table} SET target = ''")
    rig.after()
    assert rig.states == ["finished"]
    rig.repo.git("branch", "release", "main")
    pull.retarget("release")
    rig.after()
    assert (rig.states, rig.paid) == (["finished", "skipped"], 1)
