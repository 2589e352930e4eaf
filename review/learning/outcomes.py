"""What became of each published finding.

Invariant: no model is asked. A person's last decision outranks what the thread suggests, and only
someone who may write can make one.
"""

import json
import sqlite3
import time
from typing import Literal, NamedTuple

from ...indexer.base.text import printable
from ..evaluation.matching import carried_over
from ..forge.pulls import PullRequest
from ..history.records import Run
from ..history.store import History, add_findings
from ..lessons.settings import Learning
from ..publish.record import PostingRecord, PublishedFinding
from ..report import Review
from .edits import Edits
from .stats import Outcome

_OF_THE_PULL = "run IN (SELECT id FROM runs WHERE repo = ? AND pull = ? AND remote = ?)"
_MARGIN = 2  # lines: a missing check is added beside the line that needs it
_NEGATIVE = {"-1", "confused"}


class _ForgeDecision(NamedTuple):
    """A decision that was made on the forge."""

    action: str
    reason: str
    source: Literal["comment", "thread"]
    author: str
    url: str
    at: float


class PullSnapshot(NamedTuple):
    """A pull request as it is now, and its reviews in the history, the oldest first."""

    pull: PullRequest
    record: PostingRecord
    edits: Edits
    reviews: list[tuple[Run, Review]]
    options: Learning

    def place(self, commit: str, side: str, path: str, line: int) -> tuple[str, int]:
        """A line of either side of that commit's diff, as a line of the commit."""
        trails = (review.trail for run, review in self.reviews if run.head == commit)
        diffs = next((each.diffs for each in trails if each and side == "old"), [])
        return carried_over(diffs, path, line)


def save_outcomes(history: History, latest: Run, snapshot: PullSnapshot) -> None:
    """A finding that another machine published is put down to the `latest` run."""
    key = (latest.repo, latest.pull, latest.remote)
    found: list[tuple[PublishedFinding, Outcome]] = [
        (e, _seen(e, snapshot)) for e in snapshot.record.findings
    ]
    said = {each.number: _decision(each, seen, snapshot) for each, seen in found}
    with history.database.writing() as connection:
        for each, seen in found:
            row = (*key, each.number)
            where = "WHERE repo = ? AND pull = ? AND remote = ? AND number = ?"
            known = connection.execute(f"SELECT run, identity FROM outcomes {where}", row)
            run, identity = known.fetchone() or (latest.id, each.finding.id)
            if identity == each.finding.id:
                add_findings(connection, run, "forge", [each.finding])
            _replace_decision(connection, run, identity, each.number, said[each.number])
            decided = connection.execute(
                f"SELECT action FROM decisions WHERE finding = ? AND {_OF_THE_PULL} AND "
                "source != 'agent' AND action != 'ask' AND coalesce(json_extract(detail, "
                "'$.number'), ?) = ? ORDER BY at DESC LIMIT 1",
                (identity, *key, each.number, each.number),
            ).fetchone()
            connection.execute(
                "INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, run, identity, seen, decided[0] if decided else "", *_marks(each, snapshot)),
            )


def _seen(each: PublishedFinding, snapshot: PullSnapshot) -> Outcome:
    if each.state == "fixed":
        return "fixed"
    pull = snapshot.pull
    # Nobody rechecks a thread that was resolved by hand, or the last push before a merge.
    if (each.state == "dismissed" or pull.merged) and _was_edited(each, snapshot):
        return "fixed"
    if each.state == "dismissed":
        return "dismissed"
    return "ignored" if pull.merged else "open"


def _was_edited(each: PublishedFinding, snapshot: PullSnapshot) -> bool:
    """Since it was last seen to stand: its own line, or one that it cites."""
    edits, head = snapshot.edits, snapshot.pull.head_commit
    posted = next(one.commit for one in snapshot.record.rounds if each.number in one.findings)
    finding, repo = each.finding, snapshot.reviews[0][1].change.repo if snapshot.reviews else ""
    for at in (finding, *(at for at in finding.evidence if at.repo == repo)):
        place = snapshot.place(posted, at.side, at.path, at.line)
        then = edits.kept(posted, each.commit, place, 0)
        if edits.changed(each.commit if then else posted, head, then or place, _MARGIN):
            return True
    return False


def _decision(
    each: PublishedFinding, seen: Outcome, snapshot: PullSnapshot
) -> _ForgeDecision | None:
    if command := snapshot.record.commands.get(each.number):
        by = command.comment
        return _ForgeDecision(
            command.action, command.reason, "comment", by.author, by.url, by.edited.timestamp()
        )
    # On GitHub the author of a pull request can resolve its threads, whoever that is.
    if (
        seen == "dismissed"
        and (thread := each.thread)
        and thread.resolved_by in snapshot.record.write_access
    ):
        url = thread.comments[0].url
        return _ForgeDecision("dismiss", "", "thread", thread.resolved_by, url, time.time())
    return None


def _replace_decision(
    connection: sqlite3.Connection,
    run: int,
    identity: str,
    number: int,
    said: _ForgeDecision | None,
) -> None:
    """An order that was deleted, or a thread that was reopened, no longer counts."""
    where = (
        "WHERE run = ? AND finding = ? AND source IN ('comment', 'thread') "
        "AND json_extract(detail, '$.number') = ?"
    )
    columns, row = "action, reason, source, author, detail", None
    if said:
        detail = json.dumps({"number": number, "url": printable(said.url)})
        row = (said.action, printable(said.reason), said.source, printable(said.author), detail)
    had = connection.execute(f"SELECT {columns} FROM decisions {where}", (run, identity, number))
    if had.fetchone() != row:
        connection.execute(f"DELETE FROM decisions {where}", (run, identity, number))
        if said and row:
            connection.execute(
                f"INSERT INTO decisions (run, finding, at, {columns}) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (run, identity, said.at, *row),
            )


def _marks(each: PublishedFinding, snapshot: PullSnapshot) -> tuple[bool, bool, str]:
    if not each.thread:
        return False, False, printable(snapshot.pull.url)
    first, *rest = each.thread.comments
    replied = any(not (e.marker or e.bot or snapshot.options.lists(e.author)) for e in rest)
    return bool(_NEGATIVE & set(first.reactions)), replied, printable(first.url)
