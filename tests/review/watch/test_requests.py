"""Each way to ask, each refusal, and who hears back."""

import json
import subprocess
import sys

import pytest

from revgraph.indexer.base.folders import config_home
from support.model_server import Fail
from support.reviews import SHOP, configure
from support.watching import NAME, REVGRAPH, finds_the_fault, posted, variant


def answers(pull):
    return [each["body"] for each in pull.comments if "revgraph answer" in each["body"]]


def test_requests_for_one_commit_join_one_job_that_does_not_settle(rig, revgraph):
    rig.configure(watch={"settle": "1h"})
    rig.start()
    pull = rig.open()
    pull.status("build", "pending")
    rig.after()
    asked = revgraph("enqueue", f"{NAME}#1")
    assert asked.stdout.startswith(f"Joined: {NAME}#1 at {pull.head[:10]} (job 1).")
    comment = pull.comment("/revgraph review\r\nThanks!")
    rig.after()
    assert (rig.paid, posted(pull)) == (1, [pull.head])
    assert comment in pull.acknowledged or answers(pull)
    again = revgraph("enqueue", pull.url, "--format=json")
    assert (again.exit_code, again.json["refusal"], again.json["job"]["run"]) == (1, "reviewed", 1)
    waited = revgraph("enqueue", pull.url, "--wait=1")
    assert waited.exit_code == 0 and "rate returns a percentage" in waited.stdout


def test_each_refusal_has_its_reason(rig, revgraph):
    rig.hub.listed[NAME]["private"] = False
    rig.hub.add("acme/other", SHOP)
    veto = 'grep -q \'"title": "wip\' && { echo "No work in progress." >&2; exit 1; }; true'
    rig.configure({"when": veto})
    rig.open(None).close()
    rig.open(None, user="eve")
    rig.open(None, title="wip $(touch pwned)")
    for name, code, words in (
        ("acme/other#1", "not_watched", "`watch.repos`"),
        (f"{NAME}#1", "closed", "closed"),
        (f"{NAME}#2", "external", "allow_external"),
        (f"{NAME}#3", "vetoed", "No work in progress."),
        (f"{NAME}#9", "unreadable", "no pull request"),
    ):
        run = revgraph("enqueue", name)
        assert run.exit_code == 1 and f"({code})" in run.stderr and words in run.stderr
    assert rig.jobs == [] and not (config_home() / "pwned").exists()
    rig.open(None, draft=True)
    assert "No watch is running" in revgraph("enqueue", f"{NAME}#4").stdout


def test_a_veto_that_cannot_run_is_a_problem_and_loses_no_push(rig, revgraph):
    rig.configure({"when": "./veto.sh"}, provider="none")
    rig.start()
    pull = rig.open()
    rig.after()
    [problem] = rig.status.problems
    assert "exited with 127" in problem and "veto.sh" in problem and rig.jobs == []
    assert "exited with 127" in revgraph("enqueue", pull.url).stderr
    (config_home() / "veto.sh").touch(0o700)
    rig.after()
    assert (rig.states, rig.status.problems) == (["finished"], [])


def test_no_request_publishes_without_the_repositorys_own_setting(rig):
    rig.configure({"publish": False, "mode": "request"}, publish=True)
    pull = rig.open()
    rig.start()
    rig.ask(pull)
    pull.comment("/revgraph review")
    pull.label("revgraph:review")
    rig.after()
    assert rig.states == ["finished"]
    assert not [call for call, *_ in rig.hub.calls if call.writes]


def test_a_private_review_is_posted_without_paying_again_once_someone_wants_that(rig):
    rig.configure({"mode": "request"})
    early, late = rig.open(), rig.open(variant(1))
    rig.ask(early, publish=False)
    rig.start()
    assert (rig.states, posted(early)) == (["finished"], [])
    rig.ask(early)
    rig.after()
    assert (rig.paid, posted(early)) == (1, [early.head])

    rig.model.script = lambda request: rig.ask(late) and finds_the_fault(request)
    rig.ask(late, publish=False)
    rig.after()
    assert (rig.states, rig.paid, posted(late)) == (["finished"] * 3, 2, [late.head])


def test_only_a_writers_new_comment_or_label_counts(rig):
    rig.hub.listed[NAME]["private"] = False
    rig.configure({"mode": "request"}, publishing={"recheck": False})
    pull = rig.open(user="eve")
    pull.comment("/revgraph review", at="2020-01-01T00:00:00Z")
    pull.label("revgraph:review")
    rig.start()
    pull.comment("/revgraph review", "eve")
    pull.comment("> /revgraph review")
    pull.label("revgraph:review", "eve")
    rig.after()
    assert (rig.jobs, answers(pull), pull.acknowledged) == ([], [], set())
    assert rig.log.count("eve has no write access") == 2

    asked = pull.comment("/Revgraph Review")
    rig.after()
    assert (pull.acknowledged, posted(pull), answers(pull)) == ({asked}, [pull.head], [])
    pull.comment("/revgraph review")
    rig.start()
    rig.start()
    [answer] = answers(pull)
    assert "@alice" in answer and "already reviewed" in answer
    pull.push(variant(1))
    pull.label("revgraph:review")
    rig.after()
    assert (rig.states, posted(pull)[1:]) == (["finished"] * 2, [pull.head])


