"""The real slack-sdk against a Slack on loopback."""

import pytest

from revgraph.indexer.base.errors import UserError
from support.reviews import claim, diligent
from support.slack_fake import FakeSlack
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
    pull = rig.open()
    rig.start()
    eventually(lambda: slack.sockets)
    brief = slack.say(f"Please look: <{pull.url}/files|this> <https://example.com/a/b/pull/1>")
    slack.deliver(slack.messages[0])
    full = slack.say(f"<{pull.url}>", "C2", thread_ts="1.5")
    other = slack.say(f"<{rig.hub.url}/acme/other/pull/3>")
    slack.say(f"<{pull.url}>", "C9")
    slack.say(f"<{pull.url}>", bot_id="B1")
    eventually(lambda: len(slack.acknowledged) == 6)
    rig.after()
    assert (rig.paid, posted(pull)) == (1, [pull.head])
    assert slack.reactions == {brief: {"x"}, full: {"x"}, other: {"fast_forward"}}
    said = {each["thread_ts"]: each["text"] for each in slack.replies}
    assert len(slack.replies) == len(said) == 3
    assert "*blocking*, 1 finding" in said[brief] and "\n" not in said[brief]
    assert "100 times too high" in said["1.5"] and "Ask &lt;!channel&gt; &amp; see" in said["1.5"]
    assert "https://evil" not in said["1.5"] and "not in `watch.repos`" in said[other]


def test_a_message_to_a_watch_that_is_down_and_an_answer_that_fails_are_not_lost(rig, slack):
    pull = rig.open()
    rig.start()
    rig.stop()
    asked = slack.say(f"<{pull.url}>", "C2", deliver=False)
    slack.errors["chat.postMessage"] = ["internal_error"]
    rig.start()
    assert (rig.states, slack.replies) == (["finished"], [])
    assert slack.reactions == {asked: {"hourglass_flowing_sand"}}
    rig.after()
    assert (len(slack.replies), slack.reactions, posted(pull)) == (1, {asked: {"x"}}, [])


def test_a_rejected_token_stops_the_watch(rig, slack, monkeypatch):
    monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-revoked")
    with pytest.raises(UserError, match="SLACK_APP_TOKEN"):
        rig.start()
