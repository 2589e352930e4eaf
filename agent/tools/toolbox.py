"""The read-only tools, bound to the graphs of one change or one revision.

Invariant: every result leaves through `call`, which redacts it, caps it, and records in the ledger
the source lines that it still holds.
"""

import copy
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, Self

from ...graph.queries.symbols import AmbiguousSymbol, SymbolNotFound
from ...indexer.base.errors import UserError
from ...indexer.base.text import one_line, some_of
from . import compact, files, impact, orientation, symbols
from .arguments import ToolParameter, read, schema, text
from .catalogue import Scope, ToolDefinition
from .diff_text import is_withheld
from .interface import DependencySource, Tool, ToolResult
from .ledger import Ledger, LoggedCall
from .page import ResultPage, clean, clip, fit
from .view import NoSuchPath, View
from .withholding import ModelGraph

if TYPE_CHECKING:
    from ...graph.graph import Graph
    from ...graph.impact.model import MergeTarget
    from ...indexer.git.diff import FileDiff

Level = Literal["none", "files", "graph"]

RESULT_CAP = 32_000  # bytes; clients that run their own loop cut results a little above 40 KB

_LEVELS = {
    "none": (),
    "files": files.TOOLS,
    "graph": (*files.TOOLS, *symbols.TOOLS, *orientation.TOOLS, *impact.TOOLS),
}
_NEVER_INCOMPLETE = ("read_file", "outline", "list_dir", "find_files", "git_log")
_SIDE = ToolParameter("string", "`base` is before the change.", choices=("head", "base"))
_REPO = text("Another repository that a result named. Leave it out for this one.")


def offered(level: Level, has_base: bool, is_compact: bool = False) -> dict[str, ToolDefinition]:
    tools = {}
    for tool in (compact.LEVELS if is_compact else _LEVELS)[level]:
        parameters = dict(tool.parameters)
        if level == "files":
            parameters.pop("symbol", None)
        if not tool.on_change:
            where = {"side": _SIDE, "repo": _REPO} if has_base else {"repo": _REPO}
            for name, each in where.items():
                parameters[name] = each._replace(description="") if is_compact else each
        if has_base or not tool.on_change:
            tools[tool.name] = tool._replace(parameters=parameters)
    return tools


def specs_of(tools: dict[str, ToolDefinition], unlisted: Collection[str] = ()) -> list[Tool]:
    """The `unlisted` parameters still work, but are not described."""
    specs = []
    for tool in tools.values():
        listed = {name: each for name, each in tool.parameters.items() if name not in unlisted}
        specs.append(Tool(tool.name, tool.description, schema(listed)))
    return specs


def _with_note(page: ResultPage, tool: str, view: View) -> ResultPage:
    """An answer about the whole tree must not seem complete if a part of the tree is withheld."""
    note = "" if tool in _NEVER_INCOMPLETE else _withheld_note(view)
    return page._replace(notes=[*page.notes, note]) if note else page


def _withheld_note(view: View) -> str:
    paths = view.graph.withheld if isinstance(view.graph, ModelGraph) else []
    names = some_of([one_line(path) for path in paths], 3)
    return f"Not looked at, as review.ignore withholds them: {names}." if names else ""


def _top_level(view: View, name: str) -> str:
    """`httpx.get` means the function, and not the methods of that name."""
    with suppress(UserError):
        exact = [each for each in view.graph.find(name).symbols if each.symbol == name]
        if len(exact) == 1:
            return exact[0].address
    return name


def related_graph(head: "Graph", packages: DependencySource | None, name: str) -> "Graph":
    """That of a linked repository, or else of a pinned dependency."""
    try:
        return head.related(name)
    except UserError as error:
        if not packages:
            raise
        if graph := packages.graph(name):
            return graph
        raise UserError(f"{error} No lock file pins a package of that name.") from None


