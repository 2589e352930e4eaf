"""NestJS's controllers, with the application's global prefix, URI versions and `RouterModule`."""

from collections.abc import Iterator
from itertools import product

from ...indexer.facts import MAPPING
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Mount, Provider
from ..bindings.routers import calls_of, method_named, paths_of
from ..bindings.routes import ROUTE
from ..bindings.rules import Alias, Mounts, ProvidesWith, argument, receiver, texts_of
from ..paths import shared_depth

_COMMON = "@nestjs/common"
_VERBS = "Get,Post,Put,Patch,Delete,Head,Options,Search,All,Sse"
_METHODS = {"All": "", "Sse": "GET"}
_PREFIX, _VERSIONING = "?.setGlobalPrefix", "?.enableVersioning"
_MODULE_ROUTES = "@nestjs/core.RouterModule.register"


def _decorator(definition: Expression, name: str) -> Expression:
    found = [each for each in definition.decorators if each.is_a(f"{_COMMON}.{name}")]
    return found[0] if found else definition.absent


def _setting(site: Expression, names: str) -> Expression:
    """The call that sets up the nearest application. One in another project does not count."""
    path = site.file.path
    project, found, _ = f"/{path}".rpartition("/src/")
    calls = calls_of(site, names)
    if found and any(each.file.path.startswith(project[1:]) for each in _applications(site)):
        calls = [call for call in calls if call.file.path.startswith(project[1:])]
    return max(calls, key=lambda call: shared_depth(call.file.path, path), default=site.absent)


def _applications(site: Expression) -> list[Expression]:
    return calls_of(site, "@nestjs/core.NestFactory.create")


def _version_paths(versioning: Expression, version: Expression) -> list[str]:
    """Only versions of the type URI, which is the default, show in a path."""
    options = versioning.argument(0)
    if not versioning or options.entry("type").name not in ("", "URI"):
        return [""]
    prefix = options.entry("prefix").text
    prefix = {None: "v", "false": ""}.get(prefix, prefix)
    return [
        "" if each.name == "VERSION_NEUTRAL" else f"{prefix}{text}"
        for each in (version or options.entry("defaultVersion")).one_or_many
        for text in each.texts
    ] or [""]


def _modules_in(routes: Expression, prefix: str = "") -> Iterator[tuple[Expression, str]]:
    """Each module of `RouterModule.register`, with its path."""
    for route in routes.items:
        path = ROUTE.join(prefix, next(iter(route.entry("path").texts), ""))
        yield route.entry("module") or route, path
        if path.count("/") < 16:  # A list may hold itself.
            yield from _modules_in(route.entry("children"), path + "/")


def _module_paths(controller: Expression) -> list[str]:
    return [
        path
        for call in calls_of(controller, _MODULE_ROUTES)
        for module, path in _modules_in(call.argument(0))
        for node in module.definitions
        for listed in _decorator(call.at(node), "Module").argument(0).entry("controllers").items
        if controller.node in listed.definitions
    ] or [""]


def _is_excluded(setting: Expression, route: Provider) -> bool:
    request = Consumer(ROUTE, "/" + route.key.lstrip("/"), route.at, route.method)
    for each in setting.argument(1).entry("exclude").items:
        method = method_named(each.entry("method").name)
        for path in (each.entry("path") or each).texts:
            path = path.replace("(.*)", "*")
            for pattern in ROUTE.spellings(Provider(ROUTE, path, each, method=method)):
                fit = ROUTE.fit(pattern, request) if HOLE not in path else None
                if fit and fit.confidence != "possible":
                    return True
    return False


def _route(call: Expression) -> Iterator[Provider]:
    handler = call.decorated
    if not handler or not handler.parent:
        return
    controller, method = call.at(handler.parent), _METHODS.get(call.name, call.name.upper())
    annotation = _decorator(controller, "Controller")
    options = annotation.argument(0)
    is_mapping = any(each.term.op == MAPPING for each in options.values)
    starts = paths_of(options.entry("path") if is_mapping else options) or [""]
    version = _decorator(call.at(handler), "Version").argument(0) or options.entry("version")
    versions = _version_paths(_setting(call, _VERSIONING), version)
    setting, ends = _setting(call, _PREFIX), paths_of(call.argument(0)) or [""]
    for module, start, end in product(_module_paths(controller), starts, ends):
        path = ROUTE.join(module, ROUTE.join(start, end)).rstrip("/")
        is_excluded = _is_excluded(setting, Provider(ROUTE, path, call, method=method))
        app = None if is_excluded else setting.receiver or None
        for each in versions:
            key = ROUTE.join(each, path)
            yield Provider(ROUTE, key, call, handler, method, app, exact=bool(annotation))


def _settings(call: Expression) -> Iterator[Mount]:
    """`_route` applies these itself. As mounts, they show that an edit to them moves routes."""
    paths = [path for _, path in _modules_in(call.argument(0))]
    paths += texts_of(call.argument(1).entry("exclude"))
    paths += _version_paths(call, call.absent) if call.name == "enableVersioning" else []
    return (Mount(ROUTE, call, path) for path in paths)


RULES = (
    Alias(f"{_COMMON}/decorators", _COMMON),
    Mounts(ROUTE, _PREFIX, child=receiver, prefix=argument(0), parent=lambda call: call.absent),
    ProvidesWith(ROUTE, f"{_PREFIX} {_VERSIONING} {_MODULE_ROUTES}", _settings),
    ProvidesWith(ROUTE, f"{_COMMON}.{{{_VERBS}}}", _route),
)
