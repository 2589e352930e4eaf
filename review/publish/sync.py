"""Bring a pull request in line with its posting record: the summary, replies and duplicates.

Invariant: each step is derived from what the forge shows. So any run can finish what a killed one
began, and two runs at once end with the same result.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ...indexer.base.events import Event, Listener
from ..forge.errors import (
    ForgeError,
    ForgeRateLimited,
    NotFound,
    PermissionDenied,
    Refused,
    Unavailable,
)
from ..forge.model import Comment, Forge, Thread, marked
from ..forge.pulls import PullRequest
from ..forge.retries import with_retries
from .record import PostingRecord, PublishedFinding

_READINGS = 5  # two to write, one to resolve, and two for what a rival run writes meanwhile
_FAILURES = 3  # Gitea may fail on one line for good, which must not fail every later run


def sync_pull(
    forge: Forge, pull: PullRequest, record: PostingRecord, listener: Listener
) -> PostingRecord:
    """`record` must have been read just now. Gives the record as it is afterwards."""
    synchroniser = _Synchroniser(forge, pull, record, listener)
    for _ in range(_READINGS):
        if not with_retries(synchroniser.step):
            break
    return synchroniser.record


def show_summary(forge: Forge, pull: PullRequest, record: PostingRecord, status: str = "") -> bool:
    """Post or update the summary, below a `status` line if given. Says whether it wrote."""
    latest = record.latest
    body = "\n\n".join(filter(None, [status, latest.summary if latest else ""]))
    marker = f"summary {latest.attempt}" if latest and not status else "summary"
    if not body:
        return False
    if not record.summaries:
        forge.post_comment(pull, marked(marker, body))
        return True
    first, *repeats = record.summaries
    for each in repeats:
        forge.withdraw(pull, each)
    outdated = first.marker != marker or bool(status and first.body != body)
    if outdated:
        forge.edit(pull, first, marked(marker, body))
    return outdated or bool(repeats)


class _Synchroniser:
    def __init__(
        self, forge: Forge, pull: PullRequest, record: PostingRecord, listener: Listener
    ) -> None:
        self._forge, self._pull, self._listener = forge, pull, listener
        self.record, self._fresh = record, True
        self._can_resolve = self._can_finish = True
        self._answered: set[int] = set()
        self._given_up: set[int] = set()
        self._summarised = False
        self._failures = 0

    def step(self) -> bool:
        """Whether it wrote anything, in which case the result is to be read back."""
        if not self._fresh:
            self.record = PostingRecord.read(self._forge, self._pull)
        record, self._fresh = self.record, False
        wrote = self._withdraw_repeats() | self._finish_reviews()
        if record.summaries or not self._summarised:  # A new one may not be listed yet.
            wrote |= show_summary(self._forge, self._pull, record)
            self._summarised = True
        fixed = [
            (each, each.thread)
            for each in record.findings
            if each.state == "fixed" and each.thread and each.number not in self._given_up
        ]
        for each, thread in fixed:
            if each.replies and not each.replies[0].marker.startswith("resolved"):
                with self._or_give_up([each.number]):
                    self._resolve(each, thread, each.replies[0])
        return self._reply(fixed) or wrote

    def _finish_reviews(self) -> bool:
        due = self.record.unfinished if self._can_finish else []
        try:
            for review in due:
                self._forge.finish_review(self._pull, review)
        except (PermissionDenied, NotFound, Refused, Unavailable) as error:
            if self._should_retry(error):
                raise
            self._can_finish = False
            self._warn(f"Some line comments are left for the next run to post. {error}")
        return bool(due)

    def _withdraw_repeats(self) -> bool:
        """Delete what a racing run posted twice, unless a person has answered it."""
        record = self.record
        gone, kept = [], set()
        for thread in record.threads:
            answered = not all(each.marker for each in thread.comments)
            for each in thread.comments:
                if record.is_repeat(each) and not answered:
                    gone.append(each)
                else:
                    kept.add(each.review)
        gone += [each for each in record.duplicate_reviews if each.id not in kept]
        gone += [each for finding in record.findings for each in finding.replies[1:]]
        for each in gone:
            self._forge.withdraw(self._pull, each)
        return bool(gone)

    def _reply(self, fixed: list[tuple[PublishedFinding, Thread]]) -> bool:
        due = {
            each.number: (thread, marked(f"fixed {each.number}", each.answer))
            for each, thread in fixed
            if not (each.replies or thread.resolved or each.number in self._answered)
        }
        with self._or_give_up(list(due)):
            self._forge.reply_to_all(self._pull, list(due.values()))
            self._answered |= due.keys()
        return bool(due)

    def _resolve(self, fixed: PublishedFinding, thread: Thread, reply: Comment) -> None:
        """Our reply's marker then says `resolved`, so a thread that is open later was reopened."""
        if not thread.resolved and self._can_resolve:
            try:
                self._can_resolve = self._forge.resolve(self._pull, thread)
            except PermissionDenied as error:
                self._can_resolve = False
                self._warn(f"The threads of fixed findings stay open. {error}")
        if thread.resolved or self._can_resolve:
            self._forge.edit(self._pull, reply, marked(f"resolved {fixed.number}", fixed.answer))

    @contextmanager
    def _or_give_up(self, numbers: list[int]) -> Iterator[None]:
        try:
            yield
        except (PermissionDenied, NotFound, Refused, Unavailable) as error:
            if self._should_retry(error):
                raise
            self._given_up.update(numbers)
            names = ", ".join(f"F{number}" for number in numbers)
            self._warn(f"Fixed, but left open on the pull request: {names}. {error}")

    def _should_retry(self, error: ForgeError) -> bool:
        if not isinstance(error, Unavailable):
            return False
        self._failures += 1
        return isinstance(error, ForgeRateLimited) or self._failures < _FAILURES

    def _warn(self, message: str) -> None:
        self._listener(Event(f"sync {message}", message, finished=True, warning=True))
