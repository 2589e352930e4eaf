"""What is published on a pull request, read from the hidden markers in our comments there.

A round is one review on the forge. Its marker holds everything that follows from it, so posting
that review is the only step that counts: any run can derive the replies and the summary again.

Invariant: if two reviews claim one round, the one with the lower id on the forge is the round.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.json_text import to_json
from ..findings import Finding, digest
from ..forge.model import Comment, Forge, Thread
from ..forge.pulls import PullRequest
from ..report import Review
from .commands import WriteAccess, last_commands

State = Literal["open", "fixed", "dismissed", "reopened"]

_LARGEST = 2_000_000  # bytes that a marker may unpack to
_MOST_UNCONFIRMED = 1000  # ids in a marker


class Round(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored on forges, so every later release must read it: add fields only with defaults."""

    number: int
    attempt: str  # random; it ties the line comments to this review
    digest: str  # of what was asked to be published
    commit: str
    fingerprint: str
    outcome: str
    fell_short: bool = False  # as `Review.fell_short`
    base: str = ""  # the commit that holds the lines of the old side
    stale: bool = False  # forced onto an older commit than the round before it
    findings: dict[int, Finding] = {}  # the new ones, abridged, by their number
    moved: dict[int, Finding] = {}  # earlier findings that now have another file or severity
    held: list[int] = []  # earlier findings that were seen to stand
    fixed: dict[int, str] = {}  # earlier findings that are gone, with the reply to each
    summary: str = ""
    unconfirmed: list[str] = []  # see `unconfirmed_ids`

    @property
    def marker(self) -> str:
        return f"round {base64.b64encode(zlib.compress(to_json(self).encode(), 9)).decode()}"

    def finding_marker(self, number: int) -> str:
        return f"finding {self.number} {self.attempt} {number}"


def unconfirmed_ids(review: Review) -> list[str]:
    """A hash for each file with an unconfirmed use of a symbol. It stays when the lines move."""
    ids = {digest([use.repo, use.path, use.symbol])[:8] for use in review.unconfirmed}
    return sorted(ids)[:_MOST_UNCONFIRMED]


class PublishedFinding(NamedTuple):
    number: int
    finding: Finding  # as it was first posted, or last moved
    state: State
    commit: str  # at which it was last seen to stand
    thread: Thread | None
    answer: str  # what is to be replied, once it is fixed
    replies: list[Comment]  # ours that say so: one, unless two runs raced

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "reopened")


