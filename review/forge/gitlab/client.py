"""GitLab's REST API, in the terms of the other forges: a merge request is a pull request."""

import html
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal
from urllib.parse import quote

from ....agent.redact import redact
from ..api import Api, Resource
from ..errors import NotFound
from ..model import (
    Check,
    Comment,
    Forge,
    HostedRepository,
    Issue,
    LabelEvent,
    LineComment,
    ReviewEvent,
    Thread,
    referenced_numbers,
    unmarked,
)
from ..pulls import PullRequest
from . import pipelines, reviews, shapes
from .project import READ, WRITE, Project
from .shapes import Discussion, MergeRequest, Note, User

_EMOJI = {"thumbsup": "+1", "thumbsdown": "-1"}
_SYSTEM_EVENTS: dict[str, ReviewEvent] = {
    "approved this merge request": "approve",
    "requested changes": "request changes",
}
_SAME_PUSH = timedelta(seconds=10)
_RENAMED_IN_HTML = re.compile(r'<p>changed title from <code class="idiff">(.*?)</code> to ')
_RENAMED_IN_MARKDOWN = re.compile(r"changed title from \*\*(.*?)\*\* to \*\*")


class GitLab(Forge):
    name = "GitLab"
    has_suggestions = True
    has_edit_history = False
    _file_page, _commit_page = "-/blob", "-/commit"

    def __init__(self, server: str, repo: str, api: Api) -> None:
        super().__init__(server, repo)
        self._api, self._project = api, Project(repo, api)
        self.permissions = {"read": READ, "write": WRITE}
        self._merge_requests: dict[tuple[object, ...], MergeRequest] = {}

    def pull(self, number: int) -> PullRequest:
        return self._pull(self._project.merge_request(number))

    def open_pulls(self) -> list[PullRequest]:
        """The list lacks the target's commit, so each is also read whenever its entry changes."""
        project, read = self._project, {}
        path = f"{project.path}/merge_requests?state=opened"
        for each in self._api.pages(path, MergeRequest, project.about()):
            key = (
                each.iid,
                each.sha,
                each.updated_at,
                each.title,
                each.target_branch,
                *each.labels,
            )
            with suppress(NotFound):  # It was deleted just now.
                read[key] = self._merge_requests.get(key) or project.merge_request(each.iid)
        # GitLab works out a new one's diff in the background.
        self._merge_requests = {key: each for key, each in read.items() if each.diff_refs}
        found = [self._pull(each) for each in read.values() if each.sha]
        return sorted(found, key=lambda each: each.number)

    def tip(self) -> str:
        path = f"{self._project.path}/repository/commits?per_page=1"
        found = self._api.get(path, list[shapes.Commit], self._project.about())
        return found[0].id if found else ""

    def comments_since(self, moment: datetime) -> list[tuple[int | None, Comment]]:
        """Only new ones, as an edit is no event. `after` is a day, in the server's time zone."""
        after = moment.astimezone(UTC) - timedelta(days=2)
        path = f"{self._project.path}/events?action=commented&after={after:%Y-%m-%d}&sort=asc"
        found: list[tuple[int | None, Comment]] = []
        for event in self._api.pages(path, shapes.Event, self._project.about()):
            if (note := event.note) and note.updated_at >= moment:
                number = note.noteable_iid if note.noteable_type == "MergeRequest" else None
                found.append((number, self._comment(note, number)))
        return found

    def last_label_event(self, pull: PullRequest, label: str) -> LabelEvent | None:
        path = f"{self._project.pull_path(pull.number)}/resource_label_events"
        found = [
            LabelEvent(each.id, each.user.username)
            for each in self._api.pages(path, shapes.LabelChange, self._project.on(pull.number))
            if each.action == "add" and each.user and each.label
            if each.label.name.lower() == label
        ]
        return max(found, key=lambda each: each.id, default=None)

    def text_as_of(
        self, number: int, title: str, body: str, moment: datetime, is_issue: bool = False
    ) -> tuple[str, str]:
        path = f"{self._project.path}/{'issues' if is_issue else 'merge_requests'}/{number}/notes"
        notes = self._api.pages(f"{path}?sort=asc", Note, self._project.about())
        later = (
            _old_title(each.body) for each in notes if each.system and each.created_at > moment
        )
        return redact(next(filter(None, later), title)), body

    def log(self, check: Check) -> str:
        return pipelines.log(self._project, check)

    def can_write(self, user: str) -> bool:
        path, resource = f"/users?username={quote(user, safe='')}", Resource("its users", READ)
        found = self._api.get(path, list[User], resource) if user else []
        named = (each for each in found if each.username.lower() == user.lower())
        return any(self._project.has_developer(each.id) for each in named)

    def repositories(self) -> list[HostedRepository]:
        owner = self.repo.rpartition("/")[0]
        resource, name = Resource(f"group or user {owner}", READ), quote(owner, safe="")
        try:
            path = f"/groups/{name}/projects?with_shared=false"
            found = self._api.pages(path, shapes.ProjectDetails, resource)
        except NotFound:
            found = self._api.pages(f"/users/{name}/projects", shapes.ProjectDetails, resource)
        return [
            HostedRepository(
                full_name=each.path_with_namespace,
                private=each.visibility == "private",
                archived=each.archived,
                fork=each.forked_from_project is not None,
                empty=each.empty_repo,
            )
            for each in found
        ]

    def post_review(
        self,
        pull: PullRequest,
        commit: str,
        event: ReviewEvent,
        body: str,
        comments: Sequence[LineComment],
    ) -> None:
        reviews.post(self._project, pull, body, reviews.Attachment(event, commit, list(comments)))

    def finish_review(self, pull: PullRequest, review: Comment) -> None:
        notes = (note for each in self._discussions(pull.number) for note in each.notes)
        ours = [each for each in notes if self._project.is_me(each.author)]
        for note in ours:
            if note.id == review.id:
                reviews.finish(self._project, pull, note, ours)

    def post_comment(self, pull: PullRequest, body: str) -> Comment:
        reply = self._write("POST", pull.number, "notes", body=reviews.without_quick_actions(body))
        note = self._api.decoded(reply, Note, self._project.on(pull.number))
        return self._comment(note, pull.number)

    def acknowledge(self, number: int, comment: int) -> None:
        with suppress(NotFound):  # which is also the answer to the second time
            self._write("POST", number, f"notes/{comment}/award_emoji", name="eyes")

    def reply(self, pull: PullRequest, thread: Thread, body: str) -> None:
        place = f"discussions/{thread.id}/notes"
        self._write("POST", pull.number, place, body=reviews.without_quick_actions(body))

    def resolve(self, pull: PullRequest, thread: Thread) -> bool:
        self._write("PUT", pull.number, f"discussions/{thread.id}", resolved=True)
        return True

    def edit(self, pull: PullRequest, comment: Comment, body: str) -> None:
        text = reviews.without_quick_actions(body)
        self._write("PUT", pull.number, f"notes/{comment.id}", body=text)

    def withdraw(self, pull: PullRequest, comment: Comment) -> None:
        with suppress(NotFound):
            self._write("DELETE", pull.number, f"notes/{comment.id}")

    def _write(self, method: str, number: int, place: str, **fields: object) -> bytes:
        path = f"{self._project.pull_path(number)}/{place}"
        return self._api.write(
            method, path, self._project.on(number, WRITE), fields or None
        ).content

    def _discussions(self, number: int) -> list[Discussion]:
        path = f"{self._project.pull_path(number)}/discussions"
        found = self._api.pages(path, Discussion, self._project.on(number))
        return [each for each in found if each.notes and not each.notes[0].is_hidden]

    def _is_thread(self, discussion: Discussion) -> bool:
        """Whether it is on a line, or is a finding of ours that GitLab could not place."""
        first = discussion.notes[0]
        is_finding = unmarked(first.body)[0].startswith("finding")
        return first.position is not None or (is_finding and self._project.is_me(first.author))

    def _conversation(self, number: int) -> list[Comment]:
        return [
            self._comment(note, number)
            for each in self._discussions(number)
            if not self._is_thread(each)
            for note in each.notes
            if not note.is_hidden and (not note.system or note.body in _SYSTEM_EVENTS)
        ]

    def _threads(self, number: int, reactions: bool) -> list[Thread]:
        found = filter(self._is_thread, self._discussions(number))
        return [self._thread(each, number, reactions) for each in found]

    def _thread(self, discussion: Discussion, number: int, reactions: bool) -> Thread:
        """After a push, GitLab moves the position, and its commit with it."""
        first = discussion.notes[0]
        position = first.position or shapes.Position()
        said = [first, *(e for e in discussion.notes[1:] if not (e.system or e.is_hidden))]
        return Thread(
            id=discussion.id,
            path=position.new_path or "",
            line=position.new_line or position.old_line or 0,
            side="old" if position.old_line and not position.new_line else "new",
            commit=position.head_sha or "",
            comments=[self._comment(each, number, "inline", reactions) for each in said],
            resolved=bool(first.resolved),
            resolved_by=first.resolved_by.username if first.resolved_by else "",
            resolved_by_push=_is_resolved_by_push(discussion),
        )

    def _comment(
        self,
        note: Note,
        number: int | None,
        kind: Literal["comment", "inline"] = "comment",
        reactions: bool = False,
    ) -> Comment:
        author = note.author or User()
        marker, body = unmarked(note.body)
        attachment = None
        is_ours = "<!-- revgraph" in note.body and self._project.is_me(author)
        if is_ours:
            body, attachment = reviews.detached(body)
        event = _SYSTEM_EVENTS.get(note.body) if note.system else attachment and attachment.event
        page = f"{self.server}/{self.repo}/-/merge_requests/{number}"
        return Comment(
            id=note.id,
            kind="review" if event else kind,
            author=author.username,
            body="" if note.system else redact(body),
            created=note.created_at,
            edited=max(note.created_at, note.updated_at),
            url=f"{page}#note_{note.id}" if number else "",
            bot=author.is_bot,
            marker=marker if is_ours else "",
            event=event,
            reactions=self._reactions(note, number) if number and reactions and is_ours else (),
            unfinished=bool(attachment and attachment.unsent),
        )

    def _reactions(self, note: Note, number: int) -> tuple[str, ...]:
        """They take a request for each note, so only those on our own are read."""
        with suppress(NotFound):
            path = f"{self._project.pull_path(number)}/notes/{note.id}/award_emoji"
            found = self._api.pages(path, shapes.Emoji, self._project.on(number))
            return tuple(dict.fromkeys(_EMOJI.get(each.name, each.name) for each in found))
        return ()

    def _issue_numbers(self, pull: PullRequest) -> list[int]:
        names = {self.repo, self._project.details().path_with_namespace}
        repo = f"(?:{'|'.join(map(re.escape, names))})"
        page = f"{re.escape(self.server)}/{repo}(?:/-)?/(?:issues|work_items)/"
        closed, mentioned = referenced_numbers(pull, f"{repo}?#|{page}")
        return [*closed, *mentioned]

    def _issue(self, pull: PullRequest, number: int) -> Issue | None:
        """None for a confidential issue: anyone may name it, and the review would quote it."""
        resource = Resource(f"issue {self.repo}#{number}", READ)
        issue = self._api.get(
            f"{self._project.path}/issues/{number}", shapes.IssueDetails, resource
        )
        if issue.confidential:
            return None
        return Issue(
            number=number,
            title=redact(issue.title),
            body=redact(issue.description or ""),
            open=issue.state == "opened",
            url=issue.web_url,
            created=issue.created_at,
            closed=issue.closed_at,
        )

    def _checks(self, pull: PullRequest) -> list[Check]:
        return pipelines.checks(self._project, pull)

    def _set_status(self, pull: PullRequest, status: Check) -> None:
        pipelines.set_status(self._project, pull, status)

    def _pull(self, request: MergeRequest) -> PullRequest:
        author, refs = request.author or User(), request.diff_refs
        return PullRequest(
            number=request.iid,
            url=request.web_url,
            title=redact(request.title),
            description=redact(request.description or ""),
            author=author.username,
            insider=self._api.signed_in and self._project.has_developer(author.id),
            open=request.state in ("opened", "locked"),  # It is locked while it is being merged.
            target=request.target_branch,
            target_commit=(refs.start_sha if refs else "") or "",
            head_commit=request.sha or "",
            repository=self.url,
            draft=request.draft,
            merged=request.state == "merged",
            bot=author.is_bot,
            # Anyone with an account can open one on an internal project.
            public=self._project.details().visibility != "private",
            labels=tuple(request.labels),
        )


def _is_resolved_by_push(discussion: Discussion) -> bool:
    """The API does not say so. But a system note on the changed line then follows at once."""
    resolved_at = discussion.notes[0].resolved_at
    return resolved_at is not None and any(
        resolved_at <= each.created_at <= resolved_at + _SAME_PUSH
        for each in discussion.notes
        if each.system and each.body.startswith("changed this ")
    )


def _old_title(note: str) -> str:
    """From the system note on a new title, without the marks around what changed."""
    if found := _RENAMED_IN_HTML.match(note):
        return html.unescape(re.sub(r"</?span[^>]*>", "", found[1]))
    found = _RENAMED_IN_MARKDOWN.match(note)
    return re.sub(r"\{-|-\}", "", found[1]) if found else ""
