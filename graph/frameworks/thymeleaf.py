"""Thymeleaf under Spring MVC: the views that handlers name, their model, and its properties."""

import re
from collections.abc import Iterator

from ...indexer.base.text import lower_first, upper_first
from ...indexer.facts import CALL, MEMBER, PRIVATE, READ, STATIC, WRAPPED
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.rules import Consumes, ConsumesWith, Supplied, Supplies
from ..bindings.templates import MAY_BE_UNDEFINED, TemplateKind
from ..languages.common.exemptions import DECORATED, Exemption
from ..resolve import members
from ..resolve.files import Node
from ..resolve.receivers import receiver_of
from ..resolve.values import nodes_of

_FILES = r"(?:resources/templates|WEB-INF/(?:templates|views))/(.+)\.html$"
_GETTER = re.compile(r"(?:get|is)([A-Z]\w*)")
_ADDING = ("addAttribute", "addObject", "put", "setVariable")

TEMPLATE = TemplateKind("template", lambda path: re.findall(_FILES, path))


def _view_names(name: Expression) -> list[str]:
    """Without a fragment, as in `owners/list :: rows`."""
    return [text.partition("::")[0].strip(" /").removesuffix(".html") for text in name.texts]


def _returned_views(annotation: Expression) -> Iterator[Consumer]:
    for method in annotation.decorated.all_children() if annotation.decorated else ():
        if method.kind == "method" and method.definition.value and not method.flags & PRIVATE:
            handler, returned = annotation.at(method), annotation.part(method.definition.value)
            for name in returned.values:
                is_inside = name.file is method.file and method.definition.start <= name.line
                at = name if is_inside and name.line <= method.definition.end else handler
                yield from [Consumer(TEMPLATE, key, at) for key in _view_names(name)]


def _model(top: Expression) -> Iterator[Supplied]:
    """What a controller adds to its model. An object without a name gets that of its type."""
    for call in [site for name in _ADDING for site in top.sites(name)]:
        first, *rest = call.arguments or [call.absent]
        if rest and first.text:
            yield Supplied(first.text, rest[0])
        elif not rest:
            yield from [Supplied(lower_first(n.name), first) for n in first.definitions]
    for annotation in top.sites("ModelAttribute"):
        name, method = annotation.argument(0, "value", "name").text, annotation.decorated
        if name and method and annotation.line < method.definition.line:
            yield Supplied(name, top.part(method.definition.type))
    for method in top.file.nodes():  # A handler's form objects are in the model too.
        for written in [top.part(each.type) for each in method.definition.parameters]:
            yield from [Supplied(lower_first(n.name), written) for n in written.named]


def _context(at: Expression) -> dict[str, Expression]:
    return {} if at.file.language == "thymeleaf" else dict(_model(at.top_of(at.file)))


def _property_name(node: Node) -> str:
    """A private field counts only if a compiler or an annotation may write its getter."""
    if node.flags & STATIC or not node.parent or not node.is_member:
        return ""
    if node.kind == "method":
        getter = _GETTER.fullmatch(node.name)
        return lower_first(getter[1]) if getter and not node.flags & PRIVATE else ""
    is_readable = not node.flags & PRIVATE or (node.flags | node.parent.flags) & WRAPPED
    return node.name if node.kind == "field" and is_readable else ""


def _sources(site: Expression) -> list[Expression]:
    if site.term.op != MEMBER:
        return TEMPLATE.variable(site, _context) if site.term.role == READ else []
    receiver, name = receiver_of(site.file, site.index), site.name
    stem = upper_first(name)
    for written, role in ((f"get{stem}", CALL), (f"is{stem}", CALL), (name, READ)):
        found = nodes_of(members.member(receiver, written, role))
        if ours := [n for n in found if not n.file.in_library and _property_name(n) == name]:
            return [site.at(min(ours, key=lambda node: len(node.definition.parameters)))]
    return []


def _supplied(top: Expression) -> Iterator[Supplied]:
    if top.sites("Controller"):
        yield from _model(top)
    for node in top.file.nodes():
        if name := _property_name(node):
            yield Supplied(name, top.at(node))


def _exemption(site: Expression, lost: Expression) -> Exemption | None:
    if site.term.op != MEMBER:
        return MAY_BE_UNDEFINED
    holder = site.receiver.definitions
    return None if holder and not members.lineage(holder[0]).externals else DECORATED


RULES = (
    TEMPLATE.files(_FILES),
    ConsumesWith(TEMPLATE, "org.springframework.stereotype.Controller", _returned_views),
    Consumes(
        TEMPLATE,
        "org.springframework.web.servlet.ModelAndView ?.setViewName "
        "org.thymeleaf.{,I}TemplateEngine.process {th:,data-th-}{replace,insert,include} "
        "layout:decorate",
        key=lambda call: _view_names(call.argument(0)),
    ),
    Supplies(languages="thymeleaf", sources=_sources, supplied_by=_supplied, exemption=_exemption),
)
