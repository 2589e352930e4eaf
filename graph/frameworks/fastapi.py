"""FastAPI's routes and its test client."""

from ..bindings.expressions import Expression
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import (
    Alias,
    Consumes,
    Mounts,
    Prefix,
    Provides,
    always,
    argument,
    decorated,
    own_name,
)

_ROUTER = "fastapi.{FastAPI,APIRouter}"
_CLIENT = "fastapi.testclient.TestClient"
_PATH = argument(0, "path")


def _methods(call: Expression) -> Expression | list[str]:
    return call.argument(None, "methods") or ["GET"]


def _endpoint(call: Expression) -> Expression:
    return call.argument(1, "endpoint", "route")


RULES = (
    Alias("fastapi.applications.FastAPI fastapi.FastAPI.router", "fastapi.FastAPI"),
    Alias("fastapi.routing.APIRouter", "fastapi.APIRouter"),
    Alias("starlette.testclient.TestClient", _CLIENT),
    Prefix(ROUTE, "fastapi.FastAPI"),
    Prefix(ROUTE, "fastapi.APIRouter", prefix=argument(None, "prefix"), needs_mount=True),
    Mounts(
        ROUTE,
        f"{_ROUTER}.include_router",
        child=argument(0, "router"),
        prefix=argument(None, "prefix"),
    ),
    Mounts(ROUTE, f"{_ROUTER}.mount", child=argument(1, "app"), prefix=_PATH),
    Provides(ROUTE, f"{_ROUTER}.{{{METHODS},trace}}", key=_PATH, method=own_name, target=decorated),
    Provides(ROUTE, f"{_ROUTER}.{{api_route,route}}", key=_PATH, method=_methods, target=decorated),
    Provides(ROUTE, f"{_ROUTER}.websocket", key=_PATH, method=always("GET"), target=decorated),
    Provides(
        ROUTE,
        f"{_ROUTER}.{{add_api_route,add_route}}",
        key=_PATH,
        method=_methods,
        target=_endpoint,
    ),
    Consumes(ROUTE, f"{_CLIENT}.{{{METHODS}}}", key=argument(0, "url"), method=own_name),
    Consumes(
        ROUTE, f"{_CLIENT}.{{request,stream}}", key=argument(1, "url"), method=argument(0, "method")
    ),
    Consumes(ROUTE, f"{_CLIENT}.websocket_connect", key=argument(0, "url"), method=always("GET")),
)
