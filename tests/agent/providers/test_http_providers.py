"""Keys, retries, errors and the particulars of each HTTP provider."""

import gzip
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from revgraph.agent.model import (
    BadAnswer,
    ContextOverflow,
    ModelError,
    ModelRateLimited,
    NotLoggedIn,
    NoTools,
    Refusal,
    UnknownModel,
    Unreachable,
    UsageLimit,
)
from revgraph.agent.providers.api.anthropic import Anthropic
from revgraph.agent.providers.api.base import HttpProvider
from revgraph.indexer.base.errors import UsageError
from support.model_server import Fail, ModelServer, Say, answer, call
from support.model_tasks import FOUND, Shelf, model_from, task

KEY = "key-that-must-not-leak"
KEYED = [
    ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    ("gemini", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(HttpProvider, "_sleep", lambda _, seconds: slept.append(seconds))
    return slept


def requests_of(script, provider="openai", job=None, can=("tools",), **settings):
    with ModelServer(script, can=can) as server:
        model_from(**server.settings(provider), **settings).run(job or task(Shelf()))
    return server.requests


@pytest.mark.parametrize(("provider", "key", "address"), KEYED)
def test_a_key_goes_only_to_the_address_paired_with_it(monkeypatch, provider, key, address):
    monkeypatch.setenv(key, f"{KEY}\n")
    with ModelServer(lambda _: answer(FOUND)) as paired, ModelServer([answer(FOUND)]) as other:
        monkeypatch.setenv(address, paired.settings(provider)["base_url"])
        model_from(provider=provider, model="scripted").run(task())
        model_from(**other.settings(provider)).run(task())
    assert KEY in str(paired.requests[0].headers)
    assert KEY not in str(other.headers)


def test_an_endpoints_key_does_not_follow_another_address_or_a_redirect(monkeypatch):
    monkeypatch.setenv("GPU_KEY", KEY)
    monkeypatch.setenv("OLLAMA_API_KEY", KEY)
    with ModelServer(lambda _: answer(FOUND)) as other:
        moved = Fail(307, "moved", {"Location": f"{other.url}/chat/completions"})
        with ModelServer([moved]) as own:
            gpu = {"gpu": {"provider": "openai", "base_url": own.url, "api_key_env": "GPU_KEY"}}
            with pytest.raises(Unreachable, match=f"redirects to {other.url}"):
                model_from(model="gpu/scripted", endpoints=gpu).run(task())
        model_from(provider="gpu", endpoints=gpu, base_url=other.url).run(task())
        model_from(**other.settings("ollama")).run(task())
    assert own.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(other.headers)


def test_a_reply_is_unpacked_once_and_refused_past_the_limit():
    packed = {"Content-Encoding": "gzip"}
    small = Fail(404, gzip.compress(b'{"error": "no such model here"}'), packed)
    huge = Fail(200, gzip.compress(b" " * (65 << 20)), packed)
    with ModelServer([small, huge]) as server:
        for expected in ("no such model here", "more than 64 MiB"):
            with pytest.raises(ModelError, match=expected):
                model_from(**server.settings("anthropic")).run(task())


def test_a_missing_key_is_named_before_any_request():
    with ModelServer() as server, pytest.raises(NotLoggedIn, match="Set GPU_KEY"):
        gpu = {"provider": "openai", "base_url": server.url, "api_key_env": "GPU_KEY"}
        model_from(model="gpu/x", endpoints={"gpu": gpu}).run(task())
    assert server.headers == []


def test_an_error_shows_no_key_password_or_escape(monkeypatch, refusing_address):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer([Fail(401, f"\x1b[2Jbad key {KEY}")]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for settings in ({}, {"base_url": refusing_address.replace("//", f"//me:{KEY}2@")}):
            with pytest.raises(ModelError) as raised:
                model_from(provider="openai", model="x", **settings).run(task())
            assert KEY not in str(raised.value) and "\x1b" not in str(raised.value)


def test_it_waits_as_the_service_directs(waits):
    in_body = {"error": {"message": "quota", "details": [{"retryDelay": "9s"}]}}
    script = [Fail(429, "slow", {"Retry-After": 7}), Fail(429, in_body), Fail(529), Say("Hm.")]
    precise = {"Retry-After": 1, "retry-after-ms": 250, "x-should-retry": "true"}
    requests_of([*script, Fail(400, "later", precise), answer(FOUND)])
    assert waits[:2] == [7, 9] and 4 <= waits[2] < 5 and waits[3] == 0.25


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ({"error": {"code": "server_error", "message": "Broke"}}, Unreachable, ": Broke. Try"),
        (
            {"error": {"code": "rate_limit_exceeded", "message": "Slow"}},
            ModelRateLimited,
            ": Slow. Try",
        ),
        (
            {"choices": [{"error": {"code": 503, "message": "No", "metadata": {"raw": "why"}}}]},
            Unreachable,
            "No: why (HTTP 503)",
        ),
    ],
)
def test_a_failure_inside_a_200_is_retried_and_given_no_status_of_ours(waits, body, kind, message):
    with pytest.raises(kind) as raised:
        requests_of(lambda _: Fail(200, body))
    assert message in str(raised.value) and len(waits) == 3


def test_a_server_that_has_answered_is_given_time_to_come_back(waits):
    with ModelServer() as server:
        model = model_from(**server.settings())
        model.check()
    with pytest.raises(Unreachable):
        model.run(task())
    assert len(waits) == 3


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        (Fail(429, "slow", {"Retry-After": 900}), ModelRateLimited, "wait of 900 s"),
        (Fail(429, {"error": {"code": "insufficient_quota"}}), UsageLimit, "insufficient_quota"),
        (Fail(429, "weekly usage limit", {"Retry-After": 9000}), UsageLimit, "resets at 2"),
        (Fail(429, {"error": {"code": "project_spend_limit_exceeded"}}), UsageLimit, "spend_"),
        (
            Fail(400, "The prompt is longer than the maximum model length"),
            ContextOverflow,
            "maximum",
        ),
        (
            Fail(400, {"error": "Cannot truncate: n_keep (9) >= n_ctx (4)"}),
            ContextOverflow,
            "n_keep",
        ),
        (Fail(400, f"Bad role in {'code ' * 99} usage limit"), ModelError, "Bad role"),
        (Fail(200, {"error": "Unexpected endpoint or method."}), UnknownModel, "Check `model`"),
        (Fail(400, "Your credit balance is too low"), UsageLimit, "credit"),
        (Fail(429, "Request too large for the tokens a minute"), ContextOverflow, "context_window"),
        (Fail(400, "API key not valid."), NotLoggedIn, "api_key_env"),
        (Fail(400, {"error": "x does not support tools"}), NoTools, "can call tools"),
        (Fail(400, "Unknown field: seed"), ModelError, "`request`"),
        (Fail(500, "no", {"x-should-retry": "false"}), Unreachable, "HTTP 500"),
        (Fail(200, {"error": {"code": 402, "message": "Pay up"}}), UsageLimit, "Pay up"),
        (Fail(200, b"<html>Welcome</html>"), BadAnswer, "base_url"),
        (Fail(200, {"choices": []}), BadAnswer, "base_url"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_pass_is_not_retried(step, kind, words):
    with ModelServer([step]) as server, pytest.raises(ModelError, match=words) as raised:
        model_from(**server.settings()).run(task(Shelf()))
    chats = [request for request in server.requests if request.path.endswith("/completions")]
    assert (type(raised.value), len(chats)) == (kind, 1)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_refusal_is_told_apart(provider):
    with pytest.raises(Refusal) as raised:
        requests_of([Say('{"bugs": []}', stop="refusal")], provider)
    assert raised.value.usage.input == 100


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("anthropic", "schema_enforcement_failed"),
        ("gemini", "CONTINUATION"),
        ("gemini", "MALFORMED_FUNCTION_CALL"),
        ("gemini", "OTHER"),
        ("openai", "abort"),
    ],
)
def test_a_reply_that_did_not_end_well_is_not_taken(provider, reason):
    spoilt = Say(calls=[("submit", {"bugs": []})], stop=reason)
    assert "is lost" in requests_of([spoilt, answer(FOUND)], provider)[1].text


