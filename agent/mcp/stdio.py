"""Serve MCP on standard input and output, until the client goes.

Invariant: nothing but protocol messages reaches the client, whatever a tool or its child prints.
"""

import os
import sys
import threading
import time
from contextlib import suppress

from .server import ToolServer

LAST_CALLS = 3  # seconds that running calls get once the input has ended


def serve_stdio(server: ToolServer) -> None:
    sys.stdout.flush()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    writing = threading.Lock()

    def answer(line: bytes) -> None:
        if reply := server.respond(line):
            with writing, suppress(OSError):
                replies.write(reply + b"\n")
                replies.flush()

    running: list[threading.Thread] = []
    for line in filter(bytes.strip, requests):
        running = [thread for thread in running if thread.is_alive()]
        running.append(threading.Thread(target=answer, args=(line,), daemon=True))
        running[-1].start()
    deadline = time.monotonic() + LAST_CALLS
    for thread in running:
        thread.join(max(0, deadline - time.monotonic()))
