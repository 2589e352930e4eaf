"""Jinja, alone or in Flask and Starlette, and Django's templates, whose files look alike."""

import re
from collections.abc import Iterator

from ...indexer.facts import CALL, DECORATE, GUARDED, IMPORT, INDEXED, MARKUP, READ
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import (
    Consumes,
    ConsumesInSubclasses,
    ConsumesWith,
    ProvidesWith,
    Supplies,
    argument,
    target_of,
    texts_of,
)
from ..bindings.templates import (
    MAY_BE_UNDEFINED,
    OPTIONAL,
    OVERRIDE,
    TemplateKind,
    chained_calls,
    names_as_keys,
    passed_variables,
    providers_of,
)
from ..resolve.files import Node
from ..source import line_of

_FOLDER = r"(?:^|/)(?:templates?|jinja2)/"
_ENDING = r"\.(html?|txt|xml|jinja2?|j2|te?mpl|tpl|md|rst|tex|json|ya?ml|js|css|svg|csv|sql)$"
# A project overrides these, so deleting its own copy leaves the library's.
_OF_LIBRARIES = re.compile(
    r"(admin|admin_doc|registration|django|rest_framework|account|socialaccount|allauth|mfa"
    r"|security|bootstrap\d*|wagtail\w*|oauth2_provider|two_factor|flask_\w+|appbuilder)/"
)
_RENDERING = (
    "flask.{render_template,stream_template,get_template_attribute} quart.render_template "
    "django.template.loader.{render_to_string,get_template,select_template} "
    "django.template.response.SimpleTemplateResponse ?.get_template ?.select_template"
)
_AFTER_THE_REQUEST = "django.shortcuts.render django.template.response.TemplateResponse"
_VIEWS = "{Template,Detail,List,Create,Update,Delete,Form}View"
_GENERIC_VIEWS = (
    f"django.views.generic.{{,base.,detail.,list.,edit.}}{_VIEWS} "
    "django.contrib.auth.views.{Login,Logout,PasswordChange,PasswordReset}View"
)
_OBJECT_VIEWS = "django.views.generic.{,detail.,edit.}{Detail,Update,Delete}View"
_LIBRARY = "django.template.Library"
# The built-in ones that projects replace, or wrote before the framework had them.
_FILTERS = """
    abs add capitalize date default escape escapejs filesizeformat first format intcomma items join
    json_script last length linebreaks linebreaksbr naturaltime pluralize pprint replace round slice
    slugify striptags sum time timesince title tojson truncate truncatechars unique urlencode urlize
"""
_FUNCTIONS = "static url url_for now querystring cycle range csrf_token trans translate _ gettext"


def _keys(path: str) -> list[str]:
    return [path[found.end() :] for found in re.finditer(_FOLDER, path)]


def _library_keys(path: str) -> list[str]:
    return re.findall(r"templatetags/(\w+)\.py$", path)


TEMPLATE = TemplateKind("template", _keys, pattern=_ENDING)
TAG_LIBRARY = TemplateKind("tag library", _library_keys)
FILTER = KeyKind("template", noun="filter")
FUNCTION = KeyKind("template", noun="template function")  # a tag of Django, or a global of Jinja


def _rendered(name: Expression, at: Expression) -> Iterator[Consumer]:
    """Of a list of names, the first that exists is rendered."""
    is_optional = len(name.items) > 1 or (at.term.flags & GUARDED and at.term.flags & MARKUP)
    for key in texts_of(name):
        exemption = OVERRIDE if _OF_LIBRARIES.match(key) else None
        yield Consumer(TEMPLATE, key, at, exemption=OPTIONAL if is_optional else exemption)


def _renders(names: str, *positions: int) -> ConsumesWith:
    def consume(call: Expression) -> Iterator[Consumer]:
        for position in positions:
            yield from _rendered(call.argument(position, "template_name", "name"), call)

    return ConsumesWith(TEMPLATE, names, consume)


def _view_template(view: Expression) -> Iterator[Consumer]:
    name = view.member("template_name")
    return _rendered(name, name) if name.node and name.node.parent is view.node else iter(())


def _view_context(view: Expression) -> dict[str, Expression]:
    """The class of its model stands for the object, since it has the same members."""
    model = view.member("model")
    if not model.node or not view.is_a(_OBJECT_VIEWS):
        return {}
    own = [node.name.lower() for node in model.definitions]
    named = view.member("context_object_name").text
    value = model.part(model.node.definition.value)
    return dict.fromkeys(["object", *([named] if named else own)], value)


