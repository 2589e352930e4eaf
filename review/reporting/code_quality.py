"""A review as GitLab's Code Quality report.

Invariant: a review that fell short has an entry that says so, as an empty report reads as clean.
"""

from collections import Counter

from ..findings import Finding, digest
from ..report import Review
from . import wording
from .sarif import Json, place_in_head, rule_of

_SEVERITIES = {"P0": "blocker", "P1": "critical", "P2": "minor"}


def to_code_quality(review: Review) -> list[Json]:
    entries, seen = [], Counter[str]()
    for finding in review.findings:
        seen[finding.id] += 1  # GitLab keeps one entry for each fingerprint.
        entries.append(_entry(finding, digest([finding.id, str(seen[finding.id])]), review))
    if review.fell_short:
        path = review.files[0].path if review.files else "."
        entries.append(
            {
                "check_name": "incomplete-review",
                "description": wording.incomplete(review),
                "fingerprint": digest(["incomplete", review.change.head.commit]),
                "severity": "major",
                "location": {"path": path, "lines": {"begin": 1}},
            }
        )
    return entries


def _entry(finding: Finding, fingerprint: str, review: Review) -> Json:
    path, line = place_in_head(finding, review)
    text = [f"{finding.title.rstrip('.')}.", finding.why]
    return {
        "check_name": rule_of(finding),
        "description": " ".join([*text, *wording.fix_remarks(finding, review.change.repo)]),
        "fingerprint": fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": path, "lines": {"begin": line}},
    }
