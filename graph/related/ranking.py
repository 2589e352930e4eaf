"""Add up the leads to each line, and order the places so that no one reason crowds out the rest.

The weights of the leads were set with `python -m benchmarks reach`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...indexer.git.diff import FileDiff
from ..checks.comparison import Comparison
from ..impact.co_changes import ever_changed_together
from ..impact.model import Impact
from . import by_graph, by_text
from .model import Lead, Place
from .texts import NearbyTexts, is_worth_showing

_LEAST_SCORE = 0.02
_REPEATED_REASON = 0.8  # each further place with one reason counts for this much of the last
_NOT_CODE = 0.4
_ALREADY_EDITED = 0.6  # The author had this file open, and so is less likely to have missed a line.
_ALWAYS_TOGETHER = 2  # added to the factor of a file that always changes with a changed one
_STRONG, _AROUND_STRONG = 0.5, 3  # from this score on, this many lines on each side are shown


def related_places(change: Comparison, impact: Impact, quotable: Sequence[FileDiff]) -> list[Place]:
    """The likeliest first. Reasons quote only `quotable`: the change's diffs, redacted."""
    used = list(by_graph.used_definitions(change))
    edits = by_text.edited_lines(quotable)
    wanted = {phrase for edit in edits for phrase in edit.phrases}
    wanted |= {(pair.node.name,) for pair in change.pairs}
    wanted |= {(node.name,) for node, *_ in used}
    if not wanted:
        return []
    texts = NearbyTexts(change.head, change.edits, wanted)
    repo = change.head.repository.name
    by_line: dict[tuple[str, int], list[Lead]] = defaultdict(list)
    leads = (
        *by_text.other_uses(edits, texts),
        *by_text.lookalikes(edits, texts),
        *by_graph.definitions(used, texts),
        *by_graph.field_users(change),
        *by_graph.counterparts(change, texts),
        *by_graph.callers(impact, repo),
        *by_graph.likely_callers(change, texts),
        *by_graph.second_hop(impact, repo),
    )
    for lead in leads:
        if not ((edit := change.edits.get(lead.path)) and lead.line in edit.added):
            by_line[lead.path, lead.line].append(lead)
    factors = _file_factors(change, {path for path, _ in by_line})
    places = [_place(leads, factors[path], change) for (path, _), leads in by_line.items()]
    return _varied(places)


def _file_factors(change: Comparison, paths: set[str]) -> dict[str, float]:
    together: dict[str, float] = defaultdict(float)
    for each in ever_changed_together(change.base, change.diffs):
        together[each.path] = max(together[each.path], each.together / (each.commits + 2))

    def factor(path: str) -> float:
        if not is_worth_showing(path):
            return 0
        if path in change.edits:
            return _ALREADY_EDITED
        by_format = 1 if change.head.snapshot.language(path) else _NOT_CODE
        return by_format * (1 + _ALWAYS_TOGETHER * together[path])

    return {path: factor(path) for path in paths}


def _place(leads: list[Lead], factor: float, change: Comparison) -> Place:
    leads.sort(key=lambda lead: lead.weight, reverse=True)
    strongest_of_kind = {lead.kind: lead.weight for lead in reversed(leads)}
    score, best = factor * sum(strongest_of_kind.values()), leads[0]
    around = _AROUND_STRONG if score >= _STRONG else 1
    if not change.head.snapshot.language(best.path):
        around = 0  # The next line of a configuration is unrelated, and may be a password.
    neighbours = tuple(range(max(best.line - around, 1), best.line + around + 1))
    lines = next((lead.lines for lead in leads if lead.lines), neighbours)
    origins = frozenset(lead.origin for lead in leads)
    return Place(best.path, best.line, lines, score, best.reason, origins)


def _varied(places: list[Place]) -> list[Place]:
    met = Counter[str]()
    scores: dict[Place, float] = {}
    for place in sorted(places, key=lambda place: (-place.score, place.path, place.line)):
        scores[place] = place.score * _REPEATED_REASON ** met[place.reason]
        met[place.reason] += 1
    ranked = sorted(scores, key=lambda place: -scores[place])
    return [place for place in ranked if scores[place] >= _LEAST_SCORE]
