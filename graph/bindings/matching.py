"""Find the sites, classes and files that a rule is about."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from ...indexer.facts import (
    CALL,
    EITHER,
    IMPORT,
    INDEXED,
    INHERIT,
    JOINED,
    MAPPING,
    MEMBER,
    MODULE,
    PARAMETER,
    TEXT,
)
from ..resolve.files import Codebase, File
from ..resolve.memo import remembered, remembered_once
from .expressions import Expression, spelled
from .model import KeyKind
from .rules import (
    ConsumesInFiles,
    ConsumesInSources,
    ConsumingRule,
    Prefix,
    ProvidesInFiles,
    ProvidesInSources,
    ProvidingRule,
    RuleSet,
    SiteRule,
    has_name,
    last_word,
)


def places(rule: ProvidingRule | ConsumingRule, top: Expression) -> list[Expression]:
    """What the rule's hook gets in one file."""
    if isinstance(rule, ProvidesInFiles | ConsumesInFiles):
        return [top] if re.search(rule.pattern, top.file.path) else []
    if isinstance(rule, ProvidesInSources | ConsumesInSources):
        return [top]
    if isinstance(rule, SiteRule):
        return list(matching_sites(rule, top))
    subtypes = [top.at(node) for node in top.file.nodes() if node.definition.bases and node.name]
    return [subtype for subtype in subtypes if subtype.is_a(rule.names)]


def matching_sites(
    rule: SiteRule, top: Expression, span: Collection[int] | None = None
) -> Iterator[Expression]:
    names = spelled(rule.names)
    plain, called = _by_form(names)
    if called:
        calls = _calls_with_data(rule.kind, top, span)
        yield from [call for call in calls if rule.may_apply(call) and call.is_a(called)]
    for site in _candidates(top, top.tracer.rules(top.file).words(rule.names), span):
        if plain and rule.may_apply(site) and has_name(site, plain):
            yield site
        if len(plain) < len(names):
            yield from filter(rule.may_apply, _reads_of(site, names))


def rules_that_apply(
    rules: Iterable[ProvidingRule | ConsumingRule | Prefix], top: Expression, span: Collection[int]
) -> Iterator[ProvidingRule | ConsumingRule | Prefix]:
    """Those that match one of some terms. One that is not about sites is tried on all the file."""
    file, words_of = top.file, top.tracer.rules(top.file).words
    words = {file.names[at] for at in span}
    words |= {_imported_word(file, each.term) for each in file.facts.imports if each.alias in words}
    for rule in rules:
        if isinstance(rule, SiteRule):
            _, called = _by_form(spelled(rule.names))
            may_match = called or not words.isdisjoint(words_of(rule.names))
            if may_match and any(matching_sites(rule, top, span)):
                yield rule
        elif any(any(rule.hook(place)) for place in places(rule, top)):
            yield rule


@cache
def _by_form(names: tuple[str, ...]) -> tuple[frozenset[str], str]:
    """The plain names, and those of the values whose calls are meant."""
    plain = frozenset([name for name in names if not name.endswith((".*", ".[]", ".()"))])
    return plain, " ".join([name.removesuffix(".()") for name in names if name.endswith(".()")])


def _calls_with_data(
    kind: KeyKind, top: Expression, span: Collection[int] | None
) -> Iterator[Expression]:
    """Those whose first argument may hold a key. A parameter can only while a call is read."""
    terms = top.file.terms()
    holders = {JOINED, MAPPING, INDEXED, EITHER}
    if top.frame:
        holders.add(PARAMETER)
    for at in span if span is not None else range(len(terms)):
        if (term := terms[at]).role == CALL and term.arguments:
            first = terms[term.arguments[0]]
            if first.op in holders or (first.op == TEXT and kind.accepts(first.keywords[0])):
                yield top.part(at)


def _candidates(
    top: Expression, words: list[str], span: Collection[int] | None
) -> list[Expression]:
    """The uses of these words, and of the names that the file imports them under."""
    file, spellings = top.file, _spellings(top.file) or {}
    names = [name for word in words for name in spellings.get(word, ())]
    found = {at for name in names for at in _terms_named(file, name) or ()}
    return [
        top.part(at)
        for at in sorted(found)
        if (span is None or at in span) and (term := file.term(at)).line and term.role != IMPORT
    ]


@remembered_once
def _spellings(file: File) -> dict[str, tuple[str, ...]]:
    """For each word that a file uses or imports, the names that stand for it there."""
    found: dict[str, tuple[str, ...]] = {
        name: (name,) for name in set(file.facts.term_table.names.split("\0"))
    }
    for imported in file.facts.imports:
        word = _imported_word(file, imported.term)
        if word != imported.alias:
            found[word] = (*found.get(word, ()), imported.alias)
    return found


@remembered
def _terms_named(file: File, name: str) -> list[int]:
    return file.terms_named(name)


def _imported_word(file: File, index: int) -> str:
    if file.names[index] in file.rules.modules.default_exports:
        index = file.term(index).target
    name = file.names[index]
    return last_word(name) if file.term(index).op == MODULE else name


def _reads_of(site: Expression, names: tuple[str, ...]) -> Iterator[Expression]:
    """The attributes and subscripts of a site, if the names ask for those."""
    own, file = site.outside_names, site.file
    attributes = any(f"{name}.*" in names for name in own)
    subscripts = any(f"{name}.[]" in names for name in own)
    for at, term in enumerate(file.terms() if attributes or subscripts else ()):
        if term.op == MEMBER:
            if attributes and term.line and term.target == site.index:
                yield site.part(at)
        elif subscripts and term.op == INDEXED and term.arguments[0] == site.index:
            yield site.part(at)


def paths_for(
    rule: ProvidingRule | ConsumingRule, codebase: Codebase, family: str, rules: RuleSet
) -> list[str]:
    """The files in which a rule may apply."""
    snapshot = codebase.snapshot
    if isinstance(rule, ProvidesInFiles | ConsumesInFiles):
        return codebase.paths_matching(rule.pattern)
    if isinstance(rule, ProvidesInSources):
        return list(filter(codebase.rules(family).owns, rule.paths(codebase)))
    if isinstance(rule, ConsumesInSources):
        return list(filter(codebase.rules(family).owns, rule.paths(codebase, "")))
    owns, words = codebase.rules(family).owns, rules.words(rule.names)
    if not isinstance(rule, SiteRule):
        words = with_subtypes(codebase, family, words)
    return list(dict.fromkeys([path for word in words for path in snapshot.mentioning(word, owns)]))


def with_subtypes(codebase: Codebase, family: str, names: list[str]) -> list[str]:
    """Some types' names, and those of all the types that inherit from one of such a name."""
    found, owns = list(names), codebase.rules(family).owns
    for name in found:  # It grows with the subtypes.
        below = [
            each for file in codebase.mentioning(name, owns) for each in subtypes_in(file, name)
        ]
        found += [each for each in dict.fromkeys(below) if each not in found]
    return found


def subtypes_in(file: File, word: str) -> list[str]:
    terms = map(file.term, file.sites(word))
    owners = [file.node_or_none(term.owner) for term in terms if term.role == INHERIT]
    return [owner.name for owner in owners if owner and owner.name]
