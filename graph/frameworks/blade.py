"""The views of Laravel: what renders them, their variables, and their components."""

import re
from collections.abc import Iterator

from ...indexer.facts import MEMBER, READ
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.rules import Consumes, ConsumesWith, Supplied, Supplies, argument, texts_of
from ..bindings.templates import (
    BUILT_IN,
    MAY_BE_UNDEFINED,
    OPTIONAL,
    TemplateKind,
    camel_case,
    chained_calls,
    passed_variables,
    providers_of,
)
from ..languages.common.exemptions import Exemption

_VIEWS = r"(?:^|/)resources/views/(.+?)(?:\.blade)?\.php$"
_CLASSES = r"(?:^|/)View/Components/(.+)\.php$"
_FACADES = "{Illuminate.Support.Facades.,}"


class _Dotted(TemplateKind):
    def stem(self, key: str) -> str:
        return key.rpartition(".")[2]


def _view_keys(path: str) -> list[str]:
    return [found.replace("/", ".") for found in re.findall(_VIEWS, path)]


def _component_keys(path: str) -> list[str]:
    """`card/index` and `card/card` are `<x-card>` too, and so is the class `Card`."""
    views = [key[len("components.") :] for key in _view_keys(path) if key.startswith("components.")]
    classes = [re.sub(r"(?<=[^/])(?=[A-Z])", "-", name) for name in re.findall(_CLASSES, path)]
    keys = [*views, *[name.lower().replace("/", ".") for name in classes]]
    shorter = [re.sub(r"([\w-]+)\.(?:index|\1)$", r"\1", key) for key in keys]
    return list(dict.fromkeys([*keys, *shorter]))


VIEW = _Dotted("view", _view_keys)
COMPONENT = _Dotted("component", _component_keys, has_many=True)


def _renders(names: str, position: int | None, is_optional: bool = False) -> ConsumesWith:
    def consume(call: Expression) -> Iterator[Consumer]:
        for key in texts_of(call.argument(position, "view", "markdown")):
            exemption = OPTIONAL if is_optional else None
            yield Consumer(VIEW, key.replace("/", ".").strip("."), call, exemption=exemption)

    return ConsumesWith(VIEW, names, consume)


def _context(call: Expression) -> dict[str, Expression]:
    found = passed_variables(call)
    for more in chained_calls(call, "with"):
        name = more.argument(0).text
        found |= {name: more.argument(1)} if name else more.argument(0).entries
    return found


def _props(top: Expression) -> dict[str, Expression]:
    """`@props(["size", "tone" => "grey"])`"""
    lists = [call.argument(0) for call in top.sites("@props")]
    found = {item.text: item for each in lists for item in each.items if item.text}
    return found | {name: value for each in lists for name, value in each.entries.items()}


def _sources(site: Expression) -> list[Expression]:
    if site.term.op == MEMBER:
        components = providers_of(COMPONENT, site.receiver.argument(0).text or "", site)
        found = [_props(each.at).get(camel_case(site.name)) for each in components]
        return list(filter(None, found))
    return VIEW.variable(site, _context) if site.term.role == READ else []


def _supplied(top: Expression) -> Iterator[Supplied]:
    yield from VIEW.variables_from(top, _context)
    yield from [Supplied(name, value) for name, value in _props(top).items()]


def _if_built_in(tag: Expression) -> Exemption | None:
    return BUILT_IN if tag.argument(0).text == "dynamic-component" else None


RULES = (
    VIEW.files(_VIEWS),
    _renders(f"view ?.view ?.markdown {_FACADES}View.make @include @extends @each @component", 0),
    _renders(f"{_FACADES}Route.view @includeWhen @includeUnless", 1),
    _renders(f"@includeIf @includeFirst @extendsFirst {_FACADES}View.first", 0, is_optional=True),
    _renders("Illuminate.Mail.Mailables.Content", None),
    COMPONENT.files(f"{_CLASSES}|(^|/)resources/views/components/"),
    Consumes(COMPONENT, "@x", key=argument(0), exemption=_if_built_in),
    Supplies(
        languages="blade",
        sources=_sources,
        supplied_by=_supplied,
        exemption=lambda site, lost: MAY_BE_UNDEFINED,
    ),
)
