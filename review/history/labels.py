"""The names F1, F2… by which a person points at the findings of a run.

Invariant: a finding that was published has the number that it has on the pull request, and no
other finding is given that number.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from ..findings import Finding
from ..report import Review
from .database import HistoryError
from .store import History, review_lists


def labels(history: History, run: int, findings: Iterable[Finding]) -> dict[str, str]:
    """By id. Those that were not published follow, in the order given."""
    published = dict(
        history.database.rows(
            "SELECT identity, number FROM runs AS this "
            "JOIN runs ON runs.repo = this.repo AND runs.pull = this.pull "
            "AND runs.remote = this.remote JOIN findings ON run = runs.id "
            "WHERE this.id = ? AND number NOT NULL ORDER BY runs.id = this.id, runs.id",
            [run],
        )
    )
    free = count(max(published.values(), default=0) + 1)
    ids = dict.fromkeys(finding.id for finding in findings)
    return {each: f"F{published.get(each) or next(free)}" for each in ids}


def saved_labels(run: int, review: Review) -> dict[str, str]:
    """For printing a review, which goes on without them if the history fails."""
    if findings := [each for listed in review_lists(review).values() for each in listed]:
        with suppress(HistoryError), History() as history:
            return labels(history, run, findings)
    return {}
