"""The requests that httpx sends."""

from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Consumes, Prefix, argument, own_name, receiver

_SENDER = "httpx{,.Client,.AsyncClient}"

RULES = (
    Prefix(ROUTE, "httpx.{Client,AsyncClient}", prefix=argument(None, "base_url")),
    Consumes(
        ROUTE, f"{_SENDER}.{{{METHODS}}}", key=argument(0, "url"), method=own_name, scope=receiver
    ),
    Consumes(
        ROUTE,
        f"{_SENDER}.{{request,stream,build_request}}",
        key=argument(1, "url"),
        method=argument(0, "method"),
        scope=receiver,
    ),
)
