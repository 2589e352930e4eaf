"""Which findings count, which are only listed, and which go.

Invariant: every finding ends in exactly one of these lists, and no P0 goes for low confidence.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from ..findings import DroppedFinding, Finding, ranked
from ..settings import ReviewOptions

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
    """`quiet` names the lenses that never block."""
    result = FindingLists([], [], [], [], [])
    cut = options.min_confidence
    for each in ranked(_pinned(finding, options) for finding in findings):
        old = each.scope == "repository" and options.debt != "count"
        minor = {each.lens, *each.also_from} <= set(quiet)
        minor = minor or (each.category == "improvement" and each.severity == "P2")
        alone = models >= _QUORUM and len(each.models) == 1 and each.confirmation is None
        grave = each.severity == "P0" and not (old or minor)
        if is_off(each, options):
            result.dropped.append(DroppedFinding.of(each, "category off"))
        elif old and options.debt == "off":
            result.dropped.append(DroppedFinding.of(each, "debt"))
        elif each.confidence < cut or (alone and not (grave or old or minor)):
            if not grave and (each.confidence < cut - WORTH_CHECKING or old or minor):
                result.dropped.append(DroppedFinding.of(each, "under the cut"))
            elif grave or len(result.worth_checking) < MAX_WORTH_CHECKING:
                result.worth_checking.append(each)
            else:
                result.dropped.append(DroppedFinding.of(each, "too many"))
        elif old:
            result.debt.append(each)
        elif not minor:
            close = each.origin == "model" and cut > 0 and each.confidence <= cut + CLOSE
            result.findings.append(replace(each, close_to_cut=close))
        elif len(result.improvements) < MAX_IMPROVEMENTS:
            result.improvements.append(each)
        else:
            result.dropped.append(DroppedFinding.of(each, "too many"))
    return result


def _pinned(finding: Finding, options: ReviewOptions) -> Finding:
    severity = options.categories.get(finding.category, "off")
    return finding if severity == "off" else replace(finding, severity=severity)
