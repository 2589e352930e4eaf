"""Which findings of a review were posted before, though reworded or moved.

Invariant: an earlier finding stands for at most one of today's, and hides a graver one only if
that is the same kind of fault in the same code.
"""

from collections.abc import Sequence

from rapidfuzz import fuzz, utils

from ...indexer.base.text import squeezed
from ..findings import Finding
from ..report import Review
from .record import Published, Record

_ALIKE = 60  # of 100, between two titles


def matched(findings: Sequence[Finding], review: Review, record: Record) -> dict[str, Published]:
    """By the id of today's finding. One that was fixed and has come back is new."""
    earlier = [each for each in record.findings if each.state != "fixed"]
    pairs = [
        (strength, -abs(finding.line - then.finding.line), finding.id, then)
        for then in earlier
        for gone in [_left_its_file(then.finding, review)]
        for finding in findings
        if (strength := _likeness(finding, then.finding, gone))
    ]
    found: dict[str, Published] = {}
    for _, _, name, then in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if name not in found and all(then is not taken for taken in found.values()):
            found[name] = then
    return found


def alike(title: str, other: str, least: int = _ALIKE) -> bool:
    return fuzz.token_set_ratio(title, other, processor=utils.default_process) >= least


def _likeness(now: Finding, then: Finding, gone: bool) -> int:
    """0 for different faults."""
    if now.id == then.id:
        return 4
    if now.origin != then.origin or not (now.path == then.path or gone):
        return 0
    if now.origin == "graph":
        return 3 * ((now.rule, now.title) == (then.rule, then.title))
    code, kind = squeezed(now.code) == squeezed(then.code), now.category == then.category
    symbol = now.symbol == then.symbol
    titles = alike(now.title, then.title)
    if code and kind and (symbol or titles):
        return 3
    if now.severity < then.severity or (now.category == "security") > kind:
        return 0
    if code and symbol:
        return 2
    return int(now.path == then.path and symbol and titles)


def _left_its_file(finding: Finding, review: Review) -> bool:
    """Whether its line was part of the change, and no longer is under that path."""
    if not finding.in_diff or not review.trail:
        return False
    start = squeezed(finding.code.removesuffix("…"))
    return not any(
        squeezed(line.text).startswith(start)
        for diff in review.trail.diffs
        if finding.path == (diff.path if finding.side == "new" else diff.old_path)
        for line in diff.numbered()
    )
