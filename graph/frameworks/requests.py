"""The requests that the library `requests` sends."""

from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Consumes, argument, own_name

_SENDER = "requests{,.Session}"

RULES = (
    Alias("requests.{session,sessions.Session}", "requests.Session"),
    Consumes(ROUTE, f"{_SENDER}.{{{METHODS}}}", key=argument(0, "url"), method=own_name),
    Consumes(ROUTE, f"{_SENDER}.request", key=argument(1, "url"), method=argument(0, "method")),
)
