"""Keep the answers that were slow to work out, for whoever asks the same of the same tree.

Invariant: a kept answer is given only if nothing that it depends on differs: the question, the
revision, the index settings and the code that resolves. Links bring in other repositories, so a
linked one keeps nothing.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar
from zlib import crc32

from msgspec import msgpack

if TYPE_CHECKING:
    from .graph import Graph

P = ParamSpec("P")
T = TypeVar("T")

WORTH_KEEPING = 0.04  # seconds; keeping costs a write


def recalled(
    kind: type[T],
) -> "Callable[[Callable[Concatenate[Graph, P], T]], Callable[Concatenate[Graph, P], T]]":
    """For a query of a Graph that returns `kind`. It runs under the graph's lock."""

    def decorate(
        query: "Callable[Concatenate[Graph, P], T]",
    ) -> "Callable[Concatenate[Graph, P], T]":
        @wraps(query)
        def ask(graph: "Graph", /, *args: P.args, **kwargs: P.kwargs) -> T:
            asked = (query.__name__, args, kwargs, graph.repository.name, graph.revision)
            question = ascii(asked).encode()
            with graph.lock:
                kept = graph.snapshot.kept(question)
                if kept and kept.startswith(_code_version()) and graph.network.stands_alone:
                    return msgpack.decode(kept.removeprefix(_code_version()), type=kind)
                start = time.thread_time()
                answer = query(graph, *args, **kwargs)
                if time.thread_time() - start >= WORTH_KEEPING and graph.network.stands_alone:
                    with suppress(UnicodeEncodeError):  # a path that is not UTF-8
                        graph.snapshot.keep(question, _code_version() + msgpack.encode(answer))
                return answer

        return ask

    return decorate


@cache
def _code_version() -> bytes:
    graph = Path(__file__).parent
    checksum = crc32(sys.version.encode())
    for folder in (graph, graph.parent / "indexer/manifests", graph.parent / "indexer/base"):
        for source in sorted([*folder.rglob("*.py"), *folder.rglob("*.txt")]):
            checksum = crc32(source.read_bytes(), checksum)
    return checksum.to_bytes(4)
