"""Never lost, never paid twice, never posted on stale code."""

import json
import os
import signal
import threading
import time

import pytest

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.process import Git
from revgraph.review.watch.threads import with_cleanup
from revgraph.review.watch.watch import Watch
from support.github_state import Refusal
from support.model_server import Fail, Say
from support.reviews import SHOP
from support.watching import BROKEN, NAME, eventually, finds_the_fault, posted, variant


def during_the_review(rig, action):
    def script(request):
        if len(rig.model.requests) == 1:
            action()
        return finds_the_fault(request)

    rig.model.script = script


@pytest.mark.parametrize("publish", [True, False])
def test_a_rebase_that_keeps_the_diff_is_not_paid_for(rig, publish):
    rig.configure({"publish": publish})
    pull = rig.open()
    rig.start(backfill=True)
    first = pull.head
    pull.push(BROKEN, onto=rig.repo.commit({"README.md": "Hello.\n"}))
    rig.after()
    assert [job.head for job in rig.jobs if job.ended] == [first, pull.head]
    assert (rig.paid, posted(pull)) == (1, [first] * publish)
    assert "--force" not in rig.log


def test_a_head_that_moves_is_not_posted_on_and_the_request_follows_it(rig):
    rig.configure({"mode": "request"}, publishing={"recheck": False})
    pull = rig.open()
    during_the_review(rig, lambda: pull.push(variant(1)))
    rig.ask(pull)
    rig.start()
    assert (rig.states, posted(pull)) == (["skipped", "finished"], [pull.head])
    assert rig.jobs[0].heir == 2


def test_a_pull_request_that_closes_is_not_posted_on(rig):
    pull = rig.open()
    during_the_review(rig, pull.close)
    rig.start(backfill=True)
    assert [(job.reason, job.run) for job in rig.jobs] == [("The pull request is closed.", 1)]
    assert (pull.reviews, pull.comments) == ([], [])


def test_a_repository_that_fails_is_backed_off_from_and_stalls_no_other(rig):
    rig.hub.add("acme/slow", SHOP)
    rig.configure(watch={"repos": ["acme/slow", "acme/gone", {"repo": NAME, "publish": True}]})
    pull, looks = rig.open(), []

    def hang_until_the_other_is_done(call):
        if call.path == "/repos/acme/slow/pulls":
            looks.append(eventually(lambda: posted(pull)))
            raise Refusal(504, "Timed out")

    rig.hub.before = hang_until_the_other_is_done
    rig.start(backfill=True)
    assert (rig.states, len(rig.status.problems)) == (["finished"], 2)
    rig.after()
    looks.clear()
    rig.after()
    assert looks == [] and rig.log.count("HTTP 504") == 1
    rig.hub.before = lambda call: None
    rig.after()
    [problem] = rig.status.problems
    assert "acme/gone" in problem and "acme/slow: the problem has passed" in rig.log


def test_a_review_that_always_fails_is_paid_for_three_times_and_not_recorded_as_done(rig):
    rig.model.script = lambda request: Say("I will not use the schema.")
    pull = rig.open()
    rig.start(backfill=True)
    each = len(rig.model.requests)
    for seconds, attempts in ((50, 1), (15, 2), (100, 2), (25, 3), (7200, 3)):
        rig.after(seconds)
        assert len(rig.model.requests) == attempts * each
    rig.start(backfill=True)
    assert (rig.states, len(rig.model.requests), posted(pull)) == (["failed"], 3 * each, [])
    rig.model.script = finds_the_fault
    assert rig.ask(pull).status == "queued"
    rig.after()
    assert posted(pull) == [pull.head]


def test_a_post_that_keeps_failing_is_given_up_and_never_judged_again(rig):
    pull = rig.open()
    rig.hub.fail("POST .*/reviews", 502, times=40)
    rig.start(backfill=True)
    for _ in range(7):
        assert rig.states == ["queued"]
        rig.after(3600)
    assert (rig.states, posted(pull)) == (["failed"], [])
    rig.ask(pull)
    rig.after()
    assert (rig.states, posted(pull), rig.paid) == (["failed", "finished"], [pull.head], 1)


