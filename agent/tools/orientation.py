"""The tools for an agent that does not know the code base yet."""

from . import orientation_listing
from .arguments import flag, text
from .catalogue import OFFSET, Scope, limit, tool
from .page import ResultPage

_FOLDER = text("A folder. Leave it out for the whole repository.")


@tool(
    "Find the code that a task or a question is about, when you do not know its names. Gives the "
    "best definitions with their key lines, then their callers, routes and tests. Start here.",
    words=text(
        "Plain words, names or both: `where is the bulk edit permission checked`.", required=True
    ),
    limit=limit(8),
)
def search(scope: Scope, words: str, limit: int) -> ResultPage:
    found = orientation_listing.search(scope.view.graph.search(words, limit))
    return scope.page(found, 0, found.total)


@tool(
    "Show what the repository or a folder is made of: its parts and how they depend on each "
    "other, its entry points, its central types and its tests.",
    folder=_FOLDER,
)
def overview(scope: Scope, folder: str | None) -> ResultPage:
    found = orientation_listing.overview(scope.view.graph.overview(scope.view.path(folder or "")))
    return scope.page(found, 0, found.total)


@tool(
    "List the definitions that no entry point, public API, framework or mention reaches, and "
    "those that only tests reach.",
    folder=_FOLDER,
    possible=flag("List those that no code names, but that may be in use, instead."),
    limit=limit(50),
    offset=OFFSET,
)
def unused(scope: Scope, folder: str | None, possible: bool, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.unused(scope.view.path(folder or ""), offset + limit)
    return scope.page(orientation_listing.unused(answer, possible, "possible=true"), offset, limit)


TOOLS = (search, overview, unused)
