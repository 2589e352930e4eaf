"""The requests of Rust's `http` crate, which tests give a router, of axum-test and of reqwest."""

from ..bindings.expressions import HOLE, Expression
from ..bindings.routers import earlier_calls, later_calls
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Computes, Consumes, Returns, argument, own_name

_REQUEST, _BUILDER = "http.Request", "http.request.Builder"
_CLIENT, _SERVER = "reqwest.Client", "axum_test.TestServer"
_UNWRAPPED = "unwrap,expect"


def _built_method(uri: Expression) -> Expression | list[str]:
    chain = [*earlier_calls(uri), *later_calls(uri)]
    if given := [call.argument(0) for call in chain if call.name == "method"]:
        return given[0]
    return ["GET" if {"builder", "body"} <= {call.name for call in chain} else HOLE]


RULES = (
    Alias("{axum,hyper}.http", "http"),
    Alias("axum.extract.Request hyper.Request", _REQUEST),
    Alias("{hyper,reqwest}.Method", "http.Method"),
    Computes(f"http.Method.{{{METHODS.upper()}}}", own_name, is_called=False),
    Computes("?.{as_str,to_string,to_owned}", lambda call: call.receiver.texts),
    Returns(f"{_REQUEST}.builder {_BUILDER}.{{method,uri,header,version,extension}}", _BUILDER),
    Consumes(ROUTE, f"{_REQUEST}.{{{METHODS}}}", key=argument(0), method=own_name),
    Consumes(ROUTE, f"{_BUILDER}.uri", key=argument(0), method=_built_method),
    Alias(f"{_SERVER}.{{new,new_with_config,builder,build,{_UNWRAPPED}}}", _SERVER),
    Alias(f"reqwest.blocking.Client {_CLIENT}.{{new,default,clone}}", _CLIENT),
    Consumes(
        ROUTE,
        f"{{{_SERVER},{_CLIENT}}}.{{{METHODS}}} reqwest{{,.blocking}}.get",
        key=argument(0),
        method=own_name,
    ),
    Consumes(ROUTE, f"{_SERVER}.method {_CLIENT}.request", key=argument(1), method=argument(0)),
)
