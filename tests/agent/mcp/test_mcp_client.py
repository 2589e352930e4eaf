"""Our client, against a server that uses what the protocol leaves it free to do."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from revgraph.agent.mcp import client as client_module
from revgraph.agent.mcp.client import McpClient
from revgraph.agent.model import ModelError
from revgraph.agent.settings import McpServer

NAMES = ["find-it", "find.it", "hang"]


class Streaming(BaseHTTPRequestHandler):
    """It pings before each result, and never ends a stream."""

    def do_POST(self):
        state = self.server
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method = message.get("method", "pong")
        state.heard.append(method)
        if method == "initialize":
            state.session = str(len(state.heard))
        elif self.headers["Mcp-Session-Id"] != state.session:
            return self.begin(404)
        if "id" not in message or method == "pong":
            state.ponged.release()
            return self.begin(202)
        self.begin(200)
        result = {"protocolVersion": state.version}
        result["tools"] = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
        if name := message["params"].get("name"):
            state.ponged = threading.Semaphore(0)
            self.event(id="p", method="ping")
            assert state.ponged.acquire(timeout=10)
            link = {"type": "resource_link", "uri": "docs://a"}
            result["content"] = [{"type": "text", "text": f"{name}\u2028"}, link]
        if name != "hang":
            self.event(id=message["id"], result=result)
        return state.over.wait(10)

    def do_DELETE(self):
        self.server.heard.append("goodbye")
        self.begin(200)

    def begin(self, status):
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Mcp-Session-Id", self.server.session)
        self.end_headers()

    def event(self, **message):
        self.wfile.write(f"data: {json.dumps(message, ensure_ascii=False)}\r\n\r\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Streaming) as server:
        server.heard, server.version = [], "2025-06-18"
        server.over, server.ponged = threading.Event(), threading.Semaphore(0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def client(server):
    settings = McpServer(url=f"http://127.0.0.1:{server.server_port}", tools=NAMES)
    with closing(McpClient("9docs", settings)) as client:
        yield client


def test_tools_get_distinct_names_and_results_are_read_as_they_come(client):
    client.connect()
    first, second, _ = client.specs
    assert (first.name, first.parameters["properties"]) == ("_9docs_find_it", {})
    assert client.call(first.name, {}) == ("find-it\u2028\ndocs://a", False)
    assert client.call(second.name, {}).text.startswith("find.it")


def test_a_session_that_ended_is_begun_again_and_the_last_is_closed(client, server):
    client.connect()
    server.session = "forgotten"
    assert not client.call(client.specs[0].name, {}).is_error
    client.close()
    assert (server.heard.count("initialize"), server.heard[-1]) == (2, "goodbye")


def test_a_call_that_takes_too_long_is_cancelled(client, server, monkeypatch):
    client.connect()
    monkeypatch.setattr(client_module, "REPLY_TIMEOUT", 0.1)
    assert "no reply" in client.call("_9docs_hang", {}).text
    assert "notifications/cancelled" in server.heard


def test_a_version_that_we_do_not_speak_is_named(client, server):
    server.version = "2030-01-01"
    with pytest.raises(ModelError, match="speaks MCP 2030-01-01"):
        client.connect()
