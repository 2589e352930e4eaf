"""GitHub and GitHub Enterprise: REST, and GraphQL for what REST lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct

from ....agent.redact import redact
from ..api import Api, Resource, cached_for_a_minute
from ..errors import ForgeError, NotFound, PermissionDenied, Unavailable
from ..github_style.client import (
    Authored,
    GitHubStyleForge,
    Pull,
    TimelineEvent,
    User,
    repository_name,
)
from ..model import Check, CheckState, Comment, HostedRepository, LineComment, ReviewEvent, Thread
from ..pulls import PullRequest
from ..retries import with_retries

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_EVENTS = {"comment": "COMMENT", "approve": "APPROVE", "request changes": "REQUEST_CHANGES"}
_SIDES = {"new": "RIGHT", "old": "LEFT"}
_STATES: dict[str | None, CheckState] = {
    "success": "passed",
    **dict.fromkeys(("neutral", "skipped", "cancelled", "stale"), "skipped"),
    **dict.fromkeys((None, "pending"), "running"),
}
_RUN_STATES = {
    "passed": {"status": "completed", "conclusion": "success"},
    "failed": {"status": "completed", "conclusion": "failure"},
    "running": {"status": "in_progress"},
}

_NODES = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) { ... on %s {
    %s(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { %s } } } } } }"""
_EDIT = "editedAt deletedAt diff"
_THREAD = "id isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } }"
_AUTHORED = "query($id: ID!) { node(id: $id) { ... on Comment { viewerDidAuthor } } }"
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class _ReviewComment(Authored, kw_only=True):
    path: str
    original_commit_id: str
    original_line: int | None = None
    side: str | None = None
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None
    reactions: dict[str, int | str] | None = None


class _Output(Struct, frozen=True):
    title: str | None = None
    summary: str | None = None


class _App(Struct):
    slug: str = ""


class _CheckRun(Struct):
    """A check run, or a job of Actions, which has the id of its check run."""

    id: int
    name: str
    output: _Output = _Output()
    run_id: int = 0  # only of a job
    conclusion: str | None = None
    completed_at: datetime | None = None
    html_url: str | None = None
    app: _App | None = None


class _WorkflowRun(Struct):
    id: int


class _CombinedStatus(Struct):
    context: str
    state: str
    updated_at: datetime
    description: str | None = None
    target_url: str | None = None


class _Answer(Struct):
    data: dict[str, Any] | None = None
    errors: list[dict[str, Any]] = []


