"""From a workflow's event to the pull request that it asks a review of, or the reason why not.

Invariant: of what other people wrote in the event, only a number and a login are used.
"""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.text import decode, one_line
from ..forge.pulls import asks_for_review

# Gitea says "synchronized".
_MOVES = ("opened", "reopened", "ready_for_review", "synchronize", "synchronized")
_DRAFT_TITLE = re.compile(r"WIP:|\[WIP\]", re.IGNORECASE)  # how Gitea marks a draft


class _User(Struct):
    login: str = ""
    type: str = ""


class _Repository(Struct):
    id: int


class _End(Struct):
    repo: _Repository | None = None  # None once a fork is deleted


class _Pull(Struct):
    number: int
    state: str
    title: str
    user: _User | None
    head: _End
    base: _End
    draft: bool = False


class _Issue(Struct):
    number: int
    state: str = "open"
    pull_request: dict[str, object] | None = None


class _Comment(Struct):
    body: str
    user: _User | None


class _Was(Struct):
    before: str = msgspec.field(name="from", default="")


class _Changes(Struct):
    title: _Was | None = None


class _Event(Struct):
    action: str = ""
    pull_request: _Pull | None = None
    issue: _Issue | None = None
    comment: _Comment | None = None
    changes: _Changes | None = None
    inputs: dict[str, object] | None = None


class Wanted(NamedTuple):
    number: int
    without_secrets: bool = False  # the forge withholds them from this job


class Admission(NamedTuple):
    allow: Collection[str]  # logins that count as collaborators
    allow_external: bool
    can_write: Callable[[str], bool]

    def trusts(self, user: _User | None) -> bool:
        if not (user and user.login):
            return False
        listed = user.login.lower() in (name.lower().lstrip("@") for name in self.allow)
        return listed or (user.type != "Bot" and self.can_write(user.login))


def wanted(name: str, payload: bytes, admission: Admission, pull: str = "") -> Wanted | str:
    """`pull` counts only for an event that names none, so it lets no outsider in."""
    try:
        event = msgspec.json.decode(decode(payload), type=_Event)
    except msgspec.DecodeError as error:
        raise UserError(f"GITHUB_EVENT_PATH holds no {one_line(name)} event: {error}.") from None
    if name in ("pull_request", "pull_request_target") and event.pull_request:
        return _moved(name, event, event.pull_request, admission)
    if name in ("issue_comment", "pull_request_comment") and event.issue and event.comment:
        return _commented(event.action, event.issue, event.comment, admission)
    if name == "workflow_dispatch" or (pull and not (event.pull_request or event.issue)):
        return Wanted(_number(pull or str((event.inputs or {}).get("pull", ""))))
    return f"A {one_line(name)} event asks for no review."


def _number(text: str) -> int:
    """Only a number, so that a job reviews nothing outside its own repository."""
    if found := re.fullmatch(r"#?([1-9][0-9]{0,9})", text.strip()):
        return int(found[1])
    raise UsageError(f"A manual run needs the pull request's number as `pull`, not {text!r}.")


def _moved(name: str, event: _Event, pull: _Pull, admission: Admission) -> Wanted | str:
    was = event.changes.title.before if event.changes and event.changes.title else ""
    readied = event.action == "edited" and _DRAFT_TITLE.match(was)
    if event.action not in _MOVES and not readied:
        return f"A pull request that is {one_line(event.action)} needs no new review."
    if pull.state != "open":
        return "The pull request is closed."
    if pull.draft or _DRAFT_TITLE.match(pull.title):
        return "The pull request is a draft. A `/revgraph review` comment reviews it anyway."
    fork = pull.head.repo is None or pull.head.repo != pull.base.repo
    if name == "pull_request":
        return Wanted(pull.number, fork or bool(pull.user and pull.user.login == "dependabot[bot]"))
    # This event has the model's key, which anyone could spend by opening pull requests.
    if fork and not (admission.allow_external or admission.trusts(pull.user)):
        return "The author is no collaborator. One can ask with a `/revgraph review` comment."
    return Wanted(pull.number)


def _commented(action: str, issue: _Issue, comment: _Comment, admission: Admission) -> Wanted | str:
    if action != "created" or not asks_for_review(comment.body):
        return "That is no new comment whose first line is `/revgraph review`."
    if issue.pull_request is None:
        return "The comment is on an issue, not on a pull request."
    if issue.state != "open":
        return "The pull request is closed."
    if not admission.trusts(comment.user):
        return "The comment's author has no write access, and is not in `allow`."
    return Wanted(issue.number)