def test_a_comment_outlasts_a_forge_that_is_down_and_hears_of_a_failure(rig):
    rig.configure({"mode": "request"})
    rig.model.script = lambda request: Fail(404, "model_not_found at a private address")
    pull = rig.open()
    rig.start()
    pull.comment("/revgraph review")
    rig.hub.fail("/permission", 503, times=4)
    rig.after()
    assert rig.jobs == []
    rig.start()
    rig.after()
    [answer] = answers(pull)
    assert rig.states == ["failed"] and "it failed" in answer and "private" not in answer


def test_hooks_get_each_event_and_a_stuck_one_is_ended(rig):
    hooks = dict.fromkeys(("started", "finished", "failed"), "cat >> events")
    rig.configure(hooks=hooks | {"skipped": "cat >> events; sleep 600", "timeout": "1s"})
    rig.start()
    good, closed, bad = (rig.open(variant(number), draft=True) for number in range(3))
    rig.ask(good), rig.ask(good, source="mcp")
    rig.after()
    rig.ask(closed), closed.close()
    rig.after()
    rig.model.script = lambda request: Fail(404, "model_not_found")
    rig.ask(bad)
    rig.after()
    rig.start()
    events = [json.loads(line) for line in (config_home() / "events").read_text().splitlines()]
    names = [each["event"].removeprefix("review.") for each in events]
    assert names == ["started", "finished", "skipped", "started", "failed"]
    assert [each["source"] for each in events[1]["requests"]] == ["enqueue", "mcp"]
    assert events[1]["review"]["verdict"] == "blocking" and events[1]["job"]["published"]
    assert "did not end within 1 s" in rig.log
    assert len({each["id"] for each in events}) == 5


def test_an_agent_asks_and_waits_over_mcp(rig):
    pull = rig.open(draft=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([REVGRAPH, "mcp", "--repo", rig.repo.path], **pipes) as server:

        def send(method, **params):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)

        def receive():
            return json.loads(server.stdout.readline())["result"]

        def call(name, **arguments):
            send("tools/call", name=name, arguments=arguments)
            return receive()["content"][0]["text"]

        send("tools/list")
        acting = [e["name"] for e in receive()["tools"] if not e["annotations"]["readOnlyHint"]]
        assert acting == ["request_review"]
        assert "not_watched" in call("request_review", pull="acme/other#1")
        assert json.loads(call("request_review", pull=pull.url, private=True))["job"]["id"] == 1
        assert "number 1 in the queue" in call("job_status", job=1)
        assert "no job 7" in call("job_status", job=7)
        assert json.loads(call("list_queue"))["total_open"] == 1
        send("tools/call", name="wait_for_job", arguments={"job": 1})
        rig.start()
        event = json.loads(receive()["content"][0]["text"])
        assert (event["review"]["findings"][0]["line"], posted(pull)) == (10, [])
        assert "shop/cart.py" in call("callers", symbol="rate")
        send("tools/call", name="wait_for_job", arguments={"job": rig.ask(pull).job.id})
        server.stdin.close()
        assert server.wait(30) == 0


def test_once_and_status(rig, revgraph):
    pull = rig.open()
    run = revgraph("watch", "--once", "--backfill")
    assert run.exit_code == 0 and "finished, blocking" in run.stderr
    text = revgraph("watch", "--status").stdout
    assert "Not running" in text and f"{NAME}#1  {pull.head[:10]}  finished  blocking" in text
    shown = revgraph("watch", "--status", "--format=json").json
    assert shown["tokens_last_day"] > 0 and shown["recent"][0]["published"]
    rig.configure(watch={"repos": ["acme/gone"]})
    assert revgraph("watch", "--once").exit_code == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "nothing to watch"),
        ("watch: {interval: soon}", "config.yml:1: `watch.interval` must be a time"),
        ("watch: {repos: [{repo: a/b, publsh: true}]}", "nearest is `watch.repos.publish`"),
        ("watch: {repos: [a/b, A/B.git]}", "twice"),
        ("watch: {repos: [shop]}", "Write owner/repo"),
        ("watch: {repos: ['http://127.0.0.1/a/b/pull/7']}", "List its repository"),
        ("watch: {repos: ['a/*']}", "no pattern"),
        ("watch: {repos: [{repo: ~/shop, publish: true}]}", "only indexed"),
        ("slack: {channels: ['#reviews']}", "takes ids"),
        ("watch: {repos: [a/b]}\nslack: {channels: [C1]}", "SLACK_BOT_TOKEN"),
        ("cluster: {broker: 'amqp://x'}", "redis://"),
    ],
)
def test_a_mistake_in_the_config_is_named(revgraph, text, words):
    configure(config_home(), {"config.yml": text})
    run = revgraph("watch", "--once")
    assert run.exit_code == 1 and words in run.stderr


def test_a_bare_number_outside_a_clone_asks_for_the_repository(revgraph):
    assert "Write owner/repo#7" in revgraph("enqueue", 7).stderr


def test_celery_and_slack_are_loaded_only_when_configured(rig):
    rig.configure(provider="none", base_url="")
    code = (
        "import sys; from revgraph.cli.main import root;"
        "root(['watch', '--once'], standalone_mode=False);"
        "sys.exit(bool({'celery', 'redis', 'slack_sdk'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
