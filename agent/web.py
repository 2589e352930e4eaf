"""HTTP calls that can be given up at any moment."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import httpx

from .model import TICK

Value = TypeVar("Value")


def is_loopback(url: str) -> bool:
    return httpx.URL(url).host in ("localhost", "127.0.0.1", "::1")


def client_for(url: str, headers: dict[str, str]) -> httpx.Client:
    """For that address alone: it follows no redirect, so the headers go nowhere else."""
    # Loading certificates takes a while, and a proxy has no business with loopback.
    remote = not (is_loopback(url) and url.startswith("http:"))
    return httpx.Client(headers=headers, verify=remote, trust_env=remote)


def interruptibly(work: Callable[[], Value], check: Callable[[], None]) -> Value:
    """Nothing interrupts a blocked read, so it gets a thread that is left if `check` raises."""
    pending: Future[Value] = Future()

    def run() -> None:
        try:
            pending.set_result(work())
        except Exception as error:
            pending.set_exception(error)

    check()
    threading.Thread(target=run, daemon=True).start()
    while not wait([pending], TICK).done:
        check()
    if pending.exception():
        check()  # Being stopped is the likelier cause.
    return pending.result()