def test_a_server_that_is_down_is_named_with_the_way_to_start_it(refusing_address):
    with pytest.raises(Unreachable, match=f"{refusing_address}.*ollama serve"):
        model_from(model="ollama/qwen3").prompt_room()


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://x", "http://", "http://[::"])
def test_an_address_that_is_no_url_is_refused(url):
    with pytest.raises(UsageError, match="not a URL"):
        model_from(provider="openai", base_url=url)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("gpu:80", "http://gpu"),
        ("https://gpu/v1/", "https://gpu"),
        ("gpu/llm", "http://gpu:11434/llm"),
        ("::", "http://[::1]:11434"),
        ('"http://0.0.0.0:8080"', "http://127.0.0.1:8080"),
        ("ollama.com", "https://ollama.com"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert model_from(model="ollama/x").url == url


def test_a_model_need_not_be_named_where_there_is_one():
    with ModelServer([answer(FOUND)]) as server:
        model_from(provider="openai", base_url=server.url).run(task())
        assert server.requests[0].body["model"] == "scripted"
        server.models = ("a", "b")
        with pytest.raises(UnknownModel, match="It has: a, b"):
            model_from(provider="openai", base_url=server.url).run(task())


def test_fields_can_be_added_and_removed_in_the_settings():
    changes = {"shift": None, "keep_alive": "1h", "options": {"seed": 1}}
    body = requests_of([answer(FOUND)], "ollama", request=changes)[0].body
    assert "shift" not in body and body["keep_alive"] == "1h"
    assert body["options"] == {"num_ctx": 32_768, "num_predict": 8192, "seed": 1}
    assert body["truncate"] is False


def test_fields_that_an_endpoint_refuses_are_replaced():
    refusals = [Fail(400, "Use max_completion_tokens"), Fail(400, "response_format is unavailable")]
    body = requests_of([*refusals, answer(FOUND)], job=task(), max_output=500)[-1].body
    assert body["max_completion_tokens"] == 500
    assert not body.keys() & {"max_tokens", "response_format", "temperature"}
    assert '"bugs"' in body["messages"][0]["content"]


def test_ollama_is_asked_to_think_only_as_its_model_can():
    assert "think" not in requests_of([answer(FOUND)], "ollama", effort="high")[0].body
    script = [Fail(400, {"error": 'think value "high" is not supported'}), answer(FOUND)]
    requests = requests_of(script, "ollama", can=("tools", "thinking"), effort="high")
    assert [request.body["think"] for request in requests] == ["high", True]


def test_ollamas_cloud_models_are_not_offered_as_local():
    with ModelServer(models=("qwen3:8b", "gpt-oss:120b-cloud", "glm:cloud")) as server:
        assert model_from(**server.settings("ollama")).local_models_with_tools() == ["qwen3:8b"]


@pytest.mark.parametrize(
    ("provider", "refusal", "field", "instead"),
    [
        ("anthropic", '"thinking.type.disabled" is not supported', "output_config", "low"),
        ("gemini", "Thinking level MINIMAL is not supported", "generationConfig", "LOW"),
    ],
)
def test_a_model_that_must_think_is_asked_to_think_little(provider, refusal, field, instead):
    body = requests_of([Fail(400, refusal), answer(FOUND)], provider, effort="none")[1].body
    assert instead in str(body[field]) and "thinking" not in body


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_a_model_is_found_past_the_first_page_of_the_list(provider):
    with ModelServer(models=(*map(str, range(60)), "scripted")) as server:
        assert model_from(**server.settings(provider)).check().endswith("lists 61 models")


def test_a_server_that_takes_tools_only_as_responses_gets_them_so():
    with ModelServer([call("read", path="a"), answer(FOUND)]) as server:
        model_from(**server.settings() | {"model": "gpt-6"}, effort="high").run(task(Shelf()))
    first, second = server.requests
    assert second.path == "/v1/responses"
    assert (second.body["store"], second.body["reasoning"]) == (False, {"effort": "high"})
    assert second.body["input"][1:3] == first.reply["output"]
    assert not any(tool["strict"] for tool in second.body["tools"])


@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "The chatCompletion operation does not work with the specified model, x."),
        Fail(400, "The requested operation is unsupported."),
        Fail(404, "This is not a chat model."),
        Fail(405, b"Method Not Allowed"),
    ],
)
def test_any_refusal_of_chat_completions_leads_to_responses(refusal):
    requests = requests_of([refusal, call("read", path="a"), answer(FOUND)])
    assert [r.path for r in requests] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]


