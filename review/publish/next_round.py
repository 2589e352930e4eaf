"""What the rounds already published on a pull request mean for its next review.

Invariant: a published finding counts until it is fixed or resolved, even in a run that is skipped.
Otherwise running a CI job again would turn it green.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from ...indexer.base.events import Listener
from ..files import fingerprint
from ..findings import ranked
from ..forge.registry import forge_of
from ..pipeline import ReviewSession, build_review
from ..report import ModelResult, Review, verdict
from .matching import match_published
from .progress import live, show_failure
from .record import PostingRecord, unconfirmed_ids
from .settings import PublishSettings
from .status import CommitStatus
from .sync import sync_pull


class NextRound:
    def __init__(self, session: ReviewSession, listener: Listener, writes: bool) -> None:
        """With `writes` it also shows progress, and finishes what a killed run left undone."""
        pull = session.inputs.change.pull
        assert pull, "the request names a pull request"
        self._pull, self._forge = pull, forge_of(pull)
        self._listener, self._writes = listener, writes
        self._settings = session.config.section(PublishSettings).publishing
        self._fingerprint = fingerprint(session.inputs.files)
        self._has_model = not session.models.empty
        self._status = CommitStatus(self._forge, pull, session.config, listener)
        self._record = PostingRecord.read(self._forge, pull)

    @property
    def is_closed(self) -> bool:
        return not self._pull.open

    def already_reviewed(self) -> str:
        """Why no model need read this diff. Empty if one must."""
        # By the diff, not the commit: another target gives one commit another diff.
        for each in self._record.rounds_on_diff(self._fingerprint):
            if each.outcome == "partial" and self._has_model:
                break
            if each.outcome == "graph-only" and self._has_model:
                continue
            if each.commit == self._pull.head_commit:
                return f"Commit {each.commit[:10]} is already reviewed."
            return f"The diff is the same as in {each.commit[:10]}, which is already reviewed."
        return ""

    def checks_only(self, session: ReviewSession, reason: str, hint: str) -> Review:
        """A graph-only review if the checks found or cleared something, and otherwise a skip."""
        note = f"{reason} Only the graph checks ran again."
        review = build_review(session, ModelResult("graph-only", notes=[note]))
        known = match_published(review.findings, review, self._record)
        has_new_findings = any(each.id not in known for each in review.findings)
        review = self.rechecked(review, session, self._listener, ask_model=False)
        published = self._record.latest.unconfirmed if self._record.latest else []
        has_new_doubts = not set(unconfirmed_ids(review)).issubset(published)
        if has_new_findings or has_new_doubts or any(each.fixed for each in review.rechecks):
            return review
        return self.skipped(session, f"{reason} {hint}")

    def skipped(self, session: ReviewSession, reason: str) -> Review:
        if self._writes and self._record.rounds:
            self._record = sync_pull(self._forge, self._pull, self._record, self._listener)
        still_open = ranked(each.finding for each in self._record.findings if each.is_open)
        review = replace(
            build_review(session, ModelResult("skipped")),
            outcome="skipped",
            verdict=verdict("skipped", still_open),
            score=None,
            notes=[reason.strip()],
            findings=still_open,
        )
        self.show_status(review)
        return review

    def show_status(self, review: Review) -> None:
        """For a run that posts nothing. Its commit needs a status too, or could not be merged."""
        if self._writes and not self.is_closed:
            self._status.show_result(review, self._record)

    @contextmanager
    def progress(self) -> Iterator[Listener]:
        """A listener for the review. After an error, the summary says that it did not finish."""
        try:
            if self._writes and self._settings.progress and self._has_model:
                self._status.show_running()
                with live(self._forge, self._pull, self._listener) as listener:
                    yield listener
            else:
                yield self._listener
        except BaseException:
            self.show_failure()
            raise

    def show_failure(self) -> None:
        if self._writes:
            show_failure(self._forge, self._pull)
            self._status.show_failure(self._has_model)

    def rechecked(
        self, review: Review, session: ReviewSession, listener: Listener, ask_model: bool = True
    ) -> Review:
        """With the rulings on published findings, and with those that are still open."""
        if self._settings.recheck and self._record.findings:
            from .recheck import rechecked  # loads pydantic

            review = rechecked(review, session, self._record, listener, ask_model)
        listed = [*review.findings, *review.worth_checking, *review.debt, *review.improvements]
        settled = {each.number for each in match_published(listed, review, self._record).values()}
        settled |= {each.number for each in review.rechecks if each.fixed}
        still_open = [
            replace(each.finding, carried=True)
            for each in self._record.findings
            if each.is_open and each.number not in settled
        ]
        return review.with_findings(ranked([*review.findings, *still_open]))
