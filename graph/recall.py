"""Keep the answers that were slow to work out, for whoever asks the same of the same tree.

Invariant: a kept answer is given only if nothing that it depends on differs: the question, the
revision, the index settings and the code that resolves. Links bring in other repositories, so a
linked one keeps nothing.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import source_hash
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from msgspec import msgpack

if TYPE_CHECKING:
    from .graph import Graph

P = ParamSpec("P")
T = TypeVar("T")

WORTH_KEEPING = 0.04  # seconds; keeping costs a write
_LOADED = time.time_ns()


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
    folders = [graph, *[graph.parent / "indexer" / name for name in ("base", "git", "manifests")]]
    written = sorted(
        (status.st_ctime_ns, status.st_mtime_ns)
        for folder in folders
        for pattern in ("*.py", "*.txt")
        for status in map(Path.stat, folder.rglob(pattern))
    )
    if not written or written[-1][0] >= _LOADED:  # What is on disk is not what runs here.
        return os.urandom(8)
    return source_hash(ascii((sys.version, written)).encode())
