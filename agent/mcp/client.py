"""Use the tools of one of the user's own MCP servers.

Invariant: only tools on the user's list are offered or called.
"""

import itertools
import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import httpx

from ..loop.lenient_json import parse_json
from ..model import Cancelled, ModelError
from ..redact import quoted
from ..settings import McpServer
from ..tools.interface import Tool, ToolResult
from .client_transports import (
    REPLY_TIMEOUT,
    Check,
    HttpTransport,
    ServerFailure,
    SessionEnded,
    StdioTransport,
)
from .server import NO_METHOD, VERSIONS, Json

MOST_PAGES = 50
LONGEST_NAME = 50  # Services take 64 characters, and Claude Code adds a prefix.


class NoReply(ServerFailure):
    """No reply in time."""


class McpClient:
    def __init__(self, name: str, settings: McpServer) -> None:
        self.name, self.settings = name, settings
        self.specs: list[Tool] = []
        self._own_names: dict[str, str] = {}
        self._numbers = itertools.count(1)
        self._call_lock = threading.Lock()
        self._closed = threading.Event()
        self._transport: StdioTransport | HttpTransport | None = None

    def connect(self) -> None:
        try:
            transport = StdioTransport if self.settings.command else HttpTransport
            self._transport = transport(self.settings)
            self._initialize()
            listed = {tool["name"]: tool for tool in self._listing()}
            if missing := set(self.settings.tools) - set(listed):
                raise ServerFailure(f"it has no {', '.join(missing)}, only {', '.join(listed)}")
            self.specs = [self._spec(listed[own]) for own in dict.fromkeys(self.settings.tools)]
        except (ServerFailure, OSError, httpx.InvalidURL, LookupError, TypeError) as error:
            self.close()
            raise ServerFailure(
                f"The MCP server {self.name} cannot be used: {quoted(str(error), 1000)}. "
                f"Fix or remove `mcp_servers.{self.name}` in your config."
            ) from None

    def call(self, name: str, arguments: Json) -> ToolResult:
        request = {"name": self._own_names[name], "arguments": arguments}
        try:
            with self._call_lock:
                try:
                    result = self._ask("tools/call", request)
                except SessionEnded:
                    self._initialize()
                    result = self._ask("tools/call", request)
            parts = [part.get("resource", part) for part in result.get("content", ())]
            text = "\n".join(part.get("text") or part.get("uri") or "(not text)" for part in parts)
            if not text and "structuredContent" in result:
                text = json.dumps(result["structuredContent"])
        except (ModelError, AttributeError, LookupError, TypeError) as error:
            return ToolResult(f"{self.name} failed: {error}", True)
        return ToolResult(text, bool(result.get("isError")))

    def close(self) -> None:
        self._closed.set()
        if self._transport:
            self._transport.close()

    def _initialize(self) -> None:
        assert self._transport
        about = {"name": "revgraph", "version": "0"}
        hello = {"protocolVersion": VERSIONS[0], "capabilities": {}, "clientInfo": about}
        version = self._ask("initialize", hello)["protocolVersion"]
        if version not in VERSIONS:
            raise ServerFailure(f"it speaks MCP {version}, and we speak {', '.join(VERSIONS)}")
        self._transport.agree_on(version)
        self._tell({"method": "notifications/initialized"})

    def _listing(self) -> Iterator[Json]:
        cursor = None
        for _ in range(MOST_PAGES):
            page = self._ask("tools/list", {"cursor": cursor} if cursor else {})
            yield from page["tools"]
            if not (cursor := page.get("nextCursor")):
                return

    def _spec(self, tool: Json) -> Tool:
        """With a name and a schema that every model service takes."""
        own = tool["name"]
        name = re.sub(r"\W|^(?=\d)", "_", f"{self.name}_{own}", flags=re.ASCII)[:LONGEST_NAME]
        if name in self._own_names:
            name = f"{name[: LONGEST_NAME - 4]}_{len(self._own_names)}"
        self._own_names[name] = own
        return Tool(name, tool.get("description") or own, {"properties": {}} | tool["inputSchema"])

    def _ask(self, method: str, parameters: Json) -> Json:
        assert self._transport
        number = next(self._numbers)
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
        try:
            for line in self._transport.ask(request, self._within(REPLY_TIMEOUT)):
                match parse_json(line):
                    case {"id": theirs, "method": "ping"}:
                        self._tell({"id": theirs, "result": {}})
                    case {"id": theirs, "method": _}:
                        refusal = {"code": NO_METHOD, "message": "Not supported."}
                        self._tell({"id": theirs, "error": refusal})
                    case {"id": ours, "result": result} if ours == number:
                        return result
                    case {"id": ours, "error": error} if ours in (number, None):
                        raise ServerFailure(quoted(str(error)))
        except NoReply:
            if method != "initialize":
                with suppress(ServerFailure):
                    self._tell(
                        {"method": "notifications/cancelled", "params": {"requestId": number}}
                    )
            raise
        raise ServerFailure("its reply is not MCP")

    def _tell(self, message: Json) -> None:
        assert self._transport
        self._transport.tell({"jsonrpc": "2.0"} | message, self._within(10))

    def _within(self, seconds: float) -> Check:
        deadline = time.monotonic() + seconds

        def check() -> None:
            if self._closed.is_set():
                raise Cancelled
            if time.monotonic() > deadline:
                raise NoReply(f"no reply in {seconds} s")

        return check
