"""What the REST APIs of GitHub and Gitea have in common."""

import re
from abc import abstractmethod
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ...agent.redact import redact
from .api import Api, Need
from .errors import Refused
from .model import Check, Comment, Forge, Issue, Labelling, ReviewEvent, unmarked
from .pulls import PullRequest

Access = Literal["read", "write", "issues", "comment", "checks", "logs"]
_EVENTS: dict[str, ReviewEvent] = {
    "APPROVED": "approve",
    "CHANGES_REQUESTED": "request changes",
    "REQUEST_CHANGES": "request changes",
}


class User(Struct):
    login: str
    type: str = ""
    id: int = 0


class Owned(Struct):
    full_name: str = ""
    private: bool = True
    archived: bool = False
    fork: bool = False
    empty: bool = False


class _Branch(Struct):
    ref: str
    sha: Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{40,64})?\Z")]
    repo: Owned | None = None


class _Label(Struct):
    name: str


class Written(Struct, kw_only=True):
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


class _Pull(Written, kw_only=True):
    number: int
    title: str
    base: _Branch
    head: _Branch
    draft: bool = False
    merged_at: datetime | None = None
    merge_base: str = ""
    labels: list[_Label] | None = None


class _Issue(Written, kw_only=True):
    title: str
    pull_request: Any = None


class _Commit(Struct):
    sha: str


class _Happening(Struct):
    """An event on GitHub, or an entry of the timeline on Gitea."""

    id: int = 0
    event: str = ""
    actor: User | None = None
    user: User | None = None
    body: str = ""  # "1" if a label was set
    label: _Label | None = None


class Permission(Struct):
    permission: str


class RestForge(Forge):
    permissions: dict[Access, str]
    _last_commit: str  # the query that lists just that
    _happenings: str  # what an issue's list of labellings is called

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo)
        self._api, self._path = api, f"/repos/{repo}"

    def pull(self, number: int) -> PullRequest:
        return self._pull(self._api.get(f"{self._path}/pulls/{number}", _Pull, self._on(number)))

    def open_pulls(self) -> list[PullRequest]:
        found = self._api.pages(f"{self._path}/pulls?state=open", _Pull, self._about("read"))
        # One that opens between two pages pushes another onto both.
        return [self._pull(pull) for _, pull in sorted({p.number: p for p in found}.items())]

    def tip(self) -> str:
        need = Need(f"repository {self.repo}", "the right to read its contents")
        with suppress(Refused):  # It is empty.
            found = self._api.get(f"{self._path}/commits?{self._last_commit}", list[_Commit], need)
            return found[0].sha if found else ""
        return ""

    def comments_since(self, moment: datetime) -> list[tuple[int | None, Comment]]:
        path = f"{self._path}/issues/comments?since={moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return [
            (int(on[1]) if on else None, self._comment(each, "comment"))
            for each in self._api.pages(path, Written, self._about("issues"))
            for on in [re.search(r"/pulls?/(\d+)#[\w-]+$", each.html_url)]
        ]

    def labelling(self, pull: PullRequest, label: str) -> Labelling | None:
        path = f"{self._path}/issues/{pull.number}/{self._happenings}"
        found = [
            Labelling(each.id, by.login)
            for each in self._api.pages(path, _Happening, self._on(pull.number, "issues"))
            if each.label and each.label.name.lower() == label and (by := each.actor or each.user)
            if each.event == "labeled" or each.body == "1"
        ]
        return max(found, key=lambda each: each.id, default=None)

    def acknowledge(self, comment: int) -> None:
        path = f"{self._path}/issues/comments/{comment}/reactions"
        self._api.write("POST", path, self._about("comment"), {"content": "eyes"})

    def log(self, check: Check) -> str:
        if check.job is None:
            return ""
        need = Need(f"log of {check.name}", self.permissions["logs"])
        return self._api.tail(f"{self._path}/actions/jobs/{check.job}/logs", need)

    def post_comment(self, pull: PullRequest, body: str) -> Comment:
        path, need = f"{self._path}/issues/{pull.number}/comments", self._on(pull.number, "comment")
        reply = self._api.write("POST", path, need, {"body": body})
        return self._comment(self._api.decoded(reply, Written, need), "comment")

    def _conversation(self, number: int) -> list[Comment]:
        path = f"{self._path}/issues/{number}/comments"
        comments = self._api.pages(path, Written, self._on(number, "issues"))
        reviews = self._api.pages(f"{self._path}/pulls/{number}/reviews", Written, self._on(number))
        return [
            *(self._comment(each, "comment") for each in comments),
            *(
                self._comment(each, "review", event=_EVENTS.get(each.state, "comment"))
                for each in reviews
                if each.state not in ("PENDING", "REQUEST_REVIEW")
            ),
        ]

    def _issue(self, number: int) -> Issue | None:
        need = Need(f"issue {self.repo}#{number}", self.permissions["issues"])
        issue = self._api.get(f"{self._path}/issues/{number}", _Issue, need)
        if issue.pull_request or not issue.created_at:
            return None
        title, body = redact(issue.title), redact(issue.body or "")
        return Issue(number, title, body, issue.state == "open", issue.html_url, issue.created_at)

    def _pull(self, pull: _Pull) -> PullRequest:
        return PullRequest(
            number=pull.number,
            url=pull.html_url,
            title=redact(pull.title),
            description=redact(pull.body or ""),
            author=pull.author,
            insider=self._belongs(pull),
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
        self, written: Written, kind: Literal["comment", "review", "inline"], **more: Any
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
            insider=self._belongs(written),
            marker=marker if marker and self._is_ours(written) else "",
            **more,
        )

    def _on(self, number: int, access: Access = "read") -> Need:
        return Need(f"pull request {self.repo}#{number}", self.permissions[access])

    def _about(self, access: Access) -> Need:
        return Need(f"repository {self.repo}", self.permissions[access])

    @abstractmethod
    def _belongs(self, written: Written) -> bool: ...

    @abstractmethod
    def _is_ours(self, written: Written) -> bool: ...
