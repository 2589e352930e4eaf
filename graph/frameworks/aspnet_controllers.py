"""The controllers of ASP.NET: attribute routes, conventional routes, and links to their actions."""

import re
from collections.abc import Hashable, Iterator
from itertools import product
from typing import NamedTuple

from inflection import dasherize, underscore

from ...indexer.facts import ABSTRACT, PRIVATE, STATIC
from ..bindings.actions import is_referred_to
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.routes import ROUTE, ROUTE_NAME, path_parameter
from ..bindings.rules import ConsumesWith, ProvidesInSources, texts_of
from ..bindings.tracing import Tracer
from ..paths import nearest_to
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered
from ..source import source_lines

_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_ROUTING = ("Route", "AcceptVerbs", *[f"Http{verb}" for verb in _VERBS])
_BASES = ("Controller", "ControllerBase", "ApiController")
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
# The calls that add a conventional route, with the position of its pattern.
_CONVENTIONS = {"MapControllerRoute": 1, "MapAreaControllerRoute": 2, "MapRoute": 1}
_CONVENTIONS |= {"MapAreaRoute": 2, "MapDefaultControllerRoute": 0, "UseMvcWithDefaultRoute": 0}
_PARAMETER = re.compile(
    r"\{(?P<stars>\*{0,2})(?P<name>\w+)(?::(?:\([^)]*\)|[^{}=?])*)*"
    r"(?:=(?P<default>[^{}]*)|(?P<optional>\?))?\}"
)
# The calls that link to an action, with the position of its name.
_LINKS = dict.fromkeys(["Action", "BeginForm", "asp-action", "GetPathByAction"], 0)
_LINKS |= dict.fromkeys(["RedirectToAction", "RedirectToActionPermanent"], 0)
_LINKS |= {"CreatedAtAction": 0, "AcceptedAtAction": 0, "ActionLink": 1}


class _Actions(KeyKind):
    """`Orders/Details`, in any case. One name may have a method for each verb."""

    def identity(self, provider: Provider) -> Hashable:
        return provider.key.lower()

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        return Fit("exact") if provider.key.lower() == consumer.key.lower() else None

    def words(self, provider: Provider) -> list[str]:
        return [self.word(provider.key), self.word(provider.key).lower()]


ACTION_NAME = _Actions("name", "action", has_many=True)


class _ControllerAction(NamedTuple):
    method: Expression
    values: dict[str, str]  # of `controller`, `action` and `area`
    types: list[Expression]  # its controller, and the bases of that


class _Convention(NamedTuple):
    pattern: str
    defaults: dict[str, str]
    at: Expression


def usual_template(template: str) -> str:
    """Without constraints. A parameter with a default is optional."""

    def usual(found: re.Match[str]) -> str:
        is_optional = found["default"] is not None or bool(found["optional"])
        return path_parameter(found["name"], bool(found["stars"]), is_optional)

    return _PARAMETER.sub(usual, template.removeprefix("~")).rstrip("/")


def _attributes(holder: Expression, *words: str) -> list[Expression]:
    return [each for each in holder.decorators if each.name.removesuffix("Attribute") in words]


def _inherited(types: list[Expression], *words: str) -> list[Expression]:
    """The attributes of the nearest that has any."""
    return next(filter(None, (_attributes(each, *words) for each in types)), [])


def _is_controller(types: list[Expression]) -> bool:
    own = types[0]
    bases = {name.rpartition(".")[2] for name in own.outside_names}
    is_marked = _inherited(types, "ApiController", "Controller") or not bases.isdisjoint(_BASES)
    # A library's base class may be a controller.
    is_routed = (bases or own.name.endswith("Controller")) and any(
        _attributes(member, *_ROUTING) for member in own.members
    )
    return bool(is_marked or is_routed) and not _inherited(types, "NonController")


def _is_action(method: Expression) -> bool:
    node = method.node
    if not node or node.kind != "method" or node.flags & (STATIC | PRIVATE):
        return False
    header = " ".join(source_lines(node.file)[node.definition.start - 1 : node.definition.line])
    is_hook = re.fullmatch(r"OnAction(Execut\w+)|Dispose", node.name)
    return "public " in header and not is_hook and not _attributes(method, "NonAction")


