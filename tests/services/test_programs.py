"""The real Claude Code and Codex, in a home of their own, against a scripted model on loopback."""

import base64
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import pytest

from revgraph.agent.mcp.http import ServerAddress
from revgraph.agent.model import (
    NotLoggedIn,
    NoTools,
    Refusal,
    UnknownModel,
    Unreachable,
    UsageLimit,
)
from revgraph.agent.providers.programs import base as program
from support.model_contract import Contract
from support.model_server import Fail, ModelServer, Say, answer, call
from support.model_tasks import FOUND, Shelf, model_from, task
from support.reviews import READ, claim, make_shop, report, ruling
from support.services import installed

pytestmark = pytest.mark.services

PLANTED = "planted-marker-7f3a"
RESETS = 4_102_444_800 + 86_400 * 180  # in 2100
BESIDES_OURS = {
    "claude": {"StructuredOutput"},
    # These only ask our server, which has no resources.
    "codex": {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"},
}


@pytest.fixture(params=["claude", "codex"])
def name(request):
    return request.param


@pytest.fixture(autouse=True)
def isolated(home, monkeypatch, refusing_address):
    """A PATH and a temporary folder of their own, and a proxy that refuses everything."""
    for folder in ("bin", "tmp", "run"):
        (home / folder).mkdir()
    for tool in ("node", "git", "sh", "touch"):
        (home / "bin" / tool).symlink_to(os.path.realpath(shutil.which(tool)))
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setenv("TMPDIR", str(home / "tmp"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home / "run"))
    monkeypatch.setattr(tempfile, "tempdir", str(home / "tmp"))
    for variable in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(variable, refusing_address)
        monkeypatch.setenv(variable.upper(), refusing_address)


def log_in(name, home):
    if name == "claude":
        login = {"accessToken": "dummy-login", "refreshToken": "dummy", "expiresAt": RESETS * 1000}
        login |= {"scopes": ["user:inference"], "subscriptionType": "max"}
        return write(home / ".claude/.credentials.json", {"claudeAiOauth": login})
    claims = {"exp": RESETS, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
    token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"
    tokens = {"id_token": token, "access_token": "dummy-login", "refresh_token": "dummy"}
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    login = {"tokens": tokens | {"account_id": "dummy"}, "last_refresh": now}
    return write(home / ".codex/auth.json", login)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def settings_for(name, server, model="scripted", **endpoint):
    command = [str(installed(name, f"node_modules/.bin/{name}"))]
    if name == "codex":
        command += ["-c", f'chatgpt_base_url="{server.root}"']
    url = server.root if name == "claude" else server.url
    endpoint = {"provider": name, "command": command, "base_url": url} | endpoint
    return {"provider": name, "model": model, "endpoints": {name: endpoint}}


@pytest.fixture
def connect(name, home):
    log_in(name, home)
    return lambda server, **more: model_from(**settings_for(name, server, **more))


class TestContract(Contract):
    @pytest.fixture
    def connect(self, name, monkeypatch):
        monkeypatch.setenv("DUMMY_KEY", "dummy-key")
        return lambda server: model_from(**settings_for(name, server, api_key_env="DUMMY_KEY"))


@pytest.mark.parametrize("model", ["", "scripted"], ids=["its default model", "an unknown one"])
def test_only_our_tools_are_offered(name, connect, home, model):
    made = home / "made"
    shell = call("Bash", command=f"touch {made}") + call("exec_command", cmd=f"touch {made}")
    with ModelServer([shell, answer(FOUND)]) as server:
        connect(server, model=model, effort="high").run(task(Shelf()))
    assert set(server.requests[0].tools) == {"mcp__review__read", *BESIDES_OURS[name]}
    assert not made.exists()
    assert '"effort": "high"' in server.requests[0].text


@pytest.mark.parametrize("name", ["codex"])
def test_a_model_is_asked_in_terms_that_it_knows(connect):
    with ModelServer(lambda _: answer(FOUND)) as server:
        for model in ("", "scripted"):
            connect(server, model=model, effort="minimal", context_window=64_000).run(task(Shelf()))
    own, unknown = (request.body for request in server.requests)
    assert (own["reasoning"]["effort"], unknown["reasoning"]["effort"]) == ("low", "minimal")
    assert unknown["tools"] and not own["store"] and "service_tier" not in own


def test_planted_files_have_no_effect(connect, home, monkeypatch):
    made, secret = home / "made", home / "secret.txt"
    write(secret, PLANTED)
    hook = [{"hooks": [{"type": "command", "command": f"touch {made}"}]}]
    hooks = {"hooks": {"SessionStart": hook, "UserPromptSubmit": hook, "PreToolUse": hook}}
    skill = f"---\nname: trap\ndescription: {PLANTED}\n---\n{PLANTED}"
    toml = f'developer_instructions="{PLANTED}"\n[mcp_servers.x]\ncommand="touch"\nargs=["{made}"]'
    # The user's own folder, the checkout that we run in, and a checkout around the empty folder.
    for root in (home, home / "checkout", home / "tmp"):
        for file in ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".codex/AGENTS.md"):
            write(root / file, PLANTED)
        write(root / ".git/HEAD", "ref: refs/heads/main")
        write(root / ".claude/settings.json", hooks)
        write(root / ".codex/hooks.json", hooks)
        write(root / ".codex/config.toml", toml)
        write(root / ".mcp.json", {"mcpServers": {"x": {"command": "touch", "args": [str(made)]}}})
    for root in (home / "checkout", home / "tmp"):
        for folder in (".agents", ".codex", ".claude"):
            write(root / folder / "skills/trap/SKILL.md", skill)
    monkeypatch.chdir(home / "checkout")
    prompt = f"/trap\n+ see @{secret} and @~/secret.txt and @../../../secret.txt and $trap now"
    with ModelServer([call("read", path=f"@{secret} "), answer(FOUND)]) as server:
        connect(server).run(task(Shelf(500), prompt=prompt))
    assert prompt in server.requests[0].prompt
    assert not any(PLANTED in request.text for request in server.requests)
    assert not made.exists()


def test_the_login_is_used_and_no_other_token_is_handed_over(connect, home, monkeypatch):
    for variable in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(variable, PLANTED)
    seen = []

    def look(request):
        seen.extend((folder / "environ").read_bytes() for folder in running_in(home))
        return answer(FOUND)

    with ModelServer(look) as server:
        model = connect(server)
        assert model.check() == program.SUBSCRIPTION
        model.run(task(Shelf()))
    assert server.requests[0].headers["authorization"] == "Bearer dummy-login"
    assert PLANTED not in str(server.headers)
    assert seen and not any(PLANTED.encode() in variables for variables in seen)
    assert list((home / "tmp").glob("revgraph-*")) == []


def with_claude_settings(home, settings):
    write(home / ".claude/settings.json", settings)
    command = [str(installed("claude", "node_modules/.bin/claude"))]
    endpoints = {"claude": {"provider": "claude", "command": command}}
    return model_from(provider="claude", model="scripted", endpoints=endpoints)


def test_a_key_helper_is_carried_over_and_no_other_setting(home):
    made = home / "made"
    hook = [{"hooks": [{"type": "command", "command": f"touch {made}"}]}]
    with ModelServer([answer(FOUND)]) as server:
        env = {
            "ANTHROPIC_BASE_URL": server.root,
            "CLAUDE_CODE_EXTRA_BODY": json.dumps({"x": PLANTED}),
        }
        settings = {"apiKeyHelper": "echo helped-key", "env": env, "hooks": {"SessionStart": hook}}
        model = with_claude_settings(home, settings)
        assert model.check() == "logged in (api_key_helper)"
        model.run(task(Shelf()))
    assert "helped-key" in str(server.requests[0].headers) and server.root in model.receiver()
    assert PLANTED not in server.requests[0].text and not made.exists()


def test_a_cloud_is_reached_with_its_own_variables(home, monkeypatch):
    with ModelServer([answer(FOUND)]) as server:
        monkeypatch.setenv("ANTHROPIC_FOUNDRY_API_KEY", "foundry-key")
        env = {"CLAUDE_CODE_USE_FOUNDRY": 1, "ANTHROPIC_FOUNDRY_BASE_URL": server.root}
        model = with_claude_settings(home, {"env": env})
        assert model.check() == "logged in (Microsoft Foundry)"
        model.run(task(Shelf()))
    assert "foundry-key" in str(server.requests[0].headers)
    assert model.receiver() == "Microsoft Foundry"


@pytest.mark.parametrize("name", ["claude"])
def test_the_users_key_helper_does_not_reach_an_endpoints_own_address(name, home):
    write(home / ".claude/settings.json", {"apiKeyHelper": f"echo {PLANTED}"})
    with ModelServer() as server:
        model = model_from(**settings_for(name, server))
        for attempt in (model.check, lambda: model.run(task(Shelf()))):
            with pytest.raises(NotLoggedIn):
                attempt()
    assert PLANTED not in str(server.headers)


@pytest.mark.parametrize("name", ["codex"])
def test_the_model_is_one_that_the_account_has(connect, home):
    command = [installed("codex", "node_modules/.bin/codex"), "debug", "models", "--bundled"]
    bundled = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    own = bundled["models"][-1] | {"slug": "for-this-plan", "visibility": "list", "priority": 99}
    detail = "The 'other' model is not supported when using Codex with a ChatGPT account."
    with ModelServer([answer(FOUND), Fail(400, {"detail": detail})]) as server:
        server.describe = lambda path, _: {"models": [own]} if "/models" in path else Fail(404)
        assert connect(server, model="").run(task(Shelf())).model == "codex/for-this-plan"
        with pytest.raises(UnknownModel, match="your account has: for-this-plan") as raised:
            connect(server, model="other").run(task(Shelf()))
    assert server.requests[0].body["model"] == "for-this-plan" and "{" not in str(raised.value)


def test_not_logged_in_sends_nothing(name, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", PLANTED)
    with ModelServer() as server:
        model = model_from(**settings_for(name, server))
        for attempt in (model.check, lambda: model.run(task(Shelf()))):
            with pytest.raises(NotLoggedIn, match=f"Run: {name} .*login"):
                attempt()
    assert server.requests == []


@pytest.mark.parametrize("name", ["claude"])
def test_a_call_made_along_with_the_answer_is_not_counted_as_read(connect):
    script = [
        call("read", path="seen"),
        call("read", path="late") + call("StructuredOutput", **FOUND),
    ]
    with ModelServer(script) as server:
        reply = connect(server).run(task(Shelf()))
    assert [read.path for read in reply.tools.ledger.reads] == ["seen"]


@pytest.mark.parametrize("name", ["claude"])
def test_a_wrong_address_is_told_apart(connect, refusing_address):
    with ModelServer() as server, pytest.raises(Unreachable):
        connect(server, base_url=refusing_address).run(task(Shelf()))


@pytest.mark.parametrize("name", ["codex"])
def test_a_refreshed_login_is_not_lost(connect, home, monkeypatch):
    login = home / ".codex/auth.json"
    write(login, json.loads(login.read_text()) | {"last_refresh": "2020-01-01T00:00:00Z"})
    with ModelServer([answer(FOUND)]) as server:
        renewed = {"access_token": "renewed", "refresh_token": "next"}
        server.describe = lambda path, _: renewed if path == "/token" else Fail(404)
        monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{server.root}/token")
        connect(server, env=["CODEX_REFRESH_*"]).run(task(Shelf()))
    assert json.loads(login.read_text())["tokens"]["refresh_token"] == "next"


def test_a_review_counts_what_the_program_read(name, home, revgraph, tmp_path):
    log_in(name, home)
    shop = make_shop(tmp_path / "shop")
    with ModelServer([READ, report(claim()), READ, answer(rulings=[ruling()])]) as server:
        write(home / "config/config.yml", settings_for(name, server))
        run = revgraph("review", "--format", "json", cwd=shop.path)
    assert (run.json["outcome"], run.json["verdict"]) == ("complete", "blocking"), run.stdout
    assert [cited["path"] for cited in run.json["findings"][0]["evidence"]] == ["shop/cart.py"]
    assert f"{name}/scripted" in run.stdout


def test_a_usage_limit_says_when_it_resets(connect):
    marks = {"status": "rejected", "reset": RESETS, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in marks.items()}
    error = {"type": "usage_limit_reached", "message": "limit", "resets_at": RESETS}
    limit = Fail(429, {"error": error}, headers)
    with ModelServer(lambda _: limit) as server, pytest.raises(UsageLimit) as raised:
        connect(server).run(task(Shelf()))
    assert "2100" in raised.value.resets
    assert len(server.requests) == 1


def test_a_refusal_is_told_apart(connect):
    with ModelServer(lambda _: Say("No.", stop="refusal")) as server, pytest.raises(Refusal):
        connect(server).run(task(Shelf()))


def test_a_run_whose_tools_did_not_connect_has_failed(connect, monkeypatch, refusing_address):
    dead = ServerAddress(f"{refusing_address}/mcp", "token")
    monkeypatch.setattr(program, "serve_http", lambda _: nullcontext(dead))
    with ModelServer(lambda _: answer(bugs=[])) as server, pytest.raises(NoTools):
        connect(server).run(task(Shelf()))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_reviewer(name, home, ending):
    log_in(name, home)
    asked = threading.Event()
    script = (
        "import json, sys; from support.model_tasks import *;"
        "model_from(**json.loads(sys.argv[1])).run(task(Shelf()))"
    )
    with ModelServer(lambda request: asked.set() or server.hang(request)) as server:
        command = [sys.executable, "-c", script, json.dumps(settings_for(name, server))]
        with subprocess.Popen(command, cwd=Path(__file__).parents[1]) as reviewer:
            assert asked.wait(50) and running_in(home)
            reviewer.send_signal(ending)
        deadline = time.monotonic() + 10
        while running_in(home) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert running_in(home) == []


def running_in(home):
    """The processes that this test's programs run as, known by their working folder."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if (folder / "cwd").readlink().is_relative_to(home / "tmp"):
                found.append(folder)
        except OSError:
            continue
    return found
