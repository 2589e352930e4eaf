"""Follow a key into the repository's own functions, as from `api("/orders")` to its `fetch`."""

from collections.abc import Collection, Iterator

from msgspec import structs

from ...indexer.facts import JOINED, MAPPING, REST, SUPER, TEXT, VALUE_OPS
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.memo import remembered, remembered_once
from .expressions import HOLE, Expression
from .matching import matching_sites
from .model import Consumer, KeyKind, Mount, Provider
from .rules import Consumes, ConsumesWith, ProvidingRule
from .tracing import entered


def provided(rule: ProvidingRule, site: Expression) -> list[Provider | Mount]:
    """What a rule gives for a site. One that depends on parameters is read once for each call."""
    found: list[Provider | Mount] = list(rule.hook(site))
    if not any(HOLE in (each.prefix if isinstance(each, Mount) else each.key) for each in found):
        return found
    if site.receiver.term.op == SUPER:  # An override hands on what its own callers provide.
        return []
    return [each for read in site.tracer.in_each_call(site) for each in rule.hook(read)]


def through_wrappers(
    kind: KeyKind, top: Expression, span: Collection[int] | None = None
) -> Iterator[Consumer]:
    """A consumer for each call in a file that hands a written key to a function that uses it."""
    if not kind.pattern:
        return
    file, terms = top.file, top.file.terms()
    for at in span if span is not None else range(len(terms)):
        term = terms[at]
        is_call = term.role in flow.CALLS and term.line and file.names[at]
        if is_call and any(spells_key(kind, file, each) for each in term.arguments):
            call = top.part(at)
            yield from [structs.replace(each, at=call) for each in _inside(kind, call)]


def spells_key(kind: KeyKind, file: File, index: int) -> bool:
    term = file.term(index)
    if term.op in (JOINED, MAPPING):
        return any(spells_key(kind, file, part) for part in term.arguments)
    return term.op == TEXT and kind.accepts(term.keywords[0])


def _inside(kind: KeyKind, call: Expression) -> Iterator[Consumer]:
    """Those whose key depends on the call's arguments."""
    for function in entered(call):
        assert function.node
        span = _terms_of(function.node) or range(0)
        fixed = _fixed_keys(function.node, (kind, function.top_of(function.file))) or ()
        yield from [each for each in _direct(kind, function, span) if each.key not in fixed]
        yield from _forwarded(kind, call, function, span)
        for inner in map(function.part, span):
            if inner.is_call and _passes_on_key(kind, inner):
                yield from _inside(kind, inner)


@remembered
def _fixed_keys(function: Node, asked: tuple[KeyKind, Expression]) -> set[str]:
    return {each.key for each in _direct(*asked, _terms_of(function) or range(0))}


def _forwarded(
    kind: KeyKind, call: Expression, function: Expression, span: range
) -> Iterator[Consumer]:
    """A function that passes on its `*args` consumes what the call inside it would."""
    parameters = function.node.definition.parameters if function.node else ()
    if parameters and parameters[0].flags & REST:
        for rule in call.tracer.rules(function.file).consuming.get(kind, ()):
            if isinstance(rule, ConsumesWith):
                for site in matching_sites(rule, function, span):
                    if site.is_spread and not site.arguments:
                        yield from rule.hook(call)


def _direct(kind: KeyKind, place: Expression, span: range) -> list[Consumer]:
    return [
        consumer
        for rule in place.tracer.rules(place.file).consuming.get(kind, ())
        if isinstance(rule, Consumes | ConsumesWith)
        for site in matching_sites(rule, place, span)
        for consumer in rule.hook(site)
    ]


def _passes_on_key(kind: KeyKind, call: Expression) -> bool:
    """Whether an argument holds a key that came from the function's own parameters."""

    def keys(argument: Expression) -> set[str]:
        parts = [argument, *argument.entries.values()]
        return {text for part in parts for text in part.texts if kind.accepts(text)}

    plain = call.top_of(call.file)
    computed = VALUE_OPS - {TEXT}
    passed = [at for at in call.term.arguments if call.file.term(at).op in computed]
    return any(keys(call.part(at)) - keys(plain.part(at)) for at in passed)


@remembered_once
def _terms_of(function: Node) -> range:
    start, end = function.definition.start, function.definition.end
    inside = [at for at, term in enumerate(function.file.terms()) if start <= term.line <= end]
    return range(inside[0], inside[-1] + 1) if inside else range(0)