def _actions(top: Expression) -> Iterator[_ControllerAction]:
    classes = [n for n in top.file.nodes() if n.kind == "class" and not n.flags & ABSTRACT]
    for node in [each for each in classes if each.name and not each.definition.generics]:
        lineage = members.lineage(node).own_types
        types = [top.at(part) for each in lineage for part in members.parts(each)]
        if types and _is_controller(types):
            area = [each.argument(0).text or HOLE for each in _inherited(types, "Area")]
            values = {"controller": node.name.removesuffix("Controller"), "area": "".join(area)}
            for method in filter(_is_action, map(top.at, _methods(node, lineage))):
                named = [
                    each.argument(0).text or HOLE for each in _attributes(method, "ActionName")
                ]
                action = "".join(named) or method.name.removesuffix("Async")
                yield _ControllerAction(method, values | {"action": action}, types)


def _methods(own: Node, lineage: list[Node]) -> list[Node]:
    """Those of one part of a class, and those that it inherits and does not override."""
    found = own.all_children()
    for base in lineage[1:]:
        names = {each.name for each in found}
        found = [*found, *[each for each in base.all_children() if each.name not in names]]
    return found


def _verbs(attribute: Expression) -> list[str]:
    word = attribute.name.removesuffix("Attribute")
    if word == "AcceptVerbs":
        return [(each.text or each.name).upper() for each in attribute.arguments]
    return [] if word == "Route" else [word.removeprefix("Http").upper()]


def _template(attribute: Expression) -> list[str]:
    position = None if attribute.name.startswith("AcceptVerbs") else 0
    return texts_of(attribute.argument(position, "template", "Route"))


def _selectors(method: Expression) -> list[tuple[list[str], str | None, Expression]]:
    """Each template with its verbs. Verbs that stand alone go with the `[Route]`s, if any."""
    attributes = _attributes(method, *_ROUTING)
    bare = [each for each in attributes if not _template(each)]
    shared = [verb for each in bare for verb in _verbs(each)]
    found: list[tuple[list[str], str | None, Expression]] = [
        (_verbs(each) or shared, text, each) for each in attributes for text in _template(each)
    ]
    if not found or (shared and not _attributes(method, "Route")):
        found.append((shared, None, bare[0] if bare else method))
    return found


def _attribute_paths(action: _ControllerAction, template: str | None) -> list[str]:
    if template and template.startswith(("/", "~/")):
        paths = [template]
    else:
        shared = [
            t for each in _inherited(action.types, "Route", "RoutePrefix") for t in _template(each)
        ]
        paths = [ROUTE.join(prefix, template or "") for prefix in shared]
        paths = paths or ([] if template is None else [template])
    # An application that transforms its tokens nearly always makes slugs of them.
    has_slugs = action.method.file.rules.snapshot.mentioning("RouteTokenTransformerConvention")

    def token(found: re.Match[str]) -> str:
        value = action.values[found[1].lower()]
        return dasherize(underscore(value)) if has_slugs else value

    return [re.sub(r"(?i)\[(controller|action|area)\]", token, path) for path in paths]


@remembered
def _conventions(codebase: Codebase, tracer: Tracer) -> list[_Convention]:
    found: list[_Convention] = []
    for word, position in _CONVENTIONS.items():
        files = [file for file in codebase.mentioning(word) if not file.is_test]
        for call in [each for file in files for each in tracer.bindings.top(file).sites(word)]:
            given = call.argument(position + 1, "defaults").entries
            defaults = {key.lower(): value.text or "" for key, value in given.items()}
            if "Area" in word:
                defaults["area"] = call.argument(1, "areaName").text or HOLE
            patterns = call.argument(position, "pattern", "template", "url").texts
            for pattern in patterns if position else [_DEFAULT_PATTERN]:
                found.append(_Convention(pattern, defaults, call))
    return found


