"""`mcp --install`, and the hook that it can add."""

import json
import tomllib

import pytest

from revgraph.indexer.manifests.values import parse_json
from support.layers import LAYERS
from support.repos import make_repo

THEIR_HOOK = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}'
THEIR_TOML = """# mine
model = "m"  # why

[mcp_servers.other]
command = "other"

# about the profile
[profiles.fast]
model = "f"
"""
THEIR_JSON = """// mine
{ // first
\t"servers": {
\t\t// the tracker
\t\t"other": { "url": "http://localhost/*é*/", }, /* last */
\t},
}
"""
BREAKING = {"app/db/store.py": LAYERS["app/db/store.py"].replace("load()", "load(key)")}


@pytest.fixture
def clone(tmp_path):
    return make_repo(tmp_path / "layers", LAYERS)


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else parse_json(text)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("client", "servers", "key", "hooks", "event"),
    [
        ("claude", ".claude.json", "mcpServers", ".claude/settings.json", "Stop"),
        ("codex", ".codex/config.toml", "mcp_servers", ".codex/hooks.json", "Stop"),
        ("cursor", ".cursor/mcp.json", "mcpServers", ".cursor/hooks.json", "stop"),
        ("vscode", ".vscode/mcp.json", "servers", ".github/hooks/revgraph.json", "Stop"),
    ],
)
def test_each_client_is_set_up_once_and_nothing_stays_behind(
    revgraph, home, clone, client, servers, key, hooks, event
):
    is_editor = client in ("cursor", "vscode")
    root = clone.path if is_editor else home
    revgraph("mcp", "--install", client, cwd=clone.path)
    assert not (root / hooks).exists()
    for base in ("old", "main"):
        revgraph("mcp", "--install", client, "--hook", "--base", base, cwd=clone.path / "app")
    entry = read(root / servers)[key]["revgraph"]
    assert entry["args"] == ["mcp", "--base", "main", *["--repo", "${workspaceFolder}"] * is_editor]
    (hook,) = read(root / hooks)["hooks"][event]
    command = (hook if is_editor else hook["hooks"][0])["command"]
    assert command == f"{entry['command']} impact --hook {client} --base main"
    assert revgraph("mcp", "--uninstall", client, cwd=clone.path).stdout.count("Removed") == 2
    assert not (root / servers).exists() and not (root / hooks).exists()


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("vscode", ".vscode/mcp.json", THEIR_JSON),
        ("vscode", ".vscode/mcp.json", "\ufeff" + THEIR_JSON.replace("\n", "\r\n")),
        ("vscode", ".vscode/mcp.json", '{\n  "servers": {\n    // none yet\n  }\n}'),
        ("vscode", ".vscode/mcp.json", THEIR_JSON.replace("},\n", "},\r\n")),
        ("claude", ".claude.json", '{"numStartups":3}'),
        ("claude", ".claude/settings.json", THEIR_HOOK),
        ("codex", ".codex/config.toml", THEIR_TOML),
        ("codex", ".codex/config.toml", THEIR_TOML.replace("\n", "\r\n")),
        ("codex", ".codex/config.toml", 'model = "m"\n# the end\n'),
        ("codex", ".codex/config.toml", 'mcp_servers = {other = {command = "o"}}\n'),
        ("codex", ".codex/config.toml", 'mcp_servers.other.command = "o"\nmodel = "m"\n'),
    ],
)
def test_the_rest_of_a_config_keeps_its_text(revgraph, home, clone, client, file, text):
    path = put((clone.path if client == "vscode" else home) / file, text)
    before = read(path)
    assert revgraph("mcp", "--install", client, "--hook", cwd=clone.path).exit_code == 0
    installed = read(path)
    assert "revgraph" in str(installed) and installed.get("model") == before.get("model")
    revgraph("mcp", "--uninstall", client, cwd=clone.path)
    assert path.read_bytes().decode() == text


def test_half_of_an_emoji_in_the_history_is_no_obstacle(revgraph, home):
    path = put(home / ".claude.json", r'{"history": ["cut at \ud83d"]}')
    assert revgraph("mcp", "--install", "claude").exit_code == 0
    assert r'["cut at \ud83d"]' in path.read_text() and "revgraph" in path.read_text()


def test_a_second_install_keeps_what_the_user_added_and_follows_a_link(revgraph, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    entry = {"command": "old", "env": {"A": "1"}}
    kept = put(home / "dotfiles/claude.json", json.dumps({"mcpServers": {"revgraph": entry}}))
    (home / ".claude.json").symlink_to(kept)
    revgraph("mcp", "--install", "claude", "--hook")
    entry = read(kept)["mcpServers"]["revgraph"]
    assert entry["env"] == {"A": "1"} and entry["command"] != "old"
    assert (home / "settings.json").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_a_config_that_cannot_be_read_is_named_and_no_file_changes(revgraph, home, text):
    path = put(home / ".claude/settings.json", text)
    run = revgraph("mcp", "--install", "claude", "--hook")
    assert run.exit_code == 1 and str(path) in run.stderr
    assert path.read_text() == text and not (home / ".claude.json").exists()


def test_the_hook_tells_each_problem_once(revgraph, clone):
    def stop(client="claude", **event):
        run = revgraph("impact", "--hook", client, cwd=clone.path, input=json.dumps(event))
        assert (run.exit_code, run.stderr) == (0, "")
        return run.stdout and run.json

    clone.write({"app/web/views.py": LAYERS["app/web/views.py"] + "\ndef more(): pass\n"})
    assert not stop()
    clone.write(BREAKING)
    assert not stop(stop_hook_active=True) and not stop("cursor", status="aborted")
    reply = stop()
    _, problem, _ = reply["reason"].split("\n")
    assert reply["decision"] == "block" and "load" in problem and "app/core/cart.py:3" in problem
    assert stop("cursor", status="completed") == {"followup_message": reply["reason"]}
    assert stop("vscode")["hookSpecificOutput"] == {"hookEventName": "Stop"} | reply
    clone.write({"app/core/cart.py": "\n" + LAYERS["app/core/cart.py"]})
    assert not stop()


def test_the_hook_is_silent_outside_git_and_never_blocks_on_its_own_failure(revgraph, clone):
    assert revgraph("impact", "--hook", "codex", input="{}") == (0, "", "")
    run = revgraph("impact", "--hook", "codex", "--base", "nope", cwd=clone.path, input="{}")
    assert (run.exit_code, run.stdout) == (1, "") and "not checked" in run.stderr
