"""Which findings of a review were posted before, though they are reworded or have moved.

Invariant: a published finding matches at most one new finding. It matches a more severe one only
if both have the same category and the same code.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer.base.text import squeezed
from ...indexer.git.diff import FileDiff
from ..findings import Finding, titles_alike
from ..report import Review
from .record import PostingRecord, PublishedFinding


class _Pair(NamedTuple):
    likeness: int
    distance: int  # lines
    new_id: str
    published: PublishedFinding


def match_published(
    findings: Sequence[Finding], review: Review, record: PostingRecord
) -> dict[str, PublishedFinding]:
    """By the id of the new finding. A finding that was fixed and has come back counts as new."""
    by_id = {each.id: each for each in findings}
    by_path = defaultdict(list)
    for each in findings:
        by_path[each.path].append(each)
    diffs = review.trail.diffs if review.trail else []
    changed = {"new": {e.path: e for e in diffs}, "old": {e.old_path: e for e in diffs}}
    pairs = []
    for published in record.findings:
        if published.state == "fixed":
            continue
        old = published.finding
        has_moved = review.trail and _left_its_file(old, changed[old.side].get(old.path))
        candidates = [by_id[old.id]] if old.id in by_id else []
        candidates += findings if has_moved else by_path[old.path]
        for new in candidates:
            if likeness := _likeness(new, old):
                pairs.append(_Pair(likeness, abs(new.line - old.line), new.id, published))
    found: dict[str, PublishedFinding] = {}
    taken: set[int] = set()
    for pair in sorted(pairs, key=lambda pair: (-pair.likeness, pair.distance)):
        if pair.new_id not in found and pair.published.number not in taken:
            found[pair.new_id] = pair.published
            taken.add(pair.published.number)
    return found


def _likeness(new: Finding, old: Finding) -> int:
    """From 0, for different faults, to 4."""
    if new.id == old.id:
        return 4
    if new.origin != old.origin:
        return 0
    if new.origin == "graph":
        return 3 if (new.rule, new.title) == (old.rule, old.title) else 0
    same_code = squeezed(new.code) == squeezed(old.code)
    same_category = new.category == old.category
    same_symbol = new.symbol == old.symbol
    similar_title = titles_alike(new.title, old.title)
    if same_code and same_category and (same_symbol or similar_title):
        return 3
    is_more_severe = new.severity < old.severity
    if is_more_severe or (new.category == "security" and not same_category):
        return 0
    if same_code and same_symbol:
        return 2
    return 1 if new.path == old.path and same_symbol and similar_title else 0


def _left_its_file(finding: Finding, diff: FileDiff | None) -> bool:
    """Whether its line was part of the change, and no longer is under that path."""
    start, lines = squeezed(finding.code.removesuffix("…")), diff.numbered() if diff else ()
    return finding.in_diff and not any(squeezed(line.text).startswith(start) for line in lines)
