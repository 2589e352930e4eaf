"""Which findings of a review were posted before, though reworded or moved.

Invariant: an earlier finding stands for at most one of today's, and hides a graver one only if
that is the same kind of fault in the same code.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from rapidfuzz import fuzz, utils

from ...indexer.base.text import squeezed
from ...indexer.git.diff import FileDiff
from ..findings import Finding
from ..report import Review
from .record import PostingRecord, PublishedFinding

_ALIKE = 60  # of 100, between two titles


def match_published(
    findings: Sequence[Finding], review: Review, record: PostingRecord
) -> dict[str, PublishedFinding]:
    """By the id of today's finding. One that was fixed and has come back is new."""
    by_id, in_file = {each.id: [each] for each in findings}, defaultdict(list)
    for each in findings:
        in_file[each.path].append(each)
    diffs = review.trail.diffs if review.trail else []
    changed = {"new": {e.path: e for e in diffs}, "old": {e.old_path: e for e in diffs}}
    pairs = []
    for then in (each for each in record.findings if each.state != "fixed"):
        old = then.finding
        gone = bool(review.trail) and _left_its_file(old, changed[old.side].get(old.path))
        pairs += [
            (strength, -abs(now.line - old.line), now.id, then)
            for now in chain(by_id.get(old.id, ()), findings if gone else in_file[old.path])
            if (strength := _likeness(now, old))
        ]
    found: dict[str, PublishedFinding] = {}
    taken: set[int] = set()
    for _, _, name, then in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if name not in found and then.number not in taken:
            found[name] = then
            taken.add(then.number)
    return found


def alike(title: str, other: str, least: int = _ALIKE) -> bool:
    return fuzz.token_set_ratio(title, other, processor=utils.default_process) >= least


def _likeness(now: Finding, then: Finding) -> int:
    """0 for different faults."""
    if now.id == then.id:
        return 4
    if now.origin != then.origin:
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


def _left_its_file(finding: Finding, diff: FileDiff | None) -> bool:
    """Whether its line was part of the change, and no longer is under that path."""
    start, lines = squeezed(finding.code.removesuffix("…")), diff.numbered() if diff else ()
    return finding.in_diff and not any(squeezed(line.text).startswith(start) for line in lines)
