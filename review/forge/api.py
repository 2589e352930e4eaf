"""HTTP to one forge with one token: pages, conditional requests, rate limits and retries.

Invariant: the token goes only to the configured origin, and a post is never sent twice.
"""

import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec

from ...agent.redact import redact
from ...agent.transport.http import client_for
from ...indexer.base.text import decode, one_line
from ...indexer.git.address import without_login
from . import etags
from .errors import (
    ForgeError,
    ForgeRateLimited,
    LoginRejected,
    NotFound,
    PermissionDenied,
    Refused,
    Unavailable,
)

Value = TypeVar("Value")

_SECONDS = 30
WRITE_SECONDS = 120  # Gitea runs git for each line comment
LONGEST_WAIT = 60  # a longer one is left to the caller
WAITS = (0.5, 2, 8)  # before each further attempt
MAX_PAGES = 1000
_MOVED = (301, 307, 308)  # after these, nothing was done yet
_MAX_MOVES = 3
_LOG_BYTES = 500_000


class ApiConfig(NamedTuple):
    name: str
    url: str
    variable: str  # that sets the URL
    sign_in: str  # how to give a token
    page: tuple[str, int]  # the parameter, and its largest value
    pause: float = 0  # between two writes
    elsewhere: str = ""  # how to name a repository that is on the user's other forge


class Resource(NamedTuple):
    """What a request is about and the permission that it takes, for messages."""

    what: str
    permission: str


