"""ASP.NET's minimal APIs and pages, the names of routes, and the requests of `HttpClient`."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product

from ...indexer.facts import FUNCTION
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, KeyKind, Mount, Provider
from ..bindings.routes import METHODS, ROUTE, ROUTE_NAME
from ..bindings.rules import (
    Computes,
    Consumes,
    ConsumesWith,
    ProvidesInFiles,
    ProvidesInSources,
    ProvidesWith,
    always,
    argument,
    target_of,
    texts_of,
)
from ..resolve.files import Codebase, Node
from ..source import source_lines
from .aspnet_controllers import usual_template

_VERBS = "Get,Post,Put,Patch,Delete"
_MAPS = ("Map", "MapMethods", *[f"Map{verb}" for verb in _VERBS.split(",")])
_BUILDERS = ("RouteGroupBuilder", "IEndpointRouteBuilder")
_GROUP_WORDS = ("MapGroup", *_BUILDERS)
_PAGES = r"(?:^|/)(?:Areas/(\w+)/)?Pages/(.+)\.cshtml$"
_PAGE_DIRECTIVE = re.compile(r"""\ufeff?\s*@page\b\s*(?:"([^"]*)")?""")
_PAGE_HANDLER = re.compile(rf"On({_VERBS.replace(',', '|')})\w*")

PAGE = KeyKind("name", "page", has_many=True)

# Minimal APIs


def _builder(value: Expression) -> Expression:
    """The group or application behind calls such as `WithTags`. A parameter is its function."""
    while value.is_call and value.name != "MapGroup" and value.receiver:
        value = value.receiver
    owner = value.owner
    if owner and any(each.type == value.index for each in owner.definition.parameters):
        return value.at(owner)
    return value


def _handler(call: Expression) -> Node | None:
    handler = call.argument(-1, "handler")
    return None if handler.term.op == FUNCTION else target_of(handler)


def _endpoint(call: Expression) -> Iterator[Provider]:
    verbs = [call.name.removeprefix("Map")]
    if call.name == "MapMethods":
        written = map(call.part, range(call.argument(0).index + 1, call.argument(2).index))
        words = [(each.text or each.name).upper() for each in written if each.line == call.line]
        verbs = [word for word in words if word in METHODS.upper().split(",")] or [""]
    pattern, scope = call.argument(0, "pattern"), _builder(call.receiver)
    is_branch = call.name == "Map" and (call.named or pattern.text is None)
    for verb, path in product(verbs, () if is_branch else pattern.texts):
        key, method = usual_template(path), verb.upper()
        yield Provider(ROUTE, key, call, _handler(call), method, scope, ignores_case=True)


def _mounts(top: Expression) -> Iterator[Mount]:
    """Each group, and each function of ours that is handed a group."""
    for call in top.sites("MapGroup"):
        for prefix in call.argument(0, "prefix").texts:
            yield Mount(ROUTE, call, usual_template(prefix), _builder(call.receiver))
    for call in top.sites() if any(map(top.sites, _GROUP_WORDS)) else ():
        for given in [call.receiver, *call.arguments] if call.is_call else ():
            group = _builder(given)
            if group.name == "MapGroup" or (group.node and _takes_builder(group)):
                # The type of a library's value is not known, so an extension goes by its name.
                named = call.named or call.file.rules.defined(call.name)
                functions = filter(_takes_builder, map(top.at, named))
                yield from [Mount(ROUTE, function, parent=group) for function in functions]


def _takes_builder(function: Expression) -> bool:
    parameters = function.node.definition.parameters if function.node else ()
    return any(function.part(each.type).name in _BUILDERS for each in parameters)


def _with_groups(codebase: Codebase) -> list[str]:
    return [path for word in _GROUP_WORDS for path in codebase.snapshot.mentioning(word)]


def _named(call: Expression) -> Iterator[Provider]:
    endpoint = call.receiver
    while endpoint.is_call and endpoint.name not in _MAPS:
        endpoint = endpoint.receiver
    for name in call.argument(0).texts if endpoint.is_call else ():
        yield Provider(ROUTE_NAME, name, call, _handler(endpoint))


# Razor Pages and Blazor


def _directives(top: Expression) -> list[tuple[str, Expression]]:
    lines = enumerate(map(_PAGE_DIRECTIVE.match, source_lines(top.file)), 1)
    return [(found[1] or "", top.on_line(line)) for line, found in lines if found]


