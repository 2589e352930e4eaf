"""The requests that axios sends."""

from ...indexer.facts import MAPPING
from ..bindings.expressions import Expression
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Consumes, Prefix, Returns, argument, option, receiver
from .fetch import method_in

_INSTANCE = "axios.AxiosInstance"
_SENDER = "axios{,.AxiosInstance}"


def _config(call: Expression) -> Expression:
    """Of `axios(config)` or `axios(url, config)`."""
    first = call.argument(0)
    return first if any(each.term.op == MAPPING for each in first.values) else call.argument(1)


def _url(call: Expression) -> Expression:
    first = call.argument(0)
    if first.term.op == MAPPING:  # Most calls with one are no requests, so they must cost little.
        return first.entry("url") if "url" in first.term.keywords else first.absent
    return _config(call).entry("url") or first


def _method(call: Expression) -> Expression | list[str]:
    return method_in(_config(call))


RULES = (
    Alias("axios.{Axios,AxiosStatic}", _INSTANCE),
    Returns("axios.create", _INSTANCE),
    Prefix(ROUTE, f"axios.create {_INSTANCE}", prefix=option(0, "baseURL")),
    Consumes(
        ROUTE,
        f"{_SENDER}.{{{METHODS},postForm,putForm,patchForm}}",
        key=argument(0),
        method=lambda call: [call.name.removesuffix("Form")],
        scope=receiver,
    ),
    Consumes(ROUTE, f"{_SENDER}.request", key=_url, method=_method, scope=receiver),
    Consumes(ROUTE, f"{_SENDER}.()", key=_url, method=_method, scope=lambda call: call.callee),
)
