"""Kinds of keys, and the places that provide, mount and consume them."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from msgspec import Struct

from ...indexer.facts import KEYWORD, QUOTED, TOP, Definition, Parameter, Term
from ..answers import Confidence
from ..languages.common.exemptions import Exemption
from ..resolve.files import Node
from .arguments import Arguments, call_with
from .expressions import HOLE, Expression


class Fit(NamedTuple):
    confidence: Confidence
    closeness: int = 0  # among providers that fit as surely, the closest is meant


class KeyKind:
    """What a key is, and which provided keys a consumed one means. Here, those that equal it."""

    is_recognisable = False  # a key can be told by its looks; see `written_in`
    marks: tuple[str, ...] = ("", QUOTED, KEYWORD)  # how the words of a direct kind are posted
    is_matched_by_name = False  # so a whole key is still only likely to mean its provider
    has_arguments = False  # see `parameters` and `passed`
    has_schemas = False  # a variable in another file may say what a provider takes
    may_have_unseen_prefix = False  # see `fits_with_prefix`

    def __init__(
        self,
        name: str,
        noun: str,
        *,
        shared: bool = False,
        direct: bool = False,
        has_many: bool = False,
        pattern: str = "",
    ) -> None:
        self.name = name  # route, rpc, field, template, event or config
        self.noun = noun  # as in "the environment variable was removed"
        self.shared = shared  # it joins the repositories of a workspace
        self.direct = direct  # a consumer names a definition, so there are no providers
        self.has_many = has_many  # a consumer means all the providers of its key, and not one
        # What every consumed key matches. With one, a key is followed into the repository's own
        # wrappers, as from `api("/orders")` to the `fetch` in it.
        self.pattern = re.compile(pattern) if pattern else None

    def __repr__(self) -> str:
        return self.noun

    def accepts(self, key: str) -> bool:
        """Whether a consumed key says enough to be looked for."""
        return bool(key.strip(HOLE)) and not (self.pattern and not self.pattern.search(key))

    def is_common(self, key: str) -> bool:
        """Whether unrelated programs provide this key, as nearly all servers have a root."""
        return False

    def written_in(self, line: str) -> list[str]:
        """What looks like such a key in a line of any text."""
        return []

    def method_in(self, line: str) -> str:
        """The method with which such a line uses its keys, or "" if it does not say."""
        return ""

    def may_withdraw(self, path: str) -> bool:
        """Whether a file can take away what others provide, as a migration does."""
        return False

    def words_for(self, node: Node) -> list[str]:
        """For a direct kind: one of these stands in each file that names the definition."""
        return [node.name]

    def may_name(self, node: Node) -> bool:
        """Whether a consumer may have this definition as its target."""
        return self.direct

    def is_name_of(self, key: str, node: Node) -> bool:
        return key == node.name

    def parameters(self, provider: "Provider") -> tuple[Parameter, ...] | None:
        """What a provider takes, if consumers pass arguments and that is known."""
        return None

    def passed(self, consumer: "Consumer") -> Term | None:
        """Those arguments, as a call."""
        return call_with(*consumer.arguments) if consumer.arguments else None

    def fits_with_prefix(self, provider: "Provider", consumer: "Consumer") -> bool:
        """Whether they would fit if one of them had a prefix more."""
        return False

    def join(self, prefix: str, key: str) -> str:
        return prefix + key

    def spellings(self, provider: "Provider") -> "list[Provider]":
        """With its whole key in the usual form. There are several if a part is optional."""
        return [provider]

    def in_effect(self, providers: "list[Provider]") -> "list[Provider]":
        """Of all that a codebase has, those that count."""
        return providers

    def identity(self, provider: "Provider") -> Hashable:
        """Equal for providers that serve the same consumers."""
        return provider.method, provider.key

    def label(self, provider: "Provider") -> str:
        return f"{provider.method} {provider.key}".strip().replace(HOLE, "{?}")

    def word(self, key: str) -> str:
        """A word that stands in the source of every consumer of a provided key, or ""."""
        words = re.findall(r"[^\W\d]\w*", key)
        return words[-1] if words else ""

    def words(self, provider: "Provider") -> list[str]:
        """One of these stands in the source of each of its consumers."""
        return [self.word(provider.key)]

    def bucket(self, key: str) -> str:
        """Equal for a provided and a consumed key that fit, unless it is "" for one of them."""
        return "" if HOLE in key else self.word(key).lower()

    def fit(self, provider: "Provider", consumer: "Consumer") -> Fit | None:
        provided, wanted = provider.key, consumer.key
        if provider.method and consumer.method and provider.method != consumer.method:
            return None
        if HOLE not in provided and HOLE not in wanted:
            return Fit("exact") if provided == wanted else None
        return Fit("possible") if may_be(provided, wanted) or may_be(wanted, provided) else None


def may_be(template: str, text: str) -> bool:
    """Whether some filling of a template's holes gives the text."""
    first, *rest = template.split(HOLE)
    if not rest:
        return template == text
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in rest[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text[at:].endswith(rest[-1])


class Provider(Struct, frozen=True):
    kind: KeyKind
    key: str  # a rule gives it without the prefixes of its scope, and the table with them
    at: Expression
    target: Node | None = None  # the definition that serves it; without one, it is its own symbol
    method: str = ""  # "" for any
    scope: Expression | None = None  # the router that it is added to
    exact: bool = True  # False if the key may be another, as that of a router that is not mounted
    ignores_case: bool = False
    takes_extension: bool = False  # `/orders.json` reaches `/orders`
    is_described: bool = False  # a document says that it exists, and no code

    @property
    def label(self) -> str:
        return self.kind.label(self)


class Mount(Struct, frozen=True):
    """The keys of the scope `child` get a prefix, and then those of the scope `parent`."""

    kind: KeyKind
    child: Expression
    prefix: str = ""
    parent: Expression | None = None
    replaces: bool = False  # the child's own prefix does not count


class Consumer(Struct, frozen=True):
    kind: KeyKind
    key: str
    at: Expression
    method: str = ""  # "" if it is not known, or does not matter
    scope: Expression | None = None  # the client, which may have a prefix
    exact: bool = True  # False if this only looks like a consumer
    target: Node | None = None  # for a direct kind; None if no such definition exists
    exemption: Exemption | None = None  # why it may still work without a provider
    may_have_base: bool = False  # a prefix may be set in a way that no rule reads
    arguments: Arguments | None = None  # if they are known


class KeyNode(Node):
    """A provider as a symbol. It is in no file's facts, so it has no index of its own."""

    __slots__ = ("provider",)

    def __init__(self, provider: Provider) -> None:
        at = provider.at
        self.provider, self.file, self.index, self.memo = provider, at.file, TOP - 1, at.file.memo
        self.name, self.flags = provider.label, 0
        self.kind = "route" if provider.kind.name == "route" else "key"
        self.definition = Definition(self.name, self.kind, at.line, at.line, at.lines[-1])
