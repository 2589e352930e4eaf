"""Hono's routes, also with @hono/zod-openapi, its `request`, and its typed client."""

import re
from collections.abc import Iterator

from ...indexer.facts import FUNCTION, INDEXED, MEMBER
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Provider
from ..bindings.routers import earlier_calls, handler_of, method_named, methods_of, paths_of
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import (
    Alias,
    Chains,
    Consumes,
    ConsumesWith,
    Mounts,
    Prefix,
    ProvidesWith,
    Returns,
    argument,
    receiver,
)
from .fetch import method_in

_APP, _CLIENT = "hono.Hono", "hono/client.hc"
_VERBS = f"{METHODS},all"
_PATTERN = re.compile(r"(:\w+)\{((?:[^{}]|\{[^{}]*\})*)\}")  # as in `:id{[0-9]+}`
_MOST_SEGMENTS = 16


def _paths(written: Expression) -> list[str]:
    def plain(found: re.Match[str]) -> str:
        return found[1] + ("+" if found[2].startswith((".+", ".*")) else "")

    return [_PATTERN.sub(plain, path) for path in paths_of(written)]


def _written_path(call: Expression) -> Expression:
    """Without one, it is that of the call before it in the chain."""
    for each in earlier_calls(call):
        first = each.argument(1 if each.name == "on" else 0)
        is_handler = any(v.term.op == FUNCTION or v.node or v.is_call for v in first.values)
        if not is_handler or first.texts != (HOLE,):
            return first
    return call.absent


def _route(call: Expression) -> Iterator[Provider]:
    first, handler = call.argument(0), handler_of(call.argument(-1))
    if call.name == "openapi":
        route = next((each.argument(0) for each in first.values if each.is_call), first)
        written, methods = route.entry("path"), methods_of(route.entry("method"))
        handler = handler_of(call.argument(1))
    else:
        written = _written_path(call)
        methods = methods_of(first) if call.name == "on" else [call.name.upper()]
    for path in _paths(written):
        for method in methods:
            yield Provider(ROUTE, path, call, handler, method_named(method), call.receiver)


def _typed_request(call: Expression) -> Iterator[Consumer]:
    """`client.posts[":id"].$get()` asks for `/posts/:id`."""
    step, path = call.receiver, ""
    for _ in range(_MOST_SEGMENTS):
        if step and step.term.op not in (MEMBER, INDEXED):
            step = step.values[0]
        if step.is_call or step.term.op not in (MEMBER, INDEXED):
            break
        if step.term.op == MEMBER and step.named:
            step = step.values[0]
            continue
        name = step.name if step.term.op == MEMBER else step.argument(0).text or HOLE
        if name != "index":
            path = f"/{name}{path}"
        step = step.receiver
    if step.is_a(_CLIENT):
        bases = step.argument(0).texts
    else:
        bases = ("",) if step.is_a("hono/testing.testClient") else (HOLE,)
    for base in bases:
        url = ROUTE.join(base, _PATTERN.sub(r"\1", path) or "/")
        yield Consumer(ROUTE, url, call, call.name[1:].upper())


RULES = (
    Alias("hono/{tiny,quick}.Hono @hono/hono.Hono @hono/zod-openapi.OpenAPIHono", _APP),
    Alias("hono/factory.createFactory.createApp", _APP),
    Chains(f"{_APP}.{{{_VERBS},on,use,route,openapi,onError,notFound,doc}}", _APP),
    Returns(f"{_APP}.basePath", _APP),
    Prefix(ROUTE, _APP),
    Prefix(ROUTE, f"{_APP}.basePath", prefix=argument(0), parent=receiver),
    Mounts(ROUTE, f"{_APP}.route", child=argument(1), prefix=lambda call: _paths(call.argument(0))),
    ProvidesWith(ROUTE, f"{_APP}.{{{_VERBS},on,openapi}}", _route, when=argument(0)),
    Consumes(
        ROUTE, f"{_APP}.request", key=argument(0), method=lambda call: method_in(call.argument(1))
    ),
    ConsumesWith(ROUTE, f"?.${{{METHODS}}}", _typed_request, spells_keys=False),
)
