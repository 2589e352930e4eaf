"""Next.js, whose routes are the files of its `app` and `pages` folders."""

import re
from collections.abc import Iterator

from ...indexer.facts import EXPORTED, MAPPING, TOP
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Mount, Provider
from ..bindings.routers import handler_of
from ..bindings.routes import METHODS, ROUTE, path_parameter
from ..bindings.rules import ConsumesWith, ProvidesInFiles, argument
from ..paths import folders_upwards
from ..resolve.files import Node

_APP = r"(^|/)app/(.*/)?(route|page)\.([jt]sx?|mdx)$"
_PAGES = r"(^|/)pages/.*\.([jt]sx?|mdx)$"
_CONFIGS = [f"next.config.{ending}" for ending in ("js", "mjs", "ts", "cjs", "mts")]
_NO_SEGMENT = re.compile(r"\([^.].*\)|@.*")  # a group or a slot
_NOT_SERVED = re.compile(r"_.*|\(\.+\).*")  # a private folder, or one that intercepts another route
_OWN_PAGES = re.compile(r"(_app|_document|_error|404|500|.*\.d)")


def _config(site: Expression, project: str) -> Expression:
    files = site.bindings.files([project + name for name in _CONFIGS])
    return site.top_of(files[0]) if files else site.absent


def _is_project(site: Expression, project: str) -> bool:
    manifest = site.bindings.codebase.snapshot.read(project + "package.json") or b""
    return bool(_config(site, project) or re.search(rb'"next"\s*:', manifest))


def _place(top: Expression, folder: str) -> tuple[Expression | None, list[str]]:
    """The project's settings, and the names below its folder of routes. No names if it has none."""
    path = top.file.path
    for found in re.finditer(rf"(?:^|(?<=/))(?:src/)?{folder}/", path):
        if _is_project(top, project := path[: found.start()]):
            return _config(top, project) or None, path[found.end() :].rpartition(".")[0].split("/")
    return None, []


def _path(names: list[str]) -> str:
    """`[[...a]]` is `{*a?}`, `[...a]` is `{*a}`, and `[a]` is `{a}`."""
    path = "/".join(names).replace("%5F", "_")
    path = re.sub(r"\[\[\.\.\.([^\]]*)\]\]", lambda found: f"{{*{_word(found[1])}?}}", path)
    return re.sub(
        r"\[(\.\.\.)?([^\]]*)\]",
        lambda found: path_parameter(_word(found[2]), takes_rest=bool(found[1])),
        path,
    )


def _word(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _export(top: Expression, name: str) -> tuple[Expression, Node | None]:
    """Where a file exports a name, and the function that it stands for."""
    if own := top.member(name):
        is_function = own.node and own.node.kind == "function"
        value = own.part(own.node.definition.value) if own.node and not is_function else own
        wrapped = [node for each in value.arguments for node in each.named if node.file is top.file]
        return own, next((node for node in wrapped if node.kind == "function"), own.node)
    for each in top.file.imports.get((TOP, name), ()):
        if each.flags & EXPORTED:
            handler = handler_of(site := top.part(each.term))
            return (top.at(handler) if handler and not site.term.line else site), handler
    return top.absent, None


def _app_routes(top: Expression) -> Iterator[Provider]:
    config, names = _place(top, "app")
    if not names or any(map(_NOT_SERVED.fullmatch, names)):
        return
    path = _path([name for name in names[:-1] if not _NO_SEGMENT.fullmatch(name)])
    if names[-1] == "page":
        at, handler = _export(top, "default")
        yield Provider(ROUTE, path, at or top, handler, "GET", config)
        return
    exports = {method: _export(top, method) for method in METHODS.upper().split(",")}
    for method, (at, handler) in exports.items():
        if at:
            yield Provider(ROUTE, path, at, handler, method, config)
    if (TOP, "*") in top.file.imports:  # `export *` may hand on any method.
        yield Provider(ROUTE, path, top, None, "", config)


def _page_routes(top: Expression) -> Iterator[Provider]:
    config, names = _place(top, "pages")
    at, handler = _export(top, "default")
    if not at:
        at, handler = _export(top, "exports")
    if names and (at or top.file.path.endswith(".mdx")) and not _OWN_PAGES.fullmatch(names[-1]):
        path = _path(names[:-1] if names[-1] == "index" else names)
        yield Provider(ROUTE, path, at or top, handler, "" if names[0] == "api" else "GET", config)


def _base_paths(config: Expression) -> list[str]:
    terms = config.file.terms() if config else []
    mappings = [config.part(at) for at, term in enumerate(terms) if term.op == MAPPING]
    found = [text for each in mappings for text in each.entry("basePath").texts]
    return [text for text in found if text.startswith(("/", HOLE)) or not text]


def _base(config: Expression) -> Iterator[Mount]:
    return (Mount(ROUTE, config, path) for path in _base_paths(config))


def _navigation(call: Expression) -> Iterator[Consumer]:
    """The router puts the base path before a URL."""
    projects = [f"{folder}/".lstrip("/") for folder in folders_upwards(call.file.path)]
    config = next(filter(None, (_config(call, project) for project in projects)), call.absent)
    for url in (call.argument(0).entry("pathname") or call.argument(0)).texts:
        for base in (_base_paths(config) or [""]) if url.startswith("/") else ():
            yield Consumer(ROUTE, base + url, call, "GET")


RULES = (
    ProvidesInFiles(ROUTE, _APP, _app_routes),
    ProvidesInFiles(ROUTE, _PAGES, _page_routes),
    ProvidesInFiles(ROUTE, r"(^|/)next\.config\.[cm]?[jt]s$", _base),
    ConsumesWith(
        ROUTE,
        "next/{navigation,router}.useRouter.{push,replace,prefetch} "
        "next/navigation.{redirect,permanentRedirect}",
        _navigation,
        when=argument(0),
    ),
)
