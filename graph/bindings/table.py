"""The providers and consumers of one codebase, and which of them belong together.

Invariant: a match is exact only if the whole key is known at both ends and one provider fits.
Everything is worked out for one kind of key at a time, and only when it is asked for.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from msgspec import structs

from ...indexer.facts import (
    IMPORT,
    JOINED,
    LIST,
    MAPPING,
    QUOTED,
    READ,
    TEXT,
    Facts,
)
from ..answers import Confidence
from ..resolve import flow
from ..resolve.files import Among, Codebase, File, Node
from ..resolve.memo import remembered
from ..resolve.values import Module, Named, Value, either
from . import matching
from .expressions import HOLE, Expression
from .model import Consumer, Fit, KeyKind, KeyNode, Mount, Provider
from .rules import (
    ANY_CALL,
    ConsumesInFiles,
    ConsumesInSources,
    ConsumesWith,
    KnowsMembers,
    ProvidesInFiles,
    Rule,
    RuleSet,
    Supplies,
)
from .scopes import Scopes, own_rule, with_open_start
from .tracing import Tracer, UsesOf
from .wrappers import provided, through_wrappers

_SURENESS: dict[Confidence, int] = {"possible": 0, "inferred": 1, "exact": 2}
_MOST_POSSIBLE = 5  # a key that may mean more providers says nothing
_STEPS_FROM_A_CONSTANT = 3


class Match(NamedTuple):
    consumer: Consumer
    provider: Provider
    confidence: Confidence


class Searchable(Protocol):
    def mentioning(self, name: str, among: Among = None) -> list[File]: ...

    def files(self, paths: list[str]) -> list[File]: ...


class Bindings:
    def __init__(
        self, codebase: Codebase, rules_of: Callable[[str], Iterable[Rule]], uses_of: UsesOf
    ) -> None:
        """`rules_of` gives the rules for a family of languages."""
        self.codebase, self.families = codebase, codebase.families
        self.rules: Callable[[str], RuleSet] = cache(lambda family: RuleSet(rules_of(family)))
        self._tracer = Tracer(self, uses_of)
        self.file = cache(self._file)
        self.provided_in = cache(self._provided_in)
        self.providers = cache(self._providers)
        self.declared_in = cache(self._find_declared_in)
        self._buckets = cache(self._find_buckets)
        self.consumers_in = cache(self._consumers_in)
        self._read_whole = cache(self._consumers_read_whole)
        self._around = cache(self._find_around)
        self.symbol = cache(KeyNode)

    @cached_property
    def provided_kinds(self) -> list[KeyKind]:
        return list({kind: 0 for each in self.families for kind in self.rules(each).providing})

    @cached_property
    def consumed_kinds(self) -> list[KeyKind]:
        return list({kind: 0 for each in self.families for kind in self.rules(each).consuming})

    def top(self, file: File) -> Expression:
        return Expression(self._tracer, file)

    def _file(self, path: str) -> File | None:
        """One that has no graph is empty. None if there is no such file."""
        if path not in self.codebase.snapshot or not self.families:
            return None
        rules = self.codebase.rules
        return self.codebase.file(path) or File(path, Facts(), rules(self.families[0]))

    def files(self, paths: Iterable[str]) -> list[File]:
        self.codebase.snapshot.prepare(paths := sorted(set(paths)))
        return [file for path in paths if (file := self.file(path))]

    def supplied_value(self, file: File, index: int) -> Value:
        """What a MARKUP term means."""
        rules = [r for r in self.rules(file.rules.family).of(Supplies) if r.reads(file.language)]
        site = self.top(file).part(index)
        sources = [each for rule in rules for each in rule.sources(site)]
        if nodes := tuple(dict.fromkeys([each.node for each in sources if each.node])):
            return Named(nodes, accessor=site.term.role == READ)  # A template may read a getter.
        if site.term.role == IMPORT:
            return either([Module(each.file.rules, (each.file,)) for each in sources])
        return either([flow.evaluate(each.file, each.index) for each in sources if each])

    # Types that a framework makes up

    def made_up_member(self, file: File, index: int) -> Value:
        site, rules = self.top(file).part(index), self.rules(file.rules.family).making_members
        return next(filter(None, (rule.hook(site) for rule in rules)), None)

    def made_up_result(self, file: File, index: int) -> Value:
        call, giving = self.top(file).part(index), self.rules(file.rules.family).giving
        rules = [*giving.get(call.name, ()), *giving.get(ANY_CALL, ())]
        return next(filter(None, (rule.hook(call) for rule in rules)), None)

    def rules_out(self, holder: Node, old: Node) -> bool:
        rules = self.rules(holder.file.rules.family).of(KnowsMembers)
        return any(rule.hook(self.top(holder.file).at(holder), old) for rule in rules)

    # Providers

    @cached_property
    def file_rules(self) -> list[ProvidesInFiles | ConsumesInFiles]:
        """These go by paths, whatever the language."""
        rules = [rule for family in self.families for rule in self.rules(family).all]
        return list({r: 0 for r in rules if isinstance(r, ProvidesInFiles | ConsumesInFiles)})

    def _provided_in(self, file: File, kind: KeyKind) -> list[Provider | Mount]:
        """As the rules give them, without prefixes."""
        by_path = [r for r in self.file_rules if r.kind is kind and isinstance(r, ProvidesInFiles)]
        rules = dict.fromkeys([*self.rules(file.rules.family).providing.get(kind, ()), *by_path])
        top = self.top(file)
        found = [each for r in rules for at in matching.places(r, top) for each in provided(r, at)]
        return [each for each in dict.fromkeys(found) if each.kind is kind]

    def _find_declared_in(self, file: File, kind: KeyKind) -> list[Provider]:
        return [each for each in self.provided_in(file, kind) if isinstance(each, Provider)]

    def _providers(self, kind: KeyKind) -> list[Provider]:
        """All of a kind, with their whole keys."""
        paths = [
            path
            for family in self.families
            for rule in self.rules(family).providing.get(kind, ())
            for path in matching.paths_for(rule, self.codebase, family, self.rules(family))
        ]
        given = [each for file in self.files(paths) for each in self.provided_in(file, kind)]
        mounts = [each for each in given if isinstance(each, Mount)]
        # What a test mounts for itself says nothing about the application.
        real = Scopes(kind, [mount for mount in mounts if not _is_in_test(mount)])
        in_tests = Scopes(kind, mounts)
        found = [
            whole
            for each in given
            if isinstance(each, Provider)
            for prefix, exact in (in_tests if each.at.file.is_test else real).prefixes(each.scope)
            for whole in kind.spellings(
                structs.replace(
                    each, key=kind.join(prefix, each.key), scope=None, exact=each.exact and exact
                )
            )
        ]
        return kind.in_effect(list(dict.fromkeys(found)))

    def providers_where(
        self, is_wanted: Callable[[Provider], bool], files: Iterable[File], kinds: Iterable[KeyKind]
    ) -> list[Provider]:
        """All of a kind are worked out only if these few files show that some are wanted."""
        files = dict.fromkeys([*files, *self._serving_others])
        return [
            provider
            for kind in kinds
            if any(is_wanted(each) for file in files for each in self.declared_in(file, kind))
            for provider in filter(is_wanted, self.providers(kind))
        ]

    @cached_property
    def _serving_others(self) -> list[File]:
        rules = [r for r in self.file_rules if isinstance(r, ProvidesInFiles) and r.serves_others]
        return self._files_of(rules)

    def served_by(self, node: Node, files: Iterable[File]) -> list[Provider]:
        """The providers whose target is this definition or its method. `files` name it."""

        def is_served(provider: Provider) -> bool:
            target = provider.target
            return target is node or bool(
                target and target.kind == "method" and target.parent is node
            )

        return self.providers_where(is_served, [node.file, *files], self.provided_kinds)

    def providers_in(self, file: File) -> list[Provider]:
        return self.providers_where(lambda each: each.at.file is file, [file], self.provided_kinds)

    def may_withdraw(self, kind: KeyKind, path: str) -> bool:
        """Only a migration that some rule reads can take keys away. None reads those of Django."""
        rules = [r for r in self.file_rules if r.kind is kind and isinstance(r, ProvidesInFiles)]
        return kind.may_withdraw(path) and any(re.search(rule.pattern, path) for rule in rules)

    def may_be_part_of_key(self, node: Node) -> bool:
        """Whether a definition's value is a string, a list, a mapping or a router."""
        values = self.top(node.file).part(node.definition.value).values
        return node.definition.value > 0 and any(
            value.term.op in (TEXT, JOINED, LIST, MAPPING)
            or any(own_rule(kind, value) for kind in self.provided_kinds)
            for value in values
        )

    def is_stray(self, kind: KeyKind, file: File, line: int, word: str) -> bool:
        """Whether a string on a line has this word, and no provider or consumer accounts for it."""
        given = [each.at for each in self.declared_in(file, kind)]
        given = [call for site in given for call in site.chained]
        given += [each.at for each in self.consumers_in(file, kind)]
        return any(
            term.op == TEXT
            and term.line == line
            and word in re.findall(r"\w+", term.keywords[0])
            and kind.accepts(term.keywords[0])
            and not any(site.index <= at <= site.last_index or site.line == line for site in given)
            and not variables_around(file, [at])
            for at, term in enumerate(file.terms())
        )

    def _files_of(self, rules: Iterable[ProvidesInFiles | ConsumesInFiles]) -> list[File]:
        return self.files([p for rule in rules for p in self.codebase.paths_matching(rule.pattern)])

    # Consumers

    def _consumers_in(self, file: File, kind: KeyKind) -> list[Consumer]:
        """With their whole keys."""
        return self._read_whole(file, kind) + self._at_names(file, kind, [None])

    def _at_names(self, file: File, kind: KeyKind, names: Iterable[str | None]) -> list[Consumer]:
        """The uses of these names that consume them as keys. None stands for all names."""
        rules = [r for r in self.rules(file.rules.family).at_names if r.kind is kind]
        sites = [site for name in names for site in self.top(file).sites(name)] if rules else []
        return [consumer for rule in rules for site in sites for consumer in rule.hook(site)]

    def _consumers_read_whole(self, file: File, kind: KeyKind) -> list[Consumer]:
        by_path = [r for r in self.file_rules if r.kind is kind and isinstance(r, ConsumesInFiles)]
        rules = dict.fromkeys([*self.rules(file.rules.family).consuming.get(kind, ()), *by_path])
        top, scopes = self.top(file), Scopes(kind)
        given = [each for r in rules for at in matching.places(r, top) for each in r.hook(at)]
        given += through_wrappers(kind, top) if rules else []
        found = [
            structs.replace(each, key=with_open_start(kind, reached, each.key), scope=None)
            for each in given
            if each.kind is kind and kind.accepts(each.key)
            for reached in scopes.prefixes(each.scope)
        ]
        exact: dict[Expression, list[str]] = {}
        for each in filter(lambda each: each.exact, found):
            exact.setdefault(each.at, []).append(each.key)
        # A guess gives way to the same key, read exactly. A query may have other keys too.
        return [
            each
            for each in dict.fromkeys(found)
            if each.exact or not any(each.key.lstrip(HOLE) in key for key in exact.get(each.at, ()))
        ]

    def consumers_near(self, kind: KeyKind, word: str, tests: bool = True) -> list[Consumer]:
        """Those that a string with this word can reach. Without a word, all."""
        paths = [
            path
            for family in self.families
            for rule in self.rules(family).consuming.get(kind, ())
            if not word
            or (isinstance(rule, ConsumesInFiles | ConsumesWith) and not rule.spells_keys)
            for path in matching.paths_for(rule, self.codebase, family, self.rules(family))
        ]
        files = self.files(paths)
        if word and kind in self.consumed_kinds:
            own = self._own_search(kind, word)
            files += self._reached_by(word, kind) if own is None else self.files(own)
        files = [file for file in dict.fromkeys(files) if tests or not file.is_test]
        return [each for file in files for each in self.consumers_in(file, kind)]

    def _own_search(self, kind: KeyKind, word: str) -> list[str] | None:
        """None unless the rules of a kind say themselves where a word's consumers are."""
        rules = {r: 0 for each in self.families for r in self.rules(each).consuming.get(kind, ())}
        own = [rule for rule in rules if isinstance(rule, ConsumesInSources)]
        return sorted({p for r in own for p in r.paths(self.codebase, word)}) if own else None

    def _reached_by(self, word: str, kind: KeyKind) -> list[File]:
        """The files that hold a word, and those that use a constant which holds it."""
        holding = self.codebase.mentioning(QUOTED + word)
        found = dict.fromkeys(holding + ([] if kind.pattern else self.codebase.mentioning(word)))
        carriers = [node for file in holding for node in _holding_text(file, word, kind)]
        for _ in range(_STEPS_FROM_A_CONSTANT):
            searches = dict.fromkeys([(node.name, node.file.rules) for node in carriers])
            carriers = []
            for name, rules in searches:
                for file in self.codebase.mentioning(name, rules.owns):
                    found[file] = None
                    carriers += variables_around(file, file.sites(name))
        return list(found)

    def naming(self, node: Node, near: Searchable) -> list[Consumer]:
        """The consumers of direct kinds whose key is this definition's name."""
        return [
            consumer
            for kind in self.consumed_kinds
            if kind.may_name(node)
            for consumer in self._named_in(kind, node, near)
        ]

    def _named_in(self, kind: KeyKind, node: Node, near: Searchable) -> list[Consumer]:
        consumers, keys = self._around(kind, node.name, tuple(kind.words_for(node)), near)
        meant = {key for key in keys if kind.is_name_of(key, node)}
        return [consumer for consumer in consumers if consumer.key in meant] if meant else []

    def _find_around(
        self, kind: KeyKind, name: str, spellings: tuple[str, ...], near: Searchable
    ) -> tuple[list[Consumer], set[str]]:
        """The consumers in the files that have a name, and their keys. Namesakes share them."""
        found = [
            consumer
            for file in self._may_name(kind, name, spellings, near)
            for consumer in self._read_whole(file, kind)
            + self._at_names(file, kind, dict.fromkeys(spellings))
        ]
        return found, {consumer.key for consumer in found}

    def _may_name(
        self, kind: KeyKind, name: str, spellings: tuple[str, ...], near: Searchable
    ) -> list[File]:
        words = [mark + word for word in spellings for mark in kind.marks]
        words += [word for word in spellings if word != name]  # as `order_set`
        files = [file for word in dict.fromkeys(words) for file in near.mentioning(word)]
        files += self._files_of([rule for rule in self.file_rules if rule.kind is kind])
        return list(dict.fromkeys([*files, *near.files(self._own_search(kind, name) or [])]))

    def _find_buckets(self, kind: KeyKind) -> dict[str, list[int]]:
        """The positions of the providers."""
        found: dict[str, list[int]] = {}
        for at, provider in enumerate(self.providers(kind)):
            found.setdefault(kind.bucket(provider.key), []).append(at)
        return found

    def _candidates(self, consumer: Consumer) -> list[Provider]:
        kind = consumer.kind
        providers, buckets = self.providers(kind), self._buckets(kind)
        if not (bucket := kind.bucket(consumer.key)):
            return providers
        return [providers[at] for at in sorted(buckets.get(bucket, []) + buckets.get("", []))]

    def matches(self, consumer: Consumer) -> list[Match]:
        """The providers of this codebase that a consumer means."""
        kind, file = consumer.kind, consumer.at.file
        fits = [
            (fit, provider)
            for provider in self._candidates(consumer)
            if file.is_test or not provider.at.file.is_test
            if (fit := kind.fit(provider, consumer))
        ]
        if not fits:
            return []
        fits = _highest(fits, lambda fit, provider: _standing(fit, provider, file))
        is_vague = not consumer.exact and kind.is_common(consumer.key)
        if is_vague and len({provider.at.file for _, provider in fits}) > 1:
            # Nothing says which program is meant, however well one of them fits.
            return [Match(consumer, provider, "possible") for _, provider in fits]
        return _closest_matches(consumer, fits)


