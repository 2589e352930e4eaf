"""Which findings count, which are only listed, and which are dropped.

Invariant: every finding ends in exactly one list, and no P0 is dropped for low confidence.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from .findings import DroppedFinding, DropReason, Finding, ranked
from .settings import ReviewOptions

CLOSE = 10  # points above the cut: another run may well rate it below
WORTH_CHECKING = 20  # points below the cut
MAX_WORTH_CHECKING = 5
MAX_IMPROVEMENTS = 2
_QUORUM = 3  # from this many models on, an unverified finding of just one of them is in doubt


class FindingLists(NamedTuple):
    findings: list[Finding]
    worth_checking: list[Finding]
    debt: list[Finding]
    improvements: list[Finding]
    dropped: list[DroppedFinding]


def is_off(finding: Finding, options: ReviewOptions) -> bool:
    return options.categories.get(finding.category) == "off"


def apply_thresholds(
    findings: Iterable[Finding], options: ReviewOptions, quiet: Collection[str], models: int = 1
) -> FindingLists:
    """`quiet` names the lenses that never block, and `models` says how many models reviewed."""
    result = FindingLists([], [], [], [], [])
    cut = options.min_confidence
    for each in ranked(_pinned(finding, options) for finding in findings):
        placement = _placement(each, options, quiet, models)
        if placement == "counts":
            is_close = each.origin == "model" and cut > 0 and each.confidence <= cut + CLOSE
            result.findings.append(replace(each, close_to_cut=is_close))
        elif placement == "old":
            result.debt.append(each)
        elif placement == "doubtful":
            if each.severity == "P0" or len(result.worth_checking) < MAX_WORTH_CHECKING:
                result.worth_checking.append(each)
            else:
                result.dropped.append(DroppedFinding.of(each, "too many"))
        elif placement == "minor":
            if len(result.improvements) < MAX_IMPROVEMENTS:
                result.improvements.append(each)
            else:
                result.dropped.append(DroppedFinding.of(each, "too many"))
        else:
            result.dropped.append(DroppedFinding.of(each, placement))
    return result


def _placement(
    finding: Finding, options: ReviewOptions, quiet: Collection[str], models: int
) -> Literal["counts", "old", "doubtful", "minor"] | DropReason:
    is_old = finding.scope == "repository" and options.debt != "count"
    cut = options.min_confidence
    if is_off(finding, options):
        return "category off"
    if is_old and options.debt == "off":
        return "debt"
    if is_old or _is_minor(finding, quiet):
        if finding.confidence < cut:
            return "under the cut"
        return "old" if is_old else "minor"
    if finding.severity == "P0":
        return "doubtful" if finding.confidence < cut else "counts"
    if finding.confidence < cut - WORTH_CHECKING:
        return "under the cut"
    is_alone = models >= _QUORUM and len(finding.models) == 1 and finding.confirmation is None
    return "doubtful" if finding.confidence < cut or is_alone else "counts"


def _is_minor(finding: Finding, quiet: Collection[str]) -> bool:
    if finding.category == "improvement" and finding.severity == "P2":
        return True
    return {finding.lens, *finding.also_from} <= set(quiet)


def _pinned(finding: Finding, options: ReviewOptions) -> Finding:
    severity = options.categories.get(finding.category, "off")
    return finding if severity == "off" else replace(finding, severity=severity)
