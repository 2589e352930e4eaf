"""Fastify's routes, through plugins and @fastify/autoload, and its `inject`."""

import posixpath
import re
from collections.abc import Iterator

from ...indexer.facts import MODULE, TOP
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Mount, Provider
from ..bindings.routers import (
    calls_of,
    first_parameter,
    handler_of,
    method_named,
    methods_of,
    paths_of,
)
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import (
    Alias,
    Chains,
    ConsumesWith,
    Prefix,
    ProvidesWith,
    argument,
    texts_of,
)
from ..bindings.tracing import Tracer
from ..paths import joined
from ..resolve import flow
from ..resolve.files import File
from ..resolve.memo import remembered
from ..resolve.values import Module, options
from .fetch import method_in

_APP, _PLUGIN, _AUTOLOAD = "fastify", "fastify-plugin", "@fastify/autoload"
_VERBS = f"{METHODS},all,route"
_INDEX = re.compile(r"index\.[cm]?[jt]s")


def _default_export(top: Expression) -> Expression:
    for name in ("default", "exports"):
        if exported := top.file.imports.get((TOP, name)):
            return top.part(exported[0].term)
        if top.member(name):
            return top.member(name)
    return top.absent


def _instances(plugin: Expression, prefix: str) -> Iterator[tuple[Expression, str]]:
    """The instance that a plugin gets, with its prefix. `fastify-plugin` makes it ignore that."""
    for value in plugin.values:
        if value.term.op == MODULE:
            modules = options(flow.evaluate(value.file, value.index))
            for file in [file for each in modules if type(each) is Module for file in each.files]:
                if file is not value.file:
                    yield from _instances(_default_export(value.top_of(file)), prefix)
        elif value.is_call and value.is_a(_PLUGIN):
            kept = prefix if value.argument(1).entry("encapsulate").is_true else ""
            yield from [(each, kept) for each in first_parameter(value.argument(0))]
        else:
            yield from [(each, prefix) for each in first_parameter(value)]


def _folder(written: Expression) -> str | None:
    """Of `join(__dirname, "routes")`."""
    for call in written.values:
        parts = [each.text or "" for each in call.arguments[1:]]
        if call.name in ("join", "resolve") and parts and all(parts):
            return joined(posixpath.dirname(call.file.path), "/".join(parts))
    return None


def _loaded_files(call: Expression, folder: str) -> list[File]:
    """A folder that has an index file gives only that one."""
    owns, start = call.file.rules.owns, f"{folder}/".lstrip("/")
    paths = [p for p in call.bindings.codebase.snapshot.paths if p.startswith(start) and owns(p)]
    indexes = {posixpath.dirname(p): p for p in paths if _INDEX.fullmatch(posixpath.basename(p))}
    return call.bindings.files([p for p in paths if indexes.get(posixpath.dirname(p), p) == p])


def _autoloaded(call: Expression) -> Iterator[tuple[Expression, str]]:
    settings = call.argument(1)
    if (folder := _folder(settings.entry("dir"))) is None:
        return
    start = next(iter(settings.entry("options").entry("prefix").texts), "")
    for top in map(call.top_of, _loaded_files(call, folder)):
        below = posixpath.dirname(top.file.path).removeprefix(folder)
        if settings.entry("dirNameRoutePrefix").text == "false":
            below = ""
        elif settings.entry("routeParams").is_true:
            below = below.replace("__", ":").replace("/_", "/:")
        prefix = ROUTE.join(start, top.member("autoPrefix").text or below)
        yield from _instances(_default_export(top), top.member("prefixOverride").text or prefix)


def _register(call: Expression) -> Iterator[Mount]:
    plugin, prefixes = call.argument(0), texts_of(call.argument(1).entry("prefix")) or [""]
    found = [each for prefix in prefixes for each in _instances(plugin, prefix)]
    for instance, prefix in _autoloaded(call) if plugin.is_a(_AUTOLOAD) else found:
        yield Mount(ROUTE, instance, prefix, call.receiver)


@remembered
def _registered(tracer: Tracer, calls: tuple[Expression, ...]) -> set[tuple[File, int]]:
    mounts = [mount for call in calls for mount in _register(call)]
    return {(mount.child.file, mount.child.index) for mount in mounts}


def _is_instance(value: Expression) -> bool:
    """A plugin's parameter often has no type, and is known only by being registered."""
    if value.is_a(_APP):
        return True
    registered = _registered(value.tracer, tuple(calls_of(value, "?.register"))) or ()
    return any((each.file, each.index) in registered for each in value.origins)


def _route(call: Expression) -> Iterator[Provider]:
    if not _is_instance(call.receiver):
        return
    last = call.argument(-1)
    handler = handler_of(last.entry("handler") or call.argument(1).entry("handler") or last)
    if call.name == "route":
        written, methods = last.entry("url") or last.entry("path"), methods_of(last.entry("method"))
    else:
        written, methods = call.argument(0), [method_named(call.name)]
    for path in paths_of(written):
        yield from [Provider(ROUTE, path, call, handler, each, call.receiver) for each in methods]


def _inject(call: Expression) -> Iterator[Consumer]:
    """In tests, the application often comes from a helper that hides its type."""
    given = call.argument(0)
    is_sure = call.receiver.is_a(_APP) or call.file.is_test
    for url in (given.entry("url") or given.entry("path") or given).texts if call.receiver else ():
        for method in texts_of(method_in(given)) if given.entries else ["GET"]:
            method = method.upper() if method.isalpha() else ""
            yield Consumer(ROUTE, url, call, method, exact=is_sure and bool(method))


def _chained_request(call: Expression) -> Iterator[Consumer]:
    return (Consumer(ROUTE, url, call, call.name.upper()) for url in call.argument(0).texts)


RULES = (
    Alias("fastify.{fastify,FastifyInstance} fastify.FastifyPlugin{,Async,Callback}.0", _APP),
    Alias(f"{_PLUGIN}.fastifyPlugin", _PLUGIN),
    Alias(f"{_PLUGIN}.0 {_APP}.register.0", _APP),
    Alias(f"fastify-autoload {_AUTOLOAD}.{{fastifyAutoload,autoLoad}}", _AUTOLOAD),
    Chains(f"{_APP}.{{{_VERBS},register,withTypeProvider,addHook,decorate}}", _APP),
    Prefix(ROUTE, _APP),
    ProvidesWith(ROUTE, "?.register", _register, when=argument(0)),
    ProvidesWith(ROUTE, f"?.{{{METHODS},all}}", _route, when=argument(1)),
    ProvidesWith(ROUTE, "?.route", _route, when=lambda call: call.argument(0).entries),
    ConsumesWith(ROUTE, "?.inject", _inject, when=argument(0)),
    ConsumesWith(ROUTE, f"{_APP}.inject.{{{METHODS}}}", _chained_request),
)
