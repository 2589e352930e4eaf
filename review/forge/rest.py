"""What the REST APIs of GitHub and Gitea have in common."""

import re
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal
from urllib.parse import quote

from msgspec import Meta, Struct

from ...agent.redact import redact
from .api import Api, Resource, Value
from .errors import NotFound, Refused
from .model import Check, Comment, Forge, HostedRepository, Issue, LabelEvent, ReviewEvent, unmarked
from .pulls import PullRequest

Access = Literal["read", "write", "issues", "comment", "checks", "logs"]
WRITERS = ("owner", "admin", "write")
_BELONGING_SECONDS = 60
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


class RestForge(Forge):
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
        return [
            (int(on[1]) if on else None, self._comment(each, "comment"))
            for each in self._api.pages(path, Authored, self._about("issues"))
            for on in [re.search(r"/pulls?/(\d+)#[\w-]+$", each.html_url)]
        ]

    def last_label_event(self, pull: PullRequest, label: str) -> LabelEvent | None:
        found = [
            LabelEvent(each.id, by.login)
            for each in self._timeline_events(pull.number)
            if each.label and each.label.name.lower() == label and (by := each.actor or each.user)
            if each.event == "labeled" or each.body == "1"
        ]
        return max(found, key=lambda each: each.id, default=None)

    def text_as_of(self, number: int, title: str, body: str, moment: datetime) -> tuple[str, str]:
        later = [
            (each.id, old)
            for each in self._timeline_events(number)
            if (old := each.rename.get("from") or each.old_title)
            if each.created_at and each.created_at > moment
        ]
        return redact(min(later)[1]) if later else title, body

    def can_write(self, user: str) -> bool:
        path = f"{self._path}/collaborators/{quote(user, safe='')}/permission"
        with suppress(NotFound):
            return self._api.get(path, Permission, self._about("read")).permission in WRITERS
        return False

    def acknowledge(self, comment: int) -> None:
        path = f"{self._path}/issues/comments/{comment}/reactions"
        self._api.write("POST", path, self._about("comment"), {"content": "eyes"})

    def log(self, check: Check) -> str:
        if not check.job:
            return ""
        resource = Resource(f"log of {check.name}", self.permissions["logs"])
        return self._api.tail(f"{self._path}/actions/jobs/{check.job}/logs", resource)

    def post_comment(self, pull: PullRequest, body: str) -> Comment:
        path, resource = (
            f"{self._path}/issues/{pull.number}/comments",
            self._on(pull.number, "comment"),
        )
        reply = self._api.write("POST", path, resource, {"body": body})
        return self._comment(self._api.decoded(reply.content, Authored, resource), "comment")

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

    def _issue(self, number: int) -> Issue | None:
        resource = Resource(f"issue {self.repo}#{number}", self.permissions["issues"])
        issue = self._api.get(f"{self._path}/issues/{number}", _Issue, resource)
        if issue.pull_request or not issue.created_at:
            return None
        title, body = redact(issue.title), redact(issue.body or "")
        dates = issue.created_at, issue.closed_at
        return Issue(number, title, body, issue.state == "open", issue.html_url, *dates)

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


def cached_for_a_minute(ask: Callable[..., Value]) -> Callable[..., Value]:
    """Remembers answers for up to a minute: a watch keeps its forge for weeks."""
    known = lru_cache(maxsize=1000)(lambda _, *arguments: ask(*arguments))
    return lambda *arguments: known(time.monotonic() // _BELONGING_SECONDS, *arguments)
