"""A loopback git server: the real `git http-backend`, behind optional Basic auth."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from support.repos import make_repo


class Request(NamedTuple):
    path: str
    password: str | None


class GitServer:
    """Serves the repositories below `root`, as `with GitServer(root) as server`.

    Set `token` to demand it as the password, `redirect` to send clients to another server, `down`
    to answer 503, and `send` to a function (stream, reply) that writes each reply.
    """

    def __init__(self, root, token=None):
        self.root = Path(root)
        self.token = token
        self.redirect = None
        self.down = False
        self.send = lambda stream, reply: stream.write(reply)
        self.requests = []
        self.config = {"uploadpack.allowFilter": "true"}
        self.protocol_2 = True

    def add(self, name, files=None, **options):
        """Make owner/repo, served at `url/owner/repo`. Its commits are published at once."""
        return make_repo(self.root / name, files, **options)

    def __enter__(self):
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                outer.answer(self)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        """Answer a BaseHTTPRequestHandler; a fake forge can pass its git requests here."""
        login = request.headers.get("Authorization", "").removeprefix("Basic ")
        password = base64.b64decode(login).decode().partition(":")[2] if login else None
        self.requests.append(Request(request.path, password))
        body = _body(request)
        if self.down:
            status, headers, reply = 503, {}, b""
        elif self.token and password != self.token:
            status, headers, reply = 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        elif self.redirect:
            status, headers, reply = 302, {"Location": self.redirect + request.path}, b""
        else:
            status, headers, reply = self._backend(request, body)
        request.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            request.send_header(name, str(value))
        request.end_headers()
        self.send(request.wfile, reply)

    def _backend(self, request, body):
        path, _, query = request.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", "") if self.protocol_2 else "",
            "REQUEST_METHOD": request.command,
            "PATH_INFO": path.replace(".git/", "/", 1),
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        settings = [part for item in self.config.items() for part in ("-c", "=".join(item))]
        done = subprocess.run(
            ["git", *settings, "http-backend"], env=env, input=body, capture_output=True, timeout=60
        )
        head, _, reply = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, reply


def _body(request):
    if request.headers.get("Transfer-Encoding") != "chunked":
        return request.rfile.read(int(request.headers.get("Content-Length", 0)))
    body = b""
    while size := int(request.rfile.readline(), 16):
        body += request.rfile.read(size + 2)[:-2]
    request.rfile.readline()
    return body
