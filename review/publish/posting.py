"""Post a review on its pull request.

Invariant: the posting record and the head are read again before each attempt to post, and the
record after it. Nothing approves or blocks unless the caller passes that event.
"""

from collections.abc import Collection, Sequence
from itertools import takewhile

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.json_text import to_json
from ..findings import Finding, digest
from ..forge.errors import (
    ForgeError,
    ForgeRateLimited,
    OwnPullRequest,
    PendingReview,
    Refused,
    Unavailable,
)
from ..forge.model import Forge, ReviewEvent
from ..forge.pulls import PullRequest
from ..forge.registry import forge_of, pull_label
from ..forge.retries import LONGEST_WAIT, wait_after
from ..report import Review
from .compose import Draft, PublishRequest, compose
from .lock import pull_lock
from .matching import match_published
from .model import ALREADY_POSTED, HeadMoved, Publication
from .record import PostingRecord, Round
from .status import CommitStatus
from .sync import sync_pull

_ATTEMPTS = 5
_FAILURES_WITH_LINES = 3
_DEPTH = {"graph-only": 0, "partial": 1, "complete": 2}


def publish(
    review: Review,
    *,
    selected: Sequence[Finding] | None = None,
    dismissed: Collection[str] = (),
    event: ReviewEvent = "comment",
    again: bool = False,
    force: bool = False,
    dry_run: bool = False,
    listener: Listener = ignore,
    config: Config | None = None,
) -> Publication:
    """Post it, unless it is there already. `selected` replaces its findings.

    `dismissed` holds the ids of findings to leave out.
    `again` posts on a commit that has another review, or that was reviewed after the pull request
    closed. `force` does too, and also posts on the reviewed commit whatever has happened since.
    """
    pull = review.change.pull
    if pull is None:
        raise UsageError("Only the review of a pull request can be published. Review one.")
    if pull.as_of:
        raise UsageError("A replay is never published. Review the pull request without --head.")
    if review.outcome not in _DEPTH:
        why = next(iter(review.notes), "") if review.outcome == "skipped" else "The review failed."
        return Publication("skipped", why)
    findings = review.findings if selected is None else selected
    findings = [each for each in findings if each.id not in dismissed]
    content = to_json([review, findings, event])
    request, forge = PublishRequest(review, findings, event, digest([content])), forge_of(pull)
    poster = _Poster(
        forge,
        pull,
        request,
        listener,
        chosen=selected is not None,
        again=again or force,
        force=force,
    )
    if dry_run:
        draft = poster.draft(PostingRecord.read(forge, pull))
        if isinstance(draft, str):
            return Publication("skipped", draft)
        return Publication("dry run", post=draft.post)
    posting = Event("publish", f"Posting on {pull_label(forge.repo, pull.number, forge.url)}")
    with pull_lock(forge, pull.number, listener):
        listener(posting)
        try:
            result, record = poster.post()
            record = sync_pull(forge, pull, record, listener)
            status = CommitStatus(forge, pull, config or Config.load(), listener)
            status.show_result(review, record)
        finally:
            listener(posting._replace(finished=True))
    url = record.summaries[0].url if record.summaries else pull.url
    numbers = {
        name: each.number for name, each in match_published(findings, review, record).items()
    }
    fixed = [each.number for each in record.findings if each.state == "fixed"]
    if isinstance(result, str):
        return Publication("skipped", result, url, numbers, fixed=fixed)
    return Publication("posted", "", url, numbers, result.post, fixed)


