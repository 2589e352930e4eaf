"""Work on a graph in child processes: one task beside others, or one function for many files.

Invariant: the results are those that one process would give, since none depends on what was
resolved before. Each child process opens the same snapshots, those of linked repositories too. If
one fails, its task is done in this process, where the error can be seen.
"""

import gc
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec import structs

from ..indexer.base.channel import connect_to_parent
from ..indexer.base.config import Config
from ..indexer.base.events import Event, Listener, ignore
from ..indexer.base.processes import PythonProcess, cores
from ..indexer.git.hosting import Hosting, hosting, register_hosting
from ..indexer.git.repository import Repository, Revision
from .answers import CallEdge
from .graph import Graph
from .links.catalogue import CatalogueEntry
from .links.lenient import LenientSnapshot
from .links.visibility import Audience
from .queries.dependencies import calls_in
from .resolve.files import File

Result = TypeVar("Result")

CHILD_CODE = f"from {__name__} import serve; serve()"
FILES_PER_PROCESS = 300  # Fewer take less time than starting a process does.
_MOST_PROCESSES = 8
_RUN_LENGTH = 32  # Neighbouring files need the same definitions, so they go to one process.


class _Request(NamedTuple):
    folder: Path
    # Each with the linked repositories as its graph sees them. They may have been indexed since.
    revisions: list[tuple[Revision, dict[str, CatalogueEntry]]]
    config: Config
    audience: Audience
    hosting: Hosting  # A new interpreter has no forge registered, and may open linked repositories.
    function: Callable[..., object]


class Task(Generic[Result]):
    """A call of a function with some graphs of one repository. It starts in a child at once.

    The function and its result must pickle. Ask `processes_for` first whether a child is of use.
    """

    def __init__(self, function: Callable[..., Result], *graphs: Graph) -> None:
        self._function, self._graphs = function, graphs
        request = _Request(
            folder=graphs[0].repository.folder,
            revisions=[(graph.revision, graph.linked_repos.entries) for graph in graphs],
            config=structs.replace(graphs[0].config, sections=tuple),  # It is checked already.
            audience=graphs[0].linked_repos.audience,
            hosting=hosting(),
            function=function,
        )
        message = pickle.dumps(request)
        self._child = PythonProcess(CHILD_CODE)
        # A long request fills the pipe, and the child reads it only once it has started.
        threading.Thread(target=self._child.channel.send, args=(message,), daemon=True).start()

    def result(self) -> Result:
        """The manifests that the child read count as read here, for answers to name."""
        if not (reply := self._child.channel.receive()):
            return self._function(*self._graphs)
        result, manifests = pickle.loads(reply)
        for graph, theirs in zip(self._graphs, manifests, strict=True):
            read = graph.snapshot.manifests_read
            read.update({path: problem or read.get(path, "") for path, problem in theirs.items()})
        return result

    def close(self) -> None:
        self._child.close()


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
    own, *others = _shares(paths, processes_for(graph, len(paths)))
    with ExitStack() as stack, graph.lock:
        tasks = [
            stack.enter_context(closing(Task(partial(_map_share, function, share), graph)))
            for share in others
        ]
        results = _map_share(function, own, graph, listener)
        for task in tasks:
            results |= task.result()
    return {path: results[path] for path in paths if path in results}


def processes_for(graph: Graph, files: int) -> int:
    if not graph.snapshot.is_complete:  # Each child would parse the same files again.
        return 1
    # A child opens a plain graph. It would hide no file, and not be linked from another.
    if type(graph) is not Graph or isinstance(graph.snapshot, LenientSnapshot):
        return 1
    return min(cores(), _MOST_PROCESSES, 1 + files // FILES_PER_PROCESS)


def _shares(paths: list[str], processes: int) -> list[list[str]]:
    shares: list[list[str]] = [[] for _ in range(processes)]
    for run, start in enumerate(range(0, len(paths), _RUN_LENGTH)):
        shares[run % processes] += paths[start : start + _RUN_LENGTH]
    return shares


def _map_share(
    function: Callable[[File], Result], paths: list[str], graph: Graph, listener: Listener = ignore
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
    """The child process: it does one task, and ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    gc.disable()
    parent = connect_to_parent()
    if not (message := parent.receive()):
        return
    request: _Request = pickle.loads(message)
    register_hosting(request.hosting)
    with Repository.at(request.folder) as repository, ExitStack() as stack:
        graphs: list[Graph] = []
        for revision, linked in request.revisions:
            graph = Graph(repository, revision, request.config, ignore, request.audience)
            graph.linked_repos.entries = linked
            graphs.append(stack.enter_context(closing(graph)))
        result = request.function(*graphs)
    # The parent must meet a linked repository's failure itself, to report it.
    if not any(graph.linked_repos.failures for graph in graphs):
        parent.send(pickle.dumps((result, [graph.snapshot.manifests_read for graph in graphs])))
