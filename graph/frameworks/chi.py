"""The routes of Go's chi."""

from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.model import Mount, Provider
from ..bindings.routers import first_parameter, methods_of, paths_of, routers_in
from ..bindings.routes import ROUTE
from ..bindings.rules import Alias, Chains, Prefix, ProvidesWith, Returns, argument, receiver
from .go_clients import VERBS
from .net_http import go_handler

_ROUTER = "chi.Router"


def _route(call: Expression) -> Iterator[Provider]:
    if call.name.startswith("Method"):
        methods = methods_of(call.argument(0))
    else:
        methods = ["" if call.name.startswith("Handle") else call.name.upper()]
    handler = go_handler(call.argument(-1))
    for pattern in paths_of(call.argument(-2)):
        written, _, path = pattern.rpartition(" ")  # `Handle` takes "GET /path" too
        for method in [written] if written else methods:
            yield Provider(ROUTE, path, call, handler, method, call.receiver)


def _prefixes(call: Expression) -> list[str]:
    return paths_of(call.argument(0)) if call.name != "Group" else [""]


def _group(call: Expression) -> Iterator[Mount]:
    for router in first_parameter(call.argument(-1)):
        yield from [Mount(ROUTE, router, prefix, call.receiver) for prefix in _prefixes(call)]


def _mount(call: Expression) -> Iterator[Provider | Mount]:
    """Any other handler gets all that is below the path."""
    handler, parent = call.argument(1), call.receiver
    routers = list(routers_in(handler)) or ([handler] if handler.is_a(_ROUTER) else [])
    for prefix in _prefixes(call):
        yield from [Mount(ROUTE, router, prefix, parent) for router in routers]
        if not routers:
            yield Provider(ROUTE, ROUTE.join(prefix, "*"), call, go_handler(handler), "", parent)


RULES = (
    Alias("github.com/go-chi/chi{,/v4,/v5}", "chi"),
    Alias("chi.{NewRouter,NewMux,Mux}", _ROUTER),
    Chains(f"{_ROUTER}.{{With,Group}}", _ROUTER),
    Returns(f"{_ROUTER}.Route", _ROUTER),
    Prefix(ROUTE, _ROUTER),
    Prefix(ROUTE, f"{_ROUTER}.Route", prefix=_prefixes, parent=receiver),
    ProvidesWith(ROUTE, f"{_ROUTER}.{{Route,Group}}", _group, when=argument(0)),
    ProvidesWith(ROUTE, f"{_ROUTER}.Mount", _mount, when=argument(1)),
    ProvidesWith(
        ROUTE,
        f"{_ROUTER}.{{{VERBS},Connect,Trace,{{Handle,Method}}{{,Func}}}}",
        _route,
        when=argument(1),
    ),
)
