"""A loopback git server: the real `git upload-pack` over HTTP, behind optional Basic auth."""

import base64
import gzip
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from support.repos import make_repo

_FETCH = re.compile(r"/+(?P<name>.+?)(\.git)?/(info/refs\?service=)?git-upload-pack")
_CAPABILITIES = {}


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
            status, headers, reply = self._upload_pack(request, body)
        request.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            request.send_header(name, str(value))
        request.end_headers()
        self.send(request.wfile, reply)

    def _upload_pack(self, request, body):
        """What `git http-backend` does for a fetch, without its two more processes a request."""
        found = _FETCH.fullmatch(unquote(request.path))
        if not found or not (repo := self.root / found["name"] / ".git").is_dir():
            return 404, {}, b""
        protocol = request.headers.get("Git-Protocol", "") if self.protocol_2 else ""
        settings = tuple(self.config.items())
        if request.command == "POST":
            if request.headers.get("Content-Encoding") == "gzip":
                body = gzip.decompress(body)
            kind, reply = "result", _upload_pack(repo, settings, protocol, body=body)
        elif protocol == "version=2":
            kind, reply = "advertisement", _capabilities(repo, settings)
        else:
            refs = _upload_pack(repo, settings, protocol, "--advertise-refs")
            kind, reply = "advertisement", b"001e# service=git-upload-pack\n0000" + refs
        return 200, {"Content-Type": f"application/x-git-upload-pack-{kind}"}, reply


def _upload_pack(repo, settings, protocol, *options, body=b""):
    config = [part for item in settings for part in ("-c", "=".join(item))]
    command = ["git", *config, "upload-pack", "--stateless-rpc", *options, repo]
    env = {"PATH": os.environ["PATH"], "GIT_PROTOCOL": protocol}
    return subprocess.run(command, env=env, input=body, capture_output=True, timeout=60).stdout


def _capabilities(repo, settings):
    """The first answer of protocol 2 names no ref, so only the config can change it."""
    key = settings, (repo / "config").read_bytes()
    if key not in _CAPABILITIES:
        _CAPABILITIES[key] = _upload_pack(repo, settings, "version=2", "--advertise-refs")
    return _CAPABILITIES[key]


def _body(request):
    if request.headers.get("Transfer-Encoding") != "chunked":
        return request.rfile.read(int(request.headers.get("Content-Length", 0)))
    body = b""
    while size := int(request.rfile.readline(), 16):
        body += request.rfile.read(size + 2)[:-2]
    request.rfile.readline()
    return body
