"""The entry points of an application, each with its handler."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from ...indexer.facts import CALLABLE_KINDS
from ..answers import Handler, Route
from ..bindings.model import Provider
from ..resolve.files import Codebase, File
from .bound import best_readings, bindings_of, symbols_for
from .gaps import places_note
from .nearby import likely_importers
from .symbols import looks_like_route, named_owner

_ENTRY_POINTS = ("route", "rpc")
_NEAREST_IMPORTERS = 30


def routes(codebase: Codebase, pattern: str = "") -> list[Route]:
    """Without those that tests set up for themselves."""
    bindings = bindings_of(codebase)
    kinds = [kind for kind in bindings.provided_kinds if kind.name in _ENTRY_POINTS]
    providers = [each for kind in kinds for each in bindings.providers(kind)]
    found = _listed([each for each in providers if not each.at.file.is_test])
    if not pattern:
        return found
    reached = symbols_for(codebase, pattern) if looks_like_route(pattern) else []
    labels = {node.name for node in reached}
    return [route for route in found if route.label in labels or _fits(route, pattern.lower())]


def notes_on(found: list[Route], pattern: str) -> list[str]:
    if not found and not pattern:
        return ["Only the routes of the frameworks in docs/frameworks.md are found."]
    unmounted = [(each.handler.path, each.handler.line) for each in found if not each.mounted]
    return places_note("The prefix is not known, so it is left out, for", unmounted)


def _fits(route: Route, pattern: str) -> bool:
    texts = (route.label, route.path, route.handler.symbol, route.handler.path)
    if "*" in pattern:
        return any(fnmatchcase(text.lower(), pattern) for text in texts)
    return any(pattern in text.lower() for text in texts)


def handled_in(file: File) -> list[Route]:
    """The routes of a file's handlers, if it or a file that imports it declares them."""
    codebase = file.rules.codebase
    bindings = bindings_of(codebase)
    kinds = [kind for kind in bindings.provided_kinds if kind.name in _ENTRY_POINTS]
    importers = list(likely_importers(file, _NEAREST_IMPORTERS)) if kinds else []
    files = [file, *codebase.files(importers)]
    return _listed(bindings.providers_where(lambda each: _home(each) is file, files, kinds))


def _home(provider: Provider) -> File:
    return provider.target.file if provider.target else provider.at.file


def _listed(providers: Iterable[Provider]) -> list[Route]:
    # Of two readings of one route, the one with the whole prefix stays.
    routes = map(_route, sorted(best_readings(providers), key=lambda provider: provider.exact))
    found = {(route.label, route.handler): route for route in routes}.values()
    return sorted(found, key=lambda route: (route.path, route.method, route.handler.path))


def _route(provider: Provider) -> Route:
    at, target = provider.at, provider.target
    method = provider.method or "ANY"
    if target:
        handler = Handler(target.file.path, target.definition.line, target.qualified)
    else:
        around = named_owner(at.file, at.term.owner)
        symbol = around.qualified if around and around.kind in CALLABLE_KINDS else ""
        handler = Handler(at.file.path, at.line, symbol)
    return Route(method, provider.label.removeprefix(f"{method} "), handler, provider.exact)
