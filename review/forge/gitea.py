"""Gitea and Forgejo.

They check no anchor, take an unknown event for a draft, and have no threads: those are made
here from the comments on one line.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from ...agent.redact import redact
from .api import Api, Need, Service
from .errors import Denied, ForgeError, Missing, Refused, Unavailable
from .model import Check, CheckState, Comment, Hosted, LineComment, ReviewEvent, Thread, unmarked
from .pulls import PullRequest
from .rest import Owned, Permission, RestForge, User, Written

_EVENTS = {"comment": "COMMENT", "approve": "APPROVED", "request changes": "REQUEST_CHANGES"}
_STATES: dict[str, CheckState] = {
    "success": "passed",
    "warning": "passed",
    "pending": "running",
    "skipped": "skipped",
}
_WRITERS = ("owner", "admin", "write")
_MEMBERS_SECONDS = 60


def service(server: str) -> Service:
    url = f"{server}/api/v1"
    return Service("Gitea", url, "GITEA_SERVER_URL", "set GITEA_TOKEN", ("limit", 50))


class _Review(Written, kw_only=True):
    comments_count: int = 0
    commit_id: str = ""
    stale: bool = False


class _Inline(Written, kw_only=True):
    path: str
    position: int = 0
    original_position: int = 0
    resolver: User | None = None


class _Team(Permission):
    units_map: dict[str, str] | None = None


class _Reaction(Struct):
    content: str


class _Status(Struct):
    context: str
    status: str
    updated_at: datetime
    description: str = ""
    target_url: str = ""


class _Job(Struct):
    id: int
    html_url: str
    head_sha: str


class Gitea(RestForge):
    name = "Gitea"
    has_suggestions = False
    _last_commit, _happenings = "limit=1&stat=false&verification=false&files=false", "timeline"

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo, api)
        self._known_members: tuple[float, set[str]] | None = None
        self.permissions = {
            **dict.fromkeys(("read", "checks", "logs"), "`read:repository`"),
            **dict.fromkeys(("write", "comment"), "`write:repository` and `write:issue`"),
            "issues": "`read:issue`",
        }

    def can_write(self, user: str) -> bool:
        path = f"{self._path}/collaborators/{quote(user, safe='')}/permission"
        try:
            found = self._api.get(path, Permission, self._about("read"))
        except Missing:
            return False
        except Denied:  # Only an admin may ask that about another user.
            if user.lower() not in self._members():
                return False
            if self._every_team_writes():
                return True
            raise Denied(
                f"Gitea tells only an admin of {self.repo} whether {user} may write, as one of its "
                "teams may not. Make the token's account an admin of it."
            ) from None
        return found.permission in _WRITERS

    def repositories(self) -> list[Hosted]:
        owner = self.repo.partition("/")[0]
        need = Need(f"organisation or user {owner}", "`read:user` and `read:repository`")
        return [
            Hosted(e.full_name, f"{self.server}/{e.full_name}.git", e.archived, e.fork, e.empty)
            for e in self._api.pages(f"/users/{owner}/repos", Owned, need)
        ]

    def post_review(
        self,
        pull: PullRequest,
        commit: str,
        event: ReviewEvent,
        body: str,
        comments: Sequence[LineComment],
    ) -> None:
        self._refuse_drafts(pull)
        lines = [
            {"path": each.path, "body": each.body, f"{each.side}_position": each.line}
            for each in comments
        ]
        review = {"commit_id": commit, "event": _EVENTS[event], "body": body, "comments": lines}
        path, need = f"{self._path}/pulls/{pull.number}/reviews", self._on(pull.number, "write")
        state = self._api.decoded(self._api.write("POST", path, need, review), Written, need).state
        if state != _EVENTS[event]:
            raise ForgeError(f"Gitea stored the review as {state}. Submit it at {pull.url}.")

    def reply(self, pull: PullRequest, thread: Thread, body: str) -> None:
        comment = LineComment(thread.path, thread.line, thread.side, body)
        self.post_review(pull, thread.commit, "comment", "", [comment])

    def resolve(self, thread: Thread) -> bool:
        with suppress(Missing):  # up to Gitea 1.25
            path = f"{self._path}/pulls/comments/{thread.id}/resolve"
            return self._api.write("POST", path, self._about("write")).is_success
        return False

    def edit(self, comment: Comment, body: str) -> None:
        path = f"{self._path}/issues/comments/{comment.id}"
        self._api.write("PATCH", path, self._about("comment"), {"body": body})

    def withdraw(self, pull: PullRequest, comment: Comment) -> None:
        kind = f"pulls/{pull.number}/reviews" if comment.kind == "review" else "issues/comments"
        with suppress(Missing):
            path = f"{self._path}/{kind}/{comment.id}"
            self._api.write("DELETE", path, self._on(pull.number, "write"))

    def _refuse_drafts(self, pull: PullRequest) -> None:
        """A new review takes over the account's draft, and would publish a person's notes."""
        for review in self._reviews(pull.number):
            if review.state != "PENDING" or not self._is_ours(review):
                continue
            remedy = f"Submit or discard it at {pull.url}."
            drafts = self._inline(pull.number, review)
            if not review.body and all(unmarked(each.body or "")[0] for each in drafts):
                raise Unavailable(f"Another run has a pending review. If it stays: {remedy}")
            raise Refused(f"{review.author} has a pending review, which ours would join. {remedy}")

    def _reviews(self, number: int) -> list[_Review]:
        return self._api.pages(f"{self._path}/pulls/{number}/reviews", _Review, self._on(number))

    def _inline(self, number: int, review: _Review) -> list[_Inline]:
        with suppress(Missing):  # It was deleted just now.
            path = f"{self._path}/pulls/{number}/reviews/{review.id}/comments"
            return self._api.pages(path, _Inline, self._on(number))
        return []

    def _threads(self, number: int) -> list[Thread]:
        found = [
            (each, review)
            for review in self._reviews(number)
            if review.comments_count and review.state != "PENDING"
            for each in self._inline(number, review)
        ]
        threads: list[Thread] = []
        on_line: dict[tuple[str, int, int], list[Thread]] = {}
        for each, review in sorted(found, key=lambda pair: pair[0].id):
            comment = self._comment(each, "inline", review=review.id, reactions=self._felt(each))
            here = on_line.setdefault((each.path, each.position, each.original_position), [])
            if here and not comment.marker.startswith("finding"):
                # An answer made in the browser joins the review that it answers.
                same = [thread for thread in here if thread.comments[0].review == review.id]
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
                outdated=review.stale,
            )
            here.append(thread)
            threads.append(thread)
        return threads

    def _felt(self, comment: _Inline) -> tuple[str, ...]:
        """Each comment's reactions take a request, so only those on marked ones are read."""
        with suppress(Missing):
            if unmarked(comment.body or "")[0]:
                path = f"{self._path}/issues/comments/{comment.id}/reactions"
                found = self._api.pages(path, _Reaction, self._about("issues"))
                return tuple(dict.fromkeys(each.content for each in found))
        return ()

    def _checks(self, commit: str) -> list[Check]:
        path = f"{self._path}/commits/{commit}/statuses?sort=leastindex"
        # This list is paged, and holds each state that a context went through.
        found = self._api.pages(path, _Status, self._about("checks"))
        latest = {each.context: each for each in reversed(found)}
        failed = any(e.status not in _STATES and "/actions/runs/" in e.target_url for e in found)
        jobs = self._failed_jobs(commit) if failed else {}
        return [
            Check(
                redact(each.context),
                _STATES.get(each.status, "failed"),
                redact(each.description),
                each.target_url,
                None if each.status == "pending" else each.updated_at,
                jobs.get(each.target_url.partition("/actions/runs/")[2]),
            )
            for each in latest.values()
        ]

    def _failed_jobs(self, commit: str) -> dict[str, int]:
        """By the end of their page's address, which is all that a status says of its job."""
        need = self._about("logs")
        with suppress(Missing, Denied):
            path = f"{self._path}/actions/runs"
            runs = self._api.pages(f"{path}?head_sha={commit}", _Job, need, "workflow_runs")
            return {
                job.html_url.partition("/actions/runs/")[2]: job.id
                for run in runs
                if run.head_sha == commit
                for job in self._api.pages(f"{path}/{run.id}/jobs", _Job, need, "jobs")
            }
        return {}

    def _every_team_writes(self) -> bool:
        try:
            teams = self._api.pages(f"{self._path}/teams", _Team, self._about("read"))
        except Missing:  # A user owns it.
            return True
        return all((e.units_map or {}).get("repo.code", e.permission) in _WRITERS for e in teams)

    def _members(self) -> set[str]:
        """Who can be assigned: writers, and teams that may read pull requests."""
        known = self._known_members
        if not known or time.monotonic() - known[0] > _MEMBERS_SECONDS:
            users = []
            with suppress(Denied, Missing):
                if self._api.signed_in:
                    users = self._api.pages(f"{self._path}/assignees", User, self._about("read"))
            known = self._known_members = time.monotonic(), {each.login.lower() for each in users}
        return known[1]

    def _belongs(self, written: Written) -> bool:
        return written.author.lower() in self._members()

    @cached_property
    def _me(self) -> str:
        return self._api.get("/user", User, Need("the token's own account", "`read:user`")).login

    def _is_ours(self, written: Written) -> bool:
        return self._api.signed_in and written.author == self._me
