"""The real slack-sdk against a Slack on loopback."""

import json

import pytest
from msgspec.structs import replace

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.base.folders import config_home
from revgraph.review.history.records import Filter
from revgraph.review.watch.slack_answer import answer_of
from support.kills import kills, whole_history
from support.reviews import claim, diligent
from support.slack_fake import FakeSlack, elements
from support.watching import eventually, posted


@pytest.fixture
def slack(rig, monkeypatch):
    channels = ["C1", {"id": "C2", "reply": "full", "publish": False}]
    rig.configure({"mode": "request"}, slack={"channels": channels})
    with FakeSlack(monkeypatch) as slack:
        yield slack
        rig.stop()


def test_everyone_who_asks_gets_a_reaction_and_an_answer_in_the_thread(rig, slack):
    loud = claim(title="Ask <!channel> & see https://evil.example")
    rig.model.script = lambda request: diligent(request, loud)
    pull, slack.errors["conversations.replies"] = rig.open(), ["not_allowed_token_type"]
    rig.start()
    brief = slack.say(f"Please look: <{pull.url}/files|this> <https://example.com/a/b/pull/1>")
    slack.deliver(slack.messages[0])
    full = slack.say(f"<{pull.url}>", "C2", thread_ts="1.5")
    other = slack.say(f"<{rig.hub.url}/acme/other/pull/3>")
    slack.say(f"<{pull.url}>", "C9")
    slack.say(f"<{pull.url}>", bot_id="B1")
    eventually(lambda: slack.is_heard)
    rig.after()
    assert (rig.paid, posted(pull)) == (1, [pull.head])
    assert slack.reactions == {brief: {"x"}, full: {"x"}, other: {"fast_forward"}}
    said = {each["thread_ts"]: "".join(e["text"] for e in elements(each)) for each in slack.replies}
    assert len(slack.replies) == len(said) == 3
    assert "blocking, 1 finding" in said[brief] and "\n" not in said[brief]
    assert "100 times too high" in said["1.5"] and "Ask <!channel> & see" in said["1.5"]
    assert "not in `watch.repos`" in said[other]
    for each in slack.replies:  # In a block, only a link element links.
        assert "<" not in each["text"] and (each["mrkdwn"], each["parse"]) == (False, "none")
        assert all(e["type"] == "text" or e["url"].startswith(rig.hub.url) for e in elements(each))


def test_a_message_to_a_watch_that_is_down_and_an_answer_that_fails_are_not_lost(rig, slack):
    pull = rig.open()
    rig.start()
    rig.stop()
    asked = slack.say(f"<{pull.url}>", "C2", deliver=False)
    slack.errors["chat.postMessage"] = ["fatal_error", "ratelimited"]
    rig.start()
    assert (rig.states, slack.replies) == (["finished"], [])
    assert slack.reactions == {asked: {"hourglass_flowing_sand"}}
    rig.after(290)
    assert slack.replies == []
    rig.after(11)  # This one lands, though Slack reports an error.
    assert (len(slack.replies), slack.reactions) == (1, {asked: {"hourglass_flowing_sand"}})
    rig.start()
    rig.after()
    assert (len(slack.replies), slack.reactions, posted(pull)) == (1, {asked: {"x"}}, [])


def test_a_watch_that_is_killed_before_each_write_answers_and_posts_once(rig, slack):
    hooks = {"finished": "cat >> events"}
    rig.configure({"mode": "request"}, slack={"channels": ["C1"]}, hooks=hooks)
    pull = rig.open()
    rig.start()
    rig.stop()
    asked = slack.say(f"<{pull.url}>", deliver=False)
    deaths = kills("watch", "--once")
    assert all(any(f"SET {column}" in each for each in deaths) for column in ("published", "told"))
    assert whole_history() and (rig.states, posted(pull)) == (["finished"], [pull.head])
    assert (len(slack.replies), slack.reactions) == (1, {asked: {"x"}})
    events = (config_home() / "events").read_text().splitlines()
    assert len({json.loads(line)["id"] for line in events}) == 1 < len(events)

    with rig.context() as context:
        [ask], [run] = (
            context.queue.requests(1),
            context.history.runs(Filter(outcomes=("complete",))),
        )
        review = context.history.review(run.id)
    assert run.published == rig.jobs[0].published and rig.jobs[0].reason == ""
    long = replace(review, findings=[replace(review.findings[0], why="🐛" * 200)] * 50)
    answer = answer_of(ask, rig.jobs[0], long, "full", "marker")
    assert len(json.dumps(answer["blocks"])) < 13_000 and "is cut" in elements(answer)[-1]["text"]


def test_what_keeps_slack_from_being_heard_is_a_problem(rig, slack, refusing_address):
    slack.socket_url = refusing_address.replace("http", "ws")
    slack.errors["conversations.history"] = ["not_in_channel"]
    rig.start()
    socket, channel = rig.status.problems
    assert "WebSocket cannot be opened" in socket and "Invite the app" in channel


def test_a_channel_that_returns_is_not_read_back(rig, slack):
    rig.start()
    rig.configure(slack={"channels": ["C2"]})
    rig.start()
    slack.say(f"<{rig.open(None, draft=True).url}>", deliver=False)
    rig.configure(slack={"channels": ["C1"]})
    rig.start()
    assert (rig.jobs, slack.replies) == ([], [])


@pytest.mark.parametrize(
    ("variable", "token"), [("APP", "xapp-revoked"), ("BOT", "xapp-swapped"), ("BOT", "xoxb-cut…")]
)
def test_a_bad_token_stops_the_watch(rig, slack, monkeypatch, variable, token):
    monkeypatch.setenv(f"SLACK_{variable}_TOKEN", token)
    with pytest.raises(UserError, match=f"SLACK_{variable}_TOKEN") as raised:
        rig.start()
    assert token not in str(raised.value) + rig.log
