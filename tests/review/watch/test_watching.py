"""What is picked up, when, and within which limits."""

import gc
import threading

import pytest

from revgraph.graph.graph import Graph
from revgraph.indexer.git.repository import Repository
from revgraph.review.watch import periodic
from support.repos import make_repo
from support.reviews import SHOP
from support.watching import BROKEN, NAME, finds_the_fault, posted, variant

NO_MODEL = {"provider": "none", "base_url": ""}


def test_a_burst_of_pushes_gives_one_review_of_the_newest_commit(rig, revgraph):
    rig.configure(watch={"settle": "3m"})
    old = rig.open(variant(0))
    rig.start()
    pull = rig.open()
    rig.after()
    pull.push(variant(1))
    rig.after()
    rig.after()
    assert (rig.states, rig.paid) == (["skipped", "queued"], 0)
    assert revgraph("index", NAME, "--ref", pull.head).stdout.endswith("already indexed\n")
    rig.after()
    assert (rig.states, rig.paid) == (["skipped", "finished"], 1)
    assert (posted(pull), posted(old)) == ([pull.head], [])
    assert f"finished, blocking (run 1). Posted: {pull.url}" in rig.log


def test_backfill_reviews_what_is_open_and_only_once(rig):
    pull = rig.open()
    rig.start()
    assert rig.states == []
    rig.start(backfill=True)
    rig.start(backfill=True)
    assert (rig.states, rig.paid, posted(pull)) == (["finished"], 1, [pull.head])


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ({}, {"plain", "labelled", "release", "bob"}),
        ({"allow_external": True}, {"plain", "labelled", "release", "bob", "outsider"}),
        ({"authors": ["@Bob", "renovate[bot]"]}, {"bob", "bot"}),
        ({"labels": ["Ready"]}, {"labelled"}),
        ({"base_branches": ["release/*"]}, {"release"}),
        ({"mode": "request"}, set()),
        ({"mode": "index"}, set()),
    ],
)
def test_which_pull_requests_are_picked_up(rig, entry, wanted):
    rig.hub.listed[NAME]["private"] = False
    rig.hub.write_access |= {"bob", "renovate[bot]"}
    rig.configure(entry, watch={"settle": "1d"}, **NO_MODEL)
    rig.start()
    kinds = {"plain": {}, "draft": {"draft": True}, "labelled": {"labels": ["ready"]}}
    kinds |= {k: {"user": u} for k, u in {"bot": "renovate[bot]", "outsider": "eve"}.items()}
    for title, fields in (kinds | {"bob": {"user": "bob"}}).items():
        rig.open(None, title=title, **fields)
    release = rig.open(None, title="release")
    release.fields["base"] = release.json()["base"] | {"ref": "release/2"}
    rig.after()
    assert {job.title for job in rig.jobs} == wanted


def test_a_draft_is_reviewed_once_it_is_ready_and_no_provider_means_the_graph(rig):
    rig.configure(**NO_MODEL)
    pull = rig.open({"shop/tax.py": "def other(): ...\n"}, draft=True)
    rig.start()
    pull.fields["draft"] = False
    rig.after()
    assert ([job.verdict for job in rig.jobs], rig.paid) == (["blocking"], 0)
    assert posted(pull) == [pull.head]


def test_default_branches_clones_and_the_workspace_stay_indexed(rig, revgraph, tmp_path):
    clone = make_repo(tmp_path / "clone", SHOP)
    rig.hub.add("acme/library", {"a.py": "a = 1\n"})
    rig.configure(watch={"repos": [NAME, str(clone.path)]}, workspace=["../gone", "acme/*"])
    rig.start()
    assert "acme/library: indexed" in rig.log
    assert "`workspace` has '../gone'" in rig.status.problems[0]
    tip = rig.repo.commit(BROKEN)
    (clone.path / "new.py").write_text("b = 2\n")
    rig.after()
    assert [each.indexed for each in rig.status.repositories if each.repo == NAME] == [tip]
    for spec in (NAME, clone.path, "acme/library"):
        assert revgraph("index", spec).stdout.endswith("already indexed\n")


