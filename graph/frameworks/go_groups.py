"""The routes of Gin and Echo, which both hang on a root or on a group with a prefix."""

from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.model import Provider
from ..bindings.routers import method_named, methods_of
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Chains, Prefix, ProvidesWith, Returns, argument
from .net_http import go_handler

_ROOTS = "gin.Engine echo.Echo"
_GIN, _ECHO = "gin.{Engine,RouterGroup}", "echo.{Echo,Group}"
_VERBS = f"{METHODS.upper()},CONNECT,TRACE,Any"
_FOLDERS, _FILES = "Static,StaticFS", "StaticFile,StaticFileFS,File"
_WITH_METHODS = ("Handle", "Add", "Match")


def _group(call: Expression) -> Expression:
    """A root has no prefix, wherever it was made."""
    return call.absent if call.receiver.is_a(_ROOTS) else call.receiver


def _route(call: Expression) -> Iterator[Provider]:
    """Gin's handler comes after its middleware, and Echo's before."""
    start = 1 if call.name in _WITH_METHODS else 0
    methods = methods_of(call.argument(0)) if start else [method_named(call.name)]
    handler = go_handler(call.argument(-1 if call.receiver.is_a(_GIN) else start + 1))
    for path in call.argument(start).texts:
        for method in methods:
            yield Provider(ROUTE, path, call, handler, method, _group(call) or None)


def _files(call: Expression) -> Iterator[Provider]:
    for path in call.argument(0).texts:
        whole = ROUTE.join(path, "*") if call.name in _FOLDERS.split(",") else path
        yield Provider(ROUTE, whole, call, None, "GET", _group(call) or None)


RULES = (
    Alias("github.com/gin-gonic/gin", "gin"),
    Alias("gin.{New,Default} gin.Engine.RouterGroup", "gin.Engine"),
    Alias("gin.{IRouter,IRoutes}", "gin.RouterGroup"),
    Chains(f"gin.Engine.{{{_VERBS},Use}}", "gin.Engine"),
    Chains(f"gin.RouterGroup.{{{_VERBS},Use}}", "gin.RouterGroup"),
    Returns(f"{_GIN}.Group", "gin.RouterGroup"),
    Alias("github.com/labstack/echo{,/v4,/v5}", "echo"),
    Alias("echo.New", "echo.Echo"),
    Returns(f"{_ECHO}.Group", "echo.Group"),
    Prefix(ROUTE, _ROOTS),
    Prefix(ROUTE, f"{_GIN}.Group {_ECHO}.Group", prefix=argument(0), parent=_group),
    ProvidesWith(
        ROUTE,
        f"{_GIN}.{{{_VERBS},Handle,Match}} {_ECHO}.{{{_VERBS},Add,Match}}",
        _route,
        when=argument(1),
    ),
    ProvidesWith(ROUTE, f"{{{_GIN},{_ECHO}}}.{{{_FOLDERS},{_FILES}}}", _files, when=argument(1)),
)
