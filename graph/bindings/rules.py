"""What a framework's module can say. docs/adding-a-framework.md has an example.

`names` are outside names, separated by spaces, with choices in braces. A name may start with `?.`
for a member of anything. It may end in `.*` for any attribute, in `.[]` for a subscript, or in
`.()` for a call of such a value under any name.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeVar

from msgspec import Struct

from ...indexer.facts import CALLABLE_KINDS, FUNCTION
from ..languages.common.exemptions import Exemption
from ..resolve.files import Codebase, Node
from ..resolve.values import Value
from .expressions import HOLE, Expression, spelled
from .model import Consumer, KeyKind, Mount, Provider

# Each takes the site that a rule matched.
Pick = Callable[[Expression], Expression]
Texts = Callable[[Expression], Expression | Iterable[str]]
Target = Callable[[Expression], Expression | Node | None]
ProviderHook = Callable[[Expression], Iterable[Provider | Mount]]
ConsumerHook = Callable[[Expression], Iterable[Consumer]]


def argument(position: int | None, *keywords: str) -> Pick:
    return lambda call: call.argument(position, *keywords)


def option(position: int, key: str) -> Pick:
    """An entry of the mapping that is passed at a position."""
    return lambda call: call.argument(position).entry(key)


def receiver(call: Expression) -> Expression:
    return call.receiver


def decorated(call: Expression) -> Node | None:
    return call.decorated


def own_name(site: Expression) -> list[str]:
    return [site.name]


def always(text: str) -> Texts:
    return lambda site: [text]


def texts_of(found: Expression | Iterable[str]) -> list[str]:
    """A list stands for each of its items."""
    if isinstance(found, Expression):
        return [text for each in found.one_or_many for text in each.texts]
    return list(found)


def target_of(found: Expression | Node | None) -> Node | None:
    """The definition that a handler stands for. In `logged(show)`, that is `show`."""
    if not isinstance(found, Expression):
        return found
    for wrapped in found.arguments[::-1]:
        if wrapped.term.op == FUNCTION:
            return None
        if (inner := target_of(wrapped)) and inner.kind in CALLABLE_KINDS:
            return inner
    return next(iter(found.definitions), None)


def _methods(site: Expression, method: Texts | None) -> list[str]:
    found = texts_of(method(site)) if method else []
    return ["" if HOLE in each else each.upper() for each in found] or [""]


def last_word(name: str) -> str:
    return re.split(r"[./]", re.sub(r"\.(\*|\[\]|\(\))$", "", name))[-1]


# What a framework's names mean


class Alias(Struct, frozen=True):
    """Other spellings of a name."""

    names: str
    means: str


class Returns(Struct, frozen=True):
    """What these calls return has the members of `type`."""

    names: str
    type: str


class Chains(Struct, frozen=True):
    """These methods return their receiver, which is a `type`."""

    names: str
    type: str


class Computes(Struct, frozen=True):
    """These calls make a string, as one that fills a template does."""

    names: str
    hook: Callable[[Expression], Iterable[str]]
    is_called: bool = True  # False for an outside constant

    def matches(self, call: Expression) -> bool:
        return call.is_call == self.is_called and has_name(call, spelled(self.names))


class Injects(Struct, frozen=True):
    """The framework passes values to parameters. The hook gets a function and a name."""

    hook: Callable[[Expression, str], Iterable[Expression]]


# Types that a framework makes up. Its line in the registry must set `typed_calls`.

ANY_CALL = "*"


class Gives(Struct, frozen=True):
    """The hook says what an outside call with one of these bare names returns, or else None."""

    words: str
    hook: Callable[[Expression], Value]


class MakesMembers(Struct, frozen=True):
    """The hook gets each use of a member that is not found on a type with an outside base."""

    hook: Callable[[Expression], Value]


class KnowsMembers(Struct, frozen=True):
    """The hook gets a class and a member that it lost. True means that no base has that name."""

    hook: Callable[[Expression, Node], bool]


def has_name(site: Expression, names: Collection[str]) -> bool:
    return f"?.{site.name}" in names or not site.outside_names.isdisjoint(names)


# Rules for sites


class SiteRule(Struct, frozen=True):
    kind: KeyKind
    names: str

    def may_apply(self, site: Expression) -> bool:
        """A cheap test that comes before the site's names are worked out."""
        return True


