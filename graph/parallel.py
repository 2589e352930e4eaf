"""Apply one function to many files of a graph, on every core.

Invariant: the results are those that one process would give, since none depends on what was
resolved before. Each child process opens the same snapshot. If one fails, its share is done in
this process, where the error can be seen.
"""

import gc
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from ..indexer.base.channel import connect_to_parent
from ..indexer.base.config import Config
from ..indexer.base.events import Event, Listener, ignore
from ..indexer.base.processes import PythonProcess, cores
from ..indexer.git.hosting import Hosting, hosting, register_hosting
from ..indexer.git.repository import Repository, Revision
from .answers import CallEdge
from .graph import Graph
from .links.visibility import Audience
from .queries.dependencies import calls_in
from .resolve.files import File

Result = TypeVar("Result")

CHILD_CODE = f"from {__name__} import serve; serve()"
FILES_PER_PROCESS = 300  # Fewer take less time than starting a process does.
_MOST_PROCESSES = 8
_RUN_LENGTH = 32  # Neighbouring files need the same definitions, so they go to one process.


class _ShareRequest(NamedTuple):
    folder: Path
    revision: Revision
    config: Config
    audience: Audience
    hosting: Hosting  # A new interpreter has no forge registered, and may open linked repositories.
    function: Callable[[File], object]
    paths: list[str]


def call_edges(graph: Graph) -> Iterator[CallEdge]:
    """Every exact or inferred call of a definition in this repository."""
    for path, calls in map_files(graph, calls_in).items():
        for call in calls:
            yield CallEdge(path, *call)


def map_files(
    graph: Graph,
    function: Callable[[File], Result],
    listener: Listener = ignore,
    paths: list[str] | None = None,
) -> dict[str, Result]:
    """The result for each path, or for every source. The function and its results must pickle."""
    snapshot = graph.snapshot
    if paths is None or snapshot.unparsed() < FILES_PER_PROCESS:
        snapshot.complete()
    paths = snapshot.sources() if paths is None else paths
    own, *others = _shares(paths, _processes(graph, len(paths)))
    with ExitStack() as stack, graph.lock:
        children = [stack.enter_context(closing(PythonProcess(CHILD_CODE))) for _ in others]
        for share, child in zip(others, children, strict=True):
            # A long request fills the pipe, and the child reads it only once it has started.
            request = pickle.dumps(_request(graph, function, share))
            threading.Thread(target=child.channel.send, args=(request,), daemon=True).start()
        results = _map_share(graph, function, own, listener)
        for share, child in zip(others, children, strict=True):
            reply = child.channel.receive()
            results |= (
                _adopted(graph, reply) if reply else _map_share(graph, function, share, listener)
            )
    return {path: results[path] for path in paths if path in results}


def _processes(graph: Graph, files: int) -> int:
    """A child would parse what is not indexed again, and see what a subclass of Graph hides."""
    if not graph.snapshot.is_complete or type(graph) is not Graph:
        return 1
    return min(cores(), _MOST_PROCESSES, 1 + files // FILES_PER_PROCESS)


def _shares(paths: list[str], processes: int) -> list[list[str]]:
    shares: list[list[str]] = [[] for _ in range(processes)]
    for run, start in enumerate(range(0, len(paths), _RUN_LENGTH)):
        shares[run % processes] += paths[start : start + _RUN_LENGTH]
    return shares


def _adopted(graph: Graph, reply: bytes) -> dict[str, Any]:
    """A child's results. The manifests that it read count as read here, for answers to name."""
    results, manifests = pickle.loads(reply)
    read = graph.snapshot.manifests_read
    read.update({path: problem or read.get(path, "") for path, problem in manifests.items()})
    return results


def _request(graph: Graph, function: Callable[[File], object], paths: list[str]) -> _ShareRequest:
    return _ShareRequest(
        folder=graph.repository.folder,
        revision=graph.revision,
        config=structs.replace(graph.config, sections=tuple),  # It has been checked already.
        audience=graph.linked_repos.audience,
        hosting=hosting(),
        function=function,
        paths=paths,
    )


def _map_share(
    graph: Graph, function: Callable[[File], Result], paths: list[str], listener: Listener
) -> dict[str, Result]:
    progress = Event("resolve", f"Resolving {graph.repository.name}", total=len(paths))
    results = {}
    for done, path in enumerate(paths):
        if done and done % FILES_PER_PROCESS == 0:
            listener(progress._replace(done=done))
        if file := graph.codebase.file(path):
            results[path] = function(file)
            file.release_terms()
    listener(progress._replace(done=len(paths), finished=True))
    return results


def serve() -> None:
    """The child process: it does one share, and ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    gc.disable()
    parent = connect_to_parent()
    if not (message := parent.receive()):
        return
    request: _ShareRequest = pickle.loads(message)
    register_hosting(request.hosting)
    with Repository.at(request.folder) as repository:
        graph = Graph(repository, request.revision, request.config, ignore, request.audience)
        with closing(graph):
            results = _map_share(graph, request.function, request.paths, ignore)
    if not graph.linked_repos.failures:  # Else the parent meets them itself, and reports them.
        parent.send(pickle.dumps((results, graph.snapshot.manifests_read)))
