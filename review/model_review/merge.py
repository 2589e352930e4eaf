"""Merge the findings that describe one fault into one, which names every model that reported it.

Invariant: the more severe of two stays, and cites the places of both.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from rapidfuzz import fuzz, utils

from ..findings import DroppedFinding, Finding, ranked

_NEAR = 3  # lines
_ALIKE = 65  # of 100, between two titles


def merged(kept: Finding, other: Finding) -> Finding:
    lenses = dict.fromkeys([*kept.also_from, other.lens, *other.also_from])
    models = list(dict.fromkeys([*kept.models, *other.models]))
    return replace(
        kept,
        evidence=list(dict.fromkeys([*kept.evidence, *other.evidence])),
        models=models,
        also_from=[lens for lens in lenses if lens and lens != kept.lens],
        rule=kept.rule or other.rule,
    )


def across_passes(passes: Sequence[list[Finding]]) -> list[Finding | DroppedFinding]:
    """Two findings of the same pass are never merged, so that the verifier rules on each."""
    pass_of = {id(finding): number for number, each in enumerate(passes) for finding in each}
    kept: list[tuple[Finding, set[int]]] = []  # each with the passes that reported it
    dropped = []
    for finding in ranked(finding for each in passes for finding in each):
        number = pass_of[id(finding)]
        for at, (first, numbers) in enumerate(kept):
            if number not in numbers and _same_fault(first, finding):
                confidence = max(first.confidence, finding.confidence)
                joint = replace(merged(first, finding), confidence=confidence)
                kept[at] = joint, numbers | {number}
                dropped.append(DroppedFinding.of(finding, "duplicate", first.id))
                break
        else:
            kept.append((finding, {number}))
    return [*(finding for finding, _ in kept), *dropped]


def without_repeats(
    findings: list[Finding], shown: list[Finding]
) -> list[Finding | DroppedFinding]:
    """One finding for each identity, and none that only repeats what the graph has `shown`."""
    broken = {(at.side, at.path, at.line) for each in shown for at in (each, *each.evidence)}
    kept: dict[str, Finding] = {}
    dropped = []
    for finding in ranked(findings):
        if first := kept.get(finding.id):
            kept[finding.id] = merged(first, finding)
        elif (
            (finding.side, finding.path, finding.line) not in broken
            or finding.category != "compatibility"
            or finding.severity == "P0"
        ):
            kept[finding.id] = finding
            continue
        dropped.append(DroppedFinding.of(finding, "duplicate", first.id if first else ""))
    return [*kept.values(), *dropped]


def _same_fault(one: Finding, other: Finding) -> bool:
    if one.id == other.id:
        return True
    near = (one.path, one.side) == (other.path, other.side) and abs(one.line - other.line) <= _NEAR
    alike = fuzz.token_sort_ratio(one.title, other.title, processor=utils.default_process)
    return near and alike >= _ALIKE
