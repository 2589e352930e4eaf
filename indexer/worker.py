"""The process that parses. It answers each list of files with a list of their facts.

Invariant: the worker ends when the channel closes, so it outlives its parent by one list of files
at most.
"""

import gc
import signal
import sys
from collections.abc import Callable

from msgspec import Struct, msgpack, structs

from .base.channel import connect_to_parent
from .base.compression import compress
from .base.errors import UserError
from .facts import Packed, left_out

SECONDS_PER_FILE = 10.0
SECONDS_PER_MEGABYTE = 10.0
# In a list, a file gets only this share of its time. The pool cannot tell which file ended a
# worker, so it sends each again alone, and one that spins would cost its whole time twice.
_SHARE_IN_A_LIST = 0.2
EXTRACTOR_FAILED = "the extractor failed"

Extractor = Callable[[str, bytes], Packed]


class ParseRequest(Struct, array_like=True, gc=False):
    language: str
    data: bytes


# A text in place of facts says why no file can be extracted.
Answer = list[Packed] | str


def serve(extract: Extractor) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    parent = connect_to_parent()
    gc.freeze()
    gc.disable()
    while message := parent.receive():
        requests = msgpack.decode(message, type=list[ParseRequest])
        parent.send(msgpack.encode(_answer(extract, requests)))


def _answer(extract: Extractor, requests: list[ParseRequest]) -> Answer:
    found: list[Packed] = []
    share = _SHARE_IN_A_LIST if len(requests) > 1 else 1
    try:
        for request in requests:
            found.append(compressed(_extract(extract, request.language, request.data, share)))
            gc.collect(0)  # Between files, little but garbage is left to visit.
    except UserError as error:
        return str(error)
    return found


def compressed(packed: Packed) -> Packed:
    """It is done here, on every core, and not by the one process that stores the facts."""
    return structs.replace(packed, facts=compress(packed.facts))


def _extract(extract: Extractor, language: str, data: bytes, share: float = 1) -> Packed:
    _limit_cpu(share * (SECONDS_PER_FILE + SECONDS_PER_MEGABYTE * len(data) / 2**20))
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
