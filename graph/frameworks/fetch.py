"""The requests that `fetch` sends, in a browser or in Node."""

from ...indexer.facts import MAPPING
from ..bindings.expressions import HOLE, Expression
from ..bindings.routes import ROUTE
from ..bindings.rules import Consumes, argument


def method_in(options: Expression, key: str = "method") -> Expression | list[str]:
    """It is GET, unless the options name another or are not all known."""
    is_known = all(each.term.op == MAPPING and not each.is_spread for each in options.values)
    return options.entry(key) or ["GET" if is_known else HOLE]


RULES = (
    Consumes(
        ROUTE,
        "{,window.,globalThis.,self.,undici.,node-,cross-,isomorphic-}fetch",
        key=argument(0),
        method=lambda call: method_in(call.argument(1)),
    ),
)
