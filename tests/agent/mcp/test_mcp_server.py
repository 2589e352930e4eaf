"""Our MCP server, as the official client and less careful ones meet it."""

import asyncio
import json
import subprocess
import sys

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from mcp_types._v2026_07_28 import ListToolsResult

from revgraph.agent.mcp.http import serve_http
from revgraph.agent.mcp.server import ToolServer
from support.model_tasks import Shelf

NOISY = """
import os, sys
from revgraph.agent.mcp.server import ToolServer
from revgraph.agent.mcp.stdio import serve_stdio
from revgraph.agent.tools.interface import Tool, ToolResult

class Noisy:
    specs = [Tool("read", "Read a file.", {"type": "object"})]

    def call(self, name, arguments):
        print("noise", flush=True)
        os.system("echo more noise; cat")
        return ToolResult(f"<{arguments['path']}>" if arguments else "path?", not arguments)

assert not {"pydantic", "httpx", "msgspec", "http.server", "asyncio"} & set(sys.modules)
serve_stdio(ToolServer(Noisy()))
"""


async def use(server, version, mode="auto"):
    async with mcp.Client(server, mode=mode) as client:
        assert (client.protocol_version, client.server_info.name) == (version, "revgraph")
        (tool,) = (await client.list_tools()).tools
        assert (tool.name, tool.annotations.read_only_hint) == ("read", True)
        good, bad = await client.call_tool("read", {"path": "é"}), await client.call_tool("read")
        assert (good.content[0].text, good.is_error, bad.is_error) == ("<é>", False, True)


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_over_stdio(mode, version):
    server = mcp.StdioServerParameters(command=sys.executable, args=["-c", NOISY])
    asyncio.run(use(server, version, mode))


def test_the_official_client_over_http():
    async def connect(url, token):
        headers = {"Authorization": f"Bearer {token}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            await use(streamable_http_client(url, http_client=http), "2025-11-25")

    with serve_http(ToolServer(Shelf(3))) as address:
        asyncio.run(connect(*address))


def request(method, **parameters):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}


def stateless(method, version="2026-07-28", **fields):
    fields = {"protocolVersion": version} | (fields or {"clientCapabilities": {}})
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in fields.items()}
    return json.dumps(request(method, _meta=meta)).encode()


def test_a_stateless_request_needs_no_handshake_and_learns_the_versions_if_its_own_is_unknown():
    server = ToolServer(Shelf())
    listed = json.loads(server.respond(stateless("tools/list")))["result"]
    assert ListToolsResult.model_validate(listed).tools[0].name == "read"
    error = json.loads(server.respond(stateless("tools/list", "2099-01-01")))["error"]
    assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")
    assert error["data"]["supported"][:2] == ["2026-07-28", "2025-11-25"]


def test_stdout_carries_only_replies_and_the_server_ends_with_its_input():
    line = json.dumps(request("tools/call", name="read", arguments={"path": "a"}))
    done = subprocess.run(
        [sys.executable, "-c", NOISY],
        input=f"\n{line}\r\n",
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert json.loads(done.stdout)["result"]["content"][0]["text"] == "<a>"
    assert (done.returncode, done.stderr) == (0, "noise\nmore noise\n")


def test_http_serves_only_the_holder_of_the_token():
    shelf, body = Shelf(), request("tools/call", name="read", arguments={"path": "a"})
    with serve_http(ToolServer(shelf)) as (url, token), httpx.Client(trust_env=False) as http:
        right = {"Authorization": f"Bearer {token}"}
        attempts = [{}, {"Authorization": "Bearer no"}, right | {"Origin": "http://localhost"}]
        attempts.append(right | {"MCP-Protocol-Version": "2026-07-28"})
        codes = [http.post(url, json=body, headers=headers).status_code for headers in attempts]
    assert (codes, shelf.given) == ([401, 401, 403, 400], [])


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{", -32700),
        (b"\xff", -32700),
        (b"[]", -32600),
        (json.dumps(request("resources/list")).encode(), -32601),
        (b'{"id": 1}', -32600),
        (json.dumps(request("tools/call", name="write")).encode(), -32602),
        (b'{"id": 1, "method": "ping", "params": [1]}', -32602),
        (stateless("tools/list", clientInfo={}), -32602),
        (stateless("ping"), -32601),
    ],
)
def test_a_bad_message_gets_its_error(message, code):
    assert json.loads(ToolServer(Shelf()).respond(message))["error"]["code"] == code


def test_a_fault_in_a_tool_is_an_error_result(capsys):
    shelf = Shelf(size="not a number")
    call = request("tools/call", name="read", arguments={"path": "a"})
    assert json.loads(ToolServer(shelf).respond(json.dumps(call).encode()))["result"]["isError"]
    assert "Traceback" in capsys.readouterr().err
