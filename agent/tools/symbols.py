"""The tools that the graph answers. To add one, declare it here and put it in TOOLS."""

import re

from . import listing
from .arguments import flag, number, text
from .catalogue import OFFSET, Scope, limit, tool
from .files import FILE
from .page import ResultPage
from .view import tidy

SYMBOL = text("`name`, `Class.method`, `path:name` or `path:line`.", required=True)
DEPTH = number("Steps to follow, 1 to 3.", 1, low=1, high=3)
POSSIBLE = flag("List the matches by name alone, and the mentions, instead.")
_HOW = "possible=true"


def query_of(scope: Scope, symbol: str) -> str:
    """Without what a model puts around a name, and with its path as the tree spells it."""
    symbol = symbol.strip().strip("`").removesuffix("()")
    if re.match(r"[A-Za-z]+ +/|https?://|/[^.]*$|.*:\d+:[A-Z]+ /", symbol):  # a route
        return symbol
    if found := re.fullmatch(r"([^:]*/[^:]*)::?(.+)", symbol):
        return f"{tidy(found[1])}:{found[2]}"
    return tidy(symbol) if "/" in symbol else symbol


@tool(
    "Find where a function, class, method or constant is defined. Gives each definition's place, "
    "last line and first line of code.",
    symbol=text("`name` or `Class.method`. `*` stands for any text: `*retry*`.", required=True),
    limit=limit(20),
    offset=OFFSET,
)
def find_symbol(scope: Scope, symbol: str, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.find(query_of(scope, symbol), limit=offset + limit)
    return scope.page(listing.found(answer, symbol), offset, limit)


@tool(
    "List the definitions in a file, nested, each with its line range and first line. Use it on a "
    "long file to choose what to read. For a folder, list its files with their main names.",
    path=FILE,
    offset=OFFSET,
)
def outline(scope: Scope, path: str, offset: int) -> ResultPage:
    view = scope.view
    if (folder := view.path(path)) not in view.graph.snapshot:
        return scope.page(listing.outline(view.graph.outline(folder)), offset, 200)
    found = listing.outline(view.graph.outline(view.file(path)))
    # One class can fill many pages, so here every row counts. The code gives kind and name.
    rows = [r._replace(label=(("  " * r.depth, ""), r.label[0]), depth=0) for r in found.rows]
    return scope.page(found._replace(rows=rows, total=len(rows)), offset, 200)


@tool(
    "List the places that call or otherwise use a symbol, each with its line of code and the "
    "function around it. Imports, aliases and types are resolved, so unlike grep it leaves out "
    "other things of the same name. A row is a certain call unless marked: `inferred` is the "
    "one definition that fits, and `via` is a call through a base method or interface. "
    "Mentions are the name in templates, config and strings, which may be uses too.",
    symbol=SYMBOL,
    depth=DEPTH,
    possible=POSSIBLE,
    limit=limit(30),
    offset=OFFSET,
)
def callers(
    scope: Scope, symbol: str, depth: int, possible: bool, limit: int, offset: int
) -> ResultPage:
    answer = scope.view.graph.callers(query_of(scope, symbol), depth=depth, limit=offset + limit)
    return scope.page(listing.callers(answer, possible, _HOW), offset, limit)


@tool(
    "List what a symbol calls, refers to and inherits from, each with the place and first line of "
    "its definition. Given a file's path, list what the file imports.",
    symbol=text(
        "`name`, `Class.method`, `path:name`, `path:line`, or a file's path.", required=True
    ),
    depth=DEPTH,
    possible=POSSIBLE,
    limit=limit(30),
    offset=OFFSET,
)
def dependencies(
    scope: Scope, symbol: str, depth: int, possible: bool, limit: int, offset: int
) -> ResultPage:
    answer = scope.view.graph.dependencies(
        query_of(scope, symbol), depth=depth, limit=offset + limit
    )
    return scope.page(listing.dependencies(answer, possible, _HOW), offset, limit)


@tool(
    "List the subtypes of a class or interface, or the overrides of a method.",
    symbol=SYMBOL,
    limit=limit(30),
    offset=OFFSET,
)
def implementations(scope: Scope, symbol: str, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.implementations(query_of(scope, symbol), limit=offset + limit)
    return scope.page(listing.implementations(answer), offset, limit)


@tool(
    "List the HTTP, RPC and GraphQL entry points with their handlers. `callers` takes a route such "
    "as `GET /orders/{id}`, and lists the requests for it.",
    pattern=text("Part of a route, handler or file; or a URL."),
    limit=limit(50),
    offset=OFFSET,
)
def routes(scope: Scope, pattern: str | None, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.routes(pattern or "", limit=offset + limit)
    return scope.page(listing.routes(answer), offset, limit)


TOOLS = (find_symbol, outline, callers, dependencies, implementations, routes)
