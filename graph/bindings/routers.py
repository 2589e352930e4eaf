"""Questions about routers and handlers that the modules of several web frameworks ask."""

from collections.abc import Iterator

from ...indexer.facts import CALLABLE_KINDS, CALLBACK, EITHER, FUNCTION, MEMBER, PARAMETER, UNION
from ..resolve.files import File, Node
from ..resolve.memo import remembered, remembered_once
from .expressions import Expression
from .matching import matching_sites
from .routes import ROUTE
from .rules import SiteRule, target_of, texts_of
from .scopes import own_rule
from .tracing import Tracer, entered, written_to

_MOST_WRAPPERS = 8


def paths_of(written: Expression) -> list[str]:
    """A regular expression is left out. A router's `/` adds nothing to its prefix."""
    texts = [text for each in written.one_or_many if each.name != "RegExp" for text in each.texts]
    return ["" if text == "/" else text for text in texts]


def methods_of(written: Expression) -> list[str]:
    """In upper case. One that is not known is "", which stands for any."""
    return [text.upper() if text.isalpha() else "" for text in texts_of(written)] or [""]


def method_named(verb: str) -> str:
    """For a router's `get` or `Post`. Its `all` and `any` give "", which stands for any."""
    return "" if verb.lower() in ("all", "any") else verb.upper()


def unbound(function: Expression) -> Expression:
    """The `this.show` of `this.show.bind(this)`."""
    return function.receiver if function.name == "bind" else function


def handler_of(written: Expression) -> Node | None:
    """For a call that makes a nameless handler, that is the function which it calls."""
    written = unbound(written)
    target = target_of(written)
    if target and target.kind in CALLABLE_KINDS:
        return target
    is_inline = any(each.term.op == FUNCTION for each in written.arguments)
    makers = [node for node in written.named if node.kind in CALLABLE_KINDS and not is_inline]
    return next(iter(makers), target)


def first_parameter(function: Expression) -> Iterator[Expression]:
    """What the body of a lambda or a function knows its first parameter as."""
    for value in function.values:
        parameters = _first_parameters(value.file) or {}
        if value.node:
            found = parameters.get(value.node.index)
        elif value.term.op == FUNCTION and value.term.arguments:
            found = value.term.arguments[0] or _untyped_parameter(value)
        else:
            found = None
        if found:
            yield value.part(found)


@remembered_once
def _first_parameters(file: File) -> dict[int, int]:
    """For each definition's index, the term."""
    terms = enumerate(file.terms())
    return {t.arguments[0]: at for at, t in terms if t.op == PARAMETER and t.arguments[1] == 0}


def _untyped_parameter(function: Expression) -> int | None:
    terms = function.file.terms()
    for at, term in enumerate(terms[: function.index]):
        if term.op == CALLBACK and term.arguments[1] == 0 <= term.arguments[0]:
            passed = terms[term.target].arguments[term.arguments[0] :]
            if passed[:1] == (function.index,):
                return at
    return None


def routers_in(handler: Expression, depth: int = _MOST_WRAPPERS) -> Iterator[Expression]:
    """The routers that a handler is, or that middleware wraps to make it."""
    if not handler or not depth:
        return
    if any(own_rule(ROUTE, origin) for origin in handler.origins):
        yield handler
        return
    inner = handler.arguments
    if handler.is_call:
        inner += [each.part(each.node.definition.value) for each in entered(handler) if each.node]
    elif handler.node and handler.node.kind == "field":
        inner = written_to(handler, handler.node)
    elif handler.term.op == PARAMETER:
        inner = handler.tracer.passed(handler, to_callers=True)
    elif handler.term.op in (EITHER, UNION):
        inner = [handler.part(at) for at in handler.term.arguments]
    for each in [*inner, *_embedded_handlers(handler)]:
        yield from routers_in(each, depth - 1)


def _embedded_handlers(value: Expression) -> list[Expression]:
    """A Go struct serves requests through the handler that it embeds."""
    structs = [node for node in value.definitions if node.kind == "struct"]
    fields = [(node, field) for node in structs for field in node.all_children()]
    return [value.at(f) for node, f in fields if f.definition.type in node.definition.bases]


def later_calls(call: Expression) -> Iterator[Expression]:
    """Those that are chained on a call: `b()` and `c()` in `a().b().c()`."""
    chain = {call.index}
    for at, term in enumerate(call.file.terms()[call.index :], call.index):
        if term.op == MEMBER and term.target in chain and call.part(at).is_call:
            chain.add(at)
            yield call.part(at)


def earlier_calls(call: Expression) -> Iterator[Expression]:
    """A call, and then those that it is chained on."""
    while call.is_call:
        yield call
        call = call.receiver


def calls_of(place: Expression, names: str) -> list[Expression]:
    """All the calls with these outside names in the same family of languages, tests left out."""
    return _calls_of(place.tracer, (place.file.rules.family, names)) or []


@remembered
def _calls_of(tracer: Tracer, asked: tuple[str, str]) -> list[Expression]:
    (family, names), bindings = asked, tracer.bindings
    codebase, rule = bindings.codebase, SiteRule(ROUTE, names)
    words, owns = bindings.rules(family).words(names), codebase.rules(family).owns
    files = dict.fromkeys([file for word in words for file in codebase.mentioning(word, owns)])
    tops = [bindings.top(file) for file in files if not file.is_test]
    return [site for top in tops for site in matching_sites(rule, top) if site.is_call]
