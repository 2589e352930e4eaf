"""Post a review.

Invariant: the record and the head are read again before each attempt to post, and the record
after it. Nothing approves or blocks unless the caller passes that event.
"""

import time
from collections.abc import Collection, Sequence
from itertools import takewhile

from ...indexer.base.errors import UsageError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.json_text import to_json
from ..findings import Finding, digest
from ..forge import api
from ..forge.errors import ForgeError, ForgeRateLimited, Refused, Unavailable
from ..forge.model import Forge, ReviewEvent
from ..forge.pulls import PullRequest
from ..forge.registry import forge_of
from ..report import Review
from .compose import Draft, PublishRequest, compose
from .lock import pull_lock
from .matching import match_published
from .model import ALREADY_POSTED, HeadMoved, Publication
from .record import PostingRecord, Round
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
        why = " ".join(review.notes[:1]) if review.outcome == "skipped" else "The review failed."
        return Publication("skipped", why)
    findings = review.findings if selected is None else selected
    findings = [each for each in findings if each.id not in dismissed]
    content = to_json([review, findings, event])
    request, forge = PublishRequest(review, findings, event, digest([content])), forge_of(pull)
    poster = _Poster(forge, pull, request, selected is not None, again or force, force, listener)
    if dry_run:
        draft = poster.draft(PostingRecord.read(forge, pull))
        if isinstance(draft, str):
            return Publication("skipped", draft)
        return Publication("dry run", post=draft.post)
    posting = Event("publish", f"Posting on {forge.repo}#{pull.number}")
    with pull_lock(forge, pull.number, listener):
        listener(posting)
        try:
            result, record = poster.post()
            record = sync_pull(forge, pull, record, listener)
        finally:
            listener(posting._replace(finished=True))
    url = record.summaries[0].url if record.summaries else pull.url
    numbers = {
        name: each.number for name, each in match_published(findings, review, record).items()
    }
    if isinstance(result, str):
        return Publication("skipped", result, url, numbers)
    return Publication("posted", "", url, numbers, result.post)


class _Poster:
    def __init__(
        self,
        forge: Forge,
        pull: PullRequest,
        request: PublishRequest,
        chosen: bool,
        again: bool,
        force: bool,
        listener: Listener,
    ) -> None:
        self._forge, self._pull, self._request, self._listener = forge, pull, request, listener
        self._chosen, self._again, self._force = chosen, again, force
        self._on_lines = True

    def post(self) -> tuple[Draft | str, PostingRecord]:
        """What landed, or why nothing had to, and the record that shows it."""
        sent: dict[str, Draft] = {}
        accepted = 0  # the round that the forge last said it took
        failures, waited = 0, 0.0
        failure = ForgeError(f"Other runs keep posting on {self._pull.url}. Try again later.")
        for attempt in range(_ATTEMPTS + 1):
            record, wait = PostingRecord.read(self._forge, self._pull), api.WAITS[min(attempt, 2)]
            if landed := [sent[each.attempt] for each in record.rounds if each.attempt in sent]:
                return landed[0], record
            if attempt == _ATTEMPTS:
                break
            if accepted > max((each.number for each in record.rounds), default=0):
                failure = Unavailable("The review was accepted, but is not listed. Run this again.")
                time.sleep(wait)
                continue
            if isinstance(draft := self.draft(record), str):
                return draft, record
            sent[draft.round.attempt] = draft
            try:
                self._send(draft)
                accepted = draft.round.number
            except Refused as error:
                if "pending review" in str(error):
                    raise Refused(
                        "The token's account has a pending review. Submit or discard it at "
                        f"{self._pull.url}, and publish again."
                    ) from None
                if not draft.comments or "own pull" in str(error):
                    raise
                self._without_lines(error)
            except Unavailable as error:
                failure, waited = error, waited + error.seconds
                if waited > api.LONGEST_WAIT:
                    raise
                failures += not isinstance(error, ForgeRateLimited)
                if draft.comments and failures == _FAILURES_WITH_LINES:
                    self._without_lines(error)
                time.sleep(max(error.seconds, wait))
        raise failure

    def draft(self, record: PostingRecord) -> Draft | str:
        """The next round, or why there is none."""
        request, commit = self._request, self._request.review.change.head.commit
        now = self._forge.pull(self._pull.number)
        moved = now.head_commit != commit
        if moved:
            rounds = record.rounds[::-1]
        else:  # Since the commit last had this diff: another target gives it another.
            same_diff = request.review.fingerprint
            rounds = list(takewhile(lambda e: e.fingerprint == same_diff, record.rounds_of(commit)))
        # An approval that was followed by something else can be given again.
        if any(
            e.digest == request.digest
            for e in (rounds if request.event == "comment" else rounds[:1])
        ):
            return ALREADY_POSTED
        if (state := self._overtaken(now)) and not self._force:
            raise HeadMoved(
                f"The review of {commit[:10]} is not posted: the pull request {state}. "
                "Review it again, or post this run with `revgraph publish ID --force`."
            )
        draft = compose(
            request, record, now.head_commit, self._on_lines, self._forge.has_suggestions
        )
        repeats = rounds and rounds[0].fingerprint == request.review.fingerprint
        insists = self._again or request.event != "comment"
        if repeats and not insists and not self._adds_to(rounds[0], draft.round):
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
            return bool(new.findings or new.fixed)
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
        how = f" To close {left} there, comment `/revgraph {left} rejected: WHY`." * bool(left)
        return f"All that is selected is on the pull request already.{how}"

    def _send(self, draft: Draft) -> None:
        post = draft.post
        self._forge.post_review(self._pull, post.commit, post.event, draft.body, draft.comments)

    def _without_lines(self, error: ForgeError) -> None:
        """For one line that it cannot place, GitHub refuses a whole review and Gitea fails."""
        self._on_lines = False
        cause = str(error).removesuffix(" Try again later.")
        message = f"{cause} The findings go into the summary instead."
        self._listener(Event("anchors", message, finished=True, warning=True))
