"""From REPO and REF, as a user gives them, to a graph."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ..indexer.base.config import Config
from ..indexer.base.events import Listener, ignore
from ..indexer.git.repository import Repository
from ..indexer.git.repository_config import repository_config

if TYPE_CHECKING:
    from .graph import Graph


@contextmanager
def open_graph(
    spec: str | None,
    ref: str | None,
    config: Config,
    listener: Listener = ignore,
    fetch: bool | None = None,
) -> "Iterator[Graph]":
    with Repository.open(spec, listener) as repository:
        if ref is None:
            repository.look_ahead()
        from .graph import Graph  # Late, so that it loads while `git status` runs.

        revision = repository.revision(ref, fetch)
        config = repository_config(repository, revision, config)
        with closing(Graph(repository, revision, config, listener, "terminal")) as graph:
            yield graph
