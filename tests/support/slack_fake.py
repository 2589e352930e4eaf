"""Slack on loopback: the Web API and a Socket Mode connection, for the real slack-sdk."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

BOT, APP = "xoxb-of-this-test", "xapp-of-this-test"


def elements(reply):
    return reply["blocks"][0]["elements"][0]["elements"]


class FakeSlack:
    def __init__(self, monkeypatch):
        self.messages, self.replies, self.reactions, self.acknowledged = [], [], {}, []
        self.errors = {}  # by method, the errors of its next calls
        self.socket_url = None  # in place of its own
        self._sockets, self._envelopes, self._lock = [], [], threading.Lock()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                path, _, query = self.path.partition("?")
                data = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                body = json.loads(data) if data[:1] == "{" else dict(parse_qsl(data or query))
                token = self.headers.get("Authorization", "").removeprefix("Bearer ")
                reply = fake._answer(path.removeprefix("/api/"), body, token)
                encoded = json.dumps({"ok": "error" not in reply} | reply).encode()
                limited = reply.get("error") == "ratelimited"
                self.send_response(429 if limited else 200)
                if limited:
                    self.send_header("Retry-After", "300")
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(encoded)))
                self.end_headers()
                self.wfile.write(encoded)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._web = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._socket = serve(self._connected, "127.0.0.1", 0, close_timeout=0.1)
        monkeypatch.setenv("SLACK_API_URL", f"http://127.0.0.1:{self._web.server_port}/api/")
        monkeypatch.setenv("SLACK_BOT_TOKEN", BOT)
        monkeypatch.setenv("SLACK_APP_TOKEN", APP)

    def __enter__(self):
        threading.Thread(target=self._web.serve_forever, args=(0.01,), daemon=True).start()
        threading.Thread(target=self._socket.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._web.shutdown()
        self._web.server_close()
        self._socket.shutdown()

    def say(self, text, channel="C1", deliver=True, **fields):
        message = {"type": "message", "channel": channel, "user": "U1", "text": text}
        message |= {"ts": f"{time.time():.6f}"} | fields
        self.messages.append(message)
        if deliver:
            self.deliver(message)
        return message["ts"]

    def deliver(self, message):
        with self._lock, suppress(ConnectionClosed):
            envelope = {"type": "events_api", "envelope_id": str(len(self._envelopes))}
            self._envelopes.append(envelope := envelope | {"payload": {"event": message}})
            for socket in self._sockets[-1:]:
                socket.send(json.dumps(envelope))

    @property
    def is_heard(self):
        return len(set(self.acknowledged)) == len(self._envelopes)

    def _connected(self, socket):
        """Slack sends again what was not acknowledged. The SDK drops a handshake that takes 3 s."""
        with suppress(ConnectionClosed):
            with self._lock:
                self._sockets.append(socket)
                unheard = [e for e in self._envelopes if e["envelope_id"] not in self.acknowledged]
                for each in ({"type": "hello"}, *unheard):
                    socket.send(json.dumps(each))
            for text in socket:
                self.acknowledged.append(json.loads(text)["envelope_id"])

    def _answer(self, method, body, token):
        if token != (APP if method == "apps.connections.open" else BOT):
            return {"error": "invalid_auth"}
        error = self.errors[method].pop() if self.errors.get(method) else None
        if error in (None, "fatal_error"):  # With that one, the call may have taken effect.
            reply = self._done(method, body)
            return {"error": error} if error else reply
        return {"error": error}

    def _done(self, method, body):
        match method:
            case "apps.connections.open":
                port = self._socket.socket.getsockname()[1]
                return {"url": self.socket_url or f"ws://127.0.0.1:{port}/link?t=1"}
            case "conversations.replies":
                ours = [each for each in self.replies if each["thread_ts"] == body["ts"]]
                return {"messages": [each | {"bot_id": "B1"} for each in ours]}
            case "conversations.history":
                here = [each for each in self.messages if each["channel"] == body["channel"]]
                return {"messages": [e for e in here if float(e["ts"]) > float(body["oldest"])]}
            case "chat.postMessage":
                if not all(each["text"] for each in elements(body)):
                    return {"error": "invalid_blocks"}
                self.replies.append(body)
                return {}
        shown, adding = self.reactions.setdefault(body["timestamp"], set()), method.endswith("add")
        if (body["name"] in shown) == adding:
            return {"error": "already_reacted" if adding else "no_reaction"}
        shown ^= {body["name"]}
        return {}
