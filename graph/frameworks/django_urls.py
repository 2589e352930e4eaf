"""Django's URL patterns, their names and its test client."""

from collections.abc import Iterator

from ...indexer.facts import GUARDED, JOINED, LIST, MARKUP
from ..bindings.arguments import Arguments, entries_passed
from ..bindings.expressions import HOLE, Expression, spelled
from ..bindings.model import Consumer, Mount, Provider
from ..bindings.routes import METHODS, ROUTE, ROUTE_NAME, path_of_regex
from ..bindings.rules import (
    Alias,
    Consumes,
    ConsumesWith,
    ProvidesWith,
    always,
    argument,
    own_name,
    target_of,
    texts_of,
)
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.values import Module, options
from ..source import arguments_of

_PATTERN = "django.urls.{path,re_path}"
_CLIENT = "django.test.Client"
_TEST_CASE = "django.test.{,testcases.}{,Simple,Transaction,LiveServer}TestCase"
_VIEW = argument(1, "view")
_OPTIONS_OF_REDIRECT = ("to", "permanent", "preserve_request")
_ONLY = {"require_GET": ["GET"], "require_safe": ["GET"], "require_POST": ["POST"]}
# The methods that the generic views of Django and of REST framework serve.
_GENERIC_VIEWS = {
    "View": "",
    "APIView": "",
    "GenericAPIView": "",
    "TemplateView": "get",
    "ListView": "get",
    "DetailView": "get",
    "FormView": "get post put",
    "CreateView": "get post put",
    "UpdateView": "get post put",
    "DeleteView": "get post delete",
    "ListAPIView": "get",
    "RetrieveAPIView": "get",
    "CreateAPIView": "post",
    "UpdateAPIView": "put patch",
    "DestroyAPIView": "delete",
    "ListCreateAPIView": "get post",
    "RetrieveUpdateAPIView": "get put patch",
    "RetrieveDestroyAPIView": "get delete",
    "RetrieveUpdateDestroyAPIView": "get put patch delete",
}

Served = list[tuple[str, Node | None]]  # each method, or "" for any, with its handler


def _layers(view: Expression, depth: int = 8) -> list[Expression]:
    """A view, and what it wraps: `login_required(show)`, then `show`."""
    view = view if view.is_call else next(iter(view.values), view)
    wraps = depth and view.name != "as_view" and view.argument(0)
    return [view, *_layers(view.argument(0), depth - 1)] if wraps else [view]


def _served(view: Expression) -> Served:
    *wrappers, inner = _layers(view)
    if inner.name == "as_view":
        return _served_by_class(inner.receiver, inner.argument(0, "actions"))
    function = target_of(inner)
    for decorator in [*wrappers, *(view.at(function).decorators if function else ())]:
        methods = _ONLY.get(decorator.name)
        if decorator.name in ("require_http_methods", "api_view"):
            methods = texts_of(decorator.argument(0, "http_method_names")) or ["GET"]
        if methods and HOLE not in "".join(methods):
            return [(method.upper(), function) for method in methods]
    return [("", function)]


def _served_by_class(view: Expression, actions: Expression) -> Served:
    own = target_of(view)
    if actions.entries:  # of a view set
        names = {method: action.text or "" for method, action in actions.entries.items()}
        return [(method.upper(), view.member(name).node or own) for method, name in names.items()]
    bases = [name.rpartition(".")[2] for name in view.outside_names if not name.endswith("Mixin")]
    if not bases or view.member("dispatch") or not set(bases) <= _GENERIC_VIEWS.keys():
        defined = [m for m in spelled(f"{{{METHODS}}}") if view.member(m)]
        return [*[(m.upper(), view.member(m).node) for m in defined], ("", own)]
    return _served_by_generic_view(view, bases)


