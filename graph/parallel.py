"""Apply one function to every file of a graph, on every core.

Invariant: the results are those that one process would give, since none depends on what was
resolved before. Each child process opens the same snapshot. If one fails, its share is done in
this process, where the error can be seen.
"""

import gc
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, TypeVar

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


class _Share(NamedTuple):
    """The files of one of several processes."""

    number: int
    processes: int

    def of(self, paths: list[str]) -> list[str]:
        return [
            p for at, p in enumerate(paths) if at // _RUN_LENGTH % self.processes == self.number
        ]


class _ShareRequest(NamedTuple):
    folder: Path
    revision: Revision
    config: Config
    audience: Audience
    hosting: Hosting  # A new interpreter has no forge registered, and may open linked repositories.
    function: Callable[[File], object]
    share: _Share


def call_edges(graph: Graph) -> Iterator[CallEdge]:
    """Every exact or inferred call of a definition in this repository."""
    for path, calls in map_files(graph, calls_in).items():
        for call in calls:
            yield CallEdge(path, *call)


def map_files(
    graph: Graph, function: Callable[[File], Result], listener: Listener = ignore
) -> dict[str, Result]:
    """The result for each path. The function and its results must pickle."""
    graph.snapshot.complete()
    paths = graph.snapshot.sources()
    processes = min(cores(), _MOST_PROCESSES, 1 + len(paths) // FILES_PER_PROCESS)
    own, *others = [_Share(number, processes) for number in range(processes)]
    with ExitStack() as stack, graph.lock:
        children = {
            share: stack.enter_context(closing(PythonProcess(CHILD_CODE))) for share in others
        }
        for share, child in children.items():
            child.channel.send(pickle.dumps(_request(graph, function, share)))
        results = _map_share(graph, function, own, listener)
        for share, child in children.items():
            reply = child.channel.receive()
            results |= (
                pickle.loads(reply) if reply else _map_share(graph, function, share, listener)
            )
    return {path: results[path] for path in paths if path in results}


def _request(graph: Graph, function: Callable[[File], object], share: _Share) -> _ShareRequest:
    return _ShareRequest(
        folder=graph.repository.folder,
        revision=graph.revision,
        config=structs.replace(graph.config, sections=tuple),  # It has been checked already.
        audience=graph.linked_repos.audience,
        hosting=hosting(),
        function=function,
        share=share,
    )


def _map_share(
    graph: Graph, function: Callable[[File], Result], share: _Share, listener: Listener
) -> dict[str, Result]:
    paths = share.of(graph.snapshot.sources())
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
            results = _map_share(graph, request.function, request.share, ignore)
    parent.send(pickle.dumps(results))
