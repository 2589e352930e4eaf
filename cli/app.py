"""What every command gets from the root command: the config, progress, and a way to a graph."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..indexer.base.events import Listener
from .progress import progress

if TYPE_CHECKING:
    from ..graph.graph import Graph
    from ..indexer.base.config import Config


class App:
    def __init__(self, config_file: Path | None = None) -> None:
        self.config_file = config_file

    @cached_property
    def config(self) -> "Config":
        """Loaded on first use, so that a broken file does not stand in the way of --help."""
        from ..indexer.base.config import Config
        from .settings import sections

        return Config.load(self.config_file, sections)

    def progress(self) -> AbstractContextManager[Listener]:
        """A listener that draws on stderr. Print results after leaving it."""
        return progress()

    @contextmanager
    def graph(self, repo: str | None, ref: str | None) -> "Iterator[Graph]":
        from ..graph.opening import open_graph

        with (
            self.progress() as listener,
            open_graph(repo, ref, self.config, listener) as graph,
            no_collection(),
        ):
            yield graph


@contextmanager
def no_collection() -> Iterator[None]:
    """A query makes many objects and no garbage, and the process ends with it."""
    gc.disable()
    try:
        yield
    finally:
        # Pass them to the oldest generation, or the next collection would walk them all.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
