"""What we have published on a pull request, read from our markers there.

A round is one review on the forge, whose marker holds all that follows from it. Posting that review
is the one step that counts; replies and the summary can be derived again by any run, anywhere.

Invariant: of two reviews that claim one round, the forge's lower id is the round.
"""

import base64
import json
import zlib
from itertools import takewhile
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.json_text import to_json
from ..findings import Finding
from ..forge.model import Comment, Forge, Thread
from ..forge.pulls import PullRequest
from .commands import WriteAccess, last_commands

State = Literal["open", "fixed", "dismissed", "reopened"]

_LARGEST = 2_000_000  # bytes that a marker may unpack to


class Round(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored on forges, so every later release must read it: add fields only with defaults."""

    number: int
    attempt: str  # random; it ties the line comments to this review
    digest: str  # of what was asked to be published
    commit: str
    fingerprint: str
    outcome: str
    stale: bool = False  # forced onto an older commit than the round before it
    findings: dict[int, Finding] = {}  # the new ones, abridged, by their number
    moved: dict[int, Finding] = {}  # earlier findings that are now in another file
    held: list[int] = []  # earlier findings that were seen to stand
    fixed: dict[int, str] = {}  # earlier findings that are gone, with the reply to each
    summary: str = ""

    @property
    def marker(self) -> str:
        return f"round {base64.b64encode(zlib.compress(to_json(self).encode(), 9)).decode()}"

    def finding_marker(self, number: int) -> str:
        return f"finding {self.number} {self.attempt} {number}"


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
        self._rounds: dict[int, Round] = {}
        for comment in ours:
            found = _round(comment)
            if found and self._rounds.setdefault(found.number, found) is not found:
                self.duplicate_reviews.append(comment)
        self.rounds = [self._rounds[number] for number in sorted(self._rounds)]
        self.threads = threads
        self.write_access = WriteAccess(forge)
        inline = (each for thread in threads for each in thread.comments)
        self.commands = last_commands([*conversation, *inline], self.write_access)
        self.findings = self._findings()

    @classmethod
    def read(cls, forge: Forge, pull: PullRequest, every_thread: bool = False) -> "PostingRecord":
        """`every_thread` gives them though we posted none, and with their reactions.

        Reviews are read first, so that the threads of each are there.
        """
        conversation = forge.conversation(pull)
        wanted = every_thread or any(each.marker.startswith("round") for each in conversation)
        return cls(forge, pull, conversation, forge.threads(pull, every_thread) if wanted else [])

    @property
    def latest(self) -> Round | None:
        """The round that the summary shows."""
        return next((each for each in reversed(self.rounds) if not each.stale), None)

    def rounds_of(self, commit: str) -> list[Round]:
        """Since the pull request last came to that commit."""
        current = (each for each in reversed(self.rounds) if not each.stale)
        return list(takewhile(lambda each: each.commit == commit, current))

    def is_repeat(self, comment: Comment) -> bool:
        """Whether it is a line comment of a review that came second."""
        match comment.marker.split():
            case ["finding", number, attempt, _] if number.isdecimal():
                first = self._rounds.get(int(number))
                return first is not None and first.attempt != attempt
        return False

    def _findings(self) -> list[PublishedFinding]:
        opened = {thread.comments[0].marker: thread for thread in self.threads}
        said = [each for thread in self.threads for each in thread.comments if each.marker]
        said.sort(key=lambda each: each.id)
        answers = {number: text for each in self.rounds for number, text in each.fixed.items()}
        commits = {n: each.commit for each in self.rounds for n in (*each.findings, *each.held)}
        moved = {number: now for each in self.rounds for number, now in each.moved.items()}
        found = []
        for posted in self.rounds:
            for number, first in posted.findings.items():
                finding = moved.get(number, first)
                thread, answer = opened.get(posted.finding_marker(number)), answers.get(number, "")
                replies = [e for e in said if e.marker in (f"fixed {number}", f"resolved {number}")]
                resolved = bool(thread and thread.resolved)
                settled = thread and resolved and self._may_settle(thread.resolved_by)
                state: State = "fixed" if answer else "dismissed" if settled else "open"
                if not resolved and any(each.marker.startswith("resolved") for each in replies):
                    state = "reopened"
                conceded = any(each.marker.startswith(f"conceded {number} ") for each in said)
                command = self.commands.get(number)
                if state != "fixed" and (command.action != "select" if command else conceded):
                    state = "dismissed"
                found.append(
                    PublishedFinding(
                        number, finding, state, commits[number], thread, answer, replies
                    )
                )
        return found

    def _may_settle(self, login: str) -> bool:
        """Besides writers, a forge lets the author resolve threads, and that may be anyone."""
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
