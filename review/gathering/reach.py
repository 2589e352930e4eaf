"""What a change reaches beyond its own code: routes, their callers, and other repositories."""

from contextlib import suppress

from ...graph.answers import Route, Symbol
from ...graph.graph import Graph
from ...graph.impact.model import Impact
from ...indexer.base.errors import UserError
from ..findings import Evidence
from ..report import Reach

_MOST_FILES = 30  # that are searched for routes, the nearest first


def reach_of(impact: Impact, head: Graph) -> Reach:
    home = head.repository.name
    symbols = [each.symbol for each in impact.symbols if each.change != "removed"]
    symbols += [each.symbol for each in impact.dependents if each.symbol.repo == home]
    paths = list(dict.fromkeys(each.path for each in symbols))
    routes = [route for path in paths[:_MOST_FILES] for route in _routes_in(path, head)]
    routes = [route for route in routes if any(_serves(each, route) for each in symbols)]

    handlers = {each for each in symbols if any(_serves(each, route) for route in routes)}
    clients = [each.use for each in impact.dependents if each.through in handlers]
    clients += [use for each in impact.symbols if each.symbol in handlers for use in each.callers]
    uses = [use for each in impact.symbols for use in each.callers]
    uses += [each.use for each in impact.dependents]
    places = [*(use for use in clients if use.repo == home), *(e for e in uses if e.repo != home)]
    users = dict.fromkeys(Evidence(use.repo, use.path, use.line, "new", "") for use in places)
    return Reach(routes, list(users), impact.complete and len(paths) <= _MOST_FILES)


def _routes_in(path: str, head: Graph) -> list[Route]:
    with suppress(UserError):  # A trial merge can name a file that the head lacks.
        return head.outline(path).routes
    return []


def _serves(symbol: Symbol, route: Route) -> bool:
    """A handler without a name stands in the graph as its route."""
    handler = route.handler
    is_named = (symbol.symbol, symbol.line) == (handler.symbol, handler.line)
    return symbol.path == handler.path and (is_named or symbol.name == route.label)
