"""A scripted model on loopback, speaking every protocol that our providers use.

    with ModelServer([call("read_file", path="a.py"), answer(findings=[])]) as server:
        revgraph("review", *server.flags())
        assert "a.py" in server.requests[1].results[0]

A step is a `Say`, a `Fail`, or a function from the `Request` to one of those. A script that is
one function answers every request, which suits passes that run side by side.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import model_wire


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments)
    answer: dict | None = None  # sent in whichever way the request asks for
    stop: str = ""  # "length", "refusal", or a reason in the service's own terms
    tokens: tuple = (100, 40, 10)  # what the server reports: input, the cached part of it, output
    events_kept: int | None = None  # a stream breaks off after this many events

    def __add__(self, other):
        return Say(self.text + other.text, self.calls + other.calls)


@dataclass
class Fail:
    status: int
    body: object = "scripted failure"  # a message, a whole JSON body, or bytes
    headers: dict = field(default_factory=dict)


def call(tool, /, **arguments):
    """Add several together for parallel calls."""
    return Say(calls=[(tool, arguments)])


def answer(value=None, /, **fields):
    return Say(answer=fields if value is None else value)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    system: str = ""
    prompt: str = ""
    tools: list = field(default_factory=list)  # the names offered
    results: list = field(default_factory=list)  # the text of every tool result so far
    reply: object = None  # whole, even if it was streamed
    events: list = field(default_factory=list)

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


class ModelServer:
    def __init__(self, script=(), *, window=128_000, models=("scripted",), can=("tools",)):
        self.script = script if callable(script) else list(script)
        self.window, self.models, self.can = window, models, can
        self.requests = []  # those that ask the model something
        self.headers = []  # of every request
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self._http.handle_error = lambda *_: None  # Clients hang up in tests of stopping.
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, provider="openai"):
        url = self.url if provider == "openai" else self.root
        return {"provider": provider, "model": "scripted", "base_url": url}

    def flags(self, provider="openai"):
        return [f"--{k.replace('_', '-')}={v}" for k, v in self.settings(provider).items()]

    def hang(self, request):
        """A step that never answers."""
        self.stopping.wait(60)
        return Fail(500)

    def next_step(self, request):
        with self._lock:
            self.requests.append(request)
            if callable(self.script):
                step = self.script
            else:
                step = self.script.pop(0) if self.script else Fail(400, "the script has ended")
        return step(request) if callable(step) else step

    def describe(self, path, body):
        """The reply to a question about the server itself."""
        path, _, query = path.partition("?")
        page = int(query.partition("=")[2] or 20) if query.startswith(("limit", "pageSize")) else 20
        if path.endswith("/api/tags"):
            return {"models": [{"name": name} for name in self.models]}
        if path.endswith("/api/show") and body["model"] in self.models:
            return {"capabilities": self.can, "model_info": {"x.context_length": self.window}}
        if path.endswith("/api/show"):
            return Fail(404, {"error": f"model '{body['model']}' not found"})
        if path.endswith("/v1beta/models"):
            return {"models": [{"name": f"models/{name}"} for name in self.models[:page]]}
        if path.endswith("/models"):
            return {"data": [{"id": n, "max_model_len": self.window} for n in self.models[:page]]}
        return Fail(404, "no such path")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, path = self.server.model, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.headers.append(headers)
        wire = model_wire.for_path(path)
        try:
            request = wire and Request(path, headers, body, **wire.read(body))
        except model_wire.Invalid as fault:
            reply = Fail(400, str(fault))
        else:
            reply = server.next_step(request) if wire else server.describe(self.path, body)
        status, extra, kind = 200, {}, "application/json"
        if isinstance(reply, Say):
            kept = reply.events_kept
            reply = request.reply = wire.write(request, *_spoken(request, reply), reply)
            if body.get("stream") or ":stream" in path:
                request.events = wire.events(request, reply)
                kind, reply = wire.framed(request.events[:kept])
        if isinstance(reply, Fail):
            status, extra, reply = reply.status, reply.headers, reply.body
            if isinstance(reply, str):
                reply = {"type": "error", "error": {"type": "error", "message": reply}}
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | extra).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _spoken(request, say):
    """The text and the calls, with tools named as this client names them."""
    if say.answer is None:
        named = {name.removeprefix("mcp__review__"): name for name in request.tools}
        return say.text, [(named.get(name, name), arguments) for name, arguments in say.calls]
    for name in ("submit", "StructuredOutput"):
        if name in request.tools:
            return "", [(name, say.answer)]
    return json.dumps(say.answer), []