class Toolbox:
    def __init__(
        self,
        head: "Graph",
        base: "Graph | None" = None,
        diffs: "Sequence[FileDiff] | None" = None,
        level: Level = "graph",
        result_cap: int = RESULT_CAP,
        merge_target: "MergeTarget | None" = None,
        packages: DependencySource | None = None,
    ) -> None:
        self.ledger = Ledger()
        self._head = View(head)
        self._base = View(base, "base") if base else None
        if diffs is None and base:
            diffs = head.repository.diff(base.revision, head.revision)
        self._diffs = [diff for diff in diffs or () if not is_withheld(diff, self._head)]
        self._merge_target, self._packages = merge_target, packages
        self._cap = min(result_cap, RESULT_CAP)
        self._views = {self._head.repo: self._head}
        self._level: Level = level
        self._tools = offered(level, has_base=base is not None)
        self.specs = specs_of(self._tools)

    def compacted(self, unlisted: Collection[str] = ()) -> Self:
        """A copy that describes only the few short tools of a review. The others still work."""
        other = self.fresh()
        short = offered(self._level, has_base=self._base is not None, is_compact=True)
        other._tools = self._tools | short
        other.specs = specs_of(short, (*compact.UNLISTED, *unlisted))
        return other

    def fresh(self) -> Self:
        """The same tools for another conversation."""
        other = copy.copy(self)
        other.ledger = Ledger()
        return other

    def call(self, name: str, arguments: dict[str, Any], cap: int | None = None) -> ToolResult:
        cap = min(cap or self._cap, self._cap)
        try:
            fitted = fit(self._page(name, arguments), cap)
        except UserError as error:
            result = ToolResult(clip(clean(str(error)), cap), is_error=True)
        else:
            result = ToolResult(fitted.text)
            for shown in fitted.reads:
                self.ledger.record(*shown)
        self.ledger.calls.append(LoggedCall(name, arguments, len(result.text), result.is_error))
        return result

    def _page(self, name: str, arguments: Any) -> ResultPage:
        if (tool := self._tools.get(name)) is None:
            names = ", ".join(spec.name for spec in self.specs)
            raise UserError(f"There is no tool `{name}`. The tools: {names}.")
        values = read(tool.parameters, arguments)
        view = self._view(values.pop("repo", ""), values.pop("side", None))
        scope = Scope(view, self._head, self._base, self._diffs, self._related, self._merge_target)
        try:
            return _with_note(tool.run(scope, **values), name, view)
        except AmbiguousSymbol as error:
            return self._in_changed_file(tool, scope, values, error)
        except (NoSuchPath, SymbolNotFound) as error:
            return self._elsewhere(tool, scope, values, error)

    def _in_changed_file(
        self, tool: ToolDefinition, scope: Scope, values: dict[str, Any], error: AmbiguousSymbol
    ) -> ResultPage:
        """Of several definitions, the only one in a changed file is the one that is meant."""
        paths = tuple(f"{diff.path}:" for diff in self._diffs)
        changed = [each for each in error.candidates if each.startswith(paths)]
        if scope.view.repo != self._head.repo or len(changed) != 1:
            raise error
        page = tool.run(scope, **values | {"symbol": changed[0]})
        choice = (
            f"{error.name} has {len(error.candidates):,} definitions, which find_symbol lists. "
            "This is the one in a changed file."
        )
        return page._replace(title=f"{choice}\n{page.title}")

    def _elsewhere(
        self, tool: ToolDefinition, scope: Scope, values: dict[str, Any], error: UserError
    ) -> ResultPage:
        """What head lacks may be in base, which the error then says, or in a dependency."""
        if isinstance(error, SymbolNotFound) and (note := _withheld_note(scope.view)):
            error = UserError(f"{error}\n{note}")
        if not self._base or scope.view is not self._head:
            raise error from None
        try:
            tool.run(scope._replace(view=self._base), **values)
        except UserError:
            if page := self._in_dependency(tool, scope, values):
                return page
            raise error from None
        raise UserError(f"It exists in base only: pass side=base. {error}") from None

    def _in_dependency(
        self, tool: ToolDefinition, scope: Scope, values: dict[str, Any]
    ) -> ResultPage | None:
        """Run the call in the package that its path or symbol belongs to, if there is one."""
        key = "path" if values.get("path") else "symbol"
        if not (self._packages and values.get(key)) or tool.on_change:
            return None
        find = self._packages.holding_path if key == "path" else self._packages.holding_symbol
        if not (found := find(values[key])):
            return None
        package, inside = found
        scope = scope._replace(view=self._related(package))
        where = f"In the dependency repo={package}"
        if key == "symbol" and tool.name != "find_symbol":
            inside = _top_level(scope.view, inside)
        try:
            page = tool.run(scope, **values | {key: inside})
        except UserError as error:
            raise UserError(f"{where}\n{error}") from None
        return page._replace(title=f"{where}\n{page.title}")

    def _view(self, repo: str, side: str | None) -> View:
        repo, own = repo.strip(), self._head.repo
        if repo.lower() in ("", ".", own.lower(), own.rpartition("/")[2].lower()):
            return self._base if side == "base" and self._base else self._head
        if side == "base":
            raise UserError(f"Only {own} has a base side. Leave out `side` for {repo}.")
        try:
            return self._related(repo)
        except UserError as error:
            raise UserError(f"{error} Leave out `repo` to look in {own}.") from None

    def _related(self, repo: str) -> View:
        if repo not in self._views:
            self._views[repo] = View(related_graph(self._head.graph, self._packages, repo))
        return self._views[repo]