def _served_by_generic_view(view: Expression, bases: list[str]) -> Served:
    own = target_of(view)
    inherited = [method for base in bases for method in _GENERIC_VIEWS[base].split()]
    return [
        (method.upper(), view.member(method).node or own)
        for method in spelled(f"{{{METHODS}}}")
        if (view.member(method) or method in inherited) and is_allowed(view, method)
    ] or [("", own)]


def is_allowed(view: Expression, method: str) -> bool:
    allowed = texts_of(view.member("http_method_names"))
    return not allowed or method in allowed or HOLE in allowed


def _included(pattern: Expression) -> Expression:
    """The call of `include` that a pattern has in the place of a view."""
    calls = [each for each in _VIEW(pattern).values if each.is_a("django.urls.include")]
    return calls[0] if calls else pattern.absent


def _conf(pattern: Expression) -> tuple[Expression, list[str]]:
    """What a pattern includes, if anything, and the name that a tuple gives its application."""
    include, view = _included(pattern), _VIEW(pattern)
    if include:
        conf = include.argument(0, "arg", "urlconf_module")
    else:  # The result of `include` may be written out, or come from `site.urls`.
        conf = view if view.items or view.name == "urls" else view.absent
    items = conf.items
    if len(items) in (2, 3) and items[1].text and not items[1].is_call:
        return items[0], [items[1].text]
    return conf, []


def _module_files(conf: Expression) -> list[File]:
    file = conf.file
    found = [file.rules.modules.find(file, text) for text in conf.texts if HOLE not in text]
    found += [flow.evaluate(each.file, each.index) for each in conf.values if each.index > 0]
    modules = [module for value in found for module in options(value) if type(module) is Module]
    return [file for module in modules for file in module.files if not file.in_library]


def _patterns_in(listed: Expression, depth: int = 6) -> Iterator[Expression]:
    """The patterns and routers in a list."""
    for value in listed.values if depth else ():
        if value.name == "urls" and value.receiver:
            yield from value.receiver.origins
        elif value.is_a(_PATTERN):
            yield value
        elif value.is_call or value.term.op in (LIST, JOINED):  # as `i18n_patterns(...)` is
            for part in map(value.part, value.term.arguments):
                yield from _patterns_in(part, depth - 1)


def _patterns_of(top: Expression) -> list[Expression]:
    """A module's patterns, however it adds them, without those that it includes in others."""
    calls = [site for word in ("path", "re_path", "url") for site in top.sites(word)]
    own = [site for site in calls if site.is_call and site.is_a(_PATTERN)]
    nested = {inner for pattern in own for inner in _inside(pattern)}
    routers = [router for site in top.sites("urls") for router in _patterns_in(site)]
    found = [*own, *routers, *_patterns_in(top.member("urlpatterns"))]
    return [pattern for pattern in dict.fromkeys(found) if pattern not in nested]


def _inside(pattern: Expression) -> list[Expression]:
    """The patterns of a list that is included.

    One may wrap all of its module's, as in `urlpatterns = [path(base, include(urlpatterns))]`.
    That leaves out those which are added later. Under a condition, it is taken for a setting which
    is off.
    """
    found = list(_patterns_in(_conf(pattern)[0]))
    if pattern not in found:
        return found
    if pattern.term.flags & GUARDED:
        return []
    return [each for each in found if each.file is not pattern.file or each.line < pattern.line]


def _children(pattern: Expression) -> list[Expression]:
    files = _module_files(_conf(pattern)[0])
    in_modules = [each for file in files for each in _patterns_of(pattern.top_of(file))]
    return in_modules or _inside(pattern)


def _routes(pattern: Expression) -> Iterator[Provider | Mount]:
    paths = list(pattern.argument(0, "route", "regex").texts)
    is_regex = pattern.is_a("django.urls.re_path")
    conf, _ = _conf(pattern)
    for path in paths:
        if conf:
            prefix = path_of_regex(path) if is_regex else path
            yield from [Mount(ROUTE, child, prefix, pattern) for child in _children(pattern)]
            continue
        if is_regex:  # Without an end, an empty one matches every path.
            path = path_of_regex(path if path.strip("^") else ".*")
        for method, handler in _served(_VIEW(pattern)):
            yield Provider(ROUTE, path, pattern, handler, method, pattern)


