"""The routes of gorilla/mux, each of which is a chain of calls in any order."""

from collections.abc import Iterator
from itertools import takewhile

from ..bindings.expressions import Expression
from ..bindings.model import Mount, Provider
from ..bindings.routers import earlier_calls, later_calls, methods_of
from ..bindings.routes import ROUTE
from ..bindings.rules import Alias, Chains, Prefix, ProvidesWith, Returns, argument
from ..bindings.tracing import joined_texts
from .net_http import go_handler, mounts_of

_ROUTER, _ROUTE = "mux.Router", "mux.Route"
_WITH_PATH = ("Path", "PathPrefix", "Handle", "HandleFunc")
_STEPS = ",".join(_WITH_PATH) + ",Methods,Host,Schemes,Headers,Queries,Name,NewRoute,MatcherFunc"


def _steps(call: Expression) -> list[Expression]:
    """The calls before it that build the same route, from the first on, and itself."""
    earlier = takewhile(lambda each: each.is_a(_ROUTE), earlier_calls(call.receiver))
    return [*list(earlier)[::-1], call]


def _paths(steps: list[Expression]) -> list[str]:
    return joined_texts([step.argument(0).texts for step in steps if step.name in _WITH_PATH])


def _router(call: Expression) -> Expression:
    return _steps(call)[0].receiver


def _route(call: Expression) -> Iterator[Provider | Mount]:
    if mounts := mounts_of(call.argument(-1), _router(call)):
        yield from mounts
        return
    steps, handler = [*_steps(call), *later_calls(call)], go_handler(call.argument(-1))
    listed = [each for step in steps if step.name == "Methods" for each in step.arguments]
    is_open = [step.name for step in steps if step.name in _WITH_PATH][-1:] in ([], ["PathPrefix"])
    for path in _paths(steps):
        whole = ROUTE.join(path, "*") if is_open else path
        for method in [method for each in listed for method in methods_of(each)] or [""]:
            yield Provider(ROUTE, whole, call, handler, method, _router(call))


RULES = (
    Alias("github.com/gorilla/mux", "mux"),
    Alias("mux.NewRouter", _ROUTER),
    Chains(f"{_ROUTER}.{{StrictSlash,SkipClean,UseEncodedPath}}", _ROUTER),
    Returns(f"mux.Route{{,r}}.{{{_STEPS}}} {_ROUTE}.Handler{{,Func}}", _ROUTE),
    Returns(f"{_ROUTE}.Subrouter", _ROUTER),
    Prefix(ROUTE, _ROUTER),
    Prefix(ROUTE, f"{_ROUTE}.Subrouter", prefix=lambda call: _paths(_steps(call)), parent=_router),
    ProvidesWith(
        ROUTE, f"{_ROUTER}.Handle{{,Func}} {_ROUTE}.Handler{{,Func}}", _route, when=argument(0)
    ),
)
