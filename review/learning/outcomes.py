"""What became of each published finding.

Invariant: no model is asked. A person's last decision outranks what the thread suggests, and only
someone who may write can make one.
"""

import time
from typing import NamedTuple

from ..forge.pulls import PullRequest
from ..history.feedback import FindingFate, ForgeDecision, Observation, save_observations
from ..history.records import Run
from ..history.store import History
from ..lessons.settings import Learning
from ..line_mapping import line_after
from ..publish.record import PostingRecord, PublishedFinding
from ..report import Review
from .edits import Edits

_MARGIN = 2  # lines: a missing check is added beside the line that needs it
_NEGATIVE = {"-1", "confused"}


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
        return line_after(diffs, path, line)


def save_outcomes(history: History, latest: Run, snapshot: PullSnapshot) -> None:
    observations = [_observation(each, snapshot) for each in snapshot.record.findings]
    save_observations(history, latest, observations)


def _observation(each: PublishedFinding, snapshot: PullSnapshot) -> Observation:
    seen = _seen(each, snapshot)
    negative, replied, url = False, False, snapshot.pull.url
    if each.thread:
        first, *rest = each.thread.comments
        negative, url = bool(_NEGATIVE & set(first.reactions)), first.url
        replied = any(not (e.marker or e.bot or snapshot.options.lists(e.author)) for e in rest)
    return Observation(
        number=each.number,
        finding=each.finding,
        seen=seen,
        decision=_decision(each, seen, snapshot),
        negative=negative,
        replied=replied,
        url=url,
    )


def _seen(each: PublishedFinding, snapshot: PullSnapshot) -> FindingFate:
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
    """Whether its line, or one that it cites, was edited since it was last seen to be open."""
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
    each: PublishedFinding, seen: FindingFate, snapshot: PullSnapshot
) -> ForgeDecision | None:
    if command := snapshot.record.commands.get(each.number):
        by = command.comment
        return ForgeDecision(
            command.action, command.reason, "comment", by.author, by.url, by.edited.timestamp()
        )
    # On GitHub the author of a pull request can resolve its threads, whoever that is.
    if (
        seen == "dismissed"
        and (thread := each.thread)
        and thread.resolved_by in snapshot.record.write_access
    ):
        url = thread.comments[0].url
        return ForgeDecision("dismiss", "", "thread", thread.resolved_by, url, time.time())
    return None