def _names(pattern: Expression) -> Iterator[Provider | Mount]:
    conf, namespaces = _conf(pattern)
    if not conf:
        inner = _layers(_VIEW(pattern))[-1]
        view = target_of(inner.receiver if inner.name == "as_view" else inner)
        for name in pattern.argument(3, "name").texts:
            yield Provider(ROUTE_NAME, name, pattern, view, scope=pattern)
        return
    # `reverse` takes the namespace of the application as well as that of the instance.
    namespaces += _included(pattern).argument(1, "namespace").texts
    for file in _module_files(conf):
        namespaces += conf.top_of(file).member("app_name").texts
    for prefix in dict.fromkeys([f"{name}:" for name in namespaces] or [""]):
        yield from [Mount(ROUTE_NAME, child, prefix, pattern) for child in _children(pattern)]


def _reversed(call: Expression) -> Iterator[Consumer]:
    listed, named = call.argument(2, "args"), call.argument(3, "kwargs")
    passed = None if call.is_spread else Arguments(0)
    if named:
        passed = entries_passed(named)
    elif listed:
        is_starred = any(token.text == "*" for token in arguments_of(call.file, call.index))
        is_written = listed.term.op == LIST and not is_starred
        passed = Arguments(len(listed.term.arguments)) if is_written else None
    for name in call.argument(0, "viewname").texts:
        yield Consumer(ROUTE_NAME, name, call, arguments=passed)


def _followed_by_values(call: Expression) -> Iterator[Consumer]:
    keywords = tuple(key for key in call.keywords if key not in _OPTIONS_OF_REDIRECT)
    is_open = call.is_spread and not call.term.flags & MARKUP  # A tag cannot spread arguments.
    passed = Arguments(len(call.arguments[1:]), keywords, is_open)
    for name in call.argument(0, "to").texts:
        yield Consumer(ROUTE_NAME, name, call, arguments=passed)


def _has_view(call: Expression) -> bool:
    return bool(_VIEW(call))


_REDIRECTS = "django.shortcuts.redirect django.http.HttpResponse{,Permanent}Redirect"

RULES = (
    Alias("django.conf.urls.{url,re_path} django.urls.conf.re_path", "django.urls.re_path"),
    Alias("django.urls.conf.path", "django.urls.path"),
    Alias("django.conf.urls.include django.urls.conf.include", "django.urls.include"),
    Alias("django.urls.base.reverse rest_framework.reverse.reverse", "django.urls.reverse"),
    Alias("django.test.{client.Client,AsyncClient} rest_framework.test.APIClient", _CLIENT),
    Alias(f"{_TEST_CASE}.client", _CLIENT),
    Alias("rest_framework.test.API{,Simple,Transaction,LiveServer}TestCase.client", _CLIENT),
    ProvidesWith(ROUTE, _PATTERN, _routes, when=_has_view),
    ProvidesWith(ROUTE_NAME, _PATTERN, _names, when=_has_view),
    Consumes(ROUTE, f"{_CLIENT}.{{{METHODS}}}", key=argument(0, "path"), method=own_name),
    Consumes(
        ROUTE,
        f"{_TEST_CASE}.assertRedirects",
        key=argument(1, "expected_url"),
        method=always("GET"),
    ),
    Consumes(ROUTE, _REDIRECTS, key=argument(0), method=always("GET")),
    ConsumesWith(ROUTE_NAME, "django.urls.{reverse,reverse_lazy}", _reversed),
    ConsumesWith(ROUTE_NAME, "django.shortcuts.{redirect,resolve_url}", _followed_by_values),
    ConsumesWith(ROUTE_NAME, "url", _followed_by_values, when=lambda tag: tag.term.flags & MARKUP),
)