def test_an_idle_cycle_costs_no_rate_limit_and_runs_no_git(rig):
    rig.start()
    rig.open()
    for _ in range(3):  # The watch's own summary is a new comment, once.
        rig.after()
    before = rig.hub.remaining, len(rig.hub.requests), len(rig.hub.calls)
    rig.after()
    assert (rig.hub.remaining, len(rig.hub.requests), len(rig.hub.calls) - 3) == before


def test_it_waits_for_ci_but_not_for_ever(rig):
    rig.configure(ci={"wait": "10m"}, **NO_MODEL)
    rig.start()
    quick, stuck = rig.open(), rig.open(variant(1))
    for pull in (quick, stuck):
        pull.status("build", "pending")
    rig.after()
    assert [job.reason for job in rig.jobs] == ["Waiting for CI: build."] * 2
    quick.status("build", "failure")
    rig.after(61)
    assert rig.states == ["finished", "queued"]
    rig.after(600)
    assert rig.states == ["finished", "finished"]


def test_a_push_with_failing_checks_can_be_skipped_until_they_pass(rig):
    rig.configure(ci={"on_failure": "skip"}, **NO_MODEL)
    rig.start()
    pull = rig.open()
    pull.status("build", "failure")
    rig.after()
    rig.after()
    assert [(job.state, job.reason) for job in rig.jobs] == [("skipped", "Its checks fail.")]
    pull.status("build", "success")
    rig.after()
    rig.after()
    assert rig.states == ["skipped", "finished"]


@pytest.mark.parametrize(
    ("limit", "seconds"), [("reviews_per_hour", 3600), ("tokens_per_day", 86400)]
)
def test_a_limit_makes_reviews_wait_and_outlives_a_restart(rig, limit, seconds):
    rig.configure(watch={limit: 1, "parallel": 1 + (limit == "reviews_per_hour")})
    rig.open(), rig.open(variant(1))
    rig.start(backfill=True)
    rig.start()
    rig.after(seconds - 100)
    assert (sorted(rig.states), rig.paid) == (["finished", "queued"], 1)
    assert [hold.scope for hold in rig.status.holds] == [f"watch.{limit}"]
    rig.after(101)
    assert rig.states == ["finished"] * 2


def test_reviews_run_side_by_side_up_to_the_lane(rig):
    together, running = threading.Barrier(2, timeout=60), []

    def script(request):
        if not request.results:
            together.wait()
            running.append(rig.states.count("running"))
        return finds_the_fault(request)

    rig.model.script = script
    endpoint = {"provider": "openai", "base_url": rig.model.url, "concurrency": 2}
    rig.configure(provider="own", base_url="", endpoints={"own": endpoint})
    for number in range(4):
        rig.open(variant(number))
    rig.start(backfill=True)
    assert (rig.states, max(running)) == (["finished"] * 4, 2)


def test_periodic_tasks_run_in_their_period_and_a_failing_one_is_shown(rig, monkeypatch):
    ran = []
    added = [
        periodic.PeriodicTask("Noting", 1000, ran.append),
        periodic.PeriodicTask("Odd", 1000, lambda _: 1 / 0),
    ]
    monkeypatch.setattr(
        "revgraph.review.watch.watch.PERIODIC_TASKS", [*periodic.PERIODIC_TASKS, *added]
    )
    rig.configure(**NO_MODEL)
    rig.open()
    rig.start(backfill=True)
    rig.after(900)
    assert (len(ran), rig.states) == (1, ["finished"])
    assert "ZeroDivisionError" in rig.status.problems[0]
    rig.after(91 * 86400)
    assert (len(ran), rig.states) == (2, [])


def test_a_job_leaves_no_graph_or_repository_behind(rig):
    def alive():
        gc.collect()
        return sum(isinstance(each, Graph | Repository) for each in gc.get_objects())

    rig.open()
    rig.start(backfill=True)
    before = alive()
    rig.open(variant(1)), rig.open(variant(2))
    rig.after()
    assert (rig.states, alive()) == (["finished"] * 3, before)