class Api:
    def __init__(self, config: ApiConfig, token: str | None) -> None:
        self.config, self.signed_in, self._token = config, bool(token), token or ""
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if token:
            if not (token.isascii() and token.isprintable()):
                raise LoginRejected(
                    f"The {config.name} token holds odd characters. To mend it, {config.sign_in}."
                )
            headers["Authorization"] = f"Bearer {token}"
        try:
            self._client = client_for(config.url, headers)
        except httpx.InvalidURL:
            raise ForgeError(f"{config.variable} is not a URL. Correct it.") from None
        self._write_lock, self._next_write = threading.Lock(), 0.0

    def get(self, path: str, kind: type[Value], resource: Resource) -> Value:
        return self._page(path, kind, resource, lambda _: False)[0]

    def pages(self, path: str, kind: type[Value], resource: Resource, key: str = "") -> list[Value]:
        """`key` names the list, where each page wraps it in an object."""
        name, size = self.config.page
        path, _, query = path.partition("?")
        query = first = f"{query}&{name}={size}".lstrip("&")
        listed: Any = list[kind | None] | None  # Gitea lists what it cannot load as null.
        shape = _wrapper(key, listed) if key else listed

        def items(value: Any) -> list[Value | None]:
            return (getattr(value, key) if key else value) or []

        found: list[Value | None] = []
        for following in range(2, MAX_PAGES + 2):
            got, page = self._page(
                f"{path}?{query}", shape, resource, lambda e: len(items(e)) >= size
            )
            found += items(got)
            short = items(got) and page.total.isdecimal() and int(page.total) > len(found)
            if not (query := page.more or (short and f"{first}&page={following}")):
                # What is added between two pages pushes another entry onto both.
                return list({getattr(e, "id", 0) or id(e): e for e in found if e}.values())
        raise ForgeError(f"{self.config.name} has over {MAX_PAGES:,} pages for {resource.what}.")

    def write(
        self, method: str, path: str, resource: Resource, body: object = None
    ) -> httpx.Response:
        if not self.signed_in:
            raise PermissionDenied(
                f"Writing to {resource.what} takes a token with {resource.permission}. "
                f"To give one, {self.config.sign_in}."
            )

        def send() -> httpx.Response:
            self.throttle_write()
            return self.send(method, self.config.url + path, resource, body, seconds=WRITE_SECONDS)

        return send() if method == "POST" else with_retries(send)

    def throttle_write(self) -> None:
        """Before each write."""
        with self._write_lock:
            time.sleep(max(self._next_write - time.monotonic(), 0))
            self._next_write = time.monotonic() + self.config.pause

    def tail(self, path: str, resource: Resource) -> str:
        """The end of a text that may be huge."""

        def read() -> str:
            reply = self.send("GET", self.config.url + path, resource, stream=True)
            data, deadline = b"", time.monotonic() + 2 * _SECONDS
            try:
                for chunk in reply.iter_bytes(_LOG_BYTES):
                    data = (data + chunk)[-_LOG_BYTES:]
                    if time.monotonic() > deadline:
                        raise ForgeError(
                            f"{resource.what} is too long to read in {2 * _SECONDS} s."
                        )
            except httpx.HTTPError as error:
                raise self._unreachable(error) from None
            finally:
                reply.close()
            # The first line of a cut text may hold the second half of a secret.
            return decode(data.partition(b"\n")[2] if len(data) == _LOG_BYTES else data)

        return redact(with_retries(read))

    def send(
        self,
        method: str,
        url: str,
        resource: Resource,
        body: object = None,
        etag: str = "",
        stream: bool = False,
        seconds: float = _SECONDS,
    ) -> httpx.Response:
        """One attempt."""
        headers = {"If-None-Match": etag} if etag else {}
        build = partial(self._client.build_request, json=body, headers=headers, timeout=seconds)
        send = partial(self._client.send, follow_redirects=method == "GET", stream=stream)
        try:
            # A renamed repository redirects. httpx drops the token if the origin changes, and
            # would turn a post into a GET.
            reply = send(build(method, url))
            for _ in range(_MAX_MOVES):
                moved = reply.status_code in _MOVED and reply.next_request
                if moved and "Authorization" in moved.headers:
                    reply = send(build(method, moved.url))
            if reply.is_success or (etag and reply.status_code == 304):
                return reply
            reply.read()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._unreachable(error) from None
        raise self._error_for(reply, resource)

    def decoded(self, content: bytes, kind: type[Value], resource: Resource) -> Value:
        try:
            return msgspec.json.decode(content, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise ForgeError(
                f"{without_login(self.config.url)} did not answer about {resource.what} as "
                f"{self.config.name} does. Check {self.config.variable}."
            ) from None

    def rate_limit_error(self, reply: httpx.Response) -> ForgeRateLimited:
        headers, seconds = reply.headers, 60
        reset = headers.get("x-ratelimit-reset", "")
        if (after := headers.get("retry-after", "")).isdecimal():
            seconds = retry_after(after)
        elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            seconds = max(retry_after(reset, since=int(time.time())), 1)
        more = "" if self.signed_in else f", or {self.config.sign_in} for a higher limit"
        return ForgeRateLimited(
            f"{self.config.name}'s rate limit is reached. Try again in {seconds} s{more}.", seconds
        )

    def _page(
        self, path: str, kind: Any, resource: Resource, full: Callable[[Any], bool]
    ) -> tuple[Any, etags.CachedPage]:
        url = self.config.url + path
        known = etags.recall(self._token, url)
        reply = with_retries(
            lambda: self.send("GET", url, resource, etag=known.etag if known else "")
        )
        if known and reply.status_code == 304:
            return self.decoded(known.content, kind, resource), known
        # Only the link's query is followed: its host may not be the one that we know.
        more = reply.links.get("next", {}).get("url", "").partition("?")[2]
        etag, total = (reply.headers.get(name, "") for name in ("etag", "x-total-count"))
        page = etags.CachedPage(etag, reply.content, more, total)
        value = self.decoded(page.content, kind, resource)
        # A full last page keeps its ETag when another page begins after it.
        if etag and (more or not full(value)):
            etags.keep(self._token, url, page)
        return value, page

    def _unreachable(self, error: Exception) -> Unavailable:
        name, url, variable, *_ = self.config
        return Unavailable(
            f"{name} cannot be reached at {without_login(url)}: {redact(str(error)).rstrip('.')}. "
            f"Check the network, and {variable} if it is set."
        )

    def _error_for(self, reply: httpx.Response, resource: Resource) -> ForgeError:
        status, headers, name = reply.status_code, reply.headers, self.config.name
        sign_in, said = self.config.sign_in, _error_message(reply)
        spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
        hasty = status == 422 and "submitted too quickly" in said
        if status == 429 or hasty or (status == 403 and (spent or "rate limit" in said.lower())):
            return self.rate_limit_error(reply)
        if status == 401:
            fault = "refuses the token" if self.signed_in else "wants a token"
            return LoginRejected(f"{name} {fault}. To give a valid one, {sign_in}.")
        if status == 403:
            return PermissionDenied(
                f"{name} denies access to {resource.what}{said and f' ({said})'}. "
                f"The token needs {resource.permission}."
            )
        if status in (404, 405, 410):
            private = (
                f"check that the token has {resource.permission}" if self.signed_in else sign_in
            )
            said = f"{name} has no {resource.what}. If the repository is private, {private}."
            return NotFound(f"{said} {self.config.elsewhere}".strip())
        if status >= 500 or status == 408:
            return Unavailable(
                f"{name} answered HTTP {status} for {resource.what}. Try again later.",
                retry_after(headers.get("retry-after", "")),
            )
        return Refused(
            f"{name} refuses the request for {resource.what}: {said or f'HTTP {status}'}."
        )


def retry_after(header: str, since: int = 0) -> int:
    """The seconds that a header asks us to wait, and at most a day, however large its number."""
    return int(min(float(header) - since, 86_400)) if header.isdecimal() else 0


def with_retries(attempt: Callable[[], Value]) -> Value:
    """Try again after a failure that may pass, for as long as the forge asks us to wait."""
    waited = 0.0
    for wait in WAITS:
        try:
            return attempt()
        except Unavailable as error:
            waited += error.seconds
            if waited > LONGEST_WAIT:
                raise
            time.sleep(max(error.seconds, wait))
    return attempt()


@cache
def _wrapper(key: str, listed: Any) -> type:
    return msgspec.defstruct("Page", [(key, listed)])


class _ErrorBody(msgspec.Struct):
    message: str = ""
    errors: list[str | dict[str, Any]] | None = None


def _error_message(reply: httpx.Response) -> str:
    try:
        said = msgspec.json.decode(reply.content, type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    details = [e if isinstance(e, str) else str(e.get("message", e)) for e in said.errors or []]
    return one_line(redact(": ".join(filter(None, [said.message, *details]))))[:300].rstrip(".")
