"""From REPO and REF, as a user gives them, to a graph."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from ..indexer.base.config import Config
from ..indexer.base.events import Listener, ignore
from ..indexer.git.repository import Repository, Revision

if TYPE_CHECKING:
    from .graph import Graph


def repository_config(repository: Repository, revision: Revision, config: Config) -> Config:
    """With the settings that the repository has at this revision."""
    return config.for_repository(repository.name, lambda path: repository.read(revision.tree, path))


@contextmanager
def open_graph(
    spec: str | None,
    ref: str | None,
    config: Config,
    listener: Listener = ignore,
    fetch: bool | None = None,
) -> "Iterator[Graph]":
    # Loading the resolver takes as long as git does to look at a large working tree.
    loading = threading.Thread(target=_load)
    loading.start()
    with Repository.open(spec, listener) as repository:
        revision = repository.revision(ref, fetch)
        loading.join()
        from .graph import Graph

        config = repository_config(repository, revision, config)
        with closing(Graph(repository, revision, config, listener, "terminal")) as graph:
            yield graph


def _load() -> None:
    with suppress(Exception):  # The import that follows raises it again, where it is seen.
        import_module(".graph", __package__)
