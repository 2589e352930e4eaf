"""Messages between one of our Python processes and its parent.

Every child imports this module as it starts, so it imports next to nothing itself.
"""

import os
from contextlib import suppress
from typing import IO

_HEADER_BYTES = 4


class Channel:
    """Whole messages over two pipes. The caller chooses how to encode them."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: bytes) -> None:
        """It is no error if the other side has gone: the next `receive` shows that."""
        with suppress(OSError, ValueError):
            self._outgoing.write(len(message).to_bytes(_HEADER_BYTES) + message)
            self._outgoing.flush()

    def receive(self) -> bytes | None:
        """Wait for the next message. None if the other side has gone, or has stopped sending."""
        header = self._incoming.read(_HEADER_BYTES)
        size = int.from_bytes(header)
        message = self._incoming.read(size)
        return message if len(header) == _HEADER_BYTES and len(message) == size else None

    def stop_sending(self) -> None:
        with suppress(OSError):
            self._outgoing.close()

    def close(self) -> None:
        self.stop_sending()
        self._incoming.close()


def connect_to_parent() -> Channel:
    """Call it once in a `PythonProcess`. It takes over the process's stdin and stdout."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # Neither a stray print nor a program that this process starts may get between the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return channel
