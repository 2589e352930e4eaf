"""The routes of Rust's axum."""

from collections.abc import Iterator

from ..bindings.expressions import Expression, spelled
from ..bindings.model import Provider
from ..bindings.routers import earlier_calls, handler_of, method_named, paths_of
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Chains, Mounts, Prefix, Provides, ProvidesWith, argument

_ROUTER = "axum.Router"
_BUILDERS = (
    "route,route_service,nest,nest_service,merge,layer,route_layer,with_state,clone,"
    "fallback,fallback_service,method_not_allowed_fallback,without_v07_checks"
)
_VERBS = spelled(f"{{{METHODS},trace,connect,any}}")


def _handlers(methods: Expression) -> Iterator[tuple[str, Expression]]:
    """Of a chain such as `get(show).post(save).layer(guard)`."""
    for call in [each for value in methods.values for each in earlier_calls(value)]:
        verb = call.name.removesuffix("_service")
        if verb in _VERBS:
            yield method_named(verb), call.argument(0)
        elif verb == "on":
            name = call.argument(0).name
            yield name if name.lower() in _VERBS else "", call.argument(1)


def _route(call: Expression) -> Iterator[Provider]:
    for method, handler in list(_handlers(call.argument(1))) or [("", call.absent)]:
        for path in paths_of(call.argument(0)):
            yield Provider(ROUTE, path, call, handler_of(handler), method, call.receiver)


def _all_below(call: Expression) -> list[str]:
    is_router = call.argument(1).is_a(_ROUTER)
    return [] if is_router else [ROUTE.join(path, "*") for path in call.argument(0).texts]


RULES = (
    Alias(f"axum.routing.Router {_ROUTER}.{{new,default}}", _ROUTER),
    Chains(f"{_ROUTER}.{{{_BUILDERS}}}", _ROUTER),
    Prefix(ROUTE, _ROUTER),
    Mounts(ROUTE, f"{_ROUTER}.nest{{,_service}}", child=argument(1), prefix=argument(0)),
    Mounts(ROUTE, f"{_ROUTER}.merge", child=argument(0)),
    Provides(ROUTE, f"{_ROUTER}.nest_service", key=_all_below),
    ProvidesWith(ROUTE, f"{_ROUTER}.route{{,_service}}", _route, when=argument(1)),
)