class Provides(SiteRule, frozen=True, kw_only=True):
    key: Texts
    target: Target | None = None
    method: Texts | None = None
    # By default the receiver, or else the type around the site, whose annotations give a prefix.
    scope: Pick | None = None

    def may_apply(self, site: Expression) -> bool:
        found = self.target(site) if self.target else True
        return bool(found) and bool(self.key(site))

    def hook(self, site: Expression) -> Iterator[Provider]:
        target = target_of(self.target(site)) if self.target else None
        scope = self.scope(site) if self.scope else _default_scope(site)
        for key in texts_of(self.key(site)):
            for method in _methods(site, self.method):
                yield Provider(self.kind, key, site, target, method, scope or None)


def _default_scope(site: Expression) -> Expression:
    around = site.enclosing_type
    return site.receiver or (site.at(around) if around else site.absent)


class Prefix(SiteRule, frozen=True, kw_only=True):
    """A call makes a router or a client, or an annotation makes a type one."""

    prefix: Texts | None = None
    parent: Pick | None = None  # the router that it is a group of
    needs_mount: bool = False  # it serves nothing until it is mounted


class Mounts(SiteRule, frozen=True, kw_only=True):
    child: Pick
    prefix: Texts | None = None
    parent: Pick = receiver
    replaces: bool = False  # a prefix that is given here takes the place of the child's own

    def may_apply(self, site: Expression) -> bool:
        return bool(self.child(site))

    def hook(self, site: Expression) -> Iterator[Mount]:
        prefixes = texts_of(self.prefix(site)) if self.prefix else []
        replaces = self.replaces and bool(prefixes)
        for prefix in prefixes or [""]:
            yield Mount(self.kind, self.child(site), prefix, self.parent(site) or None, replaces)


class Consumes(SiteRule, frozen=True, kw_only=True):
    key: Texts
    method: Texts | None = None
    scope: Pick | None = None  # the client, if a Prefix can give it a base
    exemption: Callable[[Expression], Exemption | None] | None = None

    def may_apply(self, site: Expression) -> bool:
        return any(map(self.kind.accepts, texts_of(self.key(site))))

    def hook(self, site: Expression) -> Iterator[Consumer]:
        scope = self.scope(site) if self.scope else None
        exemption = self.exemption(site) if self.exemption else None
        for key in texts_of(self.key(site)):
            for method in _methods(site, self.method):
                is_known = bool(method) or self.method is None
                yield Consumer(
                    self.kind, key, site, method, scope or None, exact=is_known, exemption=exemption
                )


class _Hooked(SiteRule, frozen=True):
    def may_apply(self, site: Expression) -> bool:
        when: Callable[[Expression], object] | None = getattr(self, "when", None)
        return when is None or bool(when(site))


class ProvidesWith(_Hooked, frozen=True):
    hook: ProviderHook
    when: Callable[[Expression], object] | None = None  # see `may_apply`


class ConsumesWith(_Hooked, frozen=True):
    hook: ConsumerHook
    when: Callable[[Expression], object] | None = None
    spells_keys: bool = True  # False if a key's words may stand in no string


# Rules for classes and files


class ProvidesInSubclasses(Struct, frozen=True):
    """The hook gets each class that inherits from one of the names, directly or not."""

    kind: KeyKind
    names: str
    hook: ProviderHook


class ConsumesInSubclasses(Struct, frozen=True):
    kind: KeyKind
    names: str
    hook: ConsumerHook


class ProvidesInFiles(Struct, frozen=True):
    """The hook gets the top of each file whose path the pattern is found in."""

    kind: KeyKind
    pattern: str
    hook: ProviderHook
    serves_others: bool = False  # the targets stand in other files, which these need not name


