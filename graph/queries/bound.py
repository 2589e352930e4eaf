"""Join the providers and consumers of a workspace's codebases, and give them as sites and nodes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ...indexer.facts import BOUND, CALL, IMPORT, READ, TOP, TYPE
from ..answers import Confidence
from ..bindings.expressions import HOLE, Expression
from ..bindings.matching import subtypes_in
from ..bindings.model import Consumer, KeyKind, KeyNode, Provider, may_be
from ..bindings.routes import ROUTE
from ..bindings.table import Bindings, Match
from ..bindings.written import built_requests, written
from ..frameworks import rules_in
from ..resolve import flow, members
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from .nearby import nearest_mentioning
from .uses import ByKey, SearchScope, Site, returns_function, uses

_NEAREST_FILES, _MOST_SUBTYPES = 12, 4
_CALLED = ("route", "rpc", "event")  # the kinds whose use runs the provider


@remembered_once
def _bindings(codebase: Codebase) -> Bindings:
    return Bindings(codebase, partial(rules_in, codebase), _uses_of)


def bindings_of(codebase: Codebase) -> Bindings:
    found = _bindings(codebase)
    assert found
    return found


def _home(file: File) -> Bindings:
    return bindings_of(file.rules.codebase)


def _uses_of(function: Node) -> Iterator[tuple[File, int]]:
    """Those that can give it a value: its calls, assignments and subtypes."""
    codebase = function.file.rules.codebase
    for site in uses(function, [codebase], guess=False, skipped=(READ, TYPE)):
        if site.confidence == "exact" and site.role != IMPORT:
            yield site.file, site.term
    # What a module exports as a whole can be called as it is loaded, by no name.
    modules = function.file.rules.modules
    if function.name in modules.default_exports:
        for key in modules.import_keys(function.file):
            for file in function.file.rules.codebase.mentioning("/" + key):
                top = _home(file).top(file)
                for at, term in enumerate(file.terms()):
                    is_nameless_call = term.op == BOUND and term.role == CALL and not term.line
                    if is_nameless_call and function in top.part(at).named:
                        yield file, at


def site_of(consumer: Consumer, confidence: Confidence = "exact") -> Site:
    at = consumer.at
    role = CALL if consumer.kind.name in _CALLED else READ
    by_key = ByKey(consumer.key, at.line, at.owner.index if at.owner else TOP)
    return Site(at.file, max(at.index, 0), role, confidence, by_key=by_key)


def symbol_of(provider: Provider) -> Node:
    return _home(provider.at.file).symbol(provider)


def target_of(key: Node) -> Node:
    return (key.provider.target or key) if isinstance(key, KeyNode) else key


def _others(bindings: Bindings) -> list[Bindings]:
    codebase = bindings.codebase
    return [bindings_of(other) for other in codebase.linked_repos.workspace(codebase.repo)]


def _sharing(home: Bindings, kind: KeyKind) -> list[Bindings]:
    return [home, *_others(home)] if kind.shared else [home]


def _is_weak(match: Match) -> bool:
    return match.confidence == "possible" or match.provider.is_described


def matches(consumer: Consumer) -> list[Match]:
    """A repository's own providers come before those of its workspace."""
    home = _home(consumer.at.file)
    found = home.matches(consumer)
    if consumer.kind.shared and all(map(_is_weak, found)):
        elsewhere = [other.matches(consumer) for other in _others(home)]
        sure = [each for each in elsewhere if each and each[0].confidence != "possible"]
        if len(sure) > 1:
            return [match._replace(confidence="inferred") for each in sure for match in each]
        return sure[0] if sure else found
    return found


def has_providers(home: Bindings, kind: KeyKind) -> bool:
    """In this codebase or its workspace."""
    return any(one.providers(kind) for one in _sharing(home, kind))


def consumers_near(home: Bindings, provider: Provider) -> list[Consumer]:
    """All that may mean a provider's key, and others, in this codebase and its workspace."""
    kind = provider.kind
    searched = _sharing(home, kind)
    words = dict.fromkeys(kind.words(provider))
    found = [each for one in searched for word in words for each in one.consumers_near(kind, word)]
    return list(dict.fromkeys(found))


def written_near(home: Bindings, provider: Provider) -> list[Consumer]:
    """The text that spells a provider's key, though no rule reads it."""
    kind = provider.kind
    searched = _sharing(home, kind)
    found = [each for one in searched for each in written(one, kind, kind.word(provider.key))]
    if kind is ROUTE:
        found += [each for one in searched for each in built_requests(one, provider)]
    fits = [(each, kind.fit(provider, each)) for each in found]
    return [each for each, fit in fits if fit and fit.confidence != "possible"]


def uses_by_key(node: Node, named: list[Site], codebases: Sequence[SearchScope]) -> list[Site]:
    """`named` are the uses of the definition's name, one of which may register it."""
    home, found = _home(node.file), list[Site]()
    if isinstance(node, KeyNode):
        key = node.provider
        readings = [each for each in home.providers(key.kind) if _is_reading_of(each, key)]
        providers = [key, *readings, *_names_of(key, home)]
    else:
        providers = home.served_by(node, _registering_files(node, named))
        for consumer in home.naming(node, codebases[0]):
            if consumer.target is node:
                found.append(site_of(consumer, "exact" if consumer.exact else "inferred"))
    for provider in providers:
        for consumer in consumers_near(home, provider):
            if provider.kind.fit(provider, consumer):
                ours = [match for match in matches(consumer) if match.provider == provider]
                found += [site_of(consumer, match.confidence) for match in ours]
        for text in written_near(home, provider):
            if any(match.provider == provider for match in matches(text)):
                found.append(site_of(text, "possible"))
    found.sort(key=lambda site: ("exact", "inferred", "possible").index(site.confidence))
    surest: dict[tuple[File, int, int], Site] = {}
    for site in found:
        surest.setdefault((site.file, site.term, site.line), site)
    return list(surest.values())


