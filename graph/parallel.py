"""Ask one question of every file in a graph, on every core.

Invariant: the answers are those that one process would give, since none depends on what was asked
before. Helpers are new interpreters that open the same snapshot. The share of one that fails is
done here, where the error can be seen.
"""

import gc
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from msgspec import structs

from ..indexer.base.config import Config
from ..indexer.base.events import Event, Listener, ignore
from ..indexer.git.hosting import Hosting, hosting, register_hosting
from ..indexer.git.repository import Repository, Revision
from ..indexer.pool import cores
from .answers import CallEdge
from .graph import Graph
from .links.visibility import Audience
from .queries.dependencies import calls_in
from .resolve.files import File

Result = TypeVar("Result")

# -P keeps the current folder, which may be the code under review, off the import path.
HELPER_COMMAND = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
FILES_WORTH_A_HELPER = 300
_MOST_PROCESSES = 8
_NEIGHBOURS = 32  # Files that stand together need the same definitions.


class _Order(NamedTuple):
    folder: Path
    revision: Revision
    config: Config
    audience: Audience
    question: Callable[[File], object]
    paths: list[str]
    hosting: Hosting  # a new interpreter has no forge registered, and may open linked repositories


def call_edges(graph: Graph) -> Iterator[CallEdge]:
    """Every exact or inferred call of a definition in this repository."""
    for path, rows in map_files(graph, calls_in).items():
        for row in rows:
            yield CallEdge(path, *row)


def map_files(
    graph: Graph, question: Callable[[File], Result], listener: Listener = ignore
) -> dict[str, Result]:
    """By path. The question is a module's function, and its answers are plain values."""
    graph.snapshot.complete()
    paths = graph.snapshot.sources()
    width = min(cores(), _MOST_PROCESSES, 1 + len(paths) // FILES_WORTH_A_HELPER)
    own, *others = [
        [path for at, path in enumerate(paths) if at // _NEIGHBOURS % width == share]
        for share in range(width)
    ]
    setting = (
        graph.repository.folder,
        graph.revision,
        structs.replace(graph.config, sections=tuple),
    )
    with ExitStack() as stack, graph.lock:
        orders = [
            _Order(*setting, graph.linked_repos.audience, question, share, hosting())
            for share in others
        ]
        helpers = [_start(stack, order) for order in orders]
        answers = _answer(graph, question, own, listener)
        for (process, output), share in zip(helpers, others, strict=True):
            succeeded = process.wait() == 0
            output.seek(0)
            answers |= (
                pickle.load(output) if succeeded else _answer(graph, question, share, listener)
            )
    return {path: answers[path] for path in paths if path in answers}


def _start(stack: ExitStack, order: _Order) -> tuple[subprocess.Popen[bytes], IO[bytes]]:
    request = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    output = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    pickle.dump(order, request)
    request.seek(0)
    process = stack.enter_context(
        subprocess.Popen(HELPER_COMMAND, stdin=request, stdout=output, stderr=subprocess.DEVNULL)
    )
    stack.callback(process.kill)
    return process, output


def _answer(
    graph: Graph, question: Callable[[File], Result], paths: list[str], listener: Listener
) -> dict[str, Result]:
    progress = Event("resolve", f"Resolving {graph.repository.name}", total=len(paths))
    answers = {}
    for done, path in enumerate(paths):
        if done and done % FILES_WORTH_A_HELPER == 0:
            listener(progress._replace(done=done))
        if file := graph.codebase.file(path):
            answers[path] = question(file)
            file.release_terms()
    listener(progress._replace(done=len(paths), finished=True))
    return answers


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    gc.disable()
    order: _Order = pickle.load(sys.stdin.buffer)
    register_hosting(order.hosting)
    with (
        Repository.at(order.folder) as repository,
        closing(Graph(repository, order.revision, order.config, ignore, order.audience)) as graph,
    ):
        pickle.dump(_answer(graph, order.question, order.paths, ignore), sys.stdout.buffer)
    gc.freeze()