def _page_handlers(top: Expression) -> list[tuple[str, Node | None]]:
    files = top.file.rules.codebase.files([top.file.path + ".cs"])
    methods = [node for file in files for node in file.nodes() if node.kind == "method"]
    found = [(verb[1].upper(), n) for n in methods if (verb := _PAGE_HANDLER.fullmatch(n.name))]
    return [*found] if "GET" in dict(found) else [("GET", None), *found]


def _pages(top: Expression) -> Iterator[Provider]:
    place = re.search(_PAGES, top.file.path)
    own = "/".join(filter(None, place.groups())) if place else ""
    for template, at in _directives(top):
        paths = [template]
        if not template.startswith(("/", "~/")):
            paths = [ROUTE.join(each, template) for each in (own, re.sub(r"\bIndex$", "", own))]
        for path, (verb, handler) in product(paths, _page_handlers(top)):
            yield Provider(ROUTE, usual_template(path), at, handler, verb, ignores_case=True)


def _page_names(top: Expression) -> Iterator[Provider]:
    if place := re.search(_PAGES, top.file.path):
        for _, at in _directives(top):
            yield Provider(PAGE, f"/{place[2]}", at)


def _page_name(call: Expression) -> list[str]:
    """One without a first slash starts at the folder of the page that has the link."""
    name = call.argument(0, "pageName").text or ""
    place = re.search(_PAGES, call.file.path.removesuffix(".cs"))
    folder = posixpath.dirname(f"/{place[2]}") if place else HOLE
    return [posixpath.normpath(posixpath.join(folder, name))] if name else []


# Requests


def _request(call: Expression, url: Expression, method: str, exact: bool) -> Iterator[Consumer]:
    """A relative URL is added to the client's base, which in a test is the root."""
    for text in url.texts:
        is_relative = not re.match(rf"/|{HOLE}|\w+://", text)
        key = f"/{text}" if is_relative and call.file.is_test else text
        yield Consumer(ROUTE, key, call, method.upper(), exact=exact and bool(method))


def _sent(call: Expression) -> Iterator[Consumer]:
    """A cache or a repository has a `GetAsync` too."""
    verb = re.findall(r"[A-Z][a-z]+", call.name)[0]
    is_client = any(re.search(r"Client\.\w+$", name) for name in call.outside_names)
    is_sure = call.name != f"{verb}Async" or (is_client and not call.named)
    return _request(call, call.argument(0, "requestUri"), verb, is_sure)


def _message(call: Expression) -> Iterator[Consumer]:
    verb = call.argument(0, "method").name
    method = verb if verb in _VERBS.split(",") else ""
    return _request(call, call.argument(1, "requestUri"), method, exact=True)


RULES = (
    Computes("?.Uri", lambda call: call.argument(0).texts if len(call.arguments) == 1 else ()),
    ProvidesWith(
        ROUTE, "?.{" + ",".join(_MAPS) + "}", _endpoint, when=lambda call: call.term.arguments[1:]
    ),
    ProvidesInSources(ROUTE, _with_groups, _mounts),
    ProvidesWith(ROUTE_NAME, "?.WithName", _named),
    ProvidesInFiles(ROUTE, rf"{_PAGES}|\.razor$", _pages, serves_others=True),
    ProvidesInFiles(PAGE, _PAGES, _page_names),
    Consumes(PAGE, "?.{RedirectToPage,Page,PageLink,asp-page}", key=_page_name),
    Consumes(
        ROUTE_NAME,
        "?.{{Created,Accepted}AtRoute,RedirectToRoute,RouteUrl,Link,GetPathByName,asp-route}",
        key=argument(0, "routeName"),
    ),
    ConsumesWith(
        ROUTE,
        f"?.{{{_VERBS}}}Async ?.Get{{String,Stream,ByteArray}}Async "
        "?.{Get,Delete}FromJsonAsync ?.{Post,Put,Patch}AsJsonAsync",
        _sent,
    ),
    ConsumesWith(ROUTE, "?.HttpRequestMessage", _message),
    Consumes(
        ROUTE,
        "?.{Redirect,LocalRedirect,NavigateTo}",
        key=lambda call: [url.removeprefix("~") for url in texts_of(call.argument(0))],
        method=always("GET"),
    ),
)
