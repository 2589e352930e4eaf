"""The watch's answers to questions, and what becomes of its models when it ends."""

from contextlib import closing

import pytest

from revgraph.review.model_review.models import ModelRef, ReviewModels
from support.model_server import Fail, answer
from support.reviews import READ, cite
from support.watching import eventually


def answers(request):
    return answer(answer="total.", evidence=[cite()], finding="stands") if request.results else READ


@pytest.fixture
def asked(rig):
    """Gives a function that asks in the thread of a published finding, and one that reads it."""
    rig.configure(learning={"replies": True})
    pull = rig.open()
    rig.start(backfill=True)
    [watched] = rig.watch.context.watch_list

    def talk():
        return watched.forge.threads(watched.forge.pull(pull.number))[0].comments

    rig.model.script, thread = answers, talk()[0].id
    pull.answer(thread, "Who calls this?")
    return lambda text: pull.answer(thread, text), talk


def test_answers_count_towards_the_days_tokens(rig, asked):
    ask, talk = asked
    review = rig.status.tokens_last_day
    rig.configure(learning={"replies": True}, watch={"tokens_per_day": review + 1})
    rig.ahead += 301
    rig.start()
    assert len(talk()) == 3 and rig.status.tokens_last_day > review
    ask("And why?")
    rig.after(301)
    assert len(talk()) == 4 and rig.status.reviews_last_hour == 1
    assert [hold.scope for hold in rig.status.holds] == ["watch.tokens_per_day"]
    rig.after(86400)
    assert len(talk()) == 5


def test_a_usage_limit_does_not_use_up_a_questions_tries(rig, asked):
    rig.model.script = lambda request: Fail(429, "insufficient_quota", {"Retry-After": "5000"})
    for _ in range(3):
        rig.after(5001)
        assert rig.status.holds
    rig.model.script = answers
    rig.after(5001)
    assert len(asked[1]()) == 3


def test_its_end_stops_its_own_models_and_no_others(rig):
    rig.start()
    rig.model.script, _ = rig.model.hang, rig.open()
    rig.ahead += 121
    with closing(ReviewModels(rig.config, own_servers=False)) as other:
        eventually(lambda: rig.watch.step() or rig.model.requests)
        rig.stop()
        assert (rig.states, rig.status.reviews_last_hour) == (["queued"], 0)
        assert not other.model(ModelRef()).closed.is_set()


def test_the_status_follows_a_decision_on_the_pull_request(rig):
    pull = rig.open()
    rig.start(backfill=True)
    assert rig.hub.statuses[pull.head]["revgraph/review"]["state"] == "failure"
    pull.comment("/revgraph F1 rejected: intended")
    rig.ahead += 1801
    rig.start()
    assert (rig.hub.statuses[pull.head]["revgraph/review"]["state"], rig.paid) == ("success", 1)
