"""From settings to models: endpoints, aliases, tiers, flags and failover."""

import pytest

from revgraph.agent.model import ModelError, NotInstalled, Usage
from revgraph.agent.providers.choose import choose_model, with_model_flags
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.config_nodes import ConfigError
from revgraph.indexer.base.errors import UsageError
from support.model_server import Fail, ModelServer, answer, call
from support.model_tasks import FOUND, Shelf, model_from, task

USUAL = """
effort: low
endpoints:
  gpu: {provider: ollama, base_url: "127.0.0.1:1", effort: medium}
  router: {provider: openai, base_url: "http://127.0.0.1:1/v1"}
models:
  quick: gpu/qwen3:8b
  deep: [{model: claude/opus, effort: max}, quick]
  circle: round
  round: circle
"""


@pytest.fixture
def config(tmp_path):
    def load(text, repository=None):
        (tmp_path / "config.yml").write_text(USUAL + text)
        files = {".revgraph/config.yml": repository and repository.encode()}
        return Config.load(tmp_path / "config.yml").for_repository("acme/shop", files.get)

    return load


@pytest.mark.parametrize(
    ("text", "flags", "name"),
    [
        ("", (), None),
        ("provider: none\nmodel: quick", (), None),
        ("provider: claude", (), "claude"),
        ("model: codex", (), "codex"),
        ("model: deep", (), "claude/opus, then gpu/qwen3:8b"),
        ("model: router/meta/llama", (), "router/meta/llama"),
        ("provider: router\nmodel: anthropic/sonnet", (), "router/anthropic/sonnet"),
        ("provider: openai\nmodel: openai/gpt-oss", (), "openai/openai/gpt-oss"),
        ("provider: ollama\nmodel: ollama/qwen3", (), "ollama/qwen3"),
        ("provider: claude", (None, "ollama/qwen3"), "ollama/qwen3"),
        ("provider: none", (None, "quick"), "gpu/qwen3:8b"),
        ("provider: ollama\nmodel: qwen3\nbase_url: gpu", ("claude",), "claude"),
        ("provider: ollama\nmodel: qwen3", ("ollama",), "ollama/qwen3"),
        ("model: qwen3", ("ollama",), "ollama/qwen3"),
        ("model: deep\ntier: deep\nworker: claude/haiku", ("gpu",), "gpu"),
        ("model: deep", ("none",), None),
    ],
)
def test_which_model_is_meant(config, monkeypatch, text, flags, name):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a key names no provider")
    model = choose_model(with_model_flags(config(text), *(*flags, None, None, None)[:3]))
    assert (model and model.name) == name
    assert not hasattr(model, "worker")


def test_the_most_particular_effort_wins(config):
    members = choose_model(config("model: deep")).members
    assert [member.endpoint.effort for member in members] == ["max", "medium"]
    assert choose_model(config("model: codex")).endpoint.effort == "low"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("provider: olama", "no provider 'olama'.*ollama"),
        ("model: qwen3", "PROVIDER/MODEL"),
        ("model: circle", "circle -> round -> circle"),
        ("model: openai/x\nbase_url: http://127.0.0.1:1", "which provider is at"),
        ("provider: claude\nbase_url: http://127.0.0.1:1", "would send your claude login"),
    ],
)
def test_a_mistake_is_explained(config, text, words):
    with pytest.raises(UsageError, match=words):
        choose_model(config(text))


def test_a_repository_picks_only_among_the_users_aliases(config):
    assert choose_model(config("provider: codex", "tier: quick")).name == "gpu/qwen3:8b"
    assert choose_model(config("provider: codex", "tier: claude/opus")).name == "codex"
    assert choose_model(config("provider: codex"), tier="anthropic/x").name == "codex"
    assert choose_model(config("", "tier: quick")) is None


@pytest.mark.parametrize(
    "text",
    [
        "provider: openai",
        "model: quick",
        "worker: quick",
        "base_url: http://127.0.0.1:1",
        "endpoints: {claude: {provider: claude, command: sh}}",
        "models: {quick: claude}",
        "mcp_servers: {x: {command: sh, tools: a}}",
        "request: {model: other}",
        "review_budget: {steps: 9000}",
    ],
)
def test_a_repository_chooses_no_provider_endpoint_or_command(config, text):
    with pytest.raises(ConfigError, match="a repository cannot set"):
        choose_model(config("provider: codex", text))


def chain_of(*servers):
    endpoints = {f"e{n}": {"provider": "openai", "base_url": s.url} for n, s in enumerate(servers)}
    members = [f"{name}/scripted" for name in endpoints]
    return model_from(model="all", models={"all": members}, endpoints=endpoints)


def test_the_next_model_takes_over_with_nothing_read():
    with (
        ModelServer([call("read", path="lost"), Fail(402)]) as first,
        ModelServer(
            [call("read", path="kept"), answer(FOUND), answer(FOUND)], window=8192
        ) as second,
    ):
        model, events = chain_of(first, second), []
        assert model.prompt_room() < 8192 * 3
        reply = model.run(task(Shelf()), events.append)
        model.run(task(Shelf()))
    assert [read.path for read in reply.tools.ledger.reads] == ["kept"]
    assert (reply.model, reply.usage) == ("e1/scripted-1", Usage(300, 120, 30))
    assert ["e0/scripted" in event.message for event in events if event.warning] == [True]
    assert len(first.requests) == 2  # A plan that is used up is not asked again.


def test_when_all_fail_the_error_tells_of_each():
    with (
        ModelServer([call("read", path="a"), Fail(401, "who?")]) as first,
        ModelServer([Fail(400, "what?")]) as second,
        pytest.raises(ModelError, match=r"e0/scripted: who.*\ne1/scripted: what") as raised,
    ):
        chain_of(first, second).run(task(Shelf()))
    assert raised.value.usage.input == 100


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_program_that_is_missing_comes_with_its_install_command(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NotInstalled, match=f"npm install -g .*{name}"):
        model_from(provider=name).run(task(Shelf()))
