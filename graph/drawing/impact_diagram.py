"""A change's impact as a diagram, in which each arrow leads from a user to what it uses."""

from collections.abc import Iterator
from itertools import zip_longest

from ..answers import Symbol, Use
from ..impact.model import ChangedSymbol, Impact
from .diagram import Arrow, Box, Diagram, Style

_STYLES: dict[str, Style] = {"added": "added", "removed": "removed"}
Step = tuple[Box, Box | None]  # a box, and the one that it uses


def impact_diagram(impact: Impact, repo: str, most: int = 20) -> Diagram:
    """At most `most` boxes: what breaks, then changed symbols and their users in turn."""
    boxes: dict[str, Box] = {}
    arrows: dict[tuple[str, str], Arrow] = {}
    everything: set[str] = set()
    for user, used in _steps(impact, repo):
        ends = [box for box in (user, used) if box]
        everything.update(box.id for box in ends)
        if len(boxes) + sum(box.id not in boxes for box in ends) > most:
            continue
        for box in ends:
            boxes.setdefault(box.id, box)
        if used and used.id != user.id:
            is_broken = user.style == "broken"
            arrow = Arrow(user.id, used.id, "breaks" if is_broken else "", is_broken)
            arrows.setdefault((user.id, used.id), arrow)
    hidden = len(everything) - len(boxes)
    rest = "" if boxes else "The change touches no symbol"
    if hidden:
        rest = f"and {hidden:,} more"
    return Diagram(f"Impact on {repo}", list(boxes.values()), list(arrows.values()), rest)


def _steps(impact: Impact, repo: str) -> Iterator[Step]:
    def box(place: Symbol | Use, style: Style = "plain", remark: str = "") -> Box:
        path = place.path if place.repo == repo else f"[{place.repo}] {place.path}"
        label = place.symbol or "top level"
        if remark:
            label += f" ({remark})"
        return Box(f"{path}:{place.symbol}", label, path, style)

    def changed(each: ChangedSymbol) -> Box:
        remark = f"{each.change}, no test" if each.tested is False else each.change
        return box(each.symbol, _STYLES.get(each.change, "changed"), remark)

    ranked = sorted(impact.symbols, key=lambda each: -each.total_callers)
    roots = {found.id: found for found in map(changed, ranked)}
    for breakage in impact.breakages:
        key = f"{breakage.path}:{breakage.symbol}"
        cause = roots.get(key) or Box(key, breakage.symbol or "file", breakage.path, "changed")
        for use in breakage.uses:
            yield box(use, "broken"), cause
    alone: list[Step] = [(root, None) for root in roots.values()]
    users: list[Step] = [
        (box(each.symbol), roots.get((used := box(each.through)).id, used))
        for each in sorted(impact.dependents, key=lambda each: each.distance)
    ]
    for steps in zip_longest(alone, users):
        yield from filter(None, steps)
    tests = {(each.repo, each.path) for each in impact.tests}
    for each in ranked:
        for use in each.callers:
            style = "test" if (use.repo, use.path) in tests else "plain"
            yield box(use, style), changed(each)
