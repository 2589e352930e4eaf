"""Providers that run our own loop over HTTP: their address, key, deadlines and retries.

Invariant: a key goes only to the address that the user paired it with.
"""

import json
import os
import re
import threading
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import httpx
import tenacity

from ....indexer.base.errors import UsageError
from ....indexer.base.events import Listener
from ....indexer.base.text import plural
from ...loop.answer import Json, parse_json
from ...loop.conversation import CHARACTERS_PER_TOKEN, ModelConversation, ModelTurn
from ...loop.tool_loop import ToolLoop
from ...model import (
    Answer,
    BadAnswer,
    Budget,
    BudgetTracker,
    ContextOverflow,
    ModelError,
    ModelReply,
    NotLoggedIn,
    OutOfBudget,
    Task,
    UnknownModel,
    Unreachable,
)
from ...redact import keep_secret, quoted
from ...transport.http import client_for, interruptibly, is_loopback
from ..base import LONGEST_PROMPT, ModelProvider, ModelTarget
from .errors import TransientError, UnparsedReply, raise_for_failure
from .streaming import BrokenStream, Download, events_in

ATTEMPTS = 4
FIRST_WAIT = 1.0
LONGEST_WAIT = 120
LONGEST_SILENCE = 300  # seconds; Codex allows its streams the same
QUICK = 15  # seconds for a question about the service itself
_LEAST_WINDOW = 8000  # tokens; in less, no tool result fits beside the prompt
TOOL_SPECS = 14_000  # characters, roughly; in a small context the loop shortens them
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)

Encoder = Callable[[ModelConversation], tuple[str, Json]]


