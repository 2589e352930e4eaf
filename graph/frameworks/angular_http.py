"""The requests that Angular's HttpClient sends."""

from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.routers import methods_of
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import ConsumesWith

_CLIENT = "@angular/common/http.HttpClient"


def _url(call: Expression) -> Expression:
    return call.argument(1 if call.name == "request" else 0)


def _is_client(value: Expression) -> bool:
    injected = [each.argument(0) for each in value.values if each.is_a("@angular/core.inject")]
    return any(each.is_a(_CLIENT) for each in (value, *injected))


def _request(call: Expression) -> Iterator[Consumer]:
    """An interceptor may put a base before the URL."""
    if not _is_client(call.receiver):
        return
    methods = methods_of(call.argument(0)) if call.name == "request" else [call.name.upper()]
    for url in _url(call).texts:
        for method in methods:
            yield Consumer(ROUTE, url, call, method, exact=bool(method), may_have_base=True)


RULES = (
    ConsumesWith(
        ROUTE,
        f"?.{{{METHODS},request}}",
        _request,
        when=lambda call: any(map(ROUTE.accepts, _url(call).texts)),
    ),
)
