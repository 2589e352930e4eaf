"""Express's routes."""

from collections.abc import Iterator

from ...indexer.facts import FUNCTION
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Mount, Provider
from ..bindings.routers import method_named, paths_of, unbound
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import (
    Alias,
    Chains,
    Prefix,
    ProvidesWith,
    Returns,
    argument,
    receiver,
    target_of,
    texts_of,
)

_APP, _ROUTER, _ROUTE = "express", "express.Router", "express.IRoute"
_EITHER = "express{,.Router}"
_VERBS = f"{{{METHODS},all}}"


def _route(call: Expression) -> Iterator[Provider]:
    """The last function is the handler, and those before it are middleware."""
    is_chained = call.receiver.is_a(_ROUTE)
    if len(call.arguments) < (1 if is_chained else 2):  # `app.get("port")` reads a setting
        return
    functions = call.argument(-1).one_or_many
    last = functions[-1] if functions else call.absent
    handler = target_of(unbound(last))
    method = method_named(call.name)
    for path in [""] if is_chained else paths_of(call.argument(0)):
        yield Provider(ROUTE, path, call, handler, method, call.receiver)


def _has_handler(call: Expression) -> bool:
    """Unlike `map.get(key)`, of which there are many."""
    first = call.argument(0)
    is_chained = any(each.is_call for each in (call.receiver, first)) or first.term.op == FUNCTION
    return len(call.arguments) > 1 or is_chained or bool(first.definitions)


def _is_path(first: Expression) -> bool:
    """Whether the first of several arguments of `use` is a path, and no middleware."""
    if texts_of(first) != [HOLE]:
        return True
    is_function = any(each.is_call or each.term.op == FUNCTION for each in first.values)
    return not is_function and not first.definitions


def _is_middleware(passed: Expression) -> bool:
    """A function that the repository writes out holds no routes, whatever it is cast to."""
    values = passed.values
    return any(each.term.op == FUNCTION for each in values) and not any(v.is_call for v in values)


def _mounts(call: Expression) -> Iterator[Mount]:
    first, *rest = call.arguments
    prefixes, passed = [""], call.arguments
    if rest and _is_path(first):
        prefixes, passed = paths_of(first), rest
    for child in [each for listed in passed for each in listed.one_or_many]:
        if not _is_middleware(child):
            yield from [Mount(ROUTE, child, prefix, call.receiver) for prefix in prefixes]


RULES = (
    Alias("express{,-serve-static-core}.{Express,Application}", _APP),
    Alias("express{,-serve-static-core}.IRouter express-serve-static-core.Router", _ROUTER),
    Alias("express-promise-router", _ROUTER),
    Chains(f"{_APP}.{_VERBS} {_APP}.{{use,set,enable,disable}}", _APP),
    Chains(f"{_ROUTER}.{_VERBS} {_ROUTER}.{{use,param}}", _ROUTER),
    Chains(f"{_ROUTE}.{_VERBS}", _ROUTE),
    Returns(f"{_EITHER}.route", _ROUTE),
    Prefix(ROUTE, _APP),
    Prefix(ROUTE, _ROUTER, needs_mount=True),
    Prefix(
        ROUTE, f"{_EITHER}.route", prefix=lambda call: paths_of(call.argument(0)), parent=receiver
    ),
    ProvidesWith(ROUTE, f"{_EITHER}.use", _mounts, when=argument(0)),
    ProvidesWith(ROUTE, f"{_EITHER}.{_VERBS} {_ROUTE}.{_VERBS}", _route, when=_has_handler),
)
