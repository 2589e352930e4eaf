"""The routes of Spring MVC and WebFlux: annotated controllers, and router functions."""

import re
from collections.abc import Iterator
from itertools import product

from ...indexer.facts import ABSTRACT, FUNCTION, INHERIT, REFER, TYPE_KINDS
from ..bindings.expressions import HOLE, Expression, spelled
from ..bindings.model import Provider
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import ProvidesInSources, target_of, texts_of
from ..resolve import members
from ..resolve.files import Codebase, Node

_VERBS = "{Get,Post,Put,Patch,Delete}"
MAPPINGS = (
    f"org.springframework.web.bind.annotation.{{Request,{_VERBS[1:-1]}}}Mapping "
    f"org.springframework.web.service.annotation.{{Http,{_VERBS[1:-1]}}}Exchange"
)
MAPPING_WORDS = tuple([name.rpartition(".")[2] for name in spelled(MAPPINGS)])
_CONTROLLER_WORDS = ("Controller", "RestController")
_ROUTER_WORDS = ("RouterFunction", "RouterFunctions", "ServerResponse", "router", "coRouter")
_PREDICATES = tuple(METHODS.upper().split(","))


def _usual(path: str) -> str:
    """Only `**` and `{*name}` take several segments, and `${name}` is a setting."""
    path = re.sub(r"[$#]\{(?:[^{}]|\{[^{}]*\})*\}", HOLE, path)
    path = re.sub(r"\{(\w+):(?:[^{}]|\{[^{}]*\})*\}", r"{\1}", path)
    return re.sub(r"(?<![*{])\*(?!\*)", "{name}", path)


def _mapping(place: Expression, definitions: list[Node]) -> Expression:
    """The annotation of the first that has one."""
    written = [each for node in definitions for each in place.at(node).decorators]
    found = (each for each in written if each.name in MAPPING_WORDS and each.is_a(MAPPINGS))
    return next(found, place.absent)


def _paths(mapping: Expression) -> list[str]:
    listed = mapping.arguments or [mapping.argument(None, "value", "path", "url")]
    return [_usual(text) for each in listed for text in texts_of(each)] or [""]


def _methods(mapping: Expression) -> list[str]:
    verb = re.sub(r"Mapping|Exchange", "", mapping.name).upper()
    listed = mapping.argument(None, "method")
    names = [each.text or each.name for each in listed.one_or_many]
    return [name for name in (verb, *names) if name in _PREDICATES]


def mappings_of(holder: Expression) -> Iterator[tuple[str, str, Expression, Node]]:
    """A type's own and inherited ones: each method and path, the annotation, and the handler."""
    assert holder.node
    types = members.lineage(holder.node).own_types
    shared = _mapping(holder, types)
    versions: dict[tuple[str, int, int], list[Node]] = {}
    for each in types:
        overloads: dict[tuple[str, int], int] = {}
        for method in [child for child in each.all_children() if child.kind == "method"]:
            shape = (method.name, len(method.definition.parameters))
            overloads[shape] = overloads.get(shape, 0) + 1
            versions.setdefault((*shape, overloads[shape]), []).append(method)
    for methods in versions.values():
        if mapping := _mapping(holder, methods):
            verbs = dict.fromkeys([*_methods(shared), *_methods(mapping)] or [""])
            for verb, prefix, path in product(verbs, _paths(shared), _paths(mapping)):
                yield verb, ROUTE.join(prefix, path), mapping, methods[0]


def annotation_named(holder: Expression, *words: str) -> Expression:
    return next((each for each in holder.decorators if each.name in words), holder.absent)


def _serving(holder: Expression, depth: int = 4) -> Iterator[Expression]:
    """A class itself. An interface or an abstract class serves only through its subtypes."""
    node = holder.node
    assert node
    is_base = node.kind == "interface" or node.flags & ABSTRACT
    if not is_base and holder.decorators:
        yield holder
    elif depth and not annotation_named(holder, "FeignClient"):
        subtypes = [use.owner for use in holder.tracer.uses(node) if use.term.role == INHERIT]
        for subtype in filter(None, subtypes):
            yield from _serving(holder.at(subtype), depth - 1)


def _annotated(top: Expression) -> Iterator[Provider]:
    annotations = [
        each for word in (*MAPPING_WORDS, *_CONTROLLER_WORDS) for each in top.sites(word)
    ]
    holders = dict.fromkeys(each.enclosing_type for each in annotations if each.decorated)
    for holder in [node for node in holders if node and node.kind in TYPE_KINDS]:
        for controller in _serving(top.at(holder)):
            for method, path, mapping, handler in mappings_of(controller):
                yield Provider(ROUTE, path, mapping, handler, method)


def _nesting(call: Expression) -> list[str]:
    """The paths that `path("/a", ...)`, `nest(path("/a"), ...)` and `"/a".nest {}` put first."""
    if call.name not in ("path", "nest", "andNest"):
        return [""]
    predicate = call.receiver if len(call.term.arguments) == 1 else call.argument(0)
    while predicate.name == "and":
        inner = predicate.argument(0)
        predicate = inner if inner.name == "path" else predicate.receiver
    if predicate.is_call and not predicate.named:
        return texts_of(predicate.argument(0)) if predicate.name == "path" else [""]
    return list(predicate.texts) or [""]


def _handler(call: Expression) -> Expression:
    """It is given to the call itself, or to the `route` that has the call as its predicate."""
    routes = [each for each in call.enclosing_calls if each.name in ("route", "andRoute")]
    for each in [call, *routes[:1]]:
        last = each.part(each.term.arguments[-1]) if each.term.arguments else each.absent
        if last.term.op == FUNCTION or last.term.role == REFER or len(each.term.arguments) > 1:
            return last
    return call.absent


def _functional(top: Expression) -> Iterator[Provider]:
    calls = [each for word in _PREDICATES for each in top.sites(word) if each.is_call]
    for call in calls if any(map(top.sites, _ROUTER_WORDS)) else ():
        if not (handler := _handler(call)):
            continue
        first = call.argument(0)
        has_path = first and first != handler and (first.named or not first.is_call)
        paths = list(first.texts) if has_path else [""]
        for outer in call.enclosing_calls:
            paths = [ROUTE.join(*pair) for pair in product(_nesting(outer), paths)]
        target = None if handler.term.op == FUNCTION else target_of(handler)
        yield from [Provider(ROUTE, _usual(path), call, target, call.name) for path in paths]


def _sources(codebase: Codebase) -> list[str]:
    words = (*MAPPING_WORDS, *_ROUTER_WORDS)
    return [path for word in words for path in codebase.snapshot.mentioning(word)]


RULES = (
    ProvidesInSources(ROUTE, _sources, _annotated),
    ProvidesInSources(ROUTE, _sources, _functional),
)