def _conventional_paths(action: _ControllerAction, convention: _Convention) -> list[str]:
    """Segments at the end may be left out while each is optional, or has its default."""
    written = {
        each["name"].lower(): each["default"] for each in _PARAMETER.finditer(convention.pattern)
    }
    defaults = convention.defaults | {key: value for key, value in written.items() if value}
    is_default = {k: v.lower() == defaults.get(k, "").lower() for k, v in action.values.items()}
    if not all(action.values[key] if key in written else fits for key, fits in is_default.items()):
        return []

    def filled(found: re.Match[str]) -> str:
        return action.values.get(found["name"].lower()) or f"{{{found['stars']}{found['name']}}}"

    segments = convention.pattern.strip("/").split("/")
    paths = [_PARAMETER.sub(filled, "/".join(segments))]
    while segments and (last := _PARAMETER.fullmatch(segments.pop())):
        name = last["name"].lower()
        if not is_default.get(name, last["optional"] or name in defaults):
            break
        paths.append(_PARAMETER.sub(filled, "/".join(segments)))
    return paths


def _routes_of(action: _ControllerAction) -> Iterator[Provider]:
    method = action.method
    for verbs, template, at in _selectors(method):
        paths = _attribute_paths(action, template)
        if not paths:
            known = _conventions(method.file.rules.codebase, method.tracer) or []
            # A repository may hold several applications, each with its own conventions.
            near = nearest_to(action.types[0].file.path, known, lambda each: each.at.file.path)
            paths = [path for each in near for path in _conventional_paths(action, each)]
        for verb, path in product(verbs or [""], paths):
            yield Provider(ROUTE, usual_template(path), at, method.node, verb, ignores_case=True)


def _sources(codebase: Codebase) -> list[str]:
    snapshot = codebase.snapshot
    named = [path for path in snapshot.sources() if re.search(r"Controller[\w.]*\.cs$", path)]
    return named + [path for word in (*_BASES, *_ROUTING) for path in snapshot.mentioning(word)]


def _routes(top: Expression) -> Iterator[Provider]:
    """A file that sets a convention or a base's route has a part in those of other files."""
    tops = [top]
    is_base = any(
        node.flags & ABSTRACT and _attributes(top.at(node), "Route") for node in top.file.nodes()
    )
    if is_base or any(map(top.sites, _CONVENTIONS)):
        tops += map(top.top_of, top.bindings.files(_sources(top.file.rules.codebase)))
    for action in [action for each in tops for action in _actions(each)]:
        yield from _routes_of(action)


def _route_names(top: Expression) -> Iterator[Provider]:
    for attribute in [each for word in _ROUTING for each in top.sites(word) if each.decorated]:
        for name in attribute.argument(None, "Name").texts:
            yield Provider(ROUTE_NAME, name, attribute, attribute.decorated)


def _action_names(top: Expression) -> Iterator[Provider]:
    for method, values, _ in _actions(top):
        yield Provider(
            ACTION_NAME, f"{values['controller']}/{values['action']}", method, method.node
        )


def _link(call: Expression) -> Iterator[Consumer]:
    """Without a controller, it means that of its own class, or of its view's folder."""
    position, own = _LINKS[call.name], call.enclosing_type
    given = call.argument(position + 1, "controllerName", "controller")
    folder = re.search(r"(?:^|/)Views/(?!Shared/)(\w+)/", call.file.path)
    controller = folder[1] if folder else own and own.name.removesuffix("Controller")
    if given.index > 0 and not given.entries and not given.definitions:
        controller = given.text
    action = call.argument(position, "actionName", "action").text
    controller = given.entry("controller").text or controller
    if action and controller and not is_referred_to(call, action):
        yield Consumer(ACTION_NAME, f"{controller}/{action}", call)


RULES = (
    ProvidesInSources(ROUTE, _sources, _routes),
    ProvidesInSources(ROUTE_NAME, _sources, _route_names),
    ProvidesInSources(ACTION_NAME, _sources, _action_names),
    ConsumesWith(ACTION_NAME, "?.{" + ",".join(_LINKS) + "}", _link),
)
