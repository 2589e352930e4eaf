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

_DRAFT_TITLE = re.compile(r"WIP:|\[WIP\]", re.IGNORECASE)  # how Gitea marks a draft


class _User(Struct):
    login: str = ""
    type: str = ""


class _Repository(Struct):
    id: int


class _End(Struct):
    ref: str = ""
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


class _Event(Struct):
    action: str = ""
    pull_request: _Pull | None = None
    issue: _Issue | None = None
    comment: _Comment | None = None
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
        return _of_pull(name, event.pull_request, admission)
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


def _of_pull(name: str, pull: _Pull, admission: Admission) -> Wanted | str:
    """Whatever happened to it, since a job that passed over an edit would turn a red check green.

    What is reviewed already is skipped later, with its open findings.
    """
    if pull.state != "open":
        return "The pull request is closed."
    if pull.draft or _DRAFT_TITLE.match(pull.title):
        return "The pull request is a draft. A `/revgraph review` comment reviews it anyway."
    # On Gitea, anyone may open one with a push to refs/for/, and it then has no branch.
    fork = pull.head.repo != pull.base.repo or pull.head.ref.startswith("refs/pull/")
    dependabot = bool(pull.user and pull.user.login == "dependabot[bot]")
    if name == "pull_request":
        return Wanted(pull.number, fork or dependabot)
    # This event has the model's key, which anyone could spend by opening pull requests.
    if fork and not (admission.allow_external or admission.trusts(pull.user)):
        return "The author is no collaborator. One can ask with a `/revgraph review` comment."
    return Wanted(pull.number, dependabot)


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
