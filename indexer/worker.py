"""The process that parses. It reads requests on stdin and answers each job in turn on stdout.

Invariant: every answer is sent before the next file is touched, so the pool knows which file a
dead worker held. The worker ends when its stdin closes, and so never outlives its parent by more
than one file's deadline.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import IO

from msgspec import Struct, msgpack

from .base.errors import UserError
from .facts import Packed, left_out

SECONDS_PER_FILE = 10.0
SECONDS_PER_MEGABYTE = 10.0
EXTRACTOR_FAILED = "the extractor failed"

Extractor = Callable[[str, bytes], Packed]


class Job(Struct, array_like=True, gc=False):
    language: str
    oid: bytes
    data: bytes | None = None  # None: read it from git


class Request(Struct, array_like=True):
    git_dir: str
    size_cap: int
    jobs: list[Job]


# A text in place of facts says why no file can be extracted.
Answer = Packed | str


def send(pipe: IO[bytes], value: Request | Answer) -> None:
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
        request = msgpack.decode(message, type=Request)
        try:
            for job, data in zip(request.jobs, _contents(request), strict=True):
                send(answers, _extract(extract, job.language, data, request.size_cap))
                gc.collect(0)  # Between files, only garbage is left to visit.
        except UserError as error:
            send(answers, str(error))


def _contents(request: Request) -> Iterator[bytes | None]:
    streamed = None
    for job in request.jobs:
        if job.data is None and streamed is None:
            from .git.blobs import stream_blobs

            oids = [job.oid for job in request.jobs if job.data is None]
            streamed = stream_blobs(request.git_dir, oids, request.size_cap)
        yield next(streamed)[1] if streamed and job.data is None else job.data


def _extract(extract: Extractor, language: str, data: bytes | None, size_cap: int) -> Packed:
    if data is None:
        return left_out(f"larger than index.max_file_size ({size_cap:,} bytes)")
    if reason := _not_source(data):
        return left_out(reason)
    _limit_cpu(SECONDS_PER_FILE + SECONDS_PER_MEGABYTE * len(data) / 2**20)
    try:
        return extract(language, data)
    except (UserError, MemoryError, ImportError, OSError):
        raise  # These say nothing about the file.
    except Exception as error:
        return left_out(f"{EXTRACTOR_FAILED}: {type(error).__name__}: {error}"[:200])
    finally:
        _limit_cpu(0)


def _not_source(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "UTF-16 text, which git treats as binary; save it as UTF-8"
    if b"\n" not in (code := data.strip()) and b"\r" in code:
        return "lines that end in a lone CR, which git takes for one line; save it with LF or CRLF"
    start = data[:8000]
    if start.count(0) > 1 + len(start) // 500:  # Real code holds the odd NUL in a string.
        return "binary"
    # Long lines alone prove nothing: hand-written files embed images and tables.
    lines = data.count(b"\n") + 1
    dense = len(data) > max(2000, 200 * lines) and data.count(b"(") > 10 * lines
    return "minified" if dense and data.count(b";") > 3 * lines else ""


def _limit_cpu(seconds: float) -> None:
    """The kernel ends us even inside native code, and a loaded machine uses none of this time."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    from .extract import extract

    serve(extract)
