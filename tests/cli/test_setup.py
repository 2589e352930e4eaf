"""The set-up, driven by keys, against a forge, an Ollama and logins of the test's own."""

import asyncio
import json
import os
import select
import socket
import threading
from contextlib import nullcontext

import pytest

from revgraph.cli.i18n import set_language
from revgraph.cli.tui.setup.screen import SetupApp
from support.github_fake import FakeGitHub
from support.model_server import ModelServer, _Handler
from support.screens import screen_text, shows, until

ENTER = "enter"


@pytest.fixture(autouse=True)
def config(home, monkeypatch):
    monkeypatch.chdir(home)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    (home / "config").mkdir()
    yield home / "config/config.yml"
    set_language("en")


@pytest.fixture
def github(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "forge", monkeypatch) as github:
        yield github


@pytest.fixture
def install(home, monkeypatch):
    (home / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(SetupApp, "suspend", lambda _: nullcontext())

    def install(name, script):
        (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (home / "bin" / name).chmod(0o755)

    return install


@pytest.fixture
def ollama(monkeypatch):
    """A pull sends `lines`; with `endless` it then repeats the last until the client hangs up."""

    class Pulling(_Handler):
        def do_POST(self):
            if self.path != "/api/pull":
                return super().do_POST()
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.models += (asked["model"],)
            self.send_response(200)
            self.end_headers()
            try:
                self.wfile.writelines(f"{json.dumps(line)}\n".encode() for line in server.lines)
                while server.endless and not server.stopping.wait(0.05):
                    self.wfile.write(f"{json.dumps(server.lines[-1])}\n".encode())
            except OSError:
                server.hung_up.set()

    with ModelServer() as server:
        server._http.RequestHandlerClass = Pulling
        server.lines, server.endless, server.hung_up = [], False, threading.Event()
        monkeypatch.setenv("OLLAMA_HOST", server.root)
        yield server


def drive(only, *script):
    """Text is waited for, a list is keys, and a function is a condition. Gives the last screen."""

    async def run():
        async with SetupApp(None, only).run_test(size=(80, 24)) as pilot:
            seen = ""
            for move in script:
                if isinstance(move, str):
                    await shows(pilot, move)
                    seen = screen_text(pilot.app)
                elif callable(move):
                    await until(pilot, move)
                else:
                    await pilot.press(*move)
            return seen

    return asyncio.run(run())


def test_every_step_in_turn(github, ollama, config, monkeypatch, revgraph):
    shop = github.add("bot/shop", {"cart.py": "def total(): ...\n"})
    github.add("bot/old", archived=True)
    monkeypatch.chdir(shop.path)
    config.write_text("# mine\n")
    summary = drive(
        None,
        *("Signed in as bot", [ENTER], "ollama/scripted", [ENTER], "not set → ollama", [ENTER]),
        *("Português", [ENTER], "[ ] bot/shop", ["space", ENTER], "+ bot/shop", [ENTER]),
        *("Index 2 repositories", [ENTER], "Create the files", [ENTER], "Finish"),
    )
    watched = "watch:\n  repos:\n    - bot/shop\n"
    assert config.read_text() == f"# mine\nprovider: ollama\nmodel: scripted\n{watched}"
    assert "2 files" in summary and "rules.md" in summary and "skipped" not in summary
    assert (shop.path / ".revgraph/rules.md").exists() and not ollama.requests
    assert revgraph("index", "bot/shop", "--format", "json").json["indexed"][0]["extracted"] == 0


def test_skipping_everything_writes_nothing(config):
    moves = [move for step in range(1, 7) for move in (f"step {step} of 7", ["s"])]
    assert drive(None, *moves, "Finish").count("skipped") == 6
    assert not os.listdir(config.parent)


def test_gh_is_handed_the_terminal_and_its_token_is_not_kept(github, install, monkeypatch, home):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v3")
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url.replace("http:", "https:"))
    token = f'[ -e "$HOME/in" ] && echo {github.token}'
    install("gh", f'if [ $2 = login ]; then echo "$@" > "$HOME/in"; else {token}; fi')
    drive("forge", "No token yet", [ENTER], "Signed in as bot, with the token from gh")
    assert (home / "in").read_text().startswith("auth login --hostname 127.0.0.1:")
    assert not os.listdir(home / "config")


def test_a_refused_variable_is_named_and_gh_is_not_offered(github, install, monkeypatch):
    install("gh", "exit 1")
    monkeypatch.setenv("GITHUB_TOKEN", "stale")
    shown = drive("forge", "✗")
    assert "GITHUB_TOKEN" in shown and "Log in" not in shown and "stale" not in shown


def test_a_login_gets_no_forge_token_and_the_old_model_goes(install, config, home, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "for-github")
    status = """echo "{\\"loggedIn\\": $([ -e "$HOME/in" ] && echo true || echo false)}\""""
    install("claude", f'if [ $2 = login ]; then env > "$HOME/in"; else {status}; fi')
    config.write_text("provider: ollama # mine\nmodel: qwen3\n")
    drive(
        "provider",
        *("log in", ["down", ENTER], "ready", ["down"], "sent to Anthropic", [ENTER]),
        *("qwen3 → not set", [ENTER], lambda: config.read_text() == "provider: claude # mine\n"),
    )
    assert "for-github" not in (home / "in").read_text()


LAYER = {"status": "pulling 6a07", "digest": "sha256:6a07", "total": 4 * 10**9, "completed": 10**9}
PULL = ("download a model", ["down", ENTER], "Download which", ["n", "u", ENTER])


def test_a_pulled_model_is_chosen(ollama, config):
    ollama.lines = [{"status": "pulling manifest"}, LAYER, {"status": "success"}]
    drive("provider", *PULL, "not set → nu", [ENTER], config.exists)
    assert config.read_text() == "provider: ollama\nmodel: nu\n"


def test_the_chosen_model_stays_in_hand_through_the_dialog(ollama, install):
    install("claude", """echo '{"loggedIn": true, "authMethod": "claude.ai"}'""")
    moves = ("sent to Anthropic", ["down", ENTER], "→ ollama", ["escape"], "on this computer")
    assert "Anthropic" not in drive("provider", *moves)


def test_stopping_a_pull_hangs_up(ollama, config):
    ollama.lines, ollama.endless = [LAYER], True
    drive("provider", *PULL, "1.0 GB / 4.0 GB", ["escape"], "Stopped", ollama.hung_up.is_set)
    assert not config.exists()


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ({"error": "[b]file does not exist"}, "[b]file does not exist"),
        (LAYER, "broke off"),
    ],
)
def test_a_failed_pull_chooses_nothing(ollama, config, last, cause):
    ollama.lines = [last]
    drive("provider", *PULL, cause, "Try again")
    assert not config.exists()