def _closest_matches(consumer: Consumer, fits: list[tuple[Fit, Provider]]) -> list[Match]:
    best = _highest(fits, lambda fit, _: (_SURENESS[fit.confidence], fit.closeness))
    confidence = best[0][0].confidence
    if confidence == "possible" and len(best) > _MOST_POSSIBLE:
        return []
    is_alone = len({provider.target or provider.at for _, provider in best}) == 1
    if confidence == "exact" and not (consumer.exact and (is_alone or consumer.kind.has_many)):
        confidence = "inferred"
    return [Match(consumer, provider, confidence) for _, provider in best]


def _highest(
    fits: list[tuple[Fit, Provider]], rank: Callable[[Fit, Provider], tuple[int, int]]
) -> list[tuple[Fit, Provider]]:
    ranks = [rank(fit, provider) for fit, provider in fits]
    highest = max(ranks)
    return [pair for pair, each in zip(fits, ranks, strict=True) if each == highest]


def _is_in_test(mount: Mount) -> bool:
    return any(each.file.is_test for each in (mount.child, mount.parent) if each)


def _standing(fit: Fit, provider: Provider, user: File) -> tuple[bool, int]:
    """What a test provides for itself comes first, and what other tests provide comes last."""
    home = provider.at.file
    nearness = (2 if home is user else 0) if home.is_test else 1
    return fit.confidence != "possible", nearness


def _holding_text(file: File, word: str, kind: KeyKind) -> list[Node]:
    """The variables and functions of a file whose value may be a key with this word."""
    texts = _possible_keys(file, kind) or ()
    return variables_around(file, [at for at, text in texts if word in text])


@remembered
def _possible_keys(file: File, kind: KeyKind) -> list[tuple[int, str]]:
    texts = [(at, term.keywords[0]) for at, term in enumerate(file.terms()) if term.op == TEXT]
    return [(at, text) for at, text in texts if kind.accepts(text)]


def variables_around(file: File, terms: list[int]) -> list[Node]:
    """The named definitions whose value these terms may be a part of."""
    found: dict[Node, None] = {}
    for owner in filter(None, {file.node_or_none(file.term(at).owner): 0 for at in terms}):
        value = file.term(owner.definition.value)
        if owner.kind in ("variable", "constant", "field", "object") or value.op in (TEXT, JOINED):
            named = [node for node in owner.outwards() if node.name and node.kind != "class"]
            found |= dict.fromkeys(named[-1:])
    return list(found)
