"""Serve MCP from inside this process, on loopback, to the one client that is given the token."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple

from .server import LARGEST_MESSAGE, VERSIONS, ToolServer


class ServerAddress(NamedTuple):
    url: str
    token: str


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that is stopped hangs up in the middle of a call."""


@contextmanager
def serve_http(server: ToolServer) -> Iterator[ServerAddress]:
    token = secrets.token_urlsafe(32)

    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_POST(self) -> None:
            shown = self.headers.get("Authorization", "").encode(errors="replace")
            length = self.headers.get("Content-Length", "")
            if not secrets.compare_digest(shown, f"Bearer {token}".encode()):
                self._send(HTTPStatus.UNAUTHORIZED)
            elif "Origin" in self.headers:  # No web page has any business here.
                self._send(HTTPStatus.FORBIDDEN)
            elif self.headers.get("MCP-Protocol-Version", VERSIONS[0]) not in VERSIONS:
                self._send(HTTPStatus.BAD_REQUEST)  # A newer client then falls back on ours.
            elif not length.isdecimal() or int(length) > LARGEST_MESSAGE:
                self._send(HTTPStatus.BAD_REQUEST)
            elif reply := server.respond(self.rfile.read(int(length))):
                self._send(HTTPStatus.OK, reply)
            else:
                self._send(HTTPStatus.ACCEPTED)

        def do_GET(self) -> None:
            self._send(HTTPStatus.METHOD_NOT_ALLOWED)

        do_DELETE = do_GET

        def _send(self, status: HTTPStatus, body: bytes = b"") -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with _Listener(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield ServerAddress(f"http://127.0.0.1:{listener.server_address[1]}/mcp", token)
        finally:
            listener.shutdown()
