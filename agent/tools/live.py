"""The tools on a repository that changes between calls.

Invariant: each call sees the working tree as it is at that moment. Nothing is opened before the
first call, and a graph is kept for as long as its revision stays the same.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from ...graph.graph import Graph
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.git.repository import Repository, Revision
from ...indexer.git.repository_config import repository_config
from .interface import ToolResult
from .page import clean
from .toolbox import Toolbox, offered, specs_of
from .withholding import SETTING, following_renames, with_list_on_disk

Ends = Callable[[Repository], tuple[Revision, Revision]]


class LiveTools:
    def __init__(self, repo: str | None, config: Config, change: Ends) -> None:
        """`change` pins base and head. Only the calls that need a base ask it, or fail with it."""
        self._repo, self._config, self._change = repo, config, change
        self._offered = offered("graph", has_base=True)
        self.specs = specs_of(self._offered)
        self._lock = threading.Lock()
        self._repository: Repository | None = None
        self._graphs: dict[str, Graph] = {}

    def fresh(self) -> Self:
        return self

    def call(self, name: str, arguments: dict[str, Any], cap: int | None = None) -> ToolResult:
        with self._lock:
            while True:
                was_open = self._repository is not None
                try:
                    return self._toolbox(name, arguments).call(name, arguments, cap)
                except UserError as error:
                    self._close()  # The cache may have been cleared under what we held open.
                    if not was_open:
                        return ToolResult(clean(str(error)), is_error=True)

    def _close(self) -> None:
        for part in filter(None, (*self._graphs.values(), self._repository)):
            part.close()
        self._repository, self._graphs = None, {}

    def _toolbox(self, name: str, arguments: dict[str, Any]) -> Toolbox:
        repository = self._repository = self._repository or Repository.open(self._repo)
        tool = self._offered.get(name)
        if tool and not tool.on_change and "side" not in arguments:
            head = repository.revision(None)
            config = self._config_at(repository, head)
            if config.lists(SETTING):
                with suppress(UserError):  # Without a base, no file counts as moved.
                    config = following_renames(config, repository, *self._change(repository))
            graph = self._graph(repository, "head", head, config)
            graph.revision = head  # The same tree, but other files may be left out by now.
            return Toolbox(graph)
        base, head = self._change(repository)
        # The head's settings govern both sides, or the base would show what is ignored by now.
        config = self._config_at(repository, head)
        config = following_renames(config, repository, base, head)
        return Toolbox(
            self._graph(repository, "head", head, config),
            self._graph(repository, "base", base, config),
            diffs=None if tool and tool.on_change else (),
        )

    def _config_at(self, repository: Repository, head: Revision) -> Config:
        return with_list_on_disk(repository_config(repository, head, self._config), repository)

    def _graph(
        self, repository: Repository, side: str, revision: Revision, config: Config
    ) -> Graph:
        old = self._graphs.get(side)
        if old is None or not _can_answer(old, revision, config):
            self._graphs[side] = Graph(repository, revision, config, audience="terminal")
            if old:
                old.close()
        return self._graphs[side]


def _can_answer(graph: Graph, revision: Revision, config: Config) -> bool:
    """Whether a graph that is open already gives the answers that a new one would give."""
    is_same = (graph.revision.commit, graph.revision.tree) == (revision.commit, revision.tree)
    return is_same and graph.config == config and not graph.met_broken_manifest
