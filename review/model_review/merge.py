"""Merge the findings that describe one fault into one, which names every model that reported it.

Invariant: the more severe of two stays, and cites the places of both.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from rapidfuzz import fuzz, utils

from ..findings import DroppedFinding, Evidence, Finding, digest, ranked, titles_alike
from .suggestions import without_suggestion

_NEAR = 3  # lines
_ALIKE = 65  # of 100, between two titles


def merged(kept: Finding, other: Finding, repo: str) -> Finding:
    lenses = dict.fromkeys([*kept.also_from, other.lens, *other.also_from])
    models = list(dict.fromkeys([*kept.models, *other.models]))
    anchor = Evidence(repo, other.path, other.line, other.side, other.code)
    places = [*kept.also_at, *([] if _is_near(anchor, kept) else [anchor]), *other.also_at]
    also_at = [at for at in dict.fromkeys(places) if _place(at) != _place(kept)]
    return replace(
        kept,
        evidence=list(dict.fromkeys([*also_at, *kept.evidence, *other.evidence])),
        also_at=also_at,
        depends_on=kept.depends_on or other.depends_on,
        models=models,
        also_from=[lens for lens in lenses if lens and lens != kept.lens],
        rule=kept.rule or other.rule,
    )


def told_apart(passes: Sequence[list[Finding]]) -> list[list[Finding]]:
    """One line can hold two faults of a category. The second gets an id of its own."""
    first_titles: dict[str, str] = {}

    def identified(finding: Finding) -> Finding:
        if titles_alike(first_titles.setdefault(finding.id, finding.title), finding.title):
            return finding
        return replace(finding, id=digest([finding.id, finding.title])[: len(finding.id)])

    return [[identified(finding) for finding in ranked(each)] for each in passes]


def across_passes(passes: Sequence[list[Finding]], repo: str) -> list[Finding | DroppedFinding]:
    """Two findings of the same pass are never merged, so that the verifier rules on each."""
    pass_of = {id(finding): number for number, each in enumerate(passes) for finding in each}
    kept: list[tuple[Finding, set[int]]] = []  # each with the passes that reported it
    dropped = []
    for finding in ranked(finding for each in passes for finding in each):
        number = pass_of[id(finding)]
        for at, (first, numbers) in enumerate(kept):
            if number not in numbers and _same_fault(first, finding):
                confidence = max(first.confidence, finding.confidence)
                joint = replace(merged(first, finding, repo), confidence=confidence)
                kept[at] = joint, numbers | {number}
                dropped.append(DroppedFinding.of(finding, "duplicate", first.id))
                break
        else:
            kept.append((finding, {number}))
    return [*(finding for finding, _ in kept), *dropped]


def without_repeats(
    findings: list[Finding], shown: list[Finding], repo: str
) -> list[Finding | DroppedFinding]:
    """One finding for each identity, and none that only repeats what the graph has `shown`."""
    broken = [at for each in shown for at in (each, *each.evidence)]
    kept: dict[str, Finding] = {}
    dropped = []
    for finding in ranked(findings):
        if first := kept.get(finding.id):
            kept[finding.id] = merged(first, finding, repo)
        elif not _repeats_graph(finding, broken):
            kept[finding.id] = finding
            continue
        dropped.append(DroppedFinding.of(finding, "duplicate", first.id if first else ""))
    return [*kept.values(), *dropped]


def _repeats_graph(finding: Finding, broken: list[Finding | Evidence]) -> bool:
    """One that cites a file which the graph's findings do not is about another break."""
    return (
        finding.category == "compatibility"
        and finding.severity != "P0"
        and _place(finding) in map(_place, broken)
        and {at.path for at in finding.evidence} <= {at.path for at in broken}
    )


def _place(at: Finding | Evidence) -> tuple[str, str, int]:
    return at.side, at.path, at.line


def _same_fault(one: Finding, other: Finding) -> bool:
    if one.id == other.id:
        return True
    # Each pass puts a cause that spans two parts of the change on its own end, and cites the other.
    is_mutual = _cites(one, other) and _cites(other, one)
    alike = fuzz.token_sort_ratio(one.title, other.title, processor=utils.default_process)
    shares_place = any(_is_near(a, b) for a in (one, *one.also_at) for b in (other, *other.also_at))
    return (shares_place or is_mutual) and alike >= _ALIKE


def _cites(one: Finding, other: Finding) -> bool:
    return any(_is_near(at, other) for at in one.evidence)


def _is_near(one: Finding | Evidence, other: Finding | Evidence) -> bool:
    return (one.path, one.side) == (other.path, other.side) and abs(one.line - other.line) <= _NEAR


def with_links_checked(findings: list[Finding]) -> list[Finding]:
    """Forget a prerequisite that was dropped, and a suggestion that is only a part of the fix."""
    ids, checked = {finding.id for finding in findings}, []
    for finding in findings:
        if finding.depends_on and finding.depends_on.id not in ids - {finding.id}:
            finding = replace(finding, depends_on=None)
        if finding.suggestion and (finding.also_at or finding.depends_on):
            finding = without_suggestion(finding, "the fix needs edits in other places too")
        checked.append(finding)
    return checked