class PostingRecord:
    def __init__(
        self, forge: Forge, pull: PullRequest, conversation: list[Comment], threads: list[Thread]
    ) -> None:
        self._pull = pull
        ours = sorted((each for each in conversation if each.marker), key=lambda each: each.id)
        self.summaries = [each for each in ours if each.marker.startswith("summary")]
        self.duplicate_reviews: list[Comment] = []  # reviews that came second for their round
        self.unfinished: list[Comment] = []
        self._rounds: dict[int, Round] = {}
        for comment in ours:
            found = _round(comment)
            if found and self._rounds.setdefault(found.number, found) is not found:
                self.duplicate_reviews.append(comment)
            elif found and comment.unfinished:
                self.unfinished.append(comment)
        self.rounds = [self._rounds[number] for number in sorted(self._rounds)]
        self.threads = threads
        # Two runs that finish one review can both post a line comment. The first one counts.
        self._thread_of = {each.comments[0].marker: each for each in reversed(threads)}
        self.write_access = WriteAccess(forge)
        inline = (each for thread in threads for each in thread.comments)
        self.commands = last_commands([*conversation, *inline], self.write_access)
        self.findings = self._findings()

    @classmethod
    def read(cls, forge: Forge, pull: PullRequest, every_thread: bool = False) -> "PostingRecord":
        """With `every_thread`, threads and their reactions are read even if we posted none.

        Reviews are read before threads, so that no review is seen without its threads.
        """
        conversation = forge.conversation(pull)
        wanted = every_thread or any(each.marker.startswith("round") for each in conversation)
        return cls(forge, pull, conversation, forge.threads(pull, every_thread) if wanted else [])

    @property
    def latest(self) -> Round | None:
        """The round that the summary shows."""
        return next(self._newest_first(), None)

    def rounds_of(self, commit: str) -> list[Round]:
        """The rounds on that commit since it last became the head, the newest first."""
        return list(takewhile(lambda each: each.commit == commit, self._newest_first()))

    def rounds_on_diff(self, fingerprint: str) -> list[Round]:
        """The rounds since the pull request last got that diff, the newest first."""
        return list(takewhile(lambda each: each.fingerprint == fingerprint, self._newest_first()))

    def _newest_first(self) -> Iterator[Round]:
        return (each for each in reversed(self.rounds) if not each.stale)

    def round_with(self, finding: int) -> Round:
        """The round in whose commit the lines of that finding are counted."""
        return next(e for e in reversed(self.rounds) if finding in e.findings or finding in e.moved)

    def is_repeat(self, comment: Comment) -> bool:
        """Whether it is a line comment of a review that came second, or a second copy of one."""
        match comment.marker.split():
            case ["finding", number, attempt, _] if number.isdecimal():
                first = self._rounds.get(int(number))
                original = self._thread_of.get(comment.marker)
                is_copy = original is not None and original.comments[0].id != comment.id
                return is_copy or (first is not None and first.attempt != attempt)
        return False

    def _findings(self) -> list[PublishedFinding]:
        ours = [each for thread in self.threads for each in thread.comments if each.marker]
        ours.sort(key=lambda each: each.id)
        answers: dict[int, str] = {}
        commits: dict[int, str] = {}
        moved: dict[int, Finding] = {}
        for posted in self.rounds:
            answers |= posted.fixed
            commits |= dict.fromkeys((*posted.findings, *posted.held), posted.commit)
            moved |= posted.moved
        found = []
        for posted in self.rounds:
            for number, first in posted.findings.items():
                markers = (f"fixed {number}", f"resolved {number}")
                published = PublishedFinding(
                    number=number,
                    finding=moved.get(number, first),
                    state="open",
                    commit=commits[number],
                    thread=self._thread_of.get(posted.finding_marker(number)),
                    answer=answers.get(number, ""),
                    replies=[each for each in ours if each.marker in markers],
                )
                conceded = any(each.marker.startswith(f"conceded {number} ") for each in ours)
                found.append(published._replace(state=self._state(published, conceded)))
        return found

    def _state(self, finding: PublishedFinding, conceded: bool) -> State:
        """`conceded` says that we withdrew it in an answer to a question."""
        thread = finding.thread
        is_resolved = thread is not None and thread.resolved
        we_resolved_it = any(each.marker.startswith("resolved") for each in finding.replies)
        is_reopened = we_resolved_it and not is_resolved
        if finding.answer and not is_reopened:
            return "fixed"
        command = self.commands.get(finding.number)
        is_rejected = command.action != "select" if command else conceded
        if is_rejected:
            return "dismissed"
        if is_reopened:
            return "reopened"
        if thread and is_resolved and self._is_dismissed(thread):
            return "dismissed"
        return "open"

    def _is_dismissed(self, resolved: Thread) -> bool:
        """Besides writers, a forge lets the author resolve threads, and that may be anyone."""
        if resolved.resolved_by_push:
            return False
        login = resolved.resolved_by
        return login != self._pull.author or self._pull.insider or login in self.write_access


def _round(comment: Comment) -> Round | None:
    kind, _, payload = comment.marker.partition(" ")
    if (comment.kind, kind) != ("review", "round"):
        return None
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(payload), _LARGEST)
        return msgspec.convert(json.loads(data), Round, str_keys=True)
    except (ValueError, zlib.error):  # Someone edited it by hand.
        return None
