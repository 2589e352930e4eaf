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

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
LARGEST_MESSAGE = 4_000_000  # bytes, over HTTP
NOT_JSON, BAD_REQUEST, NO_METHOD, BAD_PARAMETERS = -32700, -32600, -32601, -32602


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
        match message["method"]:
            case "initialize":
                result = self._introduction(parameters.get("protocolVersion"))
            case "ping":
                result = {}
            case "tools/list":
                result = {"tools": self._listing()}
            case "tools/call":
                name, names = parameters.get("name"), [tool.name for tool in self.tools.specs]
                if not (isinstance(name, str) and name in names):
                    fault = f"There is no tool {name!r}. The tools: {', '.join(names)}."
                    return _error(number, BAD_PARAMETERS, fault)
                text, is_error = self._call(name, parameters.get("arguments"))
                # Lone surrogates, from a path that is not UTF-8, make strict clients give up.
                text = text.encode(errors="replace").decode()
                result = {"content": [{"type": "text", "text": text}], "isError": is_error}
            case other:
                return _error(number, NO_METHOD, f"There is no method {other!r}.")
        return {"jsonrpc": "2.0", "id": number, "result": result}

    def _introduction(self, wanted: Any) -> Json:
        return {
            "protocolVersion": wanted if wanted in VERSIONS else VERSIONS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "revgraph", "version": self.version},
        } | ({"instructions": self.instructions} if self.instructions else {})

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


def _error(number: Any, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": message}}
