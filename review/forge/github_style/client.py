"""What the REST APIs of GitHub and Gitea have in common."""

import re
from abc import abstractmethod
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

import httpx
from msgspec import Meta, Struct

from ....agent.redact import redact
from ..api import Api, Resource
from ..errors import (
    ForgeRateLimited,
    NotFound,
    OwnPullRequest,
    PendingReview,
    PermissionDenied,
    Refused,
)
from ..model import (
    Check,
    Comment,
    Forge,
    HostedRepository,
    Issue,
    LabelEvent,
    ReviewEvent,
    referenced_numbers,
    unmarked,
)
from ..pulls import PullRequest

Access = Literal["read", "write", "issues", "comment", "checks", "logs", "status"]
WRITERS = ("owner", "admin", "write")

_STATUS_STATES = {"passed": "success", "failed": "failure", "running": "pending"}
_EVENTS: dict[str, ReviewEvent] = {
    "APPROVED": "approve",
    "CHANGES_REQUESTED": "request changes",
    "REQUEST_CHANGES": "request changes",
}


class User(Struct):
    login: str
    type: str = ""
    id: int = 0


class _Branch(Struct):
    ref: str
    sha: Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{40,64})?\Z")]
    repo: HostedRepository | None = None


class _Label(Struct):
    name: str


class Authored(Struct, kw_only=True):
    """Anything that has an author: a pull request, an issue, a comment or a review."""

    id: int = 0
    node_id: str = ""
    user: User | None = None
    author_association: str = ""
    body: str | None = None
    html_url: str = ""
    state: str = ""
    created_at: datetime | None = None
    submitted_at: datetime | None = None
    updated_at: datetime | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else ""

    @property
    def bot(self) -> bool:
        # Gitea gives its Actions user a negative id.
        return bool(self.user and (self.user.type == "Bot" or self.user.id < -1))


class Pull(Authored, kw_only=True):
    number: int
    title: str
    base: _Branch
    head: _Branch
    draft: bool = False
    merged_at: datetime | None = None
    merge_base: str = ""
    labels: list[_Label] | None = None


class _Issue(Authored, kw_only=True):
    title: str
    closed_at: datetime | None = None
    pull_request: Any = None


class _Commit(Struct):
    sha: str


class TimelineEvent(Struct):
    """An event on GitHub, or an entry of the timeline on Gitea."""

    id: int = 0
    event: str = ""
    actor: User | None = None
    user: User | None = None
    body: str = ""  # "1" if a label was set
    label: _Label | None = None
    created_at: datetime | None = None
    rename: dict[str, str] = {}  # GitHub's way to give the old title
    old_title: str = ""  # Gitea's


class Permission(Struct):
    permission: str


