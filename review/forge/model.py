"""The one interface to a repository on a forge, and the values that it gives and takes.

Invariant: text from a forge is redacted, and a comment has a `marker` only if our own account
wrote it. A pull request with `as_of` shows nothing from after that moment.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from .errors import NotFound, PermissionDenied
from .pulls import PullRequest

ReviewEvent = Literal["comment", "approve", "request changes"]
CheckState = Literal["passed", "failed", "running", "skipped"]
Side = Literal["new", "old"]

MAX_ISSUES = 10
STATUS_NAME = "revgraph/review"  # branch rules name it, so it must never change
_CLOSES = r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
_RENDERED = (".md", ".markdown", ".rst", ".adoc", ".org", ".csv", ".ipynb", ".svg")


class Comment(Struct, frozen=True, kw_only=True):
    id: int
    kind: Literal["comment", "review", "inline"]
    author: str
    body: str  # without the marker
    created: datetime
    edited: datetime  # the same as `created` if it never was
    url: str
    bot: bool = False
    marker: str = ""  # our hidden first line; empty unless revgraph wrote it with our account
    event: ReviewEvent | None = None  # of a review
    review: int | None = None  # the review that an inline comment came with
    reactions: tuple[str, ...] = ()  # such as "+1", "-1", "confused"; of inline comments
    unfinished: bool = False  # a review of ours with line comments that are yet to be posted


class Thread(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    line: int  # in `commit`, or in its base on the old side; 0 for a whole file
    side: Side
    commit: str  # the head when it was opened
    comments: list[Comment]
    resolved: bool = False
    resolved_by: str = ""
    resolved_by_push: bool = False  # because its line changed, which is nobody's decision


class Issue(Struct, frozen=True):
    number: int
    title: str
    body: str
    open: bool
    url: str
    created: datetime
    closed: datetime | None = None


class Check(Struct, frozen=True):
    name: str
    state: CheckState
    summary: str = ""
    url: str = ""
    finished: datetime | None = None
    job: str = ""  # what `log` finds its log by, if the forge ran it


class HostedRepository(Struct, frozen=True):
    """A repository in an owner's list."""

    full_name: str = ""
    private: bool = True
    archived: bool = False
    fork: bool = False
    empty: bool = False


class LabelEvent(Struct, frozen=True):
    id: int  # a later one has a higher id
    user: str


class LineComment(Struct, frozen=True):
    path: str
    line: int
    side: Side
    body: str
    start: int | None = None  # the first line of a range that ends at `line`