def test_a_usage_limit_pauses_reviews_until_it_resets(rig):
    rig.model.script = lambda request: Fail(429, "insufficient_quota", {"Retry-After": "5000"})
    pull = rig.open()
    rig.start(backfill=True)
    rig.model.script, asked = finds_the_fault, len(rig.model.requests)
    rig.start()
    rig.after(4900)
    assert (len(rig.model.requests), rig.jobs[0].failures) == (asked, 0)
    assert "insufficient_quota" in rig.status.holds[0].reason
    rig.after(101)
    assert posted(pull) == [pull.head]


def test_the_forges_rate_limit_pauses_everything_on_it_until_it_resets(rig):
    rig.start()
    pull = rig.open()
    rig.hub.remaining, rig.hub.reset = 0, int(time.time()) + 2000
    rig.after()
    calls, rig.hub.remaining = len(rig.hub.calls), 5000
    rig.after(1900)
    assert len(rig.hub.calls) == calls and rig.status.holds
    rig.after()
    assert posted(pull) == [pull.head]


@pytest.mark.parametrize(("who", "remedy"), [("forge", "GITHUB_TOKEN"), ("model", "api_key_env")])
def test_a_rejected_login_stops_the_watch_and_keeps_the_job(rig, who, remedy):
    rig.ask(rig.open())
    if who == "forge":
        rig.hub.token = "another"
    rig.model.script = lambda request: Fail(401, "Incorrect API key")
    with pytest.raises(UserError, match=remedy):
        rig.start()
    assert [(job.state, job.failures) for job in rig.jobs] == [("queued", 0)]


def test_a_single_look_that_cannot_store_its_work_fails(rig, revgraph):
    rig.ask(rig.open(None))
    with rig.context() as context, context.history.database.writing() as connection:
        connection.execute("CREATE TRIGGER full BEFORE UPDATE ON jobs BEGIN DELETE FROM gone; END")
    run = revgraph("watch", "--once")
    assert run.exit_code == 1 and "cannot be used" in run.stderr


def test_a_data_folder_has_one_watch(rig):
    assert not rig.status.running
    rig.start()
    with pytest.raises(UserError, match="already running"):
        Watch(rig.config)
    assert rig.status.running
    rig.stop()
    assert not rig.status.running


@pytest.mark.parametrize("signals", [1, 2])
def test_one_interrupt_lets_the_review_finish_and_two_requeue_it(rig, signals):
    go_on, pull = threading.Event(), rig.open()
    during_the_review(rig, lambda: go_on.wait(60))
    child = rig.spawn("watch", "--backfill")
    eventually(lambda: rig.model.requests)
    os.killpg(child.pid, signal.SIGINT)  # as a terminal does, which reaches its git processes too
    eventually(lambda: "Stopping after 1 running review" in child.log.read_text())
    child.send_signal(signal.SIGINT) if signals == 2 else go_on.set()
    assert child.wait(60) == 0, child.log.read_text()
    go_on.set()
    expected = (["finished"], [pull.head]) if signals == 1 else (["queued"], [])
    assert (rig.states, posted(pull)) == expected
    assert "Warning" not in child.log.read_text()


def test_the_git_of_a_running_review_is_deaf_to_the_first_interrupt(rig):
    answers = []

    def work():
        with Git.for_user(str(rig.repo.path)).start("cat-file", "--batch-check") as child:
            child.send_signal(signal.SIGINT)
            answers.append(child.output(b"HEAD\n"))

    thread = threading.Thread(target=with_cleanup(work))
    thread.start()
    thread.join()
    assert b" commit " in answers[0]


def test_the_webhook_hears_of_a_review_once_and_only_when_it_is_posted(rig, receiver):
    got, _ = receiver
    rig.start()
    pull = rig.open()
    rig.hub.fail("POST .*/reviews", 502, times=5)
    rig.after()
    assert (rig.states, got) == (["queued"], [])
    rig.after()
    [(_, body)] = got
    assert (json.loads(body)["published"].startswith(pull.url), rig.paid) == (True, 1)
