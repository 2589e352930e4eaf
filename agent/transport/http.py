"""HTTP clients that serve one address each, and calls that can be given up at any moment."""

import ipaddress
import os
import socket
import ssl
import threading
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import httpx

from ..model import POLL_SECONDS

Value = TypeVar("Value")

# Routers forget a connection that is silent for a few minutes, as it is while a model thinks.
_IDLE = getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE", None)
_KEEP_ALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
if _IDLE:
    _KEEP_ALIVE.append((socket.IPPROTO_TCP, _IDLE, 60))


def is_loopback(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def client_for(url: str, headers: dict[str, str]) -> httpx.Client:
    """For that address alone: it follows no redirect, so the headers go nowhere else.

    A proxy or certificate setting that cannot be used fails each request, as a wrong address does.
    """
    trusted, proxy = False, _proxy_for(url)
    try:
        if httpx.URL(url).scheme == "https":  # Loading certificates takes a while.
            trusted = _certificates()
        transport = httpx.HTTPTransport(trusted, proxy=proxy, socket_options=_KEEP_ALIVE)
    except OSError as error:
        transport = _Unusable(f"SSL_CERT_FILE cannot be read: {error.strerror}")
    except (ImportError, ValueError, httpx.InvalidURL):
        transport = _Unusable("its proxy is not an http:// URL; set HTTPS_PROXY or NO_PROXY")
    return httpx.Client(headers=headers, transport=transport)


def _proxy_for(url: str) -> str | None:
    """Only the one that applies: httpx would fail on a SOCKS proxy that is meant for others."""
    parsed, proxies = httpx.URL(url), urllib.request.getproxies()
    proxy = proxies.get(parsed.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or urllib.request.proxy_bypass(parsed.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _certificates() -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        context.load_default_certs()  # A company's own authority is in the system's store.
    return context


class _Unusable(httpx.BaseTransport):
    def __init__(self, reason: str) -> None:
        self.reason = reason

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        raise httpx.ConnectError(self.reason, request=request)


def redirection(response: httpx.Response) -> str:
    place = response.headers.get("location", "").partition("?")[0]
    return f"it redirects to {place}, which is not followed. Use that address, if you trust it"


def interruptibly(work: Callable[[], Value], check: Callable[[], None]) -> Value:
    """Run `work` on a thread, and abandon it if `check` raises: a blocked read can't be stopped."""
    pending: Future[Value] = Future()

    def run() -> None:
        try:
            pending.set_result(work())
        except Exception as error:
            pending.set_exception(error)

    check()
    threading.Thread(target=run, daemon=True).start()
    while not wait([pending], POLL_SECONDS).done:
        check()
    if pending.exception():
        check()  # Being stopped is the likelier cause.
    return pending.result()
