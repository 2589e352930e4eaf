"""The requests of clients that are generated from an OpenAPI file, or typed by one.

Generators differ in names, but nearly all write a request as a mapping or as keywords, with a path
and a method. The client's base URL is set elsewhere, so it may stand before that path.
"""

import re
from collections.abc import Iterator

from ...indexer.facts import JOINED, MAPPING, TEXT
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.routers import methods_of
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import (
    Alias,
    Computes,
    Consumes,
    ConsumesWith,
    Prefix,
    argument,
    option,
    own_name,
    receiver,
)
from ..source import source_lines

_PATHS = ("url", "path", "resource_path")
_NOTICE = re.compile(r"(?i)generated|do not edit")
_LINES_OF_A_NOTICE = 20
_SENDERS = "request,__request,call_api,param_serialize,callApi,customInstance"
_TYPED = "openapi-fetch"


def _written(call: Expression) -> dict[str, Expression]:
    given = [call.keywords, *[each.keywords for each in call.arguments if each.term.op == MAPPING]]
    return next((each for each in given if not each.keys().isdisjoint(_PATHS)), {})


def _consumers(site: Expression, paths: Expression, methods: list[str]) -> Iterator[Consumer]:
    """Only in generated code is such a shape sure to be a request."""
    path = site.file.path
    notice = " ".join([path, *source_lines(site.file)[:_LINES_OF_A_NOTICE]])
    is_sure = ".gen." in path or _NOTICE.search(notice) is not None
    for url in [text for text in paths.texts if text.startswith("/")]:
        for method in filter(None, methods):
            yield Consumer(ROUTE, url, site, method, exact=is_sure, may_have_base=True)


def _request(call: Expression) -> Iterator[Consumer]:
    """One that is given a handler is a route."""
    entries = _written(call)
    path = next(entries[key] for key in _PATHS if key in entries)
    is_verb = call.name in METHODS.split(",")
    methods = [call.name.upper()] if is_verb else methods_of(entries.get("method", call.absent))
    if "handler" not in entries and not call.decorated:
        yield from _consumers(call, path, methods)


def _filled(call: Expression) -> tuple[str, ...]:
    """`"/pets/{id}".replace("{id}", id)`. A parameter in braces already fits any value."""
    is_parameter = call.argument(0).term.op in (TEXT, JOINED) and all(
        text.startswith("{") for text in call.argument(0).texts
    )
    return call.receiver.texts if is_parameter else ()


RULES = (
    Computes("?.replace", _filled),
    ConsumesWith(ROUTE, f"?.{{{METHODS},{_SENDERS}}}", _request, when=_written),
    Alias(f"{_TYPED}.Client", _TYPED),
    Prefix(ROUTE, _TYPED, prefix=option(0, "baseUrl")),
    Consumes(
        ROUTE, f"{_TYPED}.{{{METHODS.upper()}}}", key=argument(0), method=own_name, scope=receiver
    ),
)
