"""Angular: a template's component, and the selectors, inputs, outputs and pipes that it uses."""

import posixpath
import re
from collections.abc import Iterator

from ...indexer.facts import CONSTRUCT, DECORATE, MEMBER, QUOTED, TYPE
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import (
    ConsumesWith,
    Provides,
    ProvidesWith,
    Supplied,
    Supplies,
    decorated,
    option,
)
from ..bindings.templates import TemplateKind, names_as_keys, providers_of
from ..languages.common.exemptions import Exemption, Risk
from ..paths import joined
from ..resolve import members

PLAIN_ATTRIBUTE = Exemption(
    "plain-attribute", "Angular lets any element have such an attribute or event", Risk.HIGH
)

_COMPONENT = "@angular/core.Component"
_TEMPLATES = "angular typescript"  # their languages
_DECORATORS = ("Input", "Output")
_FUNCTIONS = ("input", "output", "model", "outputFromObservable")
_OF_EVERY_ELEMENT = re.compile(r"id|title|hidden|dir|lang|role|tab[iI]ndex|draggable|click|change")

TEMPLATE = TemplateKind("template", lambda path: [path])
SELECTOR = KeyKind("template", noun="selector")
PIPE = KeyKind("template", noun="pipe")


def _template_file(call: Expression) -> Iterator[Consumer]:
    if name := (url := call.argument(0).entry("templateUrl")).text:
        yield Consumer(TEMPLATE, joined(call.file.folder, name), call.on_line(url.line))


def _selectors(call: Expression) -> Iterator[Provider]:
    for selector in (call.argument(0).entry("selector").text or "").split(","):
        if re.fullmatch(r"[\w-]+", name := selector.strip()) and call.decorated:
            yield Provider(SELECTOR, name, call, call.decorated)


def _components_of(template: Expression) -> list[Expression]:
    """Nearly always, it is the class in the file of the same name."""
    codebase, path = template.file.rules.codebase, template.file.path

    def among(paths: list[str]) -> list[Expression]:
        return [
            template.at(owner)
            for file in codebase.files(paths)
            for each in template.bindings.consumers_in(file, TEMPLATE)
            if each.key == path and (owner := each.at.decorated)
        ]

    beside = among([posixpath.splitext(path)[0] + ".ts"])
    return beside or among(codebase.snapshot.mentioning(QUOTED + TEMPLATE.word(path)))


def _inputs_and_outputs(top: Expression) -> Iterator[Supplied]:
    """Of the classes in a file, each under the name that templates use."""
    for call in [site for name in (*_DECORATORS, *_FUNCTIONS) for site in top.sites(name)]:
        member = call.owner
        if not member or not member.is_member or (member.kind != "field" and not call.decorated):
            continue
        required = [each for each in top.sites("required") if each.term.target == call.index]
        arguments = (required[0] if required else call).arguments
        aliases = [each.entry("alias").text for each in arguments]
        aliases += [call.argument(0).text] if call.name in _DECORATORS else []
        name = next(filter(None, aliases), member.name)
        yield Supplied(name, top.at(member))
        if call.name == "model":
            yield Supplied(name + "Change", top.at(member))
    yield from _listed_in_decorators(top)


def _listed_in_decorators(top: Expression) -> Iterator[Supplied]:
    """As in `@Component({inputs: ["size: width"]})`."""
    for call in [*top.sites("Component"), *top.sites("Directive")]:
        listed = [
            each for key in ("inputs", "outputs") for each in call.argument(0).entry(key).items
        ]
        for field, _, alias in [(each.text or "").partition(":") for each in listed]:
            if call.decorated and (member := call.at(call.decorated).member(field.strip())):
                yield Supplied((alias or field).strip(), member)


def _sources(site: Expression) -> list[Expression]:
    if site.term.role == TYPE:
        return _components_of(site)
    name = site.receiver.name if site.term.op == MEMBER else site.name
    found = providers_of(SELECTOR, name, site) if site.term.role != DECORATE else ()
    classes = [provider.target for provider in found if provider.target]
    if site.term.op != MEMBER:
        return [site.at(node) for node in classes]
    for holder in [above for node in classes for above in members.lineage(node).types]:
        for each in _inputs_and_outputs(site.top_of(holder.file)):
            if each.name == site.name and each.source.node and each.source.node.parent is holder:
                return [each.source]
    return []


def _exemption(site: Expression, lost: Expression) -> Exemption | None:
    """The compiler rejects only `[name]`, which the extractor gives an argument."""
    is_bound = site.term.arguments and not _OF_EVERY_ELEMENT.fullmatch(site.name)
    return None if is_bound else PLAIN_ATTRIBUTE


RULES = (
    TEMPLATE.files(r"\.html$"),
    ConsumesWith(TEMPLATE, _COMPONENT, _template_file),
    ProvidesWith(SELECTOR, "@angular/core.{Component,Directive}", _selectors),
    names_as_keys(SELECTOR, _TEMPLATES, CONSTRUCT),
    Provides(PIPE, "@angular/core.Pipe", key=option(0, "name"), target=decorated),
    names_as_keys(PIPE, _TEMPLATES, DECORATE, "date currency number json keyvalue titlecase"),
    Supplies(
        languages=_TEMPLATES,
        sources=_sources,
        supplied_by=_inputs_and_outputs,
        exemption=_exemption,
    ),
)
