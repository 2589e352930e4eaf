"""The only sender of an event has another key now, and its listener waits for the old one."""

from collections.abc import Iterator

from ..bindings.events import NO_ERROR
from ..bindings.expressions import HOLE
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.table import Bindings
from ..queries.bound import consumers_near, matches, site_of
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import FilePair

_WHY = "No listener has the new key, and nothing sends the old one, so the listener never runs."
_FIX = "Give the listener the new key too, or keep sending the old one."


def senders_of(listener: Provider, bindings: Bindings) -> list[Consumer]:
    """All that may reach it, outside the tests."""
    near = consumers_near(bindings, listener)
    return [each for each in near if not each.at.file.is_test and listener.kind.fit(listener, each)]


def renamed_by_sender(
    edits: list[FilePair], kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[BrokenUse]:
    if kind.name != "event" or not kind.has_many:
        return
    for edit in edits:
        for old, new in _rewritten(edit, kind, base, head):
            had = {m.provider.key for m in base.matches(old) if m.confidence == "exact"}
            for listener in head.providers(kind) if had and not matches(new) else ():
                if listener.key in had and not senders_of(listener, head):
                    cause = f"`{new.key}` is sent in the place of `{old.key}`"
                    title = f"{cause}, which a listener still waits for"
                    place = EditPlace(new.at.file, new.at.line)
                    problem = Problem("removed", old.key, title, _WHY, _FIX, place, cause)
                    yield BrokenUse(problem, site_of(Consumer(kind, listener.key, listener.at)))


def _with_other_keys(senders: list[Consumer], others: list[Consumer]) -> list[Consumer]:
    taken = {other.key for other in others}
    return [each for each in senders if each.key not in taken]


def _rewritten(
    edit: FilePair, kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[tuple[Consumer, Consumer]]:
    """A file's one sender that went, with the one that came."""
    if not edit.old or not edit.new or edit.new.is_test or not edit.removed:
        return
    before = [each for each in base.consumers_in(edit.old, kind) if each.at.line in edit.removed]
    after = [each for each in head.consumers_in(edit.new, kind) if each.at.line in edit.added]
    went, came = _with_other_keys(before, after), _with_other_keys(after, before)
    if len({each.key for each in went}) != 1 or len({each.key for each in came}) != 1:
        return
    owners = {each.at.owner and each.at.owner.qualified for each in (went[0], came[0])}
    if len(owners) == 1 and came[0].exemption in NO_ERROR and HOLE not in came[0].key:
        yield went[0], came[0]
