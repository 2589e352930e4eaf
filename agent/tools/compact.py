"""The tools of a review: five short ones, which answer all that the full set does.

Every request repeats the descriptions, so each word here is paid for in every round.
"""

from ...indexer.base.errors import UserError
from ...indexer.base.globs import is_glob
from . import files, impact, symbols
from .arguments import ToolParameter, flag, number, text
from .catalogue import Scope, ToolDefinition, limit, tool
from .page import ResultPage
from .view import tidy

_OFFSET = number("")
_POSSIBLE = flag("List matches by name alone")
_RELATIONS = {
    "dependencies": symbols.dependencies,
    "implementations": symbols.implementations,
    "tests": impact.tests_for,
    "similar": impact.similar,
    "routes": symbols.routes,
}


def _run(other: ToolDefinition, scope: Scope, **given: object) -> ResultPage:
    """Call a tool of the full set, with its defaults for what is not given."""
    values = {name: given.get(name, each.default) for name, each in other.parameters.items()}
    return other.run(scope, **values)


@tool(
    "Read a file, or a range of its lines. A folder or a glob as `path` lists files.",
    path=text(""),
    symbol=text("Read this whole definition: `name` or `Class.method`"),
    start_line=number(""),
    end_line=number(""),
    offset=_OFFSET,
)
def read_file(
    scope: Scope, path: str, start_line: int, end_line: int, offset: int, symbol: str = ""
) -> ResultPage:
    snapshot = scope.view.graph.snapshot
    if path and not symbol and tidy(path) not in snapshot:
        if is_glob(path):
            return _run(files.find_files, scope, pattern=path, offset=offset)
        if snapshot.under(tidy(path)):
            return _run(files.list_dir, scope, path=path, offset=offset)
    return files.read_file.run(scope, path, start_line or offset, end_line, symbol)


grep = files.grep._replace(
    description="Search all text by line, with a Perl regex.",
    parameters=files.grep.parameters
    | {
        "pattern": text("", required=True),
        "path": text("A file, folder or glob"),
        "context": number("Lines around each match, up to 10", high=10),
        "offset": _OFFSET,
    },
)


@tool(
    "The changed files, or one's diff. With `log`, a path's recent commits.",
    on_change=True,
    path=text(""),
    log=flag(""),
    offset=_OFFSET,
)
def get_diff(scope: Scope, path: str, log: bool, offset: int) -> ResultPage:
    return _run(files.git_log if log else files.get_diff, scope, path=path, offset=offset)


@tool(
    "Where a name is defined (`*` is a wildcard), or a file's outline. With `relation`, what it "
    "uses, its subtypes and overrides, its tests, similar code, or the HTTP routes that match.",
    symbol=text("", required=True),
    relation=ToolParameter("string", "", choices=tuple(_RELATIONS)),
    possible=_POSSIBLE,
    limit=limit(20),
    offset=_OFFSET,
)
def find_symbol(
    scope: Scope, symbol: str, relation: str | None, possible: bool, limit: int, offset: int
) -> ResultPage:
    is_file = tidy(symbol) in scope.view.graph.snapshot
    if is_file and relation not in (None, "dependencies", "routes"):
        raise UserError(f"`{relation}` takes a definition of that file, as `path:name`.")
    usual = symbols.outline if is_file else symbols.find_symbol
    return _run(
        _RELATIONS[relation] if relation else usual,
        scope,
        symbol=symbol,
        path=symbol,
        pattern=symbol.strip("*"),
        possible=possible,
        limit=limit,
        offset=offset,
    )


callers = symbols.callers._replace(
    description="The resolved uses of a name, or of a route such as `GET /a/{id}`.",
    parameters=symbols.callers.parameters
    | {
        "symbol": text("`name`, `Class.method` or `path:name`", required=True),
        "possible": _POSSIBLE,
        "offset": _OFFSET,
    },
)

LEVELS = {
    "none": (),
    "files": (read_file, grep, get_diff),
    "graph": (read_file, grep, get_diff, find_symbol, callers),
}
# These work but are not described: a model seldom needs them.
UNLISTED = ("limit", "depth", "glob", "fixed", "ignore_case")