def _context(call: Expression) -> dict[str, Expression]:
    if call.node and call.node.parent:  # the `template_name` of a view
        return _view_context(call.at(call.node.parent))
    if call.name == "inclusion_tag" and call.decorated:
        return call.part(call.decorated.definition.value).entries
    calls = [call, *chained_calls(call, "render")]
    return {name: value for each in calls for name, value in passed_variables(each).items()}


def _callable(passed: Expression) -> Node | None:
    """A function or a class. An object, as the `Q` in `rows.filter(Q())`, needs a `__call__`."""
    target = target_of(passed)
    if target and target.kind == "class" and not any(value.node for value in passed.values):
        return target if passed.member("__call__") else None
    return target


def _registers(kind: KeyKind, names: str, name_at: int | None = 0) -> ProvidesWith:
    """As a decorator, or as a call that is passed the function. The name is optional."""

    def provide(call: Expression) -> Iterator[Provider]:
        passed = [_callable(each) for each in call.arguments]
        if function := call.decorated or next(filter(None, passed), None):
            written = [call.argument(name_at, "name").text, call.argument(1).text]
            yield Provider(kind, next(filter(None, written), function.name), call, function)

    return ProvidesWith(kind, names, provide, when=lambda call: any(provide(call)))


def _stores(kind: KeyKind, table: str) -> ProvidesWith:
    """In an environment's table, as by `env.filters["a"] = f` or `env.filters.update(a=f)`."""

    def provide(site: Expression) -> Iterator[Provider]:
        after = map(site.part, range(site.index + 1, len(site.file.terms())))
        for use in [each for each in after if each.receiver.index == site.index]:
            if use.name == "update":
                for name, value in passed_variables(use).items():
                    yield Provider(kind, name, use, _callable(value))
            elif _is_stored_to(use) and (name := use.argument(0).text):
                yield Provider(kind, name, use)

    return ProvidesWith(kind, f"?.{table}", provide, when=_is_of_environment)


def _is_stored_to(use: Expression) -> bool:
    """The facts do not say whether a subscript is written to, so its line has to."""
    return use.term.op == INDEXED and bool(re.search(r"\]\s*=(?!=)", line_of(use.file, use.line)))


def _is_of_environment(site: Expression) -> bool:
    return "env" in site.receiver.name.lower()


def _sources(site: Expression) -> list[Expression]:
    if site.term.role == IMPORT:
        name = site.part(site.term.target).text or ""
        return [provider.at for provider in providers_of(TEMPLATE, name, site)]
    return TEMPLATE.variable(site, _context) if site.term.role == READ else []


RULES = (
    TEMPLATE.files(_FOLDER),
    _renders(_RENDERING, 0),
    _renders(f"include extends import from {_LIBRARY}.inclusion_tag", 0),
    _renders(_AFTER_THE_REQUEST, 1),
    _renders("?.TemplateResponse", 0, 1),
    _renders(" ".join(f"{name}.as_view" for name in _GENERIC_VIEWS.split()), -1),
    ConsumesInSubclasses(TEMPLATE, _GENERIC_VIEWS, _view_template),
    TAG_LIBRARY.files(r"templatetags/(?!__init__)\w+\.py$"),
    Consumes(TAG_LIBRARY, "load", key=argument(0)),
    _registers(FILTER, f"{_LIBRARY}.filter ?.{{,add_}}{{,app_}}template_filter"),
    _registers(FUNCTION, f"{_LIBRARY}.tag ?.{{,add_}}{{,app_}}template_global"),
    _registers(FUNCTION, f"{_LIBRARY}.{{simple_tag,simple_block_tag,inclusion_tag}}", name_at=None),
    _stores(FILTER, "filters"),
    _stores(FUNCTION, "globals"),
    names_as_keys(FILTER, "jinja", DECORATE, _FILTERS),
    names_as_keys(FUNCTION, "jinja", CALL, _FUNCTIONS),
    Supplies(
        languages="jinja",
        sources=_sources,
        supplied_by=lambda top: TEMPLATE.variables_from(top, _context),
        exemption=lambda site, lost: MAY_BE_UNDEFINED,
    ),
)
