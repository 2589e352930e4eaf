"""How messages travel to one of the user's MCP servers, and back: by its pipes, or over HTTP.

Invariant: the server sees only the variables that the user named, and no wait outlasts `check`.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx

from ...indexer.base.text import decode
from ..model import ModelError
from ..redact import keep_secret, quoted
from ..settings import McpServer
from ..transport.http import client_for, interruptibly, redirection
from ..transport.process import ChildProcess, environment
from .server import LARGEST_MESSAGE, Json

Check = Callable[[], None]  # called often, and raises to end a wait

REPLY_TIMEOUT = 60  # seconds for any one reply
SESSION, VERSION = "Mcp-Session-Id", "MCP-Protocol-Version"


class ServerFailure(ModelError):
    """One of the user's MCP servers cannot be used."""


class SessionEnded(ServerFailure):
    """The server has ended our session, so we must initialize again."""


class StdioTransport:
    def __init__(self, settings: McpServer) -> None:
        name, *arguments = settings.command
        # Not the checkout: `npx` and `python -m` would run code that they find there.
        folder, name = Path.home(), os.path.expanduser(name)
        program = name if os.path.dirname(name) else shutil.which(name) or name  # npx is npx.cmd
        self._child = ChildProcess([program, *arguments], folder, environment(*settings.env))

    def agree_on(self, version: str) -> None:
        """Nothing to do: only HTTP sends the protocol version with each message."""

    def tell(self, message: Json, check: Check) -> None:
        self._child.send(json.dumps(message) + "\n")

    def ask(self, message: Json, check: Check) -> Iterator[str]:
        """What the server says from now on."""
        self.tell(message, check)
        yield from self._child.lines(check)
        self._child.stop()
        raise ServerFailure(f"it exited, saying {self._child.errors[-300:]!r}")

    def close(self) -> None:
        self._child.stop(grace=0.5)


class HttpTransport:
    def __init__(self, settings: McpServer) -> None:
        headers = {"Accept": "application/json, text/event-stream"}
        if variable := settings.token_env:
            token = os.environ.get(variable, "").strip()
            if not (token and token.isascii() and token.isprintable()):
                raise ServerFailure(f"{variable} holds no token")
            keep_secret(token)
            headers["Authorization"] = f"Bearer {token}"
        self._url, self._client = settings.url, client_for(settings.url, headers)

    def agree_on(self, version: str) -> None:
        self._client.headers[VERSION] = version

    def tell(self, message: Json, check: Check) -> None:
        list(self.ask(message, check))

    def ask(self, message: Json, check: Check) -> Iterator[str]:
        """Each message as it arrives: the server may ask us something, or never hang up."""
        following = partial(next, self._post(message), None)
        while (line := interruptibly(following, check)) is not None:
            yield line

    def close(self) -> None:
        if SESSION in self._client.headers and not self._client.is_closed:
            with suppress(httpx.HTTPError):
                self._client.delete(self._url, timeout=1)
        self._client.close()

    def _post(self, message: Json) -> Iterator[str]:
        try:
            with self._client.stream(
                "POST", self._url, json=message, timeout=REPLY_TIMEOUT
            ) as response:
                self._require_success(response)
                if session := response.headers.get(SESSION):
                    self._client.headers[SESSION] = session
                yield from _messages(response)
        except httpx.HTTPError as error:
            raise ServerFailure(str(error)) from None

    def _require_success(self, response: httpx.Response) -> None:
        if response.has_redirect_location:
            raise ServerFailure(redirection(response))
        if not response.is_success:
            said = f"HTTP {response.status_code} {quoted(next(_messages(response), ''))}".strip()
            if response.status_code == 404 and self._client.headers.pop(SESSION, None):
                raise SessionEnded(said)
            raise ServerFailure(said)


def _messages(response: httpx.Response) -> Iterator[str]:
    streams, unread = "event-stream" in response.headers.get("Content-Type", ""), b""
    for chunk in response.iter_bytes():
        unread += chunk
        if len(unread) > LARGEST_MESSAGE:
            raise ServerFailure(f"it sent more than {LARGEST_MESSAGE:,} bytes in one message")
        if streams:
            *events, unread = re.split(rb"\r?\n\r?\n", unread)
            for event in events:
                yield decode(b"\n".join(re.findall(rb"^data:(.*)", event, re.M)))
    if not streams:
        yield decode(unread)
