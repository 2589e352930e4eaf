"""What happens when `claude` or `codex` is not the version we know. Shell scripts stand in."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from revgraph.agent.model import BadAnswer, ModelError, NotInstalled, NoTools
from support.model_tasks import Shelf, model_from, task

CLEAN = {"type": "result", "subtype": "success", "structured_output": {"bugs": []}}
CODEX = """case "$1" in
  login) exit;;
  features) echo shell_tool; exit;;
  debug) echo '{"models": [{"slug": "m", "visibility": "list"}]}'; exit;;
esac
"""


def saying(*events):
    return "".join(f"echo {shlex.quote(json.dumps(event))}\n" for event in events)


def introduction(*tools):
    return {"type": "system", "subtype": "init", "tools": tools}


@pytest.mark.parametrize(
    ("name", "script", "kind", "words"),
    [
        ("claude", saying(introduction("mcp__review__read", "Bash"), CLEAN), NoTools, "had Bash"),
        ("claude", saying(introduction(), CLEAN), NoTools, "did not connect"),
        ("claude", saying(CLEAN), NoTools, "did not say"),
        ("claude", saying({"type": "assistant", "message": {}}), BadAnswer, "do not know"),
        ("claude", "echo 'unknown option --restricted' >&2; exit 1", NotInstalled, "npm install"),
        ("claude", "echo hello; echo ouch >&2; exit 9", ModelError, "code 9 and no answer. ouch"),
        ("codex", "exit", NotInstalled, "npm install"),
        ("codex", CODEX, ModelError, "code 0 and no answer"),
        ("codex", CODEX + saying({"item": {"type": "command_execution"}}), NoTools, "of its own"),
    ],
    ids=range(9),
)
def test_it_fails_and_says_why(name, script, kind, words):
    endpoint = {"provider": name, "command": ["sh", "-c", script, name]}
    with pytest.raises(ModelError, match=words) as raised:
        model_from(provider=name, endpoints={name: endpoint}).run(task(Shelf()))
    assert type(raised.value) is kind


def test_a_login_is_not_sent_to_a_gateway_that_has_a_key_of_its_own(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "for ANTHROPIC_BASE_URL")
    script = saying(introduction("mcp__review__read"), CLEAN)
    endpoint = {"provider": "claude", "command": ["sh", "-c", script, "claude"]}
    with pytest.raises(ModelError, match=r"env: \[ANTHROPIC_AUTH_TOKEN\]"):
        model_from(provider="claude", endpoints={"claude": endpoint}).run(task(Shelf()))
    endpoints = {"claude": endpoint | {"env": ["ANTHROPIC_*"]}}
    assert model_from(provider="claude", endpoints=endpoints).run(task(Shelf())).answer.bugs == []


def test_a_child_ends_when_we_are_killed(tmp_path):
    os.mkfifo(tmp_path / "alive")
    script = (
        "from revgraph.agent.transport.process import *;"
        "command = ['sh', '-c', 'exec 3>alive; echo; sleep 20; echo still here >&3'];"
        "child = ChildProcess(command, '.', environment());"
        "next(child.lines(int)); os.kill(os.getpid(), 9)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path):
        assert (tmp_path / "alive").read_text() == ""
