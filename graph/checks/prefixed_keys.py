"""A key was removed, and a consumer may have reached it through a prefix that no rule sees.

A gateway may strip `/shop` from `/shop/orders`, and a middleware may put `/en` before `/orders`.
"""

from collections.abc import Iterator

from ..bindings.model import Consumer, Provider
from ..bindings.table import Bindings
from ..bindings.written import written
from ..languages.common.exemptions import Exemption
from ..queries.bound import consumers_near, matches

UNSEEN_PREFIX = Exemption(
    "unseen-prefix", "this URL may have reached it, if a gateway or a base URL changes the prefix"
)


def behind_a_prefix(lost: Provider, base: Bindings, head: Bindings) -> Iterator[Consumer]:
    kind = lost.kind
    if not kind.may_have_unseen_prefix:
        return
    for consumer in [*consumers_near(head, lost), *written(head, kind, kind.word(lost.key))]:
        if consumer.at.file.path == lost.at.file.path:  # No gateway stands between those.
            continue
        if not kind.fits_with_prefix(lost, consumer) or _is_answered(consumer):
            continue
        old = set(map(kind.identity, base.providers(kind)))
        new = [each for each in head.providers(kind) if kind.identity(each) not in old]
        if not any(kind.fits_with_prefix(each, consumer) for each in new):
            yield consumer


def _is_answered(consumer: Consumer) -> bool:
    """A provider without a word, such as `/{locale}`, fits too much to show that."""
    kind = consumer.kind
    return any(
        (fit := kind.fit(provider, consumer)) and fit.confidence == "exact"
        for _, provider, _ in matches(consumer)
        if kind.word(provider.key)
    )