def test_a_model_without_tools_is_refused(ollama, config):
    ollama.lines, ollama.can = [{"status": "success"}], ("completion",)
    drive("provider", "download a model", [ENTER], *PULL[2:], "cannot call tools")
    assert not config.exists()


def test_the_language_changes_at_once(config):
    to_language = ("step 1", ["s"], "step 2", ["s"], "Español", ["down", "down", ENTER])
    drive(None, *to_language, "not set → Español", [ENTER], "paso 4 de 7")
    assert config.read_text() == "review:\n  language: Español\n"


def test_entries_keep_their_settings_and_a_typed_login_is_dropped(github, config):
    github.add("bot/shop")
    github.add("bot/old", archived=True)
    mine = "watch:\n  repos:\n    - repo: Bot/Shop # mine\n      publish: yes\n"
    config.write_text(f"{mine}    - acme/gone\n")
    url = github.url.replace("//", "//me:secret@") + "/a/b.git"
    shown = drive(
        "repositories",
        *("[x] acme/gone", ["down", "space", "a"], "full path", ["x", ENTER], "Write owner/repo"),
        *(["a"], "full path", [*url, ENTER], "[x] a/b", lambda: github.calls, "2 marked"),
        *([ENTER], "+ a/b  - acme/gone", [ENTER], lambda: "gone" not in config.read_text()),
    )
    assert config.read_text() == f"{mine}    - a/b\n" and "bot/old" not in shown


def test_stopping_an_index_ends_its_git(config):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config.write_text(f"watch:\n  repos: http://127.0.0.1:{silent.getsockname()[1]}/a/b.git")
        moves = ("Index 1", [ENTER], lambda: select.select([silent], [], [], 0)[0], ["escape"])
        drive("index", *moves, "Stopped")
        with silent.accept()[0] as git:
            git.settimeout(30)
            assert git.makefile("rb").read().startswith(b"GET")  # returns once git has hung up


def test_a_broken_config_is_named_and_left_alone(config):
    config.write_text("provdier: claude")
    drive("provider", "provdier", "Try again")
    assert config.read_text() == "provdier: claude"


def test_without_a_terminal_it_says_what_to_do(revgraph):
    run = revgraph("setup")
    assert run.exit_code == 2 and "revgraph init --user" in run.stderr
