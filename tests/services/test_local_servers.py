"""Real Ollama and llama.cpp with a tiny model. It tests the protocol: its answers are nonsense."""

import subprocess
from typing import Literal

import pytest
from pydantic import BaseModel

from revgraph.agent.loop.conversation import CallResult, ChatExchange, ModelConversation
from revgraph.agent.model import (
    BadAnswer,
    Budget,
    BudgetTracker,
    ContextOverflow,
    NotLoggedIn,
    NoTools,
    Task,
    UnknownModel,
)
from revgraph.agent.providers.api.openai import OpenAI
from revgraph.agent.providers.discovery import free_options
from revgraph.agent.settings import ModelSettings
from support.model_server import ModelServer, call
from support.model_tasks import Shelf, model_from
from support.services import free_port, installed, serving

pytestmark = pytest.mark.services

WITH_TOOLS = '''FROM plain
TEMPLATE """{{ if .Tools }}Functions: {{ json .Tools }}
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", \
"arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''
LONG = "one two three four " * 1500


class Sky(BaseModel):
    colour: Literal["blue", "green"]


def question(tools=None, prompt="What colour is the sky?"):
    return Task("Be brief.", prompt, tools, Sky, Budget(steps=2, seconds=240))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def ollama(folder, offline):
    program, host = installed("ollama", "env/bin/ollama"), f"127.0.0.1:{free_port()}"
    variables = {"OLLAMA_HOST": host, "OLLAMA_MODELS": str(folder), "OLLAMA_NO_CLOUD": "1"}
    with serving([program, "serve"], folder, f"http://{host}", **variables):
        plain = f"FROM {installed('smollm2', 'weights')}"
        for name, recipe in (("plain", plain), ("tooled", WITH_TOOLS)):
            (folder / "Modelfile").write_text(recipe)
            environment = variables | {"HOME": str(folder)}
            subprocess.run([program, "create", name], cwd=folder, env=environment, check=True)
        yield host


@pytest.fixture(scope="module")
def llama(ollama, folder):
    weights = max((folder / "blobs").iterdir(), key=lambda blob: blob.stat().st_size)
    port, program = free_port(), installed("llama.cpp", "env/bin/llama-server")
    command = [program, "-m", weights, "--alias", "smol", "--port", port, "--api-key", "dummy-key"]
    command += ["--host", "127.0.0.1", "-c", 2048, "-np", 1, "-t", 1, "--jinja", "--offline"]
    with serving(command, folder, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(params=["ollama", "openai", "responses", "anthropic"])
def model(request, monkeypatch):
    small = {"max_output": 48}
    if request.param == "ollama":
        monkeypatch.setenv("OLLAMA_HOST", request.getfixturevalue("ollama"))
        exact = {"options": {"temperature": 0, "num_thread": 1}}
        return model_from(model="ollama/tooled", context_window=2048, request=exact, **small)
    monkeypatch.setenv("LLAMA_KEY", "dummy-key")
    url = request.getfixturevalue("llama")
    endpoint = {"provider": request.param, "base_url": url, "api_key_env": "LLAMA_KEY"}
    if request.param == "responses":
        monkeypatch.setattr(OpenAI, "hosted_url", url)
        endpoint["provider"] = "openai"
    return model_from(
        provider="gpu", endpoints={"gpu": endpoint}, request={"temperature": 0}, **small
    )


# llama.cpp takes a schema on its OpenAI side only, and without one this model writes prose.
enforcing = pytest.mark.parametrize("model", ["ollama", "openai"], indirect=True)


@pytest.mark.parametrize("model", ["anthropic"], indirect=True)
def test_a_server_that_ignores_the_schema_gives_an_error(model):
    with pytest.raises(BadAnswer, match="no usable answer") as raised:
        model.run(question())
    assert raised.value.usage.output > 0


@enforcing
def test_the_answer_fits_the_schema(model):
    reply = model.run(question())
    assert reply.answer.colour in ("blue", "green")
    assert reply.model in ("ollama/tooled", "gpu/smol")
    assert reply.usage.input > 20 and reply.usage.output > 0


@enforcing
def test_a_model_that_ignores_its_tools_is_not_taken_to_be_done(model):
    assert model.run(question(Shelf())).exhausted in ("steps", "attempts")


def test_a_history_of_calls_and_results_is_accepted(model):
    """The tiny model makes no calls, so the first reply is one that a scripted model gave."""
    with ModelServer([call("read", path="sky.txt")]) as server:
        scripted = model_from(**server.settings(model.endpoint.provider))
        if model.url == model.hosted_url:
            scripted.refused.add("chat")
        talk = ModelConversation("Be brief.", "What colour is the sky?", Shelf().specs)
        turn = scripted.send(talk, BudgetTracker(Budget()))
    model.window()
    counts = []
    for text in ("blue", "The sky is blue. " * 20):
        talk.exchanges = [ChatExchange(turn, [CallResult(turn.calls[0], text)])]
        counts.append(model.send(talk, BudgetTracker(Budget())).usage.input)
    assert counts[1] > counts[0] + 80


def test_a_prompt_that_does_not_fit_is_refused_and_not_cut(model):
    with pytest.raises(ContextOverflow):
        model.run(question(prompt=LONG))


def test_the_context_is_sized_from_the_model(ollama, llama):
    assert model_from(provider="ollama", model="plain", base_url=ollama).window() == 8192
    assert model_from(provider="openai", model="smol", base_url=llama).window() == 2048


def test_ollama_is_not_used_where_it_would_cut_requests(ollama):
    with pytest.raises(ContextOverflow, match="provider ollama"):
        model_from(provider="openai", model="plain", base_url=f"http://{ollama}/v1").window()


def test_ollama_tells_which_models_can_review(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    monkeypatch.setenv("PATH", "")
    assert [offer.model for offer in free_options(ModelSettings())] == ["tooled:latest"]
    with pytest.raises(NoTools):
        model_from(model="ollama/plain").run(question(Shelf()))
    with pytest.raises(UnknownModel, match="ollama pull absent"):
        model_from(model="ollama/absent").run(question())


def test_llama_cpp_refuses_a_request_without_its_key(llama):
    with pytest.raises(NotLoggedIn, match="api_key_env"):
        model_from(provider="openai", model="smol", base_url=llama).run(question())
