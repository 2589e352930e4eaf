"""The process that parses. It reads lists of files on stdin, and answers each file on stdout.

Invariant: every answer is sent before the next file is touched, so the pool knows which file a
dead worker held. The worker ends when its stdin closes, and so never outlives its parent by more
than one file's deadline.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import IO

from msgspec import Struct, msgpack

from .base.errors import UserError
from .facts import Packed, left_out

SECONDS_PER_FILE = 10.0
SECONDS_PER_MEGABYTE = 10.0
EXTRACTOR_FAILED = "the extractor failed"

Extractor = Callable[[str, bytes], Packed]


class ParseRequest(Struct, array_like=True, gc=False):
    language: str
    data: bytes


# A text in place of facts says why no file can be extracted.
Answer = Packed | str


def send(pipe: IO[bytes], value: list[ParseRequest] | Answer) -> None:
    data = msgpack.encode(value)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None if the other side has gone."""
    size = int.from_bytes(pipe.read(4))
    data = pipe.read(size)
    return data if size and len(data) == size else None


def serve(extract: Extractor) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not get between the messages.
    gc.freeze()
    gc.disable()
    while message := receive(sys.stdin.buffer):
        try:
            for source in msgpack.decode(message, type=list[ParseRequest]):
                send(answers, _extract(extract, source.language, source.data))
                gc.collect(0)  # Between files, only garbage is left to visit.
        except UserError as error:
            send(answers, str(error))


def _extract(extract: Extractor, language: str, data: bytes) -> Packed:
    _limit_cpu(SECONDS_PER_FILE + SECONDS_PER_MEGABYTE * len(data) / 2**20)
    try:
        return extract(language, data)
    except (UserError, MemoryError, ImportError, OSError):
        raise  # These say nothing about the file.
    except Exception as error:
        return left_out(f"{EXTRACTOR_FAILED}: {type(error).__name__}: {error}"[:200])
    finally:
        _limit_cpu(0)


def _limit_cpu(seconds: float) -> None:
    """The kernel ends us even inside native code, and a loaded machine uses none of this time."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
