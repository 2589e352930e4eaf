"""What a change reaches beyond its own code: routes, their callers, and other repositories."""

from contextlib import suppress

from ...graph.answers import Route, Symbol
from ...graph.graph import Graph
from ...graph.impact.model import Impact
from ...indexer.base.errors import UserError
from ..change import Change
from ..findings import Evidence
from ..report import ReachedCode
from ..source import SourceReader

_MOST_FILES = 30  # that are searched for routes, the nearest first


def reach_of(change: Change, impact: Impact, source: SourceReader | None) -> ReachedCode:
    """Only a pull request's summary shows it, so no other review pays for it."""
    if source is None or change.pull is None:
        return ReachedCode()
    symbols = [each.symbol for each in impact.symbols if each.change != "removed"]
    symbols += [each.symbol for each in impact.dependents if each.symbol.repo == change.repo]
    paths = list(dict.fromkeys(each.path for each in symbols))
    served = _served(symbols, paths[:_MOST_FILES], source.head)
    handlers = {symbol for _, symbol in served}
    routes = list(dict.fromkeys(route for route, _ in served))
    is_complete = impact.complete and len(paths) <= _MOST_FILES
    return ReachedCode(routes, _users(impact, handlers, change.repo), is_complete)


def _served(symbols: list[Symbol], paths: list[str], head: Graph) -> list[tuple[Route, Symbol]]:
    routes = [route for path in paths for route in _routes_in(path, head)]
    return [(route, each) for route in routes for each in symbols if _serves(each, route)]


def _users(impact: Impact, handlers: set[Symbol], home: str) -> list[Evidence]:
    uses = [(use, each.symbol) for each in impact.symbols for use in each.callers]
    uses += [(each.use, each.through) for each in impact.dependents]
    found = (use for use, used in uses if use.repo != home or used in handlers)
    return list(dict.fromkeys(Evidence(use.repo, use.path, use.line, "new", "") for use in found))


def _routes_in(path: str, head: Graph) -> list[Route]:
    with suppress(UserError):  # A trial merge can name a file that the head lacks.
        return head.outline(path).routes
    return []


def _serves(symbol: Symbol, route: Route) -> bool:
    """A handler without a name stands in the graph as its route."""
    handler = route.handler
    is_named = (symbol.symbol, symbol.line) == (handler.symbol, handler.line)
    return symbol.path == handler.path and (is_named or symbol.name == route.label)
