"""Razor: the views and partials of ASP.NET MVC, and the components of Blazor."""

import re
from collections.abc import Iterator

from ...indexer.facts import CONSTRUCT, INHERIT, MEMBER, PRIVATE, READ
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.rules import ConsumesInFiles, ConsumesWith, Supplied, Supplies
from ..bindings.templates import RELATIVE, TemplateKind, names_as_keys, providers_of
from ..languages.common.exemptions import Exemption
from ..resolve import members
from ..resolve.values import Instance, nodes_of

UNMATCHED_VALUES = Exemption("unmatched-values", "the component takes any other attribute too")

_VIEWS = r"(?:^|/)(?:Views|Pages)/(.+)\.cshtml$"
_COMPONENTS = r"(\w+)\.razor$"

VIEW = TemplateKind("view", lambda path: re.findall(_VIEWS, path), fallbacks=("Shared",))
COMPONENT = TemplateKind("component", lambda path: re.findall(_COMPONENTS, path))


def _rendered(call: Expression) -> Iterator[Consumer]:
    """`View()` and `View(model)` render the view that has the action's name."""
    name, controller = call.argument(0, "viewName").text, call.enclosing_type
    if own := VIEW.keys_of(call.file.path):
        folder = own[0].rpartition("/")[0]
    elif controller and controller.name.endswith("Controller") and call.owner:
        folder = controller.name.removesuffix("Controller")
        has_no_name = not call.arguments or call.argument(0).definitions
        name = name or (call.owner.name.removesuffix("Async") if has_no_name else None)
    else:
        return
    if name and name.endswith(".cshtml"):
        yield from [Consumer(VIEW, key, call) for key in VIEW.keys_of(name)]
    elif name:
        yield Consumer(VIEW, f"{folder}/{name}", call, RELATIVE)


def _rendered_by_controller(top: Expression) -> list[Consumer]:
    calls = [site for site in [*top.sites("View"), *top.sites("PartialView")] if site.is_call]
    return [consumer for call in calls for consumer in _rendered(call)]


def _code_behind(site: Expression) -> list[Expression]:
    files = site.file.rules.codebase.files([site.file.path + ".cs"])
    is_component = site.file.path.endswith(".razor")
    classes = [node for file in files for node in file.nodes() if node.kind == "class"]
    return [site.at(node) for node in classes[:1] if is_component]


def _sources(site: Expression) -> list[Expression]:
    if site.term.role == INHERIT:
        return _code_behind(site)
    if site.term.op != MEMBER:
        return []
    classes = [each.at.file.node(0) for each in providers_of(COMPONENT, site.receiver.name, site)]
    found = [members.member(Instance(node), site.name, READ) for node in classes]
    return [
        site.at(node) for value in found for node in nodes_of(value) if not node.file.in_library
    ]


def _parameters(top: Expression) -> list[Supplied]:
    marked = [attribute.owner for attribute in top.sites("Parameter")]
    return [Supplied(n.name, top.at(n)) for n in marked if n and not n.flags & PRIVATE]


def _exemption(site: Expression, lost: Expression) -> Exemption | None:
    takes_any = any("CaptureUnmatchedValues" in each.keywords for each in lost.sites("Parameter"))
    return UNMATCHED_VALUES if takes_any else None


RULES = (
    VIEW.files(_VIEWS),
    ConsumesWith(VIEW, "partial ?.{,Render}Partial{,Async}", _rendered),
    ConsumesInFiles(VIEW, r"Controller\.cs$", _rendered_by_controller),
    COMPONENT.files(_COMPONENTS),
    names_as_keys(COMPONENT, "razor", CONSTRUCT),
    Supplies(languages="razor", sources=_sources, supplied_by=_parameters, exemption=_exemption),
)