class ConsumesInFiles(Struct, frozen=True):
    kind: KeyKind
    pattern: str
    hook: ConsumerHook
    spells_keys: bool = False  # each key is written out, so only files with its word are read


# Rules for the names in templates


class Supplied(NamedTuple):
    name: str
    source: Expression  # a definition, a value, or the top of a template


class Supplies(Struct, frozen=True, kw_only=True):
    """What the MARKUP names in some languages mean: helpers, variables, inputs and props."""

    languages: str
    sources: Callable[[Expression], list[Expression]]  # of one use
    supplied_by: Callable[[Expression], Iterable[Supplied]]  # all that one file may supply
    # Why a use may still work without the source that it had.
    exemption: Callable[[Expression, Expression], Exemption | None]
    is_required: Callable[[Expression], bool] | None = None  # whether each tag must pass a source

    def reads(self, language: str | None) -> bool:
        return language in self.languages.split()


class ProvidesInSources(Struct, frozen=True):
    """For names that come from a schema. The hook gets the top of any source."""

    kind: KeyKind
    paths: Callable[[Codebase], Iterable[str]]  # of all the files that may provide a key
    hook: ProviderHook


class ConsumesInSources(Struct, frozen=True):
    kind: KeyKind
    # Of the files that may consume a key with this word, or with "" any key.
    paths: Callable[[Codebase, str], Iterable[str]]
    hook: ConsumerHook


class ConsumesNames(Struct, frozen=True):
    """For a direct kind that has other rules too. The hook gets a use whose name is the key."""

    kind: KeyKind
    hook: ConsumerHook


ProvidingRule = (
    Provides | Mounts | ProvidesWith | ProvidesInSubclasses | ProvidesInFiles | ProvidesInSources
)
ConsumingRule = Consumes | ConsumesWith | ConsumesInSubclasses | ConsumesInFiles | ConsumesInSources
TypeRule = Gives | MakesMembers | KnowsMembers
Rule = (
    TypeRule
    | ProvidingRule
    | ConsumingRule
    | ConsumesNames
    | Prefix
    | Alias
    | Returns
    | Chains
    | Computes
    | Injects
    | Supplies
)
R = TypeVar("R")


class RuleSet:
    """The rules of all the frameworks that one family of languages uses in a codebase."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.all = list(rules)
        self.aliases = {n: r.means for r in self.of(Alias) for n in spelled(r.names)}
        returning = [*self.of(Returns), *self.of(Chains)]
        self.results = {name: rule.type for rule in returning for name in spelled(rule.names)}
        self.words = cache(self._words)
        self.injections, self.making_members = self.of(Injects), self.of(MakesMembers)
        self.at_names = self.of(ConsumesNames)
        self.giving: dict[str, list[Gives]] = {}
        for word, rule in [(word, r) for r in self.of(Gives) for word in r.words.split()]:
            self.giving.setdefault(word, []).append(rule)
        self.chained: dict[str, set[str]] = {}  # by their last word, as are the computations
        for name in [name for rule in self.of(Chains) for name in spelled(rule.names)]:
            self.chained.setdefault(last_word(name), set()).add(name)
        self.computations: dict[str, list[Computes]] = {}
        for rule in self.of(Computes):
            for word in self.words(rule.names):
                self.computations.setdefault(word, []).append(rule)
        self.providing: dict[KeyKind, list[ProvidingRule]] = {}
        self.consuming: dict[KeyKind, list[ConsumingRule]] = {}
        for rule in self.all:
            if isinstance(rule, ProvidingRule):
                self.providing.setdefault(rule.kind, []).append(rule)
            elif isinstance(rule, ConsumingRule):
                self.consuming.setdefault(rule.kind, []).append(rule)

    def of(self, wanted: type[R]) -> list[R]:
        return [rule for rule in self.all if isinstance(rule, wanted)]

    def _words(self, names: str) -> list[str]:
        """The words with which source code spells these names."""
        wanted = spelled(names)
        others = [name for name, means in self.aliases.items() if means in wanted]
        return list(dict.fromkeys(map(last_word, [*wanted, *others])))
