"""Gitea and Forgejo.

They check no anchor, take an unknown event for a draft, and have no threads: those are made
here from the comments on one line.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ....agent.redact import redact
from ..api import MAX_PAGES, Api, Resource, cached_for_a_minute
from ..errors import ForgeError, NotFound, PendingReview, PermissionDenied
from ..github_style.client import (
    WRITERS,
    Authored,
    GitHubStyleForge,
    Permission,
    Pull,
    TimelineEvent,
    User,
)
from ..model import (
    Check,
    CheckState,
    Comment,
    HostedRepository,
    LineComment,
    ReviewEvent,
    Thread,
    unmarked,
)
from ..pulls import PullRequest

_EVENTS = {"comment": "COMMENT", "approve": "APPROVED", "request changes": "REQUEST_CHANGES"}
_STATES: dict[str, CheckState] = {
    "success": "passed",
    "warning": "passed",
    "pending": "running",
    "skipped": "skipped",
}
_RUNS = "/actions/runs/"
DRAFT_SECONDS = 5  # in which a live run adds a comment to its draft


class _Review(Authored, kw_only=True):
    comments_count: int = 0
    commit_id: str = ""


class _LineComment(Authored, kw_only=True):
    path: str
    position: int = 0
    original_position: int = 0
    resolver: User | None = None


class _Team(Permission):
    units_map: dict[str, str] | None = None


class _Reaction(Struct):
    content: str


class _CommitStatus(Struct):
    context: str
    status: str
    updated_at: datetime
    description: str = ""
    target_url: str = ""


class _Job(Struct):
    id: int
    html_url: str = ""


class _Runs(Struct):
    workflow_runs: list[_Job] | None = None


class Gitea(GitHubStyleForge):
    name = "Gitea"
    has_suggestions = False
    has_edit_history = False
    _file_page, _source_view = "src/commit", "display=source"
    _last_commit = "limit=1&stat=false&verification=false&files=false"

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo, api)
        self._members = cached_for_a_minute(self._assignees)
        self.permissions = {
            **dict.fromkeys(("read", "checks", "logs"), "`read:repository`"),
            **dict.fromkeys(("write", "comment"), "`write:repository` and `write:issue`"),
            "issues": "`read:issue`",
            "status": "`write:repository`, and an account with write access",
        }
        self._heads: dict[tuple[int, str, datetime | None], str] = {}

    def watched_pulls(self) -> list[PullRequest]:
        """After a push to a closed pull request, the list keeps the old head until the next push.

        So each one is also read by itself, whenever its entry in the list has changed.
        """
        pulls, heads = [], {}
        for each in self._listed_pulls():
            key = (each.number, each.head.sha, each.updated_at)
            heads[key] = self._heads.get(key) or self.pull(each.number).head_commit
            pulls.append(replace(self._pull(each), head_commit=heads[key]))
        self._heads = heads
        return pulls

    def can_write(self, user: str) -> bool:
        try:
            return super().can_write(user)
        except PermissionDenied:  # Only an admin may ask that about another user.
            if user.lower() not in self._members():
                return False
            if self._every_team_writes():
                return True
            raise PermissionDenied(
                f"Gitea tells only an admin of {self.repo} whether {user} may write, as one of its "
                "teams may not. Make the token's account an admin of it."
            ) from None

    def log(self, check: Check) -> str:
        """A status names its job only by the address of its page, so the job is searched for."""
        if not check.job:
            return ""
        path, page = f"{self._path}/actions/runs", check.url.partition(_RUNS)[2]
        resource = Resource(f"log of {check.name}", f"the account of an owner of {self.repo}")
        with suppress(NotFound):  # Older servers and Forgejo lack some of these.
            runs = self._api.get(f"{path}?head_sha={check.job}&limit=50", _Runs, resource)
            for run in runs.workflow_runs or ():
                if page.startswith(f"{run.html_url.partition(_RUNS)[2]}/"):
                    for job in self._api.pages(f"{path}/{run.id}/jobs", _Job, resource, "jobs"):
                        if job.html_url.partition(_RUNS)[2] == page:
                            return super().log(replace(check, job=str(job.id)))
        return ""

    def repositories(self) -> list[HostedRepository]:
        owner = self.repo.partition("/")[0]
        resource = Resource(f"organisation or user {owner}", "`read:user` and `read:repository`")
        return self._api.pages(f"/users/{owner}/repos", HostedRepository, resource)

    def post_review(
        self,
        pull: PullRequest,
        commit: str,
        event: ReviewEvent,
        body: str,
        comments: Sequence[LineComment],
    ) -> None:
        self._clear_draft(pull)
        lines = [
            {"path": each.path, "body": each.body, f"{each.side}_position": each.line}
            for each in comments
        ]
        review = {"commit_id": commit, "event": _EVENTS[event], "body": body, "comments": lines}
        reply, resource = self._submit_review(pull, review), self._on(pull.number, "write")
        if (state := self._api.decoded(reply.content, Authored, resource).state) != _EVENTS[event]:
            raise ForgeError(f"Gitea stored the review as {state}. Submit it at {pull.url}.")

    def reply(self, pull: PullRequest, thread: Thread, body: str) -> None:
        self.reply_to_all(pull, [(thread, body)])

    def reply_to_all(self, pull: PullRequest, replies: Sequence[tuple[Thread, str]]) -> None:
        """Send them in one review, as each review notifies everyone and slows later reads."""
        on_commit: dict[str, list[LineComment]] = {}
        for to, body in replies:
            on_commit.setdefault(to.commit, []).append(LineComment(to.path, to.line, to.side, body))
        for commit, comments in on_commit.items():
            self.post_review(pull, commit, "comment", "", comments)

    def resolve(self, pull: PullRequest, thread: Thread) -> bool:
        with suppress(NotFound):  # up to Gitea 1.25
            path = f"{self._path}/pulls/comments/{thread.id}/resolve"
            return self._api.write("POST", path, self._about("write")).is_success
        return False

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        path = f"{self._path}/issues/comments/{comment.id}"
        self._api.write("PATCH", path, self._about("comment"), {"body": body})

    def withdraw(self, pull: PullRequest, comment: Comment) -> None:
        reviews, own = f"pulls/{pull.number}/reviews", f"comments/{comment.id}"
        places = {
            "comment": [f"issues/{own}"],
            "review": [f"{reviews}/{comment.id}"],
            # Only Forgejo has the first. To the second it says yes, and deletes nothing.
            "inline": [f"{reviews}/{comment.review}/{own}", f"issues/{own}"],
        }
        for place in places[comment.kind]:
            self._delete(pull, place)

    def _delete(self, pull: PullRequest, place: str) -> None:
        with suppress(NotFound):
            self._api.write("DELETE", f"{self._path}/{place}", self._on(pull.number, "write"))

    def _clear_draft(self, pull: PullRequest) -> None:
        """Delete a draft that a failed post of ours left behind, and refuse to touch a person's.

        Gitea stores a review as a draft, one comment after another. A new review takes over the
        account's draft, and would publish whatever it holds.
        """
        seen = None
        while draft := self._draft(pull.number):
            notes = self._inline(pull.number, draft)
            if draft.body or not all(unmarked(each.body or "")[0] for each in notes):
                raise PendingReview(pull.url)
            if seen == (draft.id, len(notes)):
                self._delete(pull, f"pulls/{pull.number}/reviews/{draft.id}")
                break
            seen = draft.id, len(notes)
            time.sleep(DRAFT_SECONDS)

    def _draft(self, number: int) -> _Review | None:
        drafts = (each for each in self._reviews(number) if each.state == "PENDING")
        return next(filter(self._is_ours, drafts), None)

    def _timeline_events(self, number: int) -> list[TimelineEvent]:
        """Gitea gives no total, and a page can be empty, as line comments are taken out of it."""
        path, resource = f"{self._path}/issues/{number}/timeline", self._on(number, "issues")
        shape: Any = list[TimelineEvent] | None
        found, blanks = [], 0
        for page in range(1, MAX_PAGES):
            more = self._api.get(f"{path}?limit=50&page={page}", shape, resource)
            found += more or ()
            blanks = 0 if more else blanks + 1
            if blanks == 2:
                break
        return found

    def _reviews(self, number: int) -> list[_Review]:
        return self._api.pages(f"{self._path}/pulls/{number}/reviews", _Review, self._on(number))

    def _inline(self, number: int, review: _Review) -> list[_LineComment]:
        with suppress(NotFound):  # It was deleted just now.
            path = f"{self._path}/pulls/{number}/reviews/{review.id}/comments"
            return self._api.pages(path, _LineComment, self._on(number))
        return []

    def _threads(self, number: int, reactions: bool) -> list[Thread]:
        found = [
            (each, review)
            for review in self._reviews(number)
            if review.comments_count and review.state != "PENDING"
            for each in self._inline(number, review)
        ]
        threads: list[Thread] = []
        on_line: dict[tuple[str, int, int], list[Thread]] = {}
        for each, review in sorted(found, key=lambda pair: pair[0].id):
            emoji = self._reactions(each) if reactions else ()
            comment = self._comment(each, "inline", review=review.id, reactions=emoji)
            here = on_line.setdefault((each.path, each.position, each.original_position), [])
            if here and not comment.marker.startswith("finding"):
                same = [thread for thread in here if _answers(comment, thread.comments[0])]
                (same or here)[-1].comments.append(comment)
                continue
            thread = Thread(
                id=str(each.id),
                path=each.path,
                line=each.position or each.original_position,
                side="new" if each.position else "old",
                commit=review.commit_id,
                comments=[comment],
                resolved=each.resolver is not None,
                resolved_by=each.resolver.login if each.resolver else "",
            )
            here.append(thread)
            threads.append(thread)
        return threads

    def _reactions(self, comment: _LineComment) -> tuple[str, ...]:
        """They take a request for each comment, so only those on our own comments are read."""
        with suppress(NotFound):
            if unmarked(comment.body or "")[0]:
                path = f"{self._path}/issues/comments/{comment.id}/reactions"
                found = self._api.pages(path, _Reaction, self._about("issues"))
                return tuple(dict.fromkeys(each.content for each in found))
        return ()

    def _checks(self, pull: PullRequest) -> list[Check]:
        commit = pull.head_commit
        path = f"{self._path}/commits/{commit}/statuses?sort=leastindex"
        # This list is paged, and holds each state that a context went through.
        found = self._api.pages(path, _CommitStatus, self._about("checks"))
        latest = {each.context: each for each in reversed(found)}
        return [
            Check(
                name=redact(each.context),
                state=_STATES.get(each.status, "failed"),
                summary=redact(each.description),
                url=each.target_url,
                finished=None if each.status == "pending" else each.updated_at,
                job=commit if _RUNS in each.target_url else "",
            )
            for each in latest.values()
        ]

    def _every_team_writes(self) -> bool:
        try:
            teams = self._api.pages(f"{self._path}/teams", _Team, self._about("read"))
        except NotFound:  # A user owns it.
            return True
        return all((e.units_map or {}).get("repo.code", e.permission) in WRITERS for e in teams)

    def _assignees(self) -> set[str]:
        """Who can be assigned: writers, and teams that may read pull requests."""
        with suppress(PermissionDenied, NotFound):
            if self._api.signed_in:
                users = self._api.pages(f"{self._path}/assignees", User, self._about("read"))
                return {each.login.lower() for each in users}
        return set()

    def _is_insider(self, pull: Pull) -> bool:
        return pull.author.lower() in self._members()

    @cached_property
    def _me(self) -> str:
        return self._api.get(
            "/user", User, Resource("the token's own account", "`read:user`")
        ).login

    def _is_ours(self, written: Authored) -> bool:
        return self._api.signed_in and written.author == self._me


def _answers(comment: Comment, first: Comment) -> bool:
    """A reply of ours names its finding. One made in the browser joins the review it answers."""
    if comment.marker:
        return comment.marker.split()[1:2] == first.marker.split()[-1:]
    return comment.review == first.review
