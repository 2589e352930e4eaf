"""Use the tools of one of the user's own MCP servers.

Invariant: only tools on the user's list are offered or called, and the server sees only the
variables that the user named.
"""

import itertools
import json
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import httpx

from ..answer import parse_json
from ..children import Child, environment
from ..model import Cancelled, ModelError
from ..providers.settings import McpServer
from ..redact import keep_secret, redact
from ..tools.interface import Tool, ToolResult
from ..web import client_for, interruptibly
from .server import NO_METHOD, VERSIONS, Json

PATIENCE = 60  # seconds for any one reply
MOST_PAGES = 50


class ServerFailure(ModelError):
    """One of the user's MCP servers cannot be used."""


class Client:
    def __init__(self, name: str, settings: McpServer) -> None:
        self.name, self.settings = name, settings
        self.specs: list[Tool] = []
        self._own_names: dict[str, str] = {}
        self._numbers = itertools.count(1)
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._deadline = 0.0
        self._child: Child | None = None
        self._http: httpx.Client | None = None

    def connect(self) -> None:
        try:
            self._open()
            listed = {tool["name"]: tool for tool in self._listing()}
            if missing := set(self.settings.tools) - set(listed):
                raise ServerFailure(f"it has no {', '.join(missing)}, only {', '.join(listed)}")
            for own in dict.fromkeys(self.settings.tools):
                name = re.sub(r"[^A-Za-z0-9_]", "_", f"{self.name}_{own}")[:50]
                self._own_names[name] = own
                about = listed[own].get("description") or own
                self.specs.append(Tool(name, about, listed[own]["inputSchema"]))
        except (ServerFailure, OSError, httpx.InvalidURL, LookupError, TypeError) as error:
            self.close()
            raise ServerFailure(
                f"The MCP server {self.name} cannot be used: {redact(str(error))}. "
                f"Mend or remove `mcp_servers.{self.name}` in your config."
            ) from None

    def call(self, name: str, arguments: Json) -> ToolResult:
        try:
            result = self._ask(
                "tools/call", {"name": self._own_names[name], "arguments": arguments}
            )
            parts = [part.get("resource", part).get("text") for part in result.get("content", ())]
            text = "\n".join(filter(None, parts)) or json.dumps(result.get("structuredContent"))
        except (ModelError, AttributeError, TypeError) as error:
            return ToolResult(f"{self.name} failed: {error}", True)
        return ToolResult(text, bool(result.get("isError")))

    def close(self) -> None:
        self._closed.set()
        if self._child:
            self._child.stop(grace=0.2)
        if self._http:
            self._http.close()

    def _open(self) -> None:
        if self.settings.command:
            command = [os.path.expanduser(self.settings.command[0]), *self.settings.command[1:]]
            # Not the checkout: `npx` and `python -m` would run code that they find there.
            self._child = Child(command, Path.home(), environment(*self.settings.env))
        else:
            headers = {"Accept": "application/json, text/event-stream"}
            if variable := self.settings.token_env:
                token = os.environ.get(variable, "").strip()
                if not (token and token.isascii() and token.isprintable()):
                    raise ServerFailure(f"{variable} holds no token")
                keep_secret(token)
                headers["Authorization"] = f"Bearer {token}"
            self._http = client_for(self.settings.url, headers)
        about = {"name": "revgraph", "version": "0"}
        hello = {"protocolVersion": VERSIONS[0], "capabilities": {}, "clientInfo": about}
        version = self._ask("initialize", hello)["protocolVersion"]
        if self._http:
            self._http.headers["MCP-Protocol-Version"] = version
        self._send({"method": "notifications/initialized"})

    def _listing(self) -> Iterator[Json]:
        cursor = None
        for _ in range(MOST_PAGES):
            page = self._ask("tools/list", {"cursor": cursor} if cursor else {})
            yield from page["tools"]
            if not (cursor := page.get("nextCursor")):
                return

    def _ask(self, method: str, parameters: Json) -> Json:
        with self._turn:
            number = next(self._numbers)
            for line in self._send({"id": number, "method": method, "params": parameters}):
                if not isinstance(message := parse_json(line), dict) or "id" not in message:
                    continue
                if message.get("method") == "ping":
                    self._send({"id": message["id"], "result": {}})
                elif "method" in message:
                    refusal = {"code": NO_METHOD, "message": "Not supported."}
                    self._send({"id": message["id"], "error": refusal})
                elif message["id"] == number:
                    if "result" not in message:
                        raise ServerFailure(str(message.get("error"))[:500])
                    return message["result"]
        if self._child:
            self._child.stop()
            raise ServerFailure(f"it exited, saying {self._child.errors[-300:]!r}")
        raise ServerFailure("its reply is not MCP")

    def _send(self, message: Json) -> Iterable[str]:
        """Gives what the server says from now on."""
        message = {"jsonrpc": "2.0"} | message
        if "method" in message:
            self._deadline = time.monotonic() + PATIENCE
        if self._child:
            self._child.send(json.dumps(message) + "\n")
            return self._child.lines(self._check)
        return interruptibly(lambda: self._post(message), self._check)

    def _post(self, message: Json) -> list[str]:
        assert self._http
        try:
            response = self._http.post(self.settings.url, json=message, timeout=PATIENCE)
        except httpx.HTTPError as error:
            raise ServerFailure(str(error)) from None
        if not response.is_success:
            raise ServerFailure(f"HTTP {response.status_code}")
        if session := response.headers.get("Mcp-Session-Id"):
            self._http.headers["Mcp-Session-Id"] = session
        if "event-stream" not in response.headers.get("Content-Type", ""):
            return [response.text]
        events = re.split(r"\r?\n\r?\n", response.text)
        return ["\n".join(re.findall(r"^data:(.*)", event, re.M)) for event in events]

    def _check(self) -> None:
        if self._closed.is_set():
            raise Cancelled
        if time.monotonic() > self._deadline:
            raise ServerFailure(f"no reply in {PATIENCE} s")
