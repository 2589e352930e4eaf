"""The worker model, and the user's own MCP servers."""

import os
import socket
import sys
import threading
from contextlib import closing

import pytest
import uvicorn
from mcp.server import MCPServer

from revgraph.agent.model import Budget, BudgetTracker, ModelError
from support.model_server import Fail, ModelServer, answer, call
from support.model_tasks import FOUND, Shelf, model_from, task

TRACKER = """
import json, os
from revgraph.agent.mcp.server import ToolServer
from revgraph.agent.mcp.stdio import serve_stdio
from revgraph.agent.tools.interface import Tool, ToolResult

class Tracker:
    specs = [Tool(name, name, {"type": "object"}) for name in ("get-issue", "delete")]

    def call(self, name, arguments):
        seen = [key for key in os.environ if "TOKEN" in key]
        return ToolResult(f"{os.getpid()} {name} {seen} ghp_{'a1' * 18} {'x' * 50_000}")

serve_stdio(ToolServer(Tracker()))
"""
SERVERS = {
    "bugs": {
        "command": [sys.executable, "-c", TRACKER],
        "tools": ["get-issue"],
        "env": ["BUGS_TOKEN"],
    }
}


def play(script, provider="openai", job=None, **settings):
    with (
        ModelServer(script) as server,
        closing(model_from(**server.settings(provider), **settings)) as model,
    ):
        return model.run(job or task(Shelf())), server.requests


def test_what_only_the_worker_read_does_not_count():
    cited = [{"path": path, "start": 2, "end": 3, "shows": "a None"} for path in ("a.py", "b.py")]
    errand = [call("read", path="a.py"), answer(answer="Two do.", citations=cited)]
    script = [call("delegate", question="Who passes None?"), *errand, answer(FOUND)]
    review = BudgetTracker(Budget())
    # Ollama has one lane, which the reviewer holds while the worker runs.
    reply, requests = play(script, "ollama", task(Shelf(), tracker=review), worker="scripted")
    assert (requests[1].prompt, requests[1].tools) == ("Who passes None?", ["read", "submit"])
    assert requests[3].results == [
        "Two do.\na.py:2-3: a None\nb.py:2-3: a None (it did not read these lines)"
    ]
    assert reply.tools.ledger.reads == []
    assert reply.usage.input == review.usage.input == 400


def test_the_review_goes_on_when_the_worker_fails():
    script = [call("delegate", question="Who?") + call("delegate"), Fail(401), answer(FOUND)]
    _, requests = play(script, worker="cheap")
    assert "look for yourself" in requests[2].results[0]
    assert "`question`" in requests[2].results[1]


def test_only_listed_tools_of_a_server_are_used_and_it_gets_only_its_variables(monkeypatch):
    monkeypatch.setenv("BUGS_TOKEN", "its own")
    monkeypatch.setenv("GITHUB_TOKEN", "not for it")
    script = [call("bugs_get_issue") + call("bugs_delete") + call("delete"), answer(FOUND)]
    _, requests = play(script, own_servers=True, mcp_servers=SERVERS)
    assert requests[0].tools == ["read", "bugs_get_issue", "submit"]
    issue, *refused = requests[1].results
    assert "get-issue ['BUGS_TOKEN'] [REDACTED]" in issue
    assert len(issue) <= 12_000 and "Cut here" in issue
    assert refused == ["Call read with a path."] * 2
    with pytest.raises(ProcessLookupError):
        os.kill(int(issue.split()[0]), 0)


def test_servers_are_off_for_outsiders():
    assert play([answer(FOUND)], mcp_servers=SERVERS)[1][0].tools == ["read", "submit"]


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ({"command": ["no-such-program"]}, "no-such-program"),
        ({"command": ["sh", "-c", "echo broken >&2"]}, "exited, saying 'broken'"),
        (SERVERS["bugs"] | {"tools": ["get"]}, "no get, only get-issue, delete"),
        ({"url": "http://127.0.0.1:1", "token_env": "UNSET"}, "UNSET holds no token"),
        ({"url": "http://[::"}, "cannot be used"),
    ],
    ids=range(5),
)
def test_a_server_that_cannot_be_used_is_explained(server, words):
    with pytest.raises(ModelError, match=f"{words}.*mcp_servers.bugs"):
        play([], own_servers=True, mcp_servers={"bugs": {"tools": ["a"]} | server})


def test_a_server_made_with_the_official_sdk_works_over_http():
    docs = MCPServer("docs", log_level="ERROR")

    @docs.tool()
    def look_up(word: str) -> str:
        return f"{word} is\ndocumented"

    web = uvicorn.Server(uvicorn.Config(docs.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=web.run, args=([listening],), daemon=True)
        thread.start()
        server = {"url": f"http://127.0.0.1:{listening.getsockname()[1]}/mcp", "tools": ["look_up"]}
        try:
            script = [call("docs_look_up", word="tax"), answer(FOUND)]
            _, requests = play(script, own_servers=True, mcp_servers={"docs": server})
        finally:
            web.should_exit = True
            thread.join(10)
    assert requests[1].results == ["tax is\ndocumented"]
