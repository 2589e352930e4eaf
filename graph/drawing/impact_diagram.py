"""A change's impact as a diagram, in which each arrow leads from a user to what it uses.

Invariant: the boxes come in the order of their importance, so any first few make a whole picture.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from ...indexer.base.text import plural
from ...indexer.facts import CALLABLE_KINDS
from ..answers import Symbol, Use
from ..impact.model import ChangedSymbol, Impact
from ..impact.summary import by_risk
from ..paths import is_test
from .diagram import Arrow, Box, Diagram, Style

_STYLES: dict[str, Style] = {"added": "added", "removed": "removed"}
_RISKY = ("removed", "signature")
_FIRST_USERS = 3
_FIRST_WITHOUT_USERS = 4  # removals and new signatures that go before edits with users
Step = tuple[Box, Box | None]  # a box, and the one that it uses


def impact_diagram(impact: Impact, repo: str, most: int = 20) -> Diagram:
    boxes: dict[str, Box] = {}
    arrows: dict[tuple[str, str], Arrow] = {}
    everything: set[str] = set()
    broken = [
        (place_box(use, repo, "broken"), f"{each.path}:{each.symbol}")
        for each in impact.breakages
        for use in each.uses
    ]
    breaking = {(user.id, cause) for user, cause in broken}
    marked = {user.id: user for user, _ in broken}
    marked |= {box.id: box for box in (changed_box(each, repo) for each in impact.symbols)}
    for user, used in _steps(impact, repo):
        ends = {box.id: marked.get(box.id, box) for box in (used, user) if box}
        everything.update(ends)
        if len(boxes) + len(ends.keys() - boxes.keys()) > most:
            continue
        for box in ends.values():
            boxes.setdefault(box.id, box)
        if used and used.id != user.id:
            is_broken = (user.id, used.id) in breaking
            arrow = Arrow(user.id, used.id, "breaks" if is_broken else "", is_broken)
            arrows.setdefault((user.id, used.id), arrow)
    hidden = len(everything) - len(boxes)
    rest = "" if boxes else "The change touches no symbol"
    if hidden:
        rest = f"and {hidden:,} more"
    return Diagram(f"Impact on {repo}", list(boxes.values()), list(arrows.values()), rest)


def ranked_changes(impact: Impact) -> list[ChangedSymbol]:
    """What can break a use comes first. Tests, and what went with its class, come last."""
    removed = {(s.symbol.path, s.symbol.symbol) for s in impact.symbols if s.change == "removed"}

    def rank(each: ChangedSymbol) -> tuple[bool, bool, bool]:
        outer = (each.symbol.path, each.symbol.symbol.rpartition(".")[0])
        went_along = outer in removed and not each.callers
        return went_along, is_test(each.symbol.path), each.change not in _RISKY

    return sorted(by_risk(impact.symbols), key=rank)


def tested_state(each: ChangedSymbol) -> Literal["tested", "untested", "not known", ""]:
    """Empty for what no test need reach."""
    if each.tested is not None:
        return "tested" if each.tested else "untested"
    runs = each.symbol.kind in CALLABLE_KINDS and each.change != "removed"
    return "not known" if runs and not is_test(each.symbol.path) else ""


def place_box(place: Symbol | Use, repo: str, style: Style = "plain") -> Box:
    path = place.path if place.repo == repo else f"[{place.repo}] {place.path}"
    if style == "plain" and is_test(place.path):
        style = "test"
    return Box(f"{path}:{place.symbol}", place.symbol or "top level", path, style)


def changed_box(each: ChangedSymbol, repo: str) -> Box:
    box = place_box(each.symbol, repo, _STYLES.get(each.change, "changed"))
    notes = []
    if each.total_callers:
        notes.append(("at least " if each.more_callers else "") + plural(each.total_callers, "use"))
    if each.total_possible:
        notes.append(f"{each.total_possible:,} possible")
    if state := tested_state(each):
        notes.append("tests not known" if state == "not known" else state)
    box.label += f" ({each.change})"
    box.note = ", ".join(notes)
    return box


def _steps(impact: Impact, repo: str) -> Iterator[Step]:
    """Each change that matters with one user, then further users in turn, then the rest."""
    changes = _changes_that_matter(impact, repo)
    for change, users in changes:
        yield (users[0], change) if users else (change, None)
    for turn in range(1, _FIRST_USERS):
        yield from [(users[turn], change) for change, users in changes if turn < len(users)]
    yield from _further_steps(impact, repo)
    yield from [(user, change) for change, users in changes for user in users[_FIRST_USERS:]]


def _changes_that_matter(impact: Impact, repo: str) -> list[tuple[Box, list[Box]]]:
    """Each with its users, the broken ones first."""
    changes, users = dict[str, Box](), defaultdict[str, dict[str, Box]](dict)
    for breakage in impact.breakages:
        key = f"{breakage.path}:{breakage.symbol}"
        changes[key] = Box(key, breakage.symbol or "file", breakage.path, "changed")
        for box in (place_box(use, repo) for use in breakage.uses):
            users[key][box.id] = box
    ranked = ranked_changes(impact)
    unused = [each for each in ranked if each.change in _RISKY and not each.callers]
    for each in ranked:
        change = changed_box(each, repo)
        if each.callers or each in unused[:_FIRST_WITHOUT_USERS]:
            changes[change.id] = change
        for box in (place_box(use, repo) for use in each.callers):
            users[change.id].setdefault(box.id, box)
    return [(change, list(users[key].values())) for key, change in changes.items()]


def _further_steps(impact: Impact, repo: str) -> Iterator[Step]:
    """Changes without a user, and dependents, in turn. Functions come before other definitions."""
    changes = sorted(
        ranked_changes(impact), key=lambda each: each.symbol.kind not in CALLABLE_KINDS
    )
    alone: list[Step] = [(changed_box(each, repo), None) for each in changes]
    dependents: list[Step] = [
        (place_box(each.symbol, repo), place_box(each.through, repo))
        for each in sorted(impact.dependents, key=lambda each: each.distance)
    ]
    for steps in zip_longest(alone, dependents):
        yield from filter(None, steps)
