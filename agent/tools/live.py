"""The tools on a repository that changes between calls.

Invariant: each call sees the working tree as it is at that moment. Nothing is opened before the
first call, and a graph is kept for as long as its revision stays the same.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from ...graph.graph import Graph
from ...graph.impact.model import MergeTarget
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.git.repository import Repository, Revision
from ...indexer.git.repository_config import repository_config
from ...indexer.git.watching import WorktreeWatch
from .interface import ToolResult
from .page import clean
from .toolbox import Toolbox, offered, specs_of
from .withholding import SETTING, following_renames, with_list_on_disk


class BranchChange(NamedTuple):
    """What `get_diff` and `impact` compare."""

    base: Revision
    head: Revision
    description: str  # names the base; it is the first line of their results
    merge_target: MergeTarget | None = None


class LiveTools:
    def __init__(
        self, repo: str | None, config: Config, change: Callable[[Repository], BranchChange]
    ) -> None:
        """Only the tools that need a base call `change`, so only they fail if it raises."""
        self._repo, self._config, self._change = repo, config, change
        self._offered = offered("graph", has_base=True)
        self.specs = specs_of(self._offered)
        self._lock = threading.Lock()
        self._repository: Repository | None = None
        self._graphs: dict[str, Graph] = {}
        self._watch: WorktreeWatch | None = None
        self._head: Revision | None = None

    def fresh(self) -> Self:
        return self

    def call(self, name: str, arguments: dict[str, Any], cap: int | None = None) -> ToolResult:
        with self._lock:
            if self._repository:
                try:
                    return self._call(name, arguments, cap)
                except UserError:
                    self._close()  # The cache may have been cleared under what we held open.
            try:
                return self._call(name, arguments, cap)
            except UserError as error:
                self._close()
                return ToolResult(clean(str(error)), is_error=True)

    def _close(self) -> None:
        for part in filter(None, (*self._graphs.values(), self._watch, self._repository)):
            part.close()
        self._repository, self._graphs, self._watch, self._head = None, {}, None, None

    def _call(self, name: str, arguments: dict[str, Any], cap: int | None) -> ToolResult:
        repository = self._repository = self._repository or Repository.open(self._repo)
        tool = self._offered.get(name)
        if tool and not tool.on_change and "side" not in arguments:
            kept = self._head
            result = self._head_toolbox(repository).call(name, arguments, cap)
            if result.is_error and self._head is kept:  # The cache may have lost that tree.
                self._head = None
                return self._head_toolbox(repository).call(name, arguments, cap)
            return result
        change = self._change(repository)
        needs_diff = bool(tool and tool.on_change)
        result = self._change_toolbox(repository, change, needs_diff).call(name, arguments, cap)
        if not needs_diff:
            return result
        return result._replace(text=f"{clean(change.description)}\n{result.text}")

    def _working_tree(self, repository: Repository) -> Revision:
        self._watch = self._watch or repository.watch()
        head, self._head = self._head, None  # If git fails, the next call must ask it again.
        is_unchanged = self._watch and self._watch.is_unchanged()
        self._head = head if head and is_unchanged else repository.revision(None)
        return self._head

    def _head_toolbox(self, repository: Repository) -> Toolbox:
        head = self._working_tree(repository)
        config = self._config_at(repository, head)
        if config.lists(SETTING):
            with suppress(UserError):  # Without a base, no file counts as moved.
                change = self._change(repository)
                config = following_renames(config, repository, change.base, change.head)
        graph = self._graph(repository, "head", head, config)
        graph.revision = head  # The same tree, but other files may be left out by now.
        return Toolbox(graph)

    def _change_toolbox(
        self, repository: Repository, change: BranchChange, needs_diff: bool
    ) -> Toolbox:
        # The head's settings govern both sides, or the base would show what is ignored by now.
        config = self._config_at(repository, change.head)
        config = following_renames(config, repository, change.base, change.head)
        return Toolbox(
            self._graph(repository, "head", change.head, config),
            self._graph(repository, "base", change.base, config),
            diffs=None if needs_diff else (),
            merge_target=change.merge_target,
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
