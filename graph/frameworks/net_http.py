"""The routes of Go's net/http, with the methods and wildcards of Go 1.22."""

import re
from collections.abc import Iterator

from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Mount, Provider
from ..bindings.routers import handler_of, routers_in
from ..bindings.routes import ROUTE
from ..bindings.rules import Alias, Prefix, ProvidesWith, argument
from ..resolve.files import Node

_MUX = "net/http.ServeMux"
_PATTERN = re.compile(rf"(?:([A-Z{HOLE}]+)[ \t]+)?[^/{HOLE}]*(.*)", re.DOTALL)  # method, host, path


def _takes_request(function: Node) -> bool:
    types = [function.file.names[each.type] for each in function.definition.parameters]
    return any(name.endswith(("Request", "Context")) for name in types)


def go_handler(written: Expression) -> Node | None:
    """Of the functions that a wrapper is given, the one that takes a request.

    For a value of a type, it is that type's `ServeHTTP`.
    """
    given = filter(None, map(go_handler, written.arguments))
    found = next(filter(_takes_request, given), None) or handler_of(written)
    return found and (written.at(found).member("ServeHTTP").node or found)


def mounts_of(handler: Expression, parent: Expression | None) -> list[Mount]:
    """A router that is given as a handler sees the whole path, unless `StripPrefix` cuts it."""
    inside = map(handler.part, range(handler.index, handler.last_index + 1))
    cuts = [each for each in inside if each.name == "StripPrefix" and each.is_call]
    prefixes = cuts[0].argument(0).texts if cuts else [""]
    return [Mount(ROUTE, child, p, parent) for child in routers_in(handler) for p in prefixes]


def _route(call: Expression) -> Iterator[Provider | Mount]:
    """A pattern that ends in a slash matches all that is below it."""
    mux = call.receiver if call.receiver.is_a(_MUX) else None
    if mounts := mounts_of(call.argument(1), mux):
        yield from mounts
        return
    handler = go_handler(call.argument(1))
    for found in filter(None, map(_PATTERN.fullmatch, call.argument(0).texts)):
        method, path = found[1] or "", found[2]
        if path.endswith("/"):
            path += "*"
        yield Provider(ROUTE, path, call, handler, "" if HOLE in method else method, mux)


RULES = (
    Alias("net/http.{NewServeMux,DefaultServeMux}", _MUX),
    Prefix(ROUTE, _MUX),
    ProvidesWith(ROUTE, "net/http{,.ServeMux}.{Handle,HandleFunc}", _route, when=argument(1)),
)
