"""The keys that one file consumes, with the definitions that they lead to."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..bindings.model import KeyKind
from ..resolve.files import File, Node
from .bound import bindings_of, matches, site_of, symbol_of
from .uses import Site


class KeyUse(NamedTuple):
    site: Site
    target: Node
    kind: str  # such as route, rpc or template
    label: str  # the key, as answers name it


def key_uses(file: File, kinds: Iterable[KeyKind] | None = None) -> Iterator[KeyUse]:
    """Of these kinds, or else of all."""
    home = bindings_of(file.rules.codebase)
    for kind in home.consumed_kinds if kinds is None else kinds:
        for consumer in home.consumers_in(file, kind):
            if consumer.target:
                site = site_of(consumer, "exact" if consumer.exact else "inferred")
                yield KeyUse(site, consumer.target, kind.name, consumer.key)
            elif not kind.direct:
                for _, provider, confidence in matches(consumer):
                    used = provider.target or symbol_of(provider)
                    yield KeyUse(site_of(consumer, confidence), used, kind.name, provider.label)
