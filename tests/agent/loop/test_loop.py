"""Our own tool loop, beyond what the contract asks of every provider."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from revgraph.agent import model as model_module
from revgraph.agent.loop.conversation import DROPPED
from revgraph.agent.model import (
    BadAnswer,
    Budget,
    BudgetTracker,
    ContextOverflow,
    OutOfBudget,
    Usage,
)
from support.model_contract import TOO_LONG, reading_for_ever
from support.model_server import Fail, ModelServer, Say, answer, call
from support.model_tasks import FOUND, Shelf, model_from, task
from support.reviews import READ, claim, make_shop, report, ruling


def play(script, job=None, provider="openai", window=128_000, **settings):
    with ModelServer(script, window=window) as server:
        model = model_from(**server.settings(provider), **settings)
        return model.run(job or task(Shelf())), server.requests


def test_the_calls_of_one_step_run_side_by_side():
    class Meeting(Shelf):
        barrier = threading.Barrier(2, timeout=10)

        def call(self, *arguments):
            self.barrier.wait()
            return super().call(*arguments)

    _, requests = play(
        [call("read", path="a") + call("read", path="b"), answer(FOUND)], task(Meeting(3))
    )
    assert requests[1].results == ["<a>", "<b>"]


def test_each_request_extends_the_last_so_that_caches_hit():
    _, requests = play([call("read", path="a"), call("read", path="b"), answer(FOUND)])
    for earlier, later in itertools.pairwise(request.body for request in requests):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]


def test_arguments_that_are_not_json_get_an_error_and_are_not_replayed():
    _, requests = play([Say(calls=[("read", '{"path": "a')]), answer(FOUND)])
    assert requests[1].results == ["The arguments must be one valid JSON object."]
    assert requests[1].body["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_an_answer_against_the_schema_is_sent_back_with_the_fault():
    reply, requests = play([answer(bugs=[{"line": 2}]), answer(FOUND)])
    assert requests[1].results == ["Not accepted: bugs.0.title: Field required"]
    assert (reply.answer.model_dump(), reply.exhausted) == (FOUND, "")


def test_calls_beside_the_answer_are_not_run():
    reply, _ = play([call("read", path="a") + call("submit", **FOUND)])
    assert reply.tools.given == []


def test_of_two_different_answers_neither_is_taken():
    two = f'```json\n{{"bugs": []}}\n```\n```json\n{json.dumps(FOUND)}\n```'
    for said in (call("submit", bugs=[]) + call("submit", **FOUND), Say(two)):
        reply, requests = play([said, answer(FOUND)])
        assert (reply.answer.model_dump(), len(requests)) == (FOUND, 2)


@pytest.mark.parametrize("wrapping", ["{}", "<think>Hm.</think><tool_call>[{}]</tool_call>"])
def test_a_call_written_as_text_is_run(wrapping):
    written = wrapping.format('{"name": "read", "arguments": {"path": "a"}}')
    _, requests = play([Say(written), answer(FOUND)], provider="ollama")
    assert requests[1].body["messages"][-1]["content"].startswith("Result of read:\n<a>")


def test_a_model_that_only_talks_is_reminded_and_then_held_to_the_schema():
    reply, requests = play([Say("Let me see."), Say("Fine."), answer(bugs=[])])
    assert "submit" in requests[1].body["messages"][-1]["content"]
    assert "tools" not in requests[2].body
    assert requests[2].body["response_format"]["json_schema"]["strict"]
    assert reply.exhausted == "attempts"


def test_a_model_that_goes_in_circles_is_stopped():
    script = [call("read", path="a")] * 4 + [answer(FOUND)]
    assert play(script)[0].exhausted == "attempts"


def test_a_cut_off_call_is_not_run_and_the_model_is_told():
    reply, requests = play([Say(calls=[("read", {"path": "a"})], stop="length"), answer(FOUND)])
    assert reply.tools.given == []
    assert "cut off" in requests[1].body["messages"][-1]["content"]


def test_a_failure_carries_what_was_spent():
    with pytest.raises(BadAnswer) as raised:
        play(lambda _: Say("Hm."))
    assert raised.value.usage == Usage(400, 160, 40)


def test_a_small_context_folds_old_results_and_the_review_goes_on():
    shelf = Shelf(50_000)
    script = [call("read", path=f"{n}") + call("read", path=f"{n}b") for n in range(10)]
    script += [call("read", path="0"), answer(FOUND)]
    reply, requests = play(script, task(shelf, prompt="x" * 4000), "ollama", window=8192)
    assert reply.exhausted == ""
    assert requests[0].body["options"]["num_ctx"] == 8192
    assert max(len(json.dumps(request.body["messages"])) for request in requests) < 8192 * 3
    assert requests[-1].results[0] == DROPPED
    assert requests[-1].results[-1].startswith("<0>")  # A folded result may be asked for again.
    sent = {result for request in requests for result in request.results}
    assert len(shelf.given) == 21 and set(shelf.given) <= sent


def test_with_no_room_no_tool_runs():
    job = task(Shelf(), prompt="x" * 8000)
    reply, _ = play([call("read", path="a"), answer(FOUND)], job, window=4096)
    assert (reply.exhausted, reply.tools.given) == ("context", [])


def test_an_overflow_folds_only_what_the_model_has_seen():
    reads = [call("read", path="a"), call("read", path="b")]
    _, requests = play([*reads, Fail(400, TOO_LONG), answer(FOUND)], task(Shelf(3000)))
    assert requests[-1].results == [DROPPED, "<b>" * 1000]
    with pytest.raises(ContextOverflow, match="context_window"):
        play([reads[0], Fail(400, TOO_LONG)], task(Shelf(3000)))


def test_the_token_budget_leaves_cached_input_out():
    reply, requests = play(reading_for_ever(), task(Shelf(), tokens=200))
    assert (reply.exhausted, len(requests)) == ("tokens", 4)


@pytest.mark.parametrize(("pace", "steps"), [(5, 10), (25, 1)])
def test_time_is_kept_for_the_answer(monkeypatch, pace, steps):
    class Clock:
        now = 0

        @classmethod
        def monotonic(cls):
            return cls.now

    def slowly(request, step=reading_for_ever()):  # noqa: B008
        Clock.now += pace
        return step(request)

    monkeypatch.setattr(model_module, "time", Clock)
    reply, requests = play(slowly, task(Shelf(), seconds=60))
    assert (reply.exhausted, len(requests)) == ("time", steps + 1)


def test_passes_share_the_budget_of_their_review():
    review = BudgetTracker(Budget(steps=3))
    with ModelServer(reading_for_ever()) as server:
        model = model_from(**server.settings())
        assert model.run(task(Shelf(), tracker=review)).exhausted == "steps"
        with pytest.raises(OutOfBudget, match="review_budget"):
            model.run(task(Shelf(), tracker=review))
    assert (len(server.requests), review.usage.input) == (4, 400)


def test_a_lane_holds_passes_back_while_other_providers_go_on():
    free, waiting, arrived = threading.Event(), threading.Event(), threading.Event()

    def held(_):
        arrived.set()
        assert free.wait(10)
        return answer(FOUND)

    with (
        ModelServer(held) as slow,
        ModelServer([answer(FOUND)]) as other,
        ThreadPoolExecutor() as pool,
    ):
        first = pool.submit(model_from(**slow.settings("ollama")).run, task())
        assert arrived.wait(10)
        second = pool.submit(
            model_from(**slow.settings("ollama")).run,
            task(),
            lambda event: "waiting for ollama" in event.message and waiting.set(),
        )
        assert waiting.wait(10)
        assert model_from(**other.settings()).run(task()).answer.bugs
        assert len(slow.requests) == 1
        free.set()
        assert first.result().answer == second.result().answer


def test_a_whole_review_fits_a_context_of_8192_tokens(revgraph, tmp_path):
    shop = make_shop(tmp_path / "shop")
    script = [READ, report(claim()), READ, answer(rulings=[ruling()])]
    with ModelServer(script, window=8192) as server:
        run = revgraph("review", "--format", "json", *server.flags("ollama"), cwd=shop.path)
    assert (run.json["outcome"], run.json["verdict"]) == ("complete", "blocking"), run.stdout
    assert max(len(request.text) for request in server.requests) < 6144 * 3