class GitHubStyleForge(Forge):
    permissions: dict[Access, str]
    _last_commit: str  # the query that lists just that

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo)
        self._api, self._path = api, f"/repos/{repo}"

    def pull(self, number: int) -> PullRequest:
        return self._pull(self._api.get(f"{self._path}/pulls/{number}", Pull, self._on(number)))

    def open_pulls(self) -> list[PullRequest]:
        return [self._pull(each) for each in self._listed_pulls()]

    def _listed_pulls(self) -> list[Pull]:
        found = self._api.pages(f"{self._path}/pulls?state=open", Pull, self._about("read"))
        return sorted(found, key=lambda each: each.number)

    def tip(self) -> str:
        resource = Resource(f"repository {self.repo}", "the right to read its contents")
        with suppress(Refused):  # It is empty.
            found = self._api.get(
                f"{self._path}/commits?{self._last_commit}", list[_Commit], resource
            )
            return found[0].sha if found else ""
        return ""

    def comments_since(self, moment: datetime) -> list[tuple[int | None, Comment]]:
        path = f"{self._path}/issues/comments?since={moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        found = []
        for each in self._api.pages(path, Authored, self._about("issues")):
            on_pull = re.search(r"/pulls?/(\d+)#[\w-]+$", each.html_url)
            found.append((int(on_pull[1]) if on_pull else None, self._comment(each, "comment")))
        return found

    def last_label_event(self, pull: PullRequest, label: str) -> LabelEvent | None:
        found = [
            LabelEvent(each.id, by.login)
            for each in self._timeline_events(pull.number)
            if each.label and each.label.name.lower() == label and (by := each.actor or each.user)
            if each.event == "labeled" or each.body == "1"
        ]
        return max(found, key=lambda each: each.id, default=None)

    def text_as_of(
        self, number: int, title: str, body: str, moment: datetime, is_issue: bool = False
    ) -> tuple[str, str]:
        for event in sorted(self._timeline_events(number), key=lambda event: event.id):
            old_title = event.rename.get("from") or event.old_title
            if old_title and event.created_at and event.created_at > moment:
                return redact(old_title), body
        return title, body

    def can_write(self, user: str) -> bool:
        path = f"{self._path}/collaborators/{quote(user, safe='')}/permission"
        with suppress(NotFound):
            return self._api.get(path, Permission, self._about("read")).permission in WRITERS
        return False

    def acknowledge(self, number: int, comment: int) -> None:
        path = f"{self._path}/issues/comments/{comment}/reactions"
        self._api.write("POST", path, self._about("comment"), {"content": "eyes"})

    def log(self, check: Check) -> str:
        if not check.job:
            return ""
        resource = Resource(f"log of {check.name}", self.permissions["logs"])
        return self._api.tail(f"{self._path}/actions/jobs/{check.job}/logs", resource)

    def post_comment(self, pull: PullRequest, body: str) -> Comment:
        path = f"{self._path}/issues/{pull.number}/comments"
        resource = self._on(pull.number, "comment")
        reply = self._api.write("POST", path, resource, {"body": body})
        return self._comment(self._api.decoded(reply.content, Authored, resource), "comment")

    def _set_status(self, pull: PullRequest, status: Check) -> None:
        fields = {
            "context": status.name,
            "state": _STATUS_STATES[status.state],
            "description": status.summary,
            "target_url": status.url,
        }
        resource = Resource(f"the commit statuses of {self.repo}", self.permissions["status"])
        self._api.write("POST", f"{self._path}/statuses/{pull.head_commit}", resource, fields)

    def _conversation(self, number: int) -> list[Comment]:
        path = f"{self._path}/issues/{number}/comments"
        comments = self._api.pages(path, Authored, self._on(number, "issues"))
        reviews = self._api.pages(
            f"{self._path}/pulls/{number}/reviews", Authored, self._on(number)
        )
        return [
            *(self._comment(each, "comment") for each in comments),
            *(
                self._comment(each, "review", event=_EVENTS.get(each.state, "comment"))
                for each in reviews
                if each.state not in ("PENDING", "REQUEST_REVIEW")
            ),
        ]

    def _issue_numbers(self, pull: PullRequest) -> list[int]:
        repo = f"(?:{re.escape(self.repo)}|{re.escape(repository_name(pull))})"
        server = re.escape(self.server)
        closed, mentioned = referenced_numbers(pull, f"{repo}?#|GH-|{server}/{repo}/issues/")
        attached = [] if pull.as_of else self._attached_issues(pull)
        return [*closed, *attached, *mentioned]

    def _attached_issues(self, pull: PullRequest) -> list[int]:
        """The issues that were linked by hand, outside the description."""
        return []

    def _issue(self, pull: PullRequest, number: int) -> Issue | None:
        resource = Resource(f"issue {self.repo}#{number}", self.permissions["issues"])
        issue = self._api.get(f"{self._path}/issues/{number}", _Issue, resource)
        # GitHub follows an issue that was transferred to another repository.
        is_here = issue.html_url.endswith(f"/{repository_name(pull)}/issues/{number}")
        if issue.pull_request or not issue.created_at or not is_here:
            return None
        return Issue(
            number=number,
            title=redact(issue.title),
            body=redact(issue.body or ""),
            open=issue.state == "open",
            url=issue.html_url,
            created=issue.created_at,
            closed=issue.closed_at,
        )

    def _submit_review(self, pull: PullRequest, review: dict[str, Any]) -> httpx.Response:
        """Both forges give the cause of a refusal only in words."""
        path = f"{self._path}/pulls/{pull.number}/reviews"
        try:
            return self._api.write("POST", path, self._on(pull.number, "write"), review)
        except Refused as error:
            if "pending review" in error.detail:
                raise PendingReview(pull.url) from None
            if "own pull" in error.detail:
                raise OwnPullRequest(str(error)) from None
            raise

    def _pull(self, pull: Pull) -> PullRequest:
        return PullRequest(
            number=pull.number,
            url=pull.html_url,
            title=redact(pull.title),
            description=redact(pull.body or ""),
            author=pull.author,
            insider=self._is_insider(pull),
            open=pull.state == "open",
            target=pull.base.ref,
            # Gitea's `base.sha` follows the branch, past the merge too.
            target_commit=pull.merge_base or pull.base.sha,
            head_commit=pull.head.sha,
            repository=self.url,
            draft=pull.draft,
            merged=pull.merged_at is not None,
            bot=pull.bot,
            public=bool(pull.base.repo and not pull.base.repo.private),
            labels=tuple(label.name for label in pull.labels or []),
        )

    def _comment(
        self, written: Authored, kind: Literal["comment", "review", "inline"], **more: Any
    ) -> Comment:
        marker, body = unmarked(written.body or "")
        created = written.created_at or written.submitted_at or datetime.now().astimezone()
        return Comment(
            id=written.id,
            kind=kind,
            author=written.author,
            body=redact(body),
            created=created,
            edited=max(written.updated_at or created, created),
            url=written.html_url,
            bot=written.bot,
            marker=marker if marker and self._is_ours(written) else "",
            **more,
        )

    def _on(self, number: int, access: Access = "read") -> Resource:
        return Resource(f"pull request {self.repo}#{number}", self.permissions[access])

    def _about(self, access: Access) -> Resource:
        return Resource(f"repository {self.repo}", self.permissions[access])

    @abstractmethod
    def _timeline_events(self, number: int) -> list[TimelineEvent]: ...

    @abstractmethod
    def _is_insider(self, pull: Pull) -> bool:
        """Whether its author belongs to the repository."""

    @abstractmethod
    def _is_ours(self, written: Authored) -> bool: ...


def repository_name(pull: PullRequest) -> str:
    """The owner/repo in the pull request's own URL, which follows a renaming."""
    *_, owner, name, _pulls, _number = pull.url.split("/")
    return f"{owner}/{name}"


def user_name(api: Api) -> str:
    # A valid token may have no user, or no scope to ask for it.
    with suppress(PermissionDenied, NotFound, ForgeRateLimited):
        return api.get("/user", dict[str, Any], Resource("the token", "any scope")).get("login", "")
    return ""


def own_repositories(api: Api) -> list[str]:
    resource = Resource("your repositories", "`Metadata: read`")
    found = api.pages("/user/repos?sort=pushed", HostedRepository, resource)
    return [each.full_name for each in found if not each.archived]
