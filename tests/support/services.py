"""Find and start what tests/services/install.py installed. Nothing is taken from PATH."""

import ctypes
import fcntl
import os
import socket
import struct
import time
from contextlib import contextmanager

import httpx
import pytest
from services.install import HOME

from revgraph.agent.transport.process import ChildProcess

NEW_NETWORK = 0x40000000
SET_INTERFACE_FLAGS, UP = 0x8914, 0x1


def installed(name, path):
    if not (HOME / name / "installed").exists():
        pytest.fail(f"{name} is not installed. Run `make test-services`.", pytrace=False)
    return HOME / name / path


@contextmanager
def loopback_only():
    """Where we may, give this thread and all that it starts a network of their own."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "unshare") or os.geteuid():
        yield
        return
    with open("/proc/thread-self/ns/net") as before:
        if libc.unshare(NEW_NETWORK):
            yield
            return
        try:
            with socket.socket() as handle:
                fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
            yield
        finally:
            assert libc.setns(before.fileno(), NEW_NETWORK) == 0


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, folder, ready_url, **variables):
    """Runs a server, with only these variables, from when `ready_url` answers."""
    child = ChildProcess([str(part) for part in command], folder, {"HOME": str(folder)} | variables)
    try:
        deadline = time.monotonic() + 120
        while not _answers(ready_url):
            if time.monotonic() > deadline:
                child.stop()
                pytest.fail(f"{command[0]} did not start: {child.errors}")
            time.sleep(0.2)
        yield
    finally:
        child.stop()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False, verify=False).is_success
    except httpx.HTTPError:
        return False