class HttpProvider(ModelProvider):
    hosted_url: ClassVar[str]
    url_variable: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    default_window: ClassVar[int] = 128_000
    # Request features that we can do without, each with a pattern for the service's refusal.
    optional: ClassVar[dict[str, str]]

    def __init__(self, target: ModelTarget) -> None:
        super().__init__(target)
        self.url = self.address(self.endpoint.base_url or self.usual_url())
        self.key_names = self.key_variables if self.takes_usual_key() else ()
        if self.endpoint.api_key_env:
            self.key_names = (self.endpoint.api_key_env,)
        self.key = next(filter(None, (os.environ.get(n, "").strip() for n in self.key_names)), "")
        self.refused: set[str] = set()
        self._reached = False
        self._lookup_lock = threading.Lock()
        self._window = 0

    def usual_url(self) -> str:
        return os.environ.get(self.url_variable) or self.hosted_url

    def takes_usual_key(self) -> bool:
        return self.url == self.address(self.usual_url())

    def address(self, url: str) -> str:
        try:
            parsed = httpx.URL(url.strip())
        except httpx.InvalidURL:
            parsed = httpx.URL()
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise UsageError(
                f"The address of {self.label} is not a URL. Write it like {self.hosted_url}"
            )
        return str(parsed).rstrip("/")

    @abstractmethod
    def headers(self) -> dict[str, str]: ...

    @abstractmethod
    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        """The path and body of the request."""

    @abstractmethod
    def assemble(self, events: list[Json]) -> Json | None:
        """The whole reply that a stream's events make up. None if the stream broke off."""

    @abstractmethod
    def decode(self, reply: Json) -> ModelTurn: ...

    @abstractmethod
    def models(self) -> list[str]:
        """The names that the service lists."""

    def streams(self) -> bool:
        return "stream" not in self.refused and bool(self.endpoint.request.get("stream", True))

    def find_window(self) -> int:
        return self.endpoint.context_window or self.default_window

    def window(self) -> int:
        with self._lookup_lock:
            if not self._window:
                self._require_key()
                self.model = self.model or self._only_model()
                self._window = self.find_window()
        return self._window

    def output_limit(self) -> int:
        return self.endpoint.max_output or min(16_000, self.window() // 4)

    def room(self) -> int:
        output = min(self.output_limit(), self.window() // 2)
        return (self.window() - output) * CHARACTERS_PER_TOKEN

    def prompt_room(self) -> int:
        with self.named_errors():
            if (window := self.window()) < _LEAST_WINDOW:
                raise ContextOverflow(
                    f"its context holds {window:,} tokens, and a review needs {_LEAST_WINDOW:,}. "
                    "Start the server with a larger one, or raise `context_window`."
                )
            room = self.room()
        return min(LONGEST_PROMPT, (room - min(TOOL_SPECS, room * 2 // 5)) * 2 // 3)

    def receiver(self) -> str:
        return "" if is_loopback(self.url) else self.shown_url

    def check(self) -> str:
        with self.named_errors():
            self._require_key()
            names = self.models()
            if self.model:
                self.window()
        found = f"{self.shown_url} lists {plural(len(names), 'model')}"
        return found if self.is_listed(names) else f"{found}, but not {self.model}"

    def is_listed(self, names: list[str]) -> bool:
        return not self.model or self.model in names

    def converse(
        self, task: Task[Answer], tracker: BudgetTracker, listener: Listener
    ) -> ModelReply[Answer]:
        return ToolLoop(self, task, tracker, listener).run()

    def send(self, conversation: ModelConversation, tracker: BudgetTracker) -> ModelTurn:
        return self.send_as(self.encode, conversation, tracker)

    def send_as(
        self, encode: Encoder, conversation: ModelConversation, tracker: BudgetTracker
    ) -> ModelTurn:
        sent: tuple[str, Json] = ("", {})

        def post() -> Json:
            nonlocal sent
            path, body = sent = encode(conversation)
            return self.request(path, _merged(body, self.endpoint.request), tracker)

        def can_do_without(error: BaseException) -> bool:
            """Leave out what the service refused. True if the request changes."""
            nonlocal conversation
            if type(error) is ModelError:
                for feature, refusal in (self.optional | {"stream": r"\bstream(ing)?\b"}).items():
                    if re.search(refusal, str(error)):
                        self.refused.add(feature)
                # Bedrock, behind any gateway, cannot be given tools that must not be called.
                if conversation.schema and encode(conversation) == sent:
                    conversation = conversation.without_tools()
            if isinstance(error, BrokenStream) and self.url != self.hosted_url:
                self.refused.add("stream")  # Some gateways never say that a stream is complete.
            if isinstance(error, UnparsedReply) or not isinstance(error, ModelError):
                return False
            return encode(conversation) != sent

        try:
            reply = tenacity.Retrying(retry=tenacity.retry_if_exception(can_do_without))(post)
        except UnparsedReply as error:
            return ModelTurn(str(error), stop_reason="malformed")
        try:
            return self.decode(reply)
        except _MALFORMED:
            raise BadAnswer(self._unexpected_reply(str(reply))) from None

    def request(
        self, path: str, body: Json | None = None, tracker: BudgetTracker | None = None
    ) -> Json:
        """Without a `tracker`, this is a quick question about the service, asked once."""
        quick, tracker = not tracker, tracker or BudgetTracker(Budget(seconds=QUICK))
        backoff = tenacity.wait_exponential_jitter(FIRST_WAIT, jitter=FIRST_WAIT / 2)

        def pause(state: tenacity.RetryCallState) -> float:
            told = getattr(state.outcome and state.outcome.exception(), "wait", None)
            return backoff(state) if told is None else told

        def give_up(state: tenacity.RetryCallState) -> bool:
            longest = min(LONGEST_WAIT, tracker.seconds_left())
            return quick or state.attempt_number >= ATTEMPTS or state.upcoming_sleep > longest

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=pause,
            stop=give_up,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt, path, body, tracker)
        except TransientError as transient:
            raise transient.error from None
        except OutOfBudget:
            if quick:
                raise Unreachable(
                    f"{self.shown_url} is silent. {self.unreachable_remedy()}"
                ) from None
            raise

    def listing(self, path: str, key: str) -> list[Json]:
        reply = self.request(path)
        entries = reply.get(key) or []
        if key not in reply or not isinstance(entries, list):
            raise BadAnswer(self._unexpected_reply(str(reply)))
        return [entry for entry in entries if isinstance(entry, dict)]

    def close(self) -> None:
        super().close()
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def shown_url(self) -> str:
        return str(httpx.URL(self.url).copy_with(userinfo=b"", query=None))

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {"content-type": "application/json"}
        added = {name: self._with_variables(text) for name, text in self.endpoint.headers.items()}
        for name, value in (self.headers() | added).items():
            if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and re.fullmatch(r"[ -~]*", value)):
                raise ModelError(
                    f"the header {name!r} cannot be sent. Write its name without a colon, and its "
                    "value as one line of ASCII."
                )
            headers[name.lower()] = value
        return client_for(self.url, headers)

    def _with_variables(self, header: str) -> str:
        def value_of(variable: re.Match[str]) -> str:
            if not (value := os.environ.get(variable[1], "").strip()):
                raise NotLoggedIn(f"one of its `headers` needs a variable. Set {variable[1]}.")
            keep_secret(value)
            return value

        return re.sub(r"\$\{?([A-Za-z_]\w*)\}?", value_of, header).strip()

    def _sleep(self, seconds: float) -> None:
        self.closed.wait(seconds)

    def _attempt(self, path: str, body: Json | None, tracker: BudgetTracker) -> Json:
        """`path` lies below the address. With `/..` it may leave its last folder."""
        base, _, query = self.url.partition("?")  # Azure names its version there.
        url = httpx.URL(base.rstrip("/") + path).copy_merge_params(query)
        client, download = self._client, Download()

        def exchange() -> httpx.Response:
            timeout = httpx.Timeout(tracker.seconds_left() + 1, connect=10)
            method, content = ("GET", None) if body is None else ("POST", _encoded(body))
            with client.stream(method, url, content=content, timeout=timeout) as response:
                return download.read(response)

        try:
            response = interruptibly(exchange, lambda: self._keep_waiting(download, tracker))
        except httpx.HTTPError as error:
            failure = Unreachable(
                f"cannot reach {self.shown_url} ({error}). {self.unreachable_remedy()}"
            )
            if isinstance(error, httpx.ConnectError) and not self._reached:
                raise failure from None
            raise TransientError(failure) from None
        finally:
            download.abandoned = True
        self._reached = True
        return self._reply_in(response)

    def _keep_waiting(self, download: Download, tracker: BudgetTracker) -> None:
        """Raises if the wait should end."""
        silence = download.silence()
        try:
            self.raise_if_stopped(tracker)
        except OutOfBudget as error:
            if download.received:
                progress = f"It was still answering, and last sent data {silence:.0f} s ago."
            else:
                progress = f"It had sent nothing for {silence:.0f} s."
            raise OutOfBudget(f"{error} {progress}") from None
        # A server on modest hardware may read a prompt for a long time before it says anything.
        should_talk = download.received or (self.url == self.hosted_url and self.streams())
        if should_talk and silence > LONGEST_SILENCE:
            silent = f"{self.shown_url} sent nothing for {silence:.0f} s. Try again later."
            raise TransientError(Unreachable(silent))

    def _reply_in(self, response: httpx.Response) -> Json:
        events = events_in(response) if response.is_success else None
        if events is None:
            reply = parse_json(response.content)
        else:
            for event in events:
                raise_for_failure(response, event, self.remedy)
            try:
                reply = self.assemble(events) if None not in events else None
            except _MALFORMED:
                raise BadAnswer(self._unexpected_reply(response.text)) from None
            if reply is None:
                broken = f"the reply from {self.shown_url} broke off. Try again later."
                raise TransientError(BrokenStream(broken))
        raise_for_failure(response, reply, self.remedy)
        if not isinstance(reply, dict):
            raise BadAnswer(self._unexpected_reply(response.text))
        return reply

    def unreachable_remedy(self) -> str:
        return "Check the address, and that the server is running."

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is NotLoggedIn and self.key_names:
            return f"Set {self.key_names[0]} to a valid key."
        if kind is NotLoggedIn:
            return (
                f"No key was sent to {self.shown_url}. To pair one with it, name it under "
                "`endpoints` with `api_key_env`."
            )
        if kind is ModelError:
            return "If it objects to a field, change or remove that under `request`."
        return super().remedy(kind)

    def _unexpected_reply(self, text: str) -> str:
        kind, said = self.endpoint.provider, quoted(text, 200)
        return f"{self.shown_url} does not answer like {kind}: {said!r}. Check `base_url`."

    def _require_key(self) -> None:
        needed = self.endpoint.api_key_env or (self.key_names and self.url == self.hosted_url)
        if (needed and not self.key) or not (self.key.isascii() and self.key.isprintable()):
            raise NotLoggedIn(f"no usable key. {self.remedy(NotLoggedIn)}")

    def _only_model(self) -> str:
        names = self.models()
        if len(names) == 1:
            return names[0]
        listed = f" It has: {', '.join(names[:12])}" if names else " It lists none."
        raise UnknownModel(f"name a model with --model or `model`.{listed}")


def _encoded(body: Json) -> bytes:
    # A path that is not UTF-8 holds lone surrogates, which no service accepts.
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _merged(body: Json, changes: Json) -> Json:
    merged = dict(body)
    for key, value in changes.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(body.get(key), dict):
            merged[key] = _merged(body[key], value)
        else:
            merged[key] = value
    return merged
