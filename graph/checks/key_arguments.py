"""A provider takes other arguments now, and a consumer of its key still passes the old ones."""

from collections.abc import Iterator

from ...indexer.facts import Parameter
from ..bindings.model import KeyKind, Provider
from ..bindings.table import Bindings
from ..queries.bound import consumers_near, matches, site_of
from ..resolve.overloads import misfit
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import Comparison
from .exemptions import INFERRED_USE

_FIX = "Update these uses, or keep the old parameters working."


def changed_parameters(
    change: Comparison, kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[BrokenUse]:
    if not kind.has_arguments:
        return
    for edit in change.edits.values():
        if not edit.old or not edit.new:
            continue
        earlier = {
            kind.identity(each): kind.parameters(each)
            for each in base.provided_in(edit.old, kind)
            if isinstance(each, Provider)
        }
        for provider in head.provided_in(edit.new, kind):
            if isinstance(provider, Provider):
                yield from _left_behind(head, provider, earlier.get(kind.identity(provider)))


def _left_behind(
    head: Bindings, provider: Provider, before: tuple[Parameter, ...] | None
) -> Iterator[BrokenUse]:
    kind = provider.kind
    after = kind.parameters(provider)
    if before is None or after is None or _shape(before) == _shape(after):
        return
    for consumer in consumers_near(head, provider):
        call = kind.passed(consumer) if kind.fit(provider, consumer) else None
        if call is None or misfit(call, before) or not (reason := misfit(call, after)):
            continue
        for match in matches(consumer):
            if match.provider.at == provider.at and match.confidence != "possible":
                site = site_of(consumer)
                cause = f"The {kind.noun} `{provider.label}` takes other arguments"
                why = f"Its use at {site.file.path}:{site.line} {reason}."
                line = provider.target.definition.line if provider.target else provider.at.line
                place = EditPlace(provider.at.file, line)
                title = f"{cause} than its uses pass"
                problem = Problem("signature", provider.label, title, why, _FIX, place, cause)
                yield BrokenUse(
                    problem, site, None if match.confidence == "exact" else INFERRED_USE
                )


def _shape(parameters: tuple[Parameter, ...]) -> list[tuple[str, int]]:
    return [(each.name, each.flags) for each in parameters]