class Forge(ABC):
    """Usable from several threads. Every list holds every page, the oldest first.

    Reads, edits and deletions are retried. Posts are not: after `Unavailable`, look for the
    marker before sending one again.
    """

    name: str
    has_suggestions: bool  # whether it offers a `suggestion` block as a one-click change
    has_edit_history: bool  # whether it gives the earlier versions of a description
    _file_page: str  # what stands between the repository and the commit in a file's URL
    _commit_page = "commit"
    _source_view = "plain=1"  # the query that shows a rendered file as lines

    def __init__(self, server: str, repo: str) -> None:
        self.server, self.repo = server, repo
        self.url = f"{server}/{repo}.git"

    def commit_url(self, commit: str) -> str:
        return f"{self.server}/{self.repo}/{self._commit_page}/{commit}"

    def line_url(self, commit: str, path: str, line: int) -> str:
        query = f"?{self._source_view}" if path.lower().endswith(_RENDERED) else ""
        file = quote(path, errors="surrogateescape")
        return f"{self.server}/{self.repo}/{self._file_page}/{commit}/{file}{query}#L{line}"

    @abstractmethod
    def pull(self, number: int) -> PullRequest: ...

    @abstractmethod
    def open_pulls(self) -> list[PullRequest]:
        """On GitHub, asking again costs no rate limit while nothing has changed."""

    def watched_pulls(self) -> list[PullRequest]:
        """The open pull requests, with heads that are up to date, which may take more requests."""
        return self.open_pulls()

    @abstractmethod
    def tip(self) -> str:
        """The commit of the default branch; empty if there is none yet."""

    @abstractmethod
    def comments_since(self, moment: datetime) -> list[tuple[int | None, Comment]]:
        """The repository's new and edited comments, each with its pull request's number."""

    @abstractmethod
    def last_label_event(self, pull: PullRequest, label: str) -> LabelEvent | None:
        """The last time that somebody set this label. Give it in lower case."""

    def conversation(self, pull: PullRequest) -> list[Comment]:
        """Comments on the whole pull request, and submitted reviews."""
        comments = sorted(self._conversation(pull.number), key=lambda each: (each.created, each.id))
        return _until(pull.as_of, comments)

    def threads(self, pull: PullRequest, reactions: bool = False) -> list[Thread]:
        """Ask for `reactions` only to use them: on Gitea they take a request for each comment."""
        threads = self._threads(pull.number, reactions)
        if (moment := pull.as_of) is None:
            return threads
        # No forge says when a thread was resolved, or when a reaction came.
        return [
            replace(
                thread, comments=_until(moment, thread.comments), resolved=False, resolved_by=""
            )
            for thread in threads
            if thread.comments[0].edited <= moment
        ]

    def linked_issues(self, pull: PullRequest) -> list[Issue]:
        """The issues that it closes, then those that it mentions.

        Only this repository's count, as an outsider could name a private issue elsewhere.
        """
        issues = []
        for number in list(dict.fromkeys(self._issue_numbers(pull)))[:MAX_ISSUES]:
            with suppress(NotFound):
                if issue := self._issue(pull, number):
                    issues.append(issue)
        if (moment := pull.as_of) is None:
            return issues
        return [self._issue_as_of(each, moment) for each in issues if each.created <= moment]

    def _issue_as_of(self, issue: Issue, moment: datetime) -> Issue:
        title, body = self.text_as_of(issue.number, issue.title, issue.body, moment, is_issue=True)
        was_open = not issue.closed or issue.closed > moment
        return replace(issue, title=title, body=body, open=was_open)

    def checks(self, pull: PullRequest) -> list[Check]:
        """Check runs and commit statuses of its head, without ours. Empty if it has no CI."""
        checks = [each for each in self._checks(pull) if each.name != STATUS_NAME]
        if pull.as_of is None:
            return checks
        return [
            check
            if check.finished and check.finished <= pull.as_of
            else Check(check.name, "running")
            for check in checks
        ]

    def show_status(self, pull: PullRequest, status: Check) -> None:
        """Set it on the head, unless it is there already."""
        if not self.has_status(pull, status):
            self._set_status(pull, status)

    def has_status(self, pull: PullRequest, status: Check) -> bool:
        with suppress(PermissionDenied, NotFound):  # A token may write what it cannot read.
            shown = {(e.name, e.state, e.summary.partition("\n")[0]) for e in self._checks(pull)}
            return (status.name, status.state, status.summary) in shown
        return False

    @abstractmethod
    def text_as_of(
        self, number: int, title: str, body: str, moment: datetime, is_issue: bool = False
    ) -> tuple[str, str]:
        """Given today's title and body of an issue or pull request, what they were at that moment.

        Unless the forge `has_edit_history`, the body stays today's.
        """

    @abstractmethod
    def log(self, check: Check) -> str:
        """The end of a job's log; empty if the check has none on this forge."""

    @abstractmethod
    def can_write(self, user: str) -> bool: ...

    @abstractmethod
    def repositories(self) -> list[HostedRepository]:
        """All that the token may see of this repository's owner."""

    @abstractmethod
    def post_review(
        self,
        pull: PullRequest,
        commit: str,
        event: ReviewEvent,
        body: str,
        comments: Sequence[LineComment],
    ) -> None:
        """Raises `OwnPullRequest` or `PendingReview` where that is why the forge refuses it."""

    def finish_review(self, pull: PullRequest, review: Comment) -> None:
        """Post the rest of a review that is `unfinished`."""
        raise NotImplementedError(f"{self.name} takes a review in one request")

    @abstractmethod
    def post_comment(self, pull: PullRequest, body: str) -> Comment: ...

    @abstractmethod
    def acknowledge(self, number: int, comment: int) -> None:
        """React with eyes to a comment on that pull request. Doing so twice changes nothing."""

    @abstractmethod
    def reply(self, pull: PullRequest, thread: Thread, body: str) -> None: ...

    def reply_to_all(self, pull: PullRequest, replies: Sequence[tuple[Thread, str]]) -> None:
        for thread, body in replies:
            with suppress(NotFound):  # It was deleted just now.
                self.reply(pull, thread, body)

    @abstractmethod
    def resolve(self, pull: PullRequest, thread: Thread) -> bool:
        """Mark the thread as resolved. False if this server cannot."""

    @abstractmethod
    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        """Replace the text of a comment. The body of a review cannot be edited."""

    @abstractmethod
    def withdraw(self, pull: PullRequest, comment: Comment) -> None:
        """Delete it. A review that cannot be deleted is emptied."""

    @abstractmethod
    def _conversation(self, number: int) -> list[Comment]: ...

    @abstractmethod
    def _threads(self, number: int, reactions: bool) -> list[Thread]: ...

    @abstractmethod
    def _issue(self, pull: PullRequest, number: int) -> Issue | None:
        """None if the number is a pull request's, or if the issue moved to another repository."""

    @abstractmethod
    def _issue_numbers(self, pull: PullRequest) -> list[int]:
        """Of the issues that it closes, then of those that it mentions."""

    @abstractmethod
    def _checks(self, pull: PullRequest) -> list[Check]: ...

    @abstractmethod
    def _set_status(self, pull: PullRequest, status: Check) -> None: ...


def referenced_numbers(pull: PullRequest, prefix: str) -> tuple[list[int], list[int]]:
    """The issues that it says it closes, and all that it names. `prefix` matches up to a number."""
    text = f"{pull.title}\n{pull.description}"
    reference = rf"(?<![\w/&-])(?:{prefix})([1-9]\d{{0,9}})\b"
    closed = re.findall(_CLOSES + reference, text, re.IGNORECASE)
    return [*map(int, closed)], [*map(int, re.findall(reference, text, re.IGNORECASE))]


def marked(marker: str, body: str) -> str:
    """The text to post, so that it is read back with this `marker`."""
    return f"<!-- revgraph {marker} -->\n\n{body}"


def unmarked(text: str) -> tuple[str, str]:
    """Marker and body. Only the very start counts, so a quotation of our comment has none."""
    found = re.match(r"<!-- revgraph ([\w+/= ]+) -->\s*", text, re.ASCII)
    return (found[1], text[found.end() :]) if found else ("", text)


def _until(moment: datetime | None, comments: list[Comment]) -> list[Comment]:
    if moment is None:
        return comments
    return [replace(each, reactions=()) for each in comments if each.edited <= moment]