@pytest.mark.parametrize(
    ("api", "path"), [("chat", "chat/completions"), ("responses", "responses")]
)
def test_an_endpoint_that_names_its_api_is_asked_in_no_other(api, path):
    with ModelServer([Fail(400, "No.")]) as server, pytest.raises(ModelError, match="No"):
        gateway = {"provider": "openai", "base_url": server.url, "api": api}
        model_from(model="gateway/x", endpoints={"gateway": gateway}).run(task(Shelf()))
    assert [request.path for request in server.requests] == [f"/v1/{path}"]


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_the_final_answer_gets_past_a_gateway_to_bedrock(provider):
    def bedrock(request):
        if request.results and not request.tools:
            return Fail(400, "The toolConfig field must be defined when using toolUse blocks.")
        return call("read", path="ledger.py") if request.tools else answer(FOUND)

    last = requests_of(bedrock, provider, task(Shelf(), steps=1))[-1]
    assert "Called read" in last.text and "Result of read" in last.text and not last.results


def test_an_endpoints_headers_go_to_its_address_alone(monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", KEY)
    with ModelServer([Fail(401, f"bad {KEY}")]) as own, ModelServer([answer(FOUND)]) as other:
        headers = {"X-Team": "shop", "X-Gateway": "Bearer ${GATEWAY_KEY}"}
        endpoints = {"own": {"provider": "openai", "base_url": own.url, "headers": headers}}
        with pytest.raises(NotLoggedIn) as raised:
            model_from(model="own/x", endpoints=endpoints).run(task())
        model_from(provider="own", endpoints=endpoints, base_url=other.url).run(task())
        monkeypatch.delenv("GATEWAY_KEY")
        with pytest.raises(NotLoggedIn, match="Set GATEWAY_KEY"):
            model_from(model="own/x", endpoints=endpoints).run(task())
    sent = own.requests[0].headers
    assert (sent["x-team"], sent["x-gateway"]) == ("shop", f"Bearer {KEY}")
    assert KEY not in str(raised.value) and "x-team" not in str(other.headers)


def test_a_key_for_several_workspaces_is_sent_with_one(monkeypatch):
    def service(request):
        if "anthropic-workspace-id" in request.headers:
            return answer(FOUND)
        return Fail(400, "anthropic-workspace-id is required for this key")

    with ModelServer(service) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        with pytest.raises(NotLoggedIn, match="Set ANTHROPIC_WORKSPACE_ID"):
            model_from(model="anthropic/x").run(task())
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
        model_from(model="anthropic/x").run(task())
    assert server.requests[-1].headers["anthropic-workspace-id"] == "wrkspc_1"


def test_geminis_daily_quota_resets_at_midnight_in_california():
    details = [
        {"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]},
        {"retryDelay": "9s"},
    ]
    with pytest.raises(UsageLimit) as raised:
        requests_of([Fail(429, {"error": {"message": "quota", "details": details}})], "gemini")
    resets = datetime.fromtimestamp(round(raised.value.until), ZoneInfo("America/Los_Angeles"))
    assert (resets.hour, resets.minute) == (0, 0)


@pytest.mark.parametrize(("model", "marked"), [("anthropic/claude-x", [0, 3, 5]), ("qwen", [])])
def test_claude_behind_a_router_is_asked_to_cache(model, marked):
    with ModelServer([call("read", path="a"), call("read", path="b"), answer(FOUND)]) as server:
        model_from(**server.settings() | {"model": model}).run(task(Shelf()))
    messages = server.requests[-1].body["messages"]
    assert [n for n, each in enumerate(messages) if "cache_control" in json.dumps(each)] == marked


@pytest.mark.parametrize(
    ("owner", "loaded", "words"),
    [
        ("organization_owner", [{"config": {"context_length": 4096}}], "holds 4,096"),
        ("organization_owner", [], "Load the model"),
        ("library", [], "provider ollama"),
    ],
)
def test_a_server_that_cuts_requests_silently_is_not_taken_to_be_large(owner, loaded, words):
    lists = {
        "/v1/models": {"data": [{"id": "scripted", "owned_by": owner}]},
        "/api/v1/models": {"models": [{"key": "scripted", "loaded_instances": loaded}]},
    }
    with ModelServer() as server, pytest.raises(ContextOverflow, match=words):
        server.describe = lambda path, _: lists[path]
        model_from(**server.settings()).prompt_room()


def test_claudes_thinking_is_sent_back_until_what_it_was_signed_with_changes():
    reads = [call("read", path=name) for name in "ab"]
    script = [*reads, Fail(400, "prompt is too long"), answer(FOUND)]
    requests = requests_of(script, "anthropic", task(Shelf(3000)))
    assert [request.text.count('"signature"') for request in requests] == [0, 1, 2, 0]


@pytest.mark.parametrize(("form", "kept"), [("anthropic-claude-v1", 0), ("google-gemini-v1", 2)])
def test_only_claudes_thinking_is_dropped_behind_a_router(form, kept):
    def read(path):
        calls = [{"function": {"name": "read", "arguments": {"path": path}}}]
        message = {"tool_calls": calls, "reasoning_details": [{"format": form}]}
        return Fail(200, {"choices": [{"message": message}]})

    script = [read("a"), read("b"), Fail(400, "prompt is too long"), answer(FOUND)]
    assert requests_of(script, job=task(Shelf(3000)))[-1].text.count(form) == kept


def test_claude_is_left_room_to_think(monkeypatch):
    with ModelServer([answer(FOUND)]) as server:
        monkeypatch.setattr(Anthropic, "hosted_url", server.root)
        model_from(**server.settings("anthropic")).run(task())
    assert server.requests[0].body["max_tokens"] == 32_000


def test_a_server_that_describes_a_model_unlike_ollama_is_named():
    with ModelServer(can=7) as server, pytest.raises(BadAnswer, match="not answer like ollama"):
        model_from(**server.settings("ollama")).prompt_room()


def test_anthropic_marks_what_to_cache_within_its_limit_of_four():
    script = [call("read", path=name) for name in "abcd"]
    last = requests_of([*script, answer(FOUND)], "anthropic")[-1]
    assert last.text.count("cache_control") == 3
    assert "cache_control" in last.body["messages"][-1]["content"][-1]


def test_gemini_gets_its_signatures_back():
    requests = requests_of([call("read", path="a"), answer(FOUND)], "gemini")
    assert requests[1].body["contents"][1] == requests[0].reply["candidates"][0]["content"]


def test_a_path_that_is_not_utf8_can_be_sent():
    assert requests_of([answer(FOUND)], job=task(prompt="caf\udce9"))[0].prompt == "caf?"
