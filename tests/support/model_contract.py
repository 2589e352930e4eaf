"""What every provider must do. A test class derives from `Contract` and gives a `connect` fixture:
a function from a ModelServer, and further settings, to a model that talks to it."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from revgraph.agent.model import (
    BadAnswer,
    Cancelled,
    ContextOverflow,
    ModelError,
    ModelRateLimited,
    NotLoggedIn,
    OutOfBudget,
    Truncated,
    UnknownModel,
    Unreachable,
)
from support.model_server import Fail, ModelServer, Say, answer, call
from support.model_tasks import FOUND, Shelf, task

NOW = {"retry-after": "0"}
TOO_LONG = "prompt is too long: 250000 tokens > 200000 maximum context length"
LONG_PROMPT = "".join(f"+{n}|     total = price(item, {n}) * count\n" for n in range(1800))


def submitting(request, text, stop=""):
    """Sends the text as the answer, in whichever way the request asks for."""
    tools = [name for name in ("submit", "StructuredOutput") if name in request.tools]
    return Say(calls=[(tools[0], text)], stop=stop) if tools else Say(text, stop=stop)


def reading_for_ever():
    """A model that answers only when it is told that there are no more tools."""
    numbers = itertools.count()
    return lambda request: (
        answer(FOUND) if "No more tools" in request.text else call("read", path=f"{next(numbers)}")
    )


class Contract:
    def test_tools_are_called_and_the_answer_comes_with_its_usage(self, connect):
        shelf = Shelf(6)
        script = [call("read", path="é") + call("read", path="b") + call("read"), answer(FOUND)]
        with ModelServer(script) as server:
            reply = connect(server).run(task(shelf, prompt="/review «this» change"))
        first, second = server.requests
        assert "You review code." in first.system
        assert "/review «this» change" in first.prompt
        sent = "\n".join(second.results)
        assert "<é><é>" in sent and "<b><b>" in sent
        # Claude Code lists the results of parallel calls as they come in.
        assert ["path" in each for each in second.results].count(True) == 1
        assert reply.answer.model_dump() == FOUND
        assert (reply.usage.input, reply.usage.output) == (200, 20)
        assert reply.usage.cached == 80
        assert "/scripted" in reply.model
        assert (reply.exhausted, reply.tools) == ("", shelf)

    def test_a_task_without_tools_takes_one_request(self, connect):
        with ModelServer([answer(FOUND)]) as server:
            assert connect(server).run(task()).answer.model_dump() == FOUND
        assert len(server.requests) == 1

    def test_an_answer_may_come_as_fenced_json(self, connect):
        with ModelServer(lambda _: Say(f"Done.\n```json\n{json.dumps(FOUND)}\n```")) as server:
            assert connect(server).run(task(Shelf())).answer.model_dump() == FOUND

    def test_a_repeated_call_is_answered_briefly(self, connect):
        shelf = Shelf(3000)
        with ModelServer([call("read", path="a"), call("read", path="a"), answer(FOUND)]) as server:
            connect(server).run(task(shelf))
        assert len(shelf.given) == 1
        assert "same call before" in server.requests[2].results[1]

    def test_what_the_tools_gave_out_reached_the_model_whole(self, connect):
        shelf = Shelf(100_000)
        many = sum((call("read", path=f"file {n} 漢字") for n in range(12)), Say())
        with ModelServer([many, answer(FOUND)]) as server:
            connect(server).run(task(shelf))
        assert len(shelf.given) >= 4
        sent = "\n".join(server.requests[1].results)
        assert [len(text) for text in shelf.given if text not in sent] == []

    def test_running_out_of_steps_gives_what_was_found(self, connect):
        with ModelServer(reading_for_ever()) as server:
            reply = connect(server).run(task(Shelf(), steps=1))
        assert (reply.answer.model_dump(), reply.exhausted) == (FOUND, "steps")

    def test_a_model_that_never_stops_calling_fails(self, connect):
        insisting = call("read", path="a") + call("read", path="b") + call("read", path="c")
        with ModelServer(lambda _: insisting) as server, pytest.raises((BadAnswer, OutOfBudget)):
            connect(server).run(task(Shelf(), steps=1))

    @pytest.mark.parametrize(
        "said",
        [
            Say("Looks good to me!"),
            Say(""),
            Say('{"unrelated": 1}'),
            Say('{"bugs": []}', stop="length"),
            answer(bugs=[{"title": "Nowhere", "line": 0}]),
        ],
        ids=["prose", "nothing", "other json", "cut off", "against the schema"],
    )
    def test_a_bad_answer_is_never_an_empty_success(self, connect, said):
        with ModelServer(lambda _: said) as server, pytest.raises(BadAnswer):
            connect(server).run(task(Shelf()))

    @pytest.mark.parametrize(
        "first",
        [
            lambda request: submitting(request, json.dumps(FOUND)[:-3] + ",,}"),
            lambda request: submitting(request, json.dumps(FOUND)[:-3], stop="length"),
            answer(bugs=[], problems=FOUND["bugs"]),
            answer(bugs=[{"title": "Nowhere", "line": 0}]),
        ],
        ids=["malformed", "cut off", "under another key", "against the schema"],
    )
    def test_what_a_refused_answer_reported_does_not_vanish(self, connect, first):
        with ModelServer([first, *[answer(bugs=[])] * 3]) as server, suppress(BadAnswer):
            assert connect(server).run(task(Shelf())).incomplete

    def test_a_server_that_read_only_a_part_of_the_request_fails(self, connect):
        long = task(Shelf(), prompt=LONG_PROMPT)
        with ModelServer(lambda _: Say(answer=FOUND, tokens=(2048, 0, 10))) as server:
            with pytest.raises(Truncated, match=r"2,048 tokens.*context_window"):
                connect(server).run(long)
            server.script = [Say(answer=FOUND, tokens=(24_000, 23_900, 10))]
            assert connect(server).run(long).usage.input == 24_000

    @pytest.mark.parametrize(
        ("failure", "kind"),
        [
            (Fail(401, "invalid key", NOW), NotLoggedIn),
            (Fail(429, "slow down", NOW), ModelRateLimited),
            (Fail(500, "it broke", NOW), Unreachable),
            (Fail(404, "model: scripted was not found", NOW), UnknownModel),
            (Fail(400, TOO_LONG), ContextOverflow),
        ],
        ids=lambda value: getattr(value, "__name__", ""),
    )
    def test_failures_are_told_apart(self, connect, failure, kind):
        with ModelServer(lambda _: failure) as server, pytest.raises(ModelError) as raised:
            connect(server).run(task(Shelf()))
        assert type(raised.value) is kind, raised.value
        assert "/scripted: " in str(raised.value)

    def test_a_passing_failure_is_retried(self, connect):
        with ModelServer([Fail(503, "busy", NOW), answer(FOUND)]) as server:
            assert connect(server).run(task(Shelf())).answer.model_dump() == FOUND

    def test_a_silent_service_ends_with_the_budget(self, connect):
        with ModelServer() as server, pytest.raises(OutOfBudget, match="pass_budget"):
            server.script = server.hang
            connect(server).run(task(Shelf(), seconds=0.2))

    def test_closing_ends_a_run(self, connect):
        asked = threading.Event()
        with (
            ThreadPoolExecutor() as pool,
            ModelServer(lambda request: asked.set() or server.hang(request)) as server,
        ):
            model = connect(server)
            run = pool.submit(model.run, task(Shelf()))
            assert asked.wait(50)
            model.close()
            assert isinstance(run.exception(10), Cancelled)
