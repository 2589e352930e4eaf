"""A call such as `client.get("/orders")` is likely a request, even if the client is not known."""

from collections.abc import Iterator

from ...indexer.facts import CALLABLE_KINDS, FUNCTION, JOINED, TEXT
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import ConsumesWith


def _has_path(call: Expression) -> bool:
    url = call.argument(0)
    return url.term.op in (TEXT, JOINED) and any(text.startswith("/") for text in url.texts)


def _request(call: Expression) -> Iterator[Consumer]:
    """One that is given a function, or that decorates one, is more likely a route."""
    last = call.argument(-1)
    takes_function = last.term.op == FUNCTION or any(each.node for each in last.values)
    is_own = any(node.kind in CALLABLE_KINDS for node in call.named)  # It is read as a wrapper.
    if not (call.decorated or takes_function or is_own):
        method = "DELETE" if call.name == "del" else call.name.upper()
        for url in call.argument(0).texts:
            yield Consumer(ROUTE, url, call, method, exact=False, may_have_base=True)


RULES = (ConsumesWith(ROUTE, f"?.{{{METHODS},del}}", _request, when=_has_path),)
