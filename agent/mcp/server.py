"""An MCP server for any set of tools, independent of the transport.

It uses only the standard library: a client waits for it to start, and gives up on a slow one.
"""

import json
import sys
import traceback
from collections.abc import Collection
from typing import Any

from ..redact import quoted, redact
from ..tools.interface import ToolResult, Tools

Json = dict[str, Any]

STATELESS_VERSION = "2026-07-28"  # each request names it
VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")  # agreed on in `initialize`
LARGEST_MESSAGE = 4_000_000  # bytes, over HTTP
NOT_JSON, BAD_REQUEST, NO_METHOD, BAD_PARAMETERS = -32700, -32600, -32601, -32602
UNSUPPORTED_VERSION = -32022
_META = "io.modelcontextprotocol/"


class _Refusal(Exception):
    """Its arguments are the code, the message and any data of a JSON-RPC error."""


class ToolServer:
    def __init__(
        self,
        tools: Tools,
        version: str = "0",
        instructions: str = "",
        writing_tools: Collection[str] = (),
    ) -> None:
        """`writing_tools` names the tools that are not read-only."""
        self._writing_tools = writing_tools
        self.tools, self.version, self.instructions = tools, version, instructions

    def respond(self, data: bytes) -> bytes | None:
        """The reply to one message or batch, on one line. None if none is due."""
        try:
            message = json.loads(data)
        except (ValueError, RecursionError):
            reply = _error(None, NOT_JSON, "The message is not JSON.")
        else:
            if isinstance(message, list) and message:
                reply = list(filter(None, map(self._reply, message)))
            else:
                reply = self._reply(message)
        return json.dumps(reply).encode() if reply else None

    def _reply(self, message: Any) -> Json | None:
        if not isinstance(message, dict):
            return _error(None, BAD_REQUEST, "A message must be an object.")
        if not message.keys() & {"method", "result", "error"}:
            return _error(message.get("id"), BAD_REQUEST, "The message names no method.")
        if "id" not in message or "method" not in message:
            return None
        number, parameters = message["id"], message.get("params") or {}
        if not isinstance(parameters, dict):
            return _error(number, BAD_PARAMETERS, "`params` must be an object.")
        try:
            result = self._result(message["method"], parameters)
        except _Refusal as refusal:
            return _error(number, *refusal.args)
        return {"jsonrpc": "2.0", "id": number, "result": result}

    def _result(self, method: Any, parameters: Json) -> Json:
        is_stateless = _is_stateless(parameters.get("_meta"))
        about = {"name": "revgraph", "version": self.version}
        # The tools depend on the user's config, so a client should ask again and share nothing.
        caching = {"ttlMs": 0, "cacheScope": "private"} if is_stateless else {}
        match method:
            case "server/discover" if is_stateless:
                result = {"supportedVersions": [STATELESS_VERSION]} | self._offer() | caching
            case "initialize" if not is_stateless:
                wanted = parameters.get("protocolVersion")
                agreed = wanted if wanted in VERSIONS else VERSIONS[0]
                result = {"protocolVersion": agreed, "serverInfo": about} | self._offer()
            case "ping" if not is_stateless:
                result = {}
            case "tools/list":
                result = {"tools": self._listing()} | caching
            case "tools/call":
                result = self._call_result(parameters.get("name"), parameters.get("arguments"))
            case _:
                raise _Refusal(NO_METHOD, f"There is no method {method!r}.")
        if is_stateless:
            return result | {"resultType": "complete", "_meta": {f"{_META}serverInfo": about}}
        return result

    def _offer(self) -> Json:
        instructions = {"instructions": self.instructions} if self.instructions else {}
        return {"capabilities": {"tools": {}}} | instructions

    def _call_result(self, name: Any, arguments: Any) -> Json:
        names = [tool.name for tool in self.tools.specs]
        if name not in names:
            fault = f"There is no tool {name!r}. The tools: {', '.join(names)}."
            raise _Refusal(BAD_PARAMETERS, fault)
        text, is_error = self._call(name, arguments)
        # Lone surrogates, from a path that is not UTF-8, make strict clients give up.
        text = text.encode(errors="replace").decode()
        return {"content": [{"type": "text", "text": text}], "isError": is_error}

    def _listing(self) -> list[Json]:
        return [
            {
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters,
                # Without hints a client must take a tool to be destructive, and to reach outside.
                "annotations": {
                    "readOnlyHint": tool.name not in self._writing_tools,
                    "destructiveHint": False,
                    "openWorldHint": tool.name in self._writing_tools,
                },
            }
            for tool in self.tools.specs
        ]

    def _call(self, name: str, arguments: Any) -> ToolResult:
        if not isinstance(arguments, dict | None):
            return ToolResult("The arguments must be one JSON object.", True)
        try:
            return self.tools.call(name, arguments or {})
        except Exception as error:  # The client would otherwise wait for ever.
            print(redact(traceback.format_exc()), file=sys.stderr)
            fault = quoted(repr(error))
            return ToolResult(f"{name} failed through a fault in revgraph: {fault}", True)


def _is_stateless(meta: Any) -> bool:
    """Whether a request names its own version. If so, it must be complete and one that we speak."""
    if not isinstance(meta, dict) or f"{_META}protocolVersion" not in meta:
        return False
    version = meta[f"{_META}protocolVersion"]
    if not isinstance(version, str) or f"{_META}clientCapabilities" not in meta:
        fault = f"`_meta` needs {_META}protocolVersion as a string, and {_META}clientCapabilities."
        raise _Refusal(BAD_PARAMETERS, fault)
    if version != STATELESS_VERSION:
        versions = {"supported": [STATELESS_VERSION, *VERSIONS], "requested": version}
        raise _Refusal(UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
    return True


def _error(number: Any, code: int, message: str, data: Json | None = None) -> Json:
    error = {"code": code, "message": message} | ({"data": data} if data else {})
    return {"jsonrpc": "2.0", "id": number, "error": error}
