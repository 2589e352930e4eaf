"""HTTP to one forge with one token: pages, conditional requests, rate limits and retries.

Invariant: the token goes only to the configured origin, and a post is never sent twice.
"""

import threading
import time
from collections.abc import Callable
from functools import cache, lru_cache, partial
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
from .retries import retry_after, with_retries

Value = TypeVar("Value")

_SECONDS = 30
WRITE_SECONDS = 120  # Gitea runs git for each line comment
MAX_PAGES = 1000
_MOVED = (301, 307, 308)  # after these, nothing was done yet
_MAX_MOVES = 3
_LOG_BYTES = 500_000


class ApiConfig(NamedTuple):
    """How one server's REST API differs from another's."""

    name: str
    url: str
    variable: str  # that sets the URL
    sign_in: str  # how to give a token
    page_parameter: str  # that sets the size of a page
    page_size: int  # its largest value
    headers: tuple[tuple[str, str], ...] = ()
    write_pause: float = 0  # seconds between two writes
    # Statuses that mean a rate limit if the reply holds the phrase, which is in lower case.
    rate_limit_phrases: tuple[tuple[int, str], ...] = ()
    not_found_hint: str = ""


class Resource(NamedTuple):
    """What a request is about and the permission that it takes, for messages."""

    what: str
    permission: str


class Api:
    def __init__(self, config: ApiConfig, token: str | None) -> None:
        self.config, self.signed_in, self._token = config, bool(token), token or ""
        headers = dict(config.headers)
        if token:
            if not (token.isascii() and token.isprintable()):
                raise LoginRejected(
                    f"The {config.name} token holds odd characters. To fix it, {config.sign_in}."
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
        """Every item of a paged list. `key` names the list, if each page wraps it in an object."""
        size = self.config.page_size
        path, _, query = path.partition("?")
        query = first_query = f"{query}&{self.config.page_parameter}={size}".lstrip("&")
        listed: Any = list[kind | None] | None  # Gitea lists what it cannot load as null.
        shape = _wrapper(key, listed) if key else listed

        def items_of(value: Any) -> list[Value | None]:
            return (getattr(value, key) if key else value) or []

        def is_full(value: Any) -> bool:
            return len(items_of(value)) >= size

        found: list[Value | None] = []
        for number in range(1, MAX_PAGES + 1):
            value, page = self._page(f"{path}?{query}", shape, resource, is_full)
            items = items_of(value)
            found += items
            if page.more:
                query = page.more
            elif items and page.total.isdecimal() and int(page.total) > len(found):
                query = f"{first_query}&page={number + 1}"
            else:
                # An item that is added between two requests pushes another onto both pages.
                unique = {getattr(item, "id", 0) or id(item): item for item in found if item}
                return list(unique.values())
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
        """Wait until the pause after the last write is over."""
        with self._write_lock:
            time.sleep(max(self._next_write - time.monotonic(), 0))
            self._next_write = time.monotonic() + self.config.write_pause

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
        """Make one attempt, and raise the `ForgeError` that fits a failure."""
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
        config, cause = self.config, redact(str(error)).rstrip(".")
        return Unavailable(
            f"{config.name} cannot be reached at {without_login(config.url)}: {cause}.",
            remedy=f"Check the network, and {config.variable} if it is set.",
        )

    def _error_for(self, reply: httpx.Response, resource: Resource) -> ForgeError:
        status, name, sign_in = reply.status_code, self.config.name, self.config.sign_in
        detail = _error_message(reply)
        if self._is_rate_limit(reply, detail):
            return self.rate_limit_error(reply)
        if status == 401:
            fault = "refuses the token" if self.signed_in else "wants a token"
            return LoginRejected(f"{name} {fault}. To give a valid one, {sign_in}.")
        if status == 403:
            reason = f" ({detail})" if detail else ""
            return PermissionDenied(
                f"{name} denies access to {resource.what}{reason}. "
                f"The token needs {resource.permission}."
            )
        if status in (404, 405, 410):
            remedy = (
                f"check that the token has {resource.permission}" if self.signed_in else sign_in
            )
            message = f"{name} has no {resource.what}. If the repository is private, {remedy}."
            return NotFound(f"{message} {self.config.not_found_hint}".strip())
        if status >= 500 or status == 408:
            return Unavailable(
                f"{name} answered HTTP {status} for {resource.what}.",
                retry_after(reply.headers.get("retry-after", "")),
                remedy="Try again later.",
            )
        reason = detail or f"HTTP {status}"
        refused = Refused(f"{name} refuses the request for {resource.what}: {reason}.")
        refused.detail = detail
        return refused

    def _is_rate_limit(self, reply: httpx.Response, detail: str) -> bool:
        status, headers = reply.status_code, reply.headers
        is_spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and is_spent):
            return True
        phrases = self.config.rate_limit_phrases
        return any(status == code and phrase in detail.lower() for code, phrase in phrases)


@lru_cache(maxsize=8)
def shared_api(config: ApiConfig, token: str | None) -> Api:
    """The repositories of one server share its connections and its pause between writes."""
    return Api(config, token)


def cached_for_a_minute(function: Callable[..., Value]) -> Callable[..., Value]:
    """A watch keeps its client for weeks, and permissions change meanwhile."""

    @lru_cache(maxsize=1000)
    def cached(minute: float, *arguments: object) -> Value:
        return function(*arguments)

    return lambda *arguments: cached(time.monotonic() // 60, *arguments)


@cache
def _wrapper(key: str, listed: Any) -> type:
    return msgspec.defstruct("Page", [(key, listed)])


class _ErrorBody(msgspec.Struct):
    message: str | list[str] | dict[str, Any] = ""  # GitLab can give one for each field
    error: str = ""
    errors: list[str | dict[str, Any]] | None = None


def _error_message(reply: httpx.Response) -> str:
    try:
        said = msgspec.json.decode(reply.content, type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    details = [e if isinstance(e, str) else str(e.get("message", e)) for e in said.errors or []]
    message = str(said.message or said.error)
    return one_line(redact(": ".join(filter(None, [message, *details]))))[:300].rstrip(".")