def _is_reading_of(other: Provider, known: Provider) -> bool:
    """Whether it is the same declaration, read with less known of its key.

    That happens if a prefix has a default, and can be set to anything else.
    """
    if other == known or other.at != known.at or other.method != known.method:
        return False
    if other.key == known.key:
        return known.exact and not other.exact
    return HOLE not in known.key and may_be(other.key, known.key)


def best_readings(providers: Iterable[Provider]) -> list[Provider]:
    """Without those that would show a declaration for a second time."""
    by_place: dict[Expression, list[Provider]] = {}
    for each in providers:
        by_place.setdefault(each.at, []).append(each)
    return [
        each
        for readings in by_place.values()
        for each in readings
        if (each.exact and HOLE not in each.key)
        or not any(_is_reading_of(each, other) for other in readings)
    ]


def _names_of(route: Provider, home: Bindings) -> list[Provider]:
    """The names that a route's own declaration gives it."""
    kinds = [kind for kind in home.provided_kinds if kind.name == "name" and route.kind is ROUTE]
    return [
        name
        for kind in kinds
        for name in home.providers(kind)
        if name.at == route.at and name.target is route.target
        if name.method in ("", route.method)
    ]


def _registering_files(node: Node, named: list[Site]) -> list[File]:
    """Those that pass a function on, or name the type that a method belongs to."""
    left_out = (IMPORT,) if returns_function(node) else (IMPORT, *flow.CALLS)
    passed = [site.file for site in named if site.role not in left_out]
    holder, codebase = members.holder(node), node.file.rules.codebase
    if holder and holder.name and node.kind == "method":
        names = [holder.name]
        for name in names:  # It grows with the subclasses, which may be registered in its place.
            origin, owns = node.file.path, node.file.rules.owns
            files = codebase.files(nearest_mentioning(codebase, name, origin, _NEAREST_FILES, owns))
            subtypes = [
                subtype
                for file in files
                for subtype in subtypes_in(file, name)
                if subtype not in names
            ]
            names += subtypes[: _MOST_SUBTYPES - len(names)]
            passed += files
    elif node.kind not in ("method", "function"):
        passed += [site.file for site in named if site.role != IMPORT]
    return [file for file in passed if file.rules.codebase is codebase]


def keys_around(site: Site) -> list[Node]:
    """The keys whose nameless handler holds a use."""
    home = _home(site.file)
    return [
        home.symbol(provider)
        for kind in _nameless_kinds(site.file) or ()
        if any(_holds(each, site) for each in home.declared_in(site.file, kind))
        for provider in home.providers(kind)
        if _holds(provider, site)
    ]


@remembered_once
def _nameless_kinds(file: File) -> list[KeyKind]:
    """Those of which the file has a handler that is no named definition."""
    home = _home(file)
    return [
        kind
        for kind in home.provided_kinds
        if kind.name in _CALLED
        if not all(each.target for each in home.declared_in(file, kind))
    ]


def _holds(provider: Provider, site: Site) -> bool:
    if provider.target or provider.at.file is not site.file:
        return False
    return provider.at.index < site.term <= provider.at.last_index


def symbols_for(codebase: Codebase, query: str) -> list[Node]:
    """In this codebase, or else in the first of its workspace that has any."""
    home = bindings_of(codebase)
    found = _symbols_in(home, query)
    return found or next(filter(None, (_symbols_in(other, query) for other in _others(home))), [])


def provided_by(codebase: Codebase, path: str) -> list[Node]:
    home = bindings_of(codebase)
    providers = best_readings(home.providers_in(file)) if (file := home.file(path)) else []
    providers = [each for each in providers if each.kind.name == "route" or HOLE not in each.key]
    return [home.symbol(each) for each in sorted(providers, key=lambda each: each.at.line)]


def _symbols_in(home: Bindings, query: str) -> list[Node]:
    place = re.fullmatch(r"(?P<path>.+?):(?P<line>[0-9]{1,9})(?::(?P<label>.+))?", query)
    if place and (file := home.file(place["path"])):
        found = [each for each in home.providers_in(file) if each.at.line == int(place["line"])]
        found = [each for each in found if place["label"] in (None, each.label)]
    else:
        providers = [each for kind in home.provided_kinds for each in home.providers(kind)]
        found = [each for each in providers if query in (each.label, each.key)]
        found = found or _routes_reached(home, query) or _fitting(providers, query)
    found = [each for each in found if not each.at.file.is_test] or found
    return [home.symbol(provider) for provider in best_readings(found)]


def _fitting(providers: list[Provider], pattern: str) -> list[Provider]:
    """The keys that fit a name with `*` in it. Routes have a command of their own."""
    template = pattern.replace("*", HOLE)
    keys = [each for each in providers if each.kind is not ROUTE and HOLE not in each.key]
    return [each for each in keys if "*" in pattern and may_be(template, each.label)]


def _routes_reached(home: Bindings, query: str) -> list[Provider]:
    """By `GET /orders/7`, or by a URL on any host."""
    method, _, url = query.rpartition(" ")
    url, method = re.sub(r"^https?://[^/]*", "", url), method.strip().upper()
    providers = home.providers(ROUTE) if url.startswith("/") else []
    if not providers:
        return []
    request = Consumer(ROUTE, url, providers[0].at, method.removeprefix("ANY"))
    return [m.provider for m in home.matches(request) if m.confidence != "possible"]