class _Poster:
    def __init__(
        self,
        forge: Forge,
        pull: PullRequest,
        request: PublishRequest,
        listener: Listener,
        *,
        chosen: bool,
        again: bool,
        force: bool,
    ) -> None:
        """`chosen` says that triage selected the findings. `publish` explains the other two."""
        self._forge, self._pull, self._request, self._listener = forge, pull, request, listener
        self._chosen, self._again, self._force = chosen, again, force
        self._on_lines = True
        self._sent: dict[str, Draft] = {}  # by the round's `attempt`
        self._accepted_round = 0  # the last one that the forge said it stored
        self._attempts = self._server_errors = 0
        self._pause = 0.0  # seconds before the next attempt
        self._requested_wait = 0.0  # the seconds that the forge has asked for so far
        self._failure = ForgeError(f"Other runs keep posting on {pull.url}. Try again later.")

    def post(self) -> tuple[Draft | str, PostingRecord]:
        """What was posted, or why nothing had to be, and the record that shows it."""
        from tenacity import Retrying, retry_if_result

        retrying = Retrying(
            retry=retry_if_result(lambda result: result is None), wait=lambda _: self._pause
        )
        result = retrying(self._attempt)
        assert result is not None
        return result

    def _attempt(self) -> tuple[Draft | str, PostingRecord] | None:
        """Send the review unless the forge lists it already. None asks for another look."""
        record = PostingRecord.read(self._forge, self._pull)
        for each in record.rounds:
            if each.attempt in self._sent:
                return self._sent[each.attempt], record
        if self._attempts == _ATTEMPTS:
            raise self._failure
        self._attempts += 1
        self._pause = 0
        if self._accepted_round > max((each.number for each in record.rounds), default=0):
            self._failure = Unavailable(
                "The review was accepted, but is not listed. Run this again."
            )
            self._pause = wait_after(self._attempts)
            return None
        draft = self.draft(record)
        if isinstance(draft, str):
            return draft, record
        self._send(draft)
        return None

    def draft(self, record: PostingRecord) -> Draft | str:
        """The next round, or why there is none."""
        request = self._request
        commit, fingerprint = request.review.change.head.commit, request.review.fingerprint
        now = self._forge.pull(self._pull.number)
        if now.head_commit != commit:
            rounds = list(reversed(record.rounds))
        else:  # Only those with this diff: another target gives the same commit another.
            of_commit = record.rounds_of(commit)
            rounds = list(takewhile(lambda each: each.fingerprint == fingerprint, of_commit))
        # An approval that was followed by something else can be given again.
        comparable = rounds if request.event == "comment" else rounds[:1]
        if any(each.digest == request.digest for each in comparable):
            return ALREADY_POSTED
        if (state := self._overtaken(now)) and not self._force:
            raise HeadMoved(
                f"The review of {commit[:10]} is not posted: the pull request {state}. "
                "Review it again, or post this run with `revgraph publish ID --force`."
            )
        draft = compose(request, record, self._forge, now.head_commit, self._on_lines)
        is_repeat = bool(rounds) and rounds[0].fingerprint == fingerprint
        may_repeat = self._again or request.event != "comment"
        if is_repeat and not may_repeat and not self._adds_to(rounds[0], draft.round):
            return self._nothing_new(record, commit)
        return draft

    def _overtaken(self, now: PullRequest) -> str:
        """What has happened to the pull request since the review, if that outdates it."""
        if now.head_commit != self._request.review.change.head.commit:
            return f"has moved to {now.head_commit[:10]}"
        if not now.open and (self._pull.open or not self._again):
            return "is closed"
        return "has another target branch" if now.target != self._pull.target else ""

    def _adds_to(self, last: Round, new: Round) -> bool:
        """Whether a second round on the same diff is worth posting."""
        if _DEPTH[new.outcome] > _DEPTH.get(last.outcome, 0):
            return True
        if new.outcome == "graph-only":  # The checks ran again, and have another result.
            return bool(new.findings or new.fixed or set(new.unconfirmed) - set(last.unconfirmed))
        return bool(new.findings) and (self._chosen or last.outcome != "complete")

    def _nothing_new(self, record: PostingRecord, commit: str) -> str:
        """Triage chooses what is posted, and takes nothing back that already is."""
        if not self._chosen:
            return f"Commit {commit[:10]} is already reviewed."
        kept = {
            e.number
            for e in match_published(self._request.findings, self._request.review, record).values()
        }
        left = ", ".join(
            f"F{e.number}" for e in record.findings if e.is_open and e.number not in kept
        )
        message = "All that is selected is on the pull request already."
        if left:
            message += f" To close {left} there, comment `/revgraph {left} rejected: WHY`."
        return message

    def _send(self, draft: Draft) -> None:
        """Raises only the errors that another attempt cannot overcome."""
        post = draft.post
        self._sent[draft.round.attempt] = draft
        try:
            self._forge.post_review(self._pull, post.commit, post.event, draft.body, draft.comments)
            self._accepted_round = draft.round.number
        except (OwnPullRequest, PendingReview):
            raise
        except Refused as error:
            if not draft.comments:
                raise
            self._without_lines(error)
        except Unavailable as error:
            self._failure = error
            self._requested_wait += error.seconds
            if self._requested_wait > LONGEST_WAIT:
                raise
            if not isinstance(error, ForgeRateLimited):
                self._server_errors += 1
            if draft.comments and self._server_errors == _FAILURES_WITH_LINES:
                self._without_lines(error)
            self._pause = wait_after(self._attempts, error.seconds)

    def _without_lines(self, error: ForgeError) -> None:
        """For one line that it cannot place, GitHub refuses a whole review and Gitea fails."""
        self._on_lines = False
        message = f"{error.cause} The findings go into the summary instead."
        self._listener(Event("anchors", message, finished=True, warning=True))
