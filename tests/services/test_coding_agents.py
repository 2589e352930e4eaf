"""The real Claude Code and Codex use what `mcp --install` wrote, in a home of their own."""

import os
import shutil
import subprocess

import pytest

from support.layers import LAYERS
from support.model_server import ModelServer, Say, call
from support.repos import make_repo
from support.services import installed

pytestmark = pytest.mark.services


def arguments(name, server):
    if name == "claude":
        return ["--model", "scripted", "--allowedTools", "mcp__revgraph", "-p"]
    provider = f'{{name="local",base_url="{server.url}",env_key="DUMMY_KEY"}}'
    settings = [f"model_providers.local={provider}", 'model_provider="local"']
    settings += [f'chatgpt_base_url="{server.root}"', "mcp_servers.revgraph.required=true"]
    # In a terminal, the user would trust the hook under /hooks.
    options = ["--dangerously-bypass-hook-trust", "-m", "scripted"]
    return ["exec", *options, *[f"--config={each}" for each in settings]]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_agent_gets_the_tools_and_hears_what_is_broken(
    revgraph, home, tmp_path, refusing_address, name
):
    clone = make_repo(tmp_path / "layers", LAYERS)
    clone.write({"app/db/store.py": LAYERS["app/db/store.py"].replace("load()", "load(key)")})
    assert revgraph("mcp", "--install", name, "--hook").exit_code == 0
    (home / "bin").mkdir()
    for tool in ("node", "git", "sh"):
        (home / "bin" / tool).symlink_to(os.path.realpath(shutil.which(tool)))
    script = [call("mcp__revgraph__callers", symbol="total"), Say("Done."), Say("It can stay.")]
    with ModelServer(script) as server:
        variables = {"HOME": str(home), "PATH": str(home / "bin"), "DUMMY_KEY": "dummy-key"}
        variables |= {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": server.root}
        variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "NO_PROXY": "127.0.0.1"}
        variables |= dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], refusing_address)
        done = subprocess.run(
            [installed(name, f"node_modules/.bin/{name}"), *arguments(name, server)],
            input="Who calls total?",
            cwd=clone.path,
            env=variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0 and "It can stay." in done.stdout, done.stderr
    _, second, last = server.requests
    assert "app/web/views.py:4" in second.text
    assert "Broken:" not in second.text and "Broken:" in last.text
