"""`revgraph doctor` and the first-run offer, on a PATH of stand-ins."""

import io
import shutil

import pytest

from revgraph.agent.providers.choose import choose_model
from revgraph.cli.prompts import provider_offer
from revgraph.cli.prompts.provider_offer import offer_provider
from revgraph.indexer.base.config import Config
from support.model_server import Fail, ModelServer

CLAUDE = """echo '{"loggedIn": true, "authMethod": "claude.ai"}'"""


@pytest.fixture(autouse=True)
def install(home, monkeypatch):
    (home / "bin").mkdir()
    (home / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home / "bin"))

    def install(name, script):
        (home / "bin" / name).unlink(missing_ok=True)
        (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (home / "bin" / name).chmod(0o755)

    return install


@pytest.fixture
def config_file(home):
    (home / "config").mkdir()
    return home / "config/config.yml"


def checks(run):
    return {c["name"]: f"{c['state']}: {c['detail']}" for c in run.json["checks"]}


def test_with_nothing_set_up_all_is_well_and_no_key_is_used(revgraph, monkeypatch):
    with ModelServer() as server:
        monkeypatch.delenv("GITEA_SERVER_URL")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "merely-here")
        run = revgraph("doctor", "--format", "json")
    found = checks(run)
    assert (run.exit_code, server.headers) == (0, [])
    assert found["git"].startswith("ok") and "python" in found["grammars"]
    assert "gh auth login" in found["GitHub token"]
    assert found["claude"].startswith("unused") and "npm install" in found["claude"]
    assert "ollama serve" in found["ollama"]
    assert "--provider openai" in found["openai"]
    assert "ANTHROPIC_API_KEY" in found["anthropic"]


def test_each_problem_comes_with_its_remedy(revgraph, install, config_file, home, monkeypatch):
    install("git", "echo git version 2.9.5")
    install("codex", "echo Not logged in >&2; exit 1")
    install("claude", CLAUDE)
    (home / "data").write_text("a file in the way")
    config_file.write_text(
        "model: best\nmodels: {best: [claude, codex, ollama/absent, ollama/scripted]}\n"
        "mcp_servers: {bugs: {command: absent, tools: get}}"
    )
    with ModelServer(can=()) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.root)
        run = revgraph("doctor", "--format", "json")
        assert "problem  codex" in revgraph("doctor").stdout
    found = checks(run)
    assert (run.exit_code, server.requests) == (1, [])
    assert found["claude"] == "ok: logged in with a subscription"
    remedies = {
        "git": "2.31 or newer",
        "data": "export REVGRAPH_DATA_HOME",
        "codex": "codex login",
        "ollama/absent": "ollama pull absent",
        "ollama/scripted": "cannot call tools",
        "mcp bugs": "mcp_servers.bugs",
    }
    for name, remedy in remedies.items():
        assert found[name].startswith("problem") and remedy in found[name], found[name]


@pytest.mark.parametrize(("reply", "state"), [({}, "ok"), (Fail(401), "problem")])
def test_forge_tokens_are_tried(revgraph, monkeypatch, reply, state):
    with ModelServer() as github, ModelServer() as gitea:
        github.describe = gitea.describe = lambda *_: reply
        monkeypatch.setenv("GITHUB_API_URL", github.root)
        monkeypatch.setenv("GITHUB_TOKEN", "for-github")
        monkeypatch.setenv("GITEA_SERVER_URL", gitea.root)
        monkeypatch.setenv("GITEA_TOKEN", "for-gitea")
        found = checks(revgraph("doctor", "--format", "json"))
    for name, server in (("GitHub", github), ("Gitea", gitea)):
        assert found[f"{name} token"].startswith(state)
        assert (f"{name.upper()}_TOKEN" in found[f"{name} token"]) == (state == "problem")
        assert [sent["authorization"] for sent in server.headers] == [f"Bearer for-{name.lower()}"]


def test_a_broken_config_is_one_problem_among_the_checks(revgraph, config_file):
    config_file.write_text("provdier: claude")
    found = checks(revgraph("doctor", "--format", "json"))
    assert found["git"].startswith("ok") and "provider" in found["config"]


@pytest.fixture
def typing(monkeypatch):
    def typing(text):
        monkeypatch.setattr(provider_offer, "_attended", lambda: True)
        monkeypatch.setattr("sys.stdin", io.StringIO(text))

    return typing


@pytest.mark.parametrize(
    ("keys", "name"), [("1", "claude"), ("9\n2", "ollama/scripted"), ("0", None)]
)
def test_the_offer_is_made_once(install, typing, monkeypatch, capsys, keys, name):
    install("claude", CLAUDE)
    install("codex", "echo Logged in using an API key >&2")
    monkeypatch.setenv("OPENAI_API_KEY", "merely-here")
    typing(f"{keys}\n")
    with ModelServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.root)
        for _ in range(2):
            model = choose_model(offer_provider(Config.load()))
            assert (model and model.name) == name
    shown = capsys.readouterr().err
    assert shown.count("were found") == 1
    assert "codex" not in shown and "anthropic" not in shown


@pytest.mark.parametrize(
    "text",
    ["# mine", "\ufeff# mine\r\neffort: 'low'\r\n", "# mine\nprovider:\n", "# mine\n{effort: low}"],
)
def test_the_users_own_config_is_kept(install, typing, config_file, home, text):
    install("claude", CLAUDE)
    (home / "dotfile").write_bytes(text.encode())
    config_file.symlink_to(home / "dotfile")
    typing("1\n")
    model = choose_model(offer_provider(Config.load()))
    assert (model.name, model.endpoint.effort) == ("claude", "low" if "low" in text else "")
    assert config_file.is_symlink() and "# mine" in config_file.read_text()


def test_an_unattended_run_is_offered_nothing(install, config_file):
    install("claude", CLAUDE)
    assert choose_model(offer_provider(Config.load())) is None
    assert not config_file.exists()
