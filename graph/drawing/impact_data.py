"""What the page of a change is given: a summary, a diagram, and rows that name their boxes."""

from collections import Counter
from typing import Any, NamedTuple

from ...indexer.base.text import plural
from ..impact.model import ChangedSymbol, Impact
from ..impact.summary import not_known, uses_outside
from .impact_diagram import impact_diagram, place_box, ranked_changes, tested_state

_MOST_BOXES = 2_000  # The page draws those that fit, and any other when its row is chosen.
_CHANGED = "Changed symbols"


class Row(NamedTuple):
    text: str
    depth: int
    place: tuple[Any, ...] | None  # it starts with a repository, a path and a line


class Report(NamedTuple):
    """As the terminal words it."""

    sections: dict[str, list[Row]]
    notes: list[str]


def impact_data(impact: Impact, repo: str, report: Report) -> dict[str, Any]:
    places = [each.symbol for each in impact.symbols]
    places += [use for each in impact.breakages for use in each.uses]
    places += [each.use for each in impact.dependents]
    boxes = {(each.repo, each.path, each.line): place_box(each, repo).id for each in places}
    changed = {each.symbol.symbol: place_box(each.symbol, repo).id for each in impact.symbols}
    for each in impact.unconfirmed:
        if each.symbol in changed:
            boxes.setdefault((each.repo, each.path, each.line), changed[each.symbol])
    sections = {
        title: [
            {"text": text, "depth": depth, "box": place and boxes.get(place[:3])}
            for text, depth, place in rows
        ]
        for title, rows in report.sections.items()
    }
    for title in sections:
        if title.startswith(_CHANGED):
            sections[title] = [_changed_row(each, repo) for each in ranked_changes(impact)]
    return {
        "summary": _summary(impact),
        "diagram": impact_diagram(impact, repo, _MOST_BOXES),
        "sections": list(sections.items()),
        "notes": report.notes,
    }


def _changed_row(each: ChangedSymbol, repo: str) -> dict[str, Any]:
    box = place_box(each.symbol, repo)
    users = [(place_box(use, repo), use.line) for use in each.callers]
    details = [each.change, f"{box.detail}:{each.symbol.line}", uses_outside(each)]
    return {
        "text": box.label,
        "detail": " · ".join(filter(None, details)),
        "state": tested_state(each),
        "box": box.id,
        "users": [
            {"text": user.label, "detail": f"{user.detail}:{line}", "depth": 1, "box": user.id}
            for user, line in users
        ],
        "moreUsers": each.total_callers - len(users),
    }


def _summary(impact: Impact) -> list[tuple[str, str]]:
    """Short phrases, each with the state that colours it."""
    found = []
    if impact.breakages:
        uses = sum(len(each.uses) for each in impact.breakages)
        affected = f", in {plural(uses, 'use')}" if uses else ""
        found.append((plural(len(impact.breakages), "break") + affected, "broken"))
    if unknown := not_known(impact.unconfirmed, impact.unanalysed, impact.unread):
        found.append((unknown, "not known"))
    if impact.is_clear:
        found.append(("No resolved use is broken", ""))
    changes = Counter(each.change for each in ranked_changes(impact))
    kinds = ", ".join(f"{count:,} {change}" for change, count in changes.items())
    found.append((f"{plural(changes.total(), 'changed symbol')}: {kinds}".rstrip(": "), ""))
    states = Counter(map(tested_state, impact.symbols))
    labels = {"tested": "tested", "untested": "untested", "not known": "not known to be tested"}
    return found + [(f"{states[s]:,} {label}", s) for s, label in labels.items() if states[s]]
