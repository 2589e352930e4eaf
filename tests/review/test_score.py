from types import SimpleNamespace

import pytest

from revgraph.review.report import score, verdict


@pytest.mark.parametrize(
    ("outcome", "severities", "expected"),
    [
        ("complete", "", (5, "clean")),
        ("complete", "P2 P2", (4, "comments")),
        ("complete", "P1 P2", (3, "blocking")),
        ("complete", "P1 P1", (2, "blocking")),
        ("complete", "P0 P1 P1", (1, "blocking")),
        ("complete", "P0 P0", (0, "blocking")),
        ("partial", "", (5, "incomplete")),
        ("partial", "P2", (4, "comments")),
        ("graph-only", "", (None, "incomplete")),
        ("graph-only", "P1", (None, "blocking")),
        ("skipped", "", (None, "incomplete")),
        ("failed", "", (None, "incomplete")),
    ],
)
def test_score_and_verdict(outcome, severities, expected):
    findings = [SimpleNamespace(severity=severity) for severity in severities.split()]
    assert (score(outcome, findings), verdict(outcome, findings)) == expected
