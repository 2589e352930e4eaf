"""Streamed replies: how they are put together, and what happens when they stall or break off."""

import json
import socket
import threading
from contextlib import contextmanager

import pytest

from revgraph.agent.model import ModelRateLimited, OutOfBudget, Unreachable
from revgraph.agent.providers.api import base
from support.model_server import Fail, ModelServer, Say, answer
from support.model_tasks import FOUND, Shelf, as_openai_itself, model_from, task

EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(base.HttpProvider, "_sleep", lambda *_: None)


def streamed(*events):
    return Fail(200, "".join(f"data: {json.dumps(e)}\r\n\r\n" for e in events).encode(), EVENTS)


def deltas(*pieces):
    ending = {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}
    return streamed(*({"choices": [{"delta": piece}]} for piece in pieces), ending)


@pytest.mark.parametrize("provider", ["openai", "responses", "anthropic", "gemini", "ollama"])
def test_a_stream_that_breaks_off_is_asked_for_again(provider, monkeypatch):
    with ModelServer([Say(answer={"bugs": []}, events_kept=1), answer(FOUND)]) as server:
        settings = server.settings(provider)
        if provider == "responses":
            settings = as_openai_itself(monkeypatch, server)
        reply = model_from(**settings).run(task())
    assert reply.answer.model_dump() == FOUND and reply.usage.input == 100
    assert server.requests[0].body == server.requests[1].body and server.requests[1].events


def test_an_error_in_the_middle_of_a_stream_is_named():
    start = {"type": "message_start", "message": {"content": []}}
    error = {"type": "error", "error": {"type": "rate_limit_error", "message": "Too fast"}}
    with ModelServer(lambda _: streamed(start, error)) as server:
        model = model_from(**server.settings("anthropic"))
        with pytest.raises(ModelRateLimited, match="Too fast"):
            model.run(task())


def test_calls_and_thinking_are_put_together_however_a_server_numbers_them():
    def read(name, arguments, **more):
        return {
            "tool_calls": [
                {"id": name, "function": {"name": "read", "arguments": arguments}} | more
            ]
        }

    thought = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    first = deltas(
        {"reasoning_details": [thought | {"text": "Let me "}]},
        {"reasoning_details": [thought | {"text": "look.", "signature": "s"}]},
        read("one", '{"path":', index=0),
        read("one", ' "a"}', index=0),
        read("two", '{"path": "b"}', index=0),
        read("three", '{"path": "c"}'),
        read("", '{"path": "d"}'),
        read("", ""),
    )
    with ModelServer([first, answer(FOUND)]) as server:
        reply = model_from(**server.settings()).run(task(Shelf()))
    assert sorted(each.path for each in reply.tools.ledger.reads) == ["a", "b", "c", "d"]
    sent_back = server.requests[1].body["messages"][2]["reasoning_details"]
    assert sent_back == [thought | {"text": "Let me look.", "signature": "s"}]


def test_a_service_that_will_not_stream_is_asked_without():
    refusals = [Fail(422, "stream_options: not permitted"), Fail(400, "Verify to stream this")]
    with ModelServer([*refusals, answer(FOUND)]) as server:
        model_from(**server.settings()).run(task())
    asked = [sorted(r.body.keys() & {"stream", "stream_options"}) for r in server.requests]
    assert asked == [["stream", "stream_options"], ["stream"], []]


def test_a_gateway_whose_streams_never_end_properly_is_asked_without():
    def reply(request):
        unfinished = streamed({"choices": [{"delta": {"content": json.dumps(FOUND)}}]})
        return unfinished if request.body.get("stream") else answer(FOUND)

    with ModelServer(reply) as server:
        model = model_from(**server.settings())
        assert [model.run(task()).answer.model_dump() for _ in range(2)] == [FOUND, FOUND]
    assert len(server.requests) == base.ATTEMPTS + 2


@pytest.mark.parametrize("media_type", ["text/event-stream", "text/plain", "application/json"])
def test_a_stream_needs_neither_its_media_type_nor_its_last_blank_line(media_type):
    chunk = {"choices": [{"delta": {"content": json.dumps(FOUND)}, "finish_reason": "stop"}]}
    reply = Fail(200, f"data: {json.dumps(chunk)}\n".encode(), {"Content-Type": media_type})
    with ModelServer([reply]) as server:
        assert model_from(**server.settings()).run(task()).answer.model_dump() == FOUND


@contextmanager
def stalling_server(start):
    """Sends `start` to each client, and then nothing."""
    clients = []

    def serve():
        try:
            while True:
                clients.append(listener.accept()[0])
                clients[-1].sendall(start)
        except OSError:
            return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", clients
        listener.shutdown(socket.SHUT_RDWR)
    for client in clients:
        client.close()


def test_a_stream_that_goes_silent_is_given_up(monkeypatch):
    monkeypatch.setattr(base, "LONGEST_SILENCE", 0.01)
    start = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n: working\n\n"
    with stalling_server(start) as (url, clients), pytest.raises(Unreachable, match="sent nothing"):
        model_from(provider="anthropic", model="x", base_url=url).run(task())
    assert len(clients) == base.ATTEMPTS


def test_a_server_that_has_not_begun_to_answer_gets_all_of_the_budget(monkeypatch):
    monkeypatch.setattr(base, "LONGEST_SILENCE", 0.01)
    with stalling_server(b"") as (url, clients), pytest.raises(OutOfBudget, match="sent nothing"):
        model_from(provider="anthropic", model="x", base_url=url).run(task(seconds=0.3))
    assert len(clients) == 1
