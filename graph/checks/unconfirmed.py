"""The uses of a removed definition that are shown to be neither broken nor fine."""

from collections.abc import Iterable

from ..queries.uses import Site
from ..resolve import sites


def unresolved(remaining: Iterable[Site]) -> list[Site]:
    """Those that lead to no definition in head."""
    return [
        site
        for site in remaining
        if sites.resolve(site.file, site.term, guess=False).certainty != "exact"
    ]