class GitHub(GitHubStyleForge):
    name = "GitHub"
    has_suggestions = True
    _file_page = "blob"
    _last_commit = "per_page=1"

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo, api)
        self.has_edit_history = api.signed_in
        self._authors: dict[str, bool] = {}
        self._is_writer = cached_for_a_minute(self.can_write)
        self._may_ask_permissions = api.signed_in
        self.permissions = {
            "read": "`Pull requests: read`",
            "write": "`Pull requests: write`",
            "comment": "`Pull requests: write`",
            "issues": "`Issues: read`",
            "checks": "`Commit statuses: read`",
            "logs": "`Actions: read`",
            "status": "`Commit statuses: write` (in a workflow, `statuses: write`)",
        }

    def text_as_of(
        self, number: int, title: str, body: str, moment: datetime, is_issue: bool = False
    ) -> tuple[str, str]:
        """Each `diff` is a whole text. They come newest first, down to the original."""
        if edits := list(self._nodes(number, "userContentEdits", _EDIT, "Comment")):
            earlier = (each for each in edits if datetime.fromisoformat(each["editedAt"]) <= moment)
            then = next(earlier, edits[-1])
            body = "" if then["deletedAt"] else redact(then["diff"] or "")
        return super().text_as_of(number, title, body, moment)

    def repositories(self) -> list[HostedRepository]:
        owner = self.repo.partition("/")[0]
        resource = Resource(f"organisation or user {owner}", "`Metadata: read`")
        try:
            return self._api.pages(
                f"/orgs/{owner}/repos?sort=full_name", HostedRepository, resource
            )
        except NotFound:
            path = f"/users/{owner}/repos"  # which lists only the public ones
            with suppress(PermissionDenied):  # An app's token has no user.
                me = self._api.get("/user", User, resource).login if self._api.signed_in else ""
                path = "/user/repos?affiliation=owner" if me.lower() == owner.lower() else path
            return self._api.pages(path, HostedRepository, resource)

    def post_review(
        self,
        pull: PullRequest,
        commit: str,
        event: ReviewEvent,
        body: str,
        comments: Sequence[LineComment],
    ) -> None:
        lines = [
            {"path": each.path, "body": each.body, "line": each.line, "side": _SIDES[each.side]}
            | ({"start_line": each.start, "start_side": _SIDES[each.side]} if each.start else {})
            for each in comments
        ]
        review = {"commit_id": commit, "event": _EVENTS[event], "body": body, "comments": lines}
        self._submit_review(pull, review)

    def reply(self, pull: PullRequest, thread: Thread, body: str) -> None:
        path = f"{self._path}/pulls/{pull.number}/comments/{thread.comments[0].id}/replies"
        self._api.write("POST", path, self._on(pull.number, "write"), {"body": body})

    def resolve(self, pull: PullRequest, thread: Thread) -> bool:
        resource = Resource("resolving threads", "`Contents: write` and `Pull requests: write`")
        self._api.throttle_write()
        self._query(_RESOLVE, resource, id=thread.id)
        return True

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        self._api.write("PATCH", self._place(comment), self._about("write"), {"body": body})

    def withdraw(self, pull: PullRequest, comment: Comment) -> None:
        resource = self._on(pull.number, "write")
        with suppress(NotFound):
            if comment.kind == "review":
                path = f"{self._path}/pulls/{pull.number}/reviews/{comment.id}"
                self._api.write("PUT", path, resource, {"body": "Withdrawn: it repeated a review."})
            else:
                self._api.write("DELETE", self._place(comment), resource)

    def _place(self, comment: Comment) -> str:
        kind = "pulls" if comment.kind == "inline" else "issues"
        return f"{self._path}/{kind}/comments/{comment.id}"

    def _timeline_events(self, number: int) -> list[TimelineEvent]:
        path = f"{self._path}/issues/{number}/events"
        return self._api.pages(path, TimelineEvent, self._on(number, "issues"))

    def _threads(self, number: int, reactions: bool) -> list[Thread]:
        found = self._api.pages(
            f"{self._path}/pulls/{number}/comments", _ReviewComment, self._on(number)
        )
        groups: dict[int, list[_ReviewComment]] = {}
        for each in sorted(found, key=lambda each: each.id):
            groups.setdefault(each.in_reply_to_id or each.id, []).append(each)
        states = {
            int(first["fullDatabaseId"]): node
            for node in (self._nodes(number, "reviewThreads", _THREAD) if groups else [])
            for first in node["comments"]["nodes"]
        }
        return [self._thread(group, states.get(group[0].id, {})) for group in groups.values()]

    def _thread(self, group: list[_ReviewComment], state: dict[str, Any]) -> Thread:
        first = group[0]
        return Thread(
            id=state.get("id", ""),
            path=first.path,
            line=first.original_line or 0,
            side="old" if first.side == "LEFT" else "new",
            commit=first.original_commit_id,
            resolved=state.get("isResolved", False),
            resolved_by=(state.get("resolvedBy") or {}).get("login", ""),
            comments=[
                self._comment(
                    each,
                    "inline",
                    review=each.pull_request_review_id,
                    reactions=tuple(
                        name
                        for name, count in (each.reactions or {}).items()
                        if count and name not in ("url", "total_count")
                    ),
                )
                for each in group
            ],
        )

    def _attached_issues(self, pull: PullRequest) -> list[int]:
        fields = "number repository { nameWithOwner }"
        with suppress(PermissionDenied):
            return [
                node["number"]
                for node in self._nodes(pull.number, "closingIssuesReferences", fields)
                if node["repository"]["nameWithOwner"] == repository_name(pull)
            ]
        return []

    def _checks(self, pull: PullRequest) -> list[Check]:
        commit = pull.head_commit
        path, resource = f"{self._path}/commits/{commit}/status", self._about("checks")
        runs = [
            Check(
                name=redact(run.name),
                state=_STATES.get(run.conclusion, "failed"),
                summary=redact("\n".join(filter(None, (run.output.title, run.output.summary)))),
                url=run.html_url or "",
                finished=run.completed_at,
                job=str(run.id) if run.run_id or run.app == _App("github-actions") else "",
            )
            for run in self._check_runs(commit)
        ]
        return runs + [
            Check(
                name=redact(status.context),
                state=_STATES.get(status.state, "failed"),
                summary=redact(status.description or ""),
                url=status.target_url or "",
                finished=None if status.state == "pending" else status.updated_at,
            )
            for status in self._api.pages(path, _CombinedStatus, resource, "statuses")
        ]

    def _set_status(self, pull: PullRequest, status: Check) -> None:
        """An app that may not set a status may be allowed a check run. A rule accepts either."""
        try:
            super()._set_status(pull, status)
        except PermissionDenied as denied:
            run = {
                "name": status.name,
                "head_sha": pull.head_commit,
                "details_url": status.url,
                "output": {"title": status.summary, "summary": f"[The review]({status.url})"},
                **_RUN_STATES[status.state],
            }
            try:
                self._api.write("POST", f"{self._path}/check-runs", self._about("status"), run)
            except (PermissionDenied, NotFound):
                raise denied from None

    def _check_runs(self, commit: str) -> list[_CheckRun]:
        """A fine-grained personal token cannot read check runs, so it gets the jobs of Actions."""
        with suppress(PermissionDenied):
            path = f"{self._path}/commits/{commit}/check-runs"
            return self._api.pages(path, _CheckRun, self._about("checks"), "check_runs")
        path, resource = f"{self._path}/actions/runs", self._about("logs")
        runs = self._api.pages(f"{path}?head_sha={commit}", _WorkflowRun, resource, "workflow_runs")
        return [
            job
            for run in runs
            for job in self._api.pages(f"{path}/{run.id}/jobs", _CheckRun, resource, "jobs")
        ]

    def _is_insider(self, pull: Pull) -> bool:
        """To an app's token, a private member of the organisation looks like an outsider.

        So the author's permission is looked up, but only if the branch is in this repository: there
        can be hundreds of authors of forks.
        """
        if pull.author_association in _INSIDERS:
            return True
        is_fork = pull.head.repo != pull.base.repo
        if is_fork or pull.bot or not (pull.author and self._may_ask_permissions):
            return False
        try:
            return self._is_writer(pull.author)
        except PermissionDenied:  # A refusal counts against the rate limit, so there is only one.
            self._may_ask_permissions = False
            return False

    def _is_ours(self, written: Authored) -> bool:
        """An app's token cannot ask who it is, but any token can ask whether it wrote this."""
        if self._api.signed_in and written.author not in self._authors:
            try:
                node = self._query(_AUTHORED, self._about("read"), id=written.node_id)["node"]
            except NotFound:  # It was deleted just now.
                return False
            self._authors[written.author] = node["viewerDidAuthor"]
        return self._authors.get(written.author, False)

    def _nodes(
        self, number: int, connection: str, fields: str, kind: str = "PullRequest"
    ) -> Iterator[dict[str, Any]]:
        """The nodes of a paged GraphQL connection. There are none without a token."""
        owner, name = self.repo.split("/")
        query, page = _NODES % (kind, connection, fields), {"hasNextPage": self._api.signed_in}
        while page["hasNextPage"]:
            place = {"owner": owner, "name": name, "number": number, "after": page.get("endCursor")}
            data = self._query(query, self._on(number), **place)
            if not (found := data["repository"]["issueOrPullRequest"][connection]):
                return
            yield from filter(None, found["nodes"] or ())
            page = found["pageInfo"]

    def _query(self, query: str, resource: Resource, **variables: object) -> dict[str, Any]:
        url = f"{self._api.config.url.removesuffix('/v3')}/graphql"

        def ask() -> dict[str, Any]:
            reply = self._api.send("POST", url, resource, {"query": query, "variables": variables})
            answer = self._api.decoded(reply.content, _Answer, resource)
            if answer.data and not answer.errors:
                return answer.data
            error = answer.errors[0] if answer.errors else {}  # These come with status 200.
            match error.get("type"):
                case "RATE_LIMITED" | "RATE_LIMIT":
                    raise self._api.rate_limit_error(reply)
                case "FORBIDDEN" | "INSUFFICIENT_SCOPES":
                    raise PermissionDenied(
                        f"GitHub denies {resource.what}. The token needs {resource.permission}."
                    )
                case "NOT_FOUND":
                    raise NotFound(f"GitHub does not find what {resource.what} refers to.")
                case kind:
                    detail = redact(str(error.get("message", "no answer")))
                    message = f"GitHub, on {resource.what}: {detail}"
                    raise ForgeError(message) if kind else Unavailable(message)

        return with_retries(ask)
