"""From a workflow's event to the pull request that it asks a review of, or the reason why not.

Invariant: of what other people wrote in the event, only a number and a login are used.
"""

import re

import msgspec
from msgspec import Struct

from ....indexer.base.errors import UserError
from ....indexer.base.text import decode, one_line
from ..ci import CiTrigger, TrustPolicy, manual_trigger
from ..pulls import asks_for_review

_DRAFT_TITLE = re.compile(r"WIP:|\[WIP\]", re.IGNORECASE)  # how Gitea marks a draft


class _User(Struct):
    login: str = ""
    type: str = ""


class _Repository(Struct):
    id: int


class _BranchEnd(Struct):
    ref: str = ""
    repo: _Repository | None = None  # None once a fork is deleted


class _Pull(Struct):
    number: int
    state: str
    title: str
    user: _User | None
    head: _BranchEnd
    base: _BranchEnd
    draft: bool = False


class _EventIssue(Struct):
    number: int
    state: str = "open"
    pull_request: dict[str, object] | None = None


class _Comment(Struct):
    body: str
    user: _User | None


class _Event(Struct):
    action: str = ""
    pull_request: _Pull | None = None
    issue: _EventIssue | None = None
    comment: _Comment | None = None
    inputs: dict[str, object] | None = None


def trigger_of(name: str, payload: bytes, policy: TrustPolicy, pull: str = "") -> CiTrigger | str:
    """`pull` counts only for an event that names none, so it lets no outsider in."""
    try:
        event = msgspec.json.decode(decode(payload), type=_Event)
    except msgspec.DecodeError as error:
        raise UserError(f"GITHUB_EVENT_PATH holds no {one_line(name)} event: {error}.") from None
    if name in ("pull_request", "pull_request_target") and event.pull_request:
        return _of_pull(name, event.pull_request, policy)
    if name in ("issue_comment", "pull_request_comment") and event.issue and event.comment:
        return _commented(event.action, event.issue, event.comment, policy)
    if name == "workflow_dispatch" or (pull and not (event.pull_request or event.issue)):
        return manual_trigger(pull or str((event.inputs or {}).get("pull", "")))
    return f"A {one_line(name)} event asks for no review."


def _is_trusted(user: _User | None, policy: TrustPolicy) -> bool:
    return user is not None and policy.trusts(user.login, is_bot=user.type == "Bot")


def _of_pull(name: str, pull: _Pull, policy: TrustPolicy) -> CiTrigger | str:
    """Every action counts, since a job that skipped an edit would turn a red check green.

    A commit that is already reviewed is skipped later, and the job then keeps its open findings.
    """
    if pull.state != "open":
        return "The pull request is closed."
    if pull.draft or _DRAFT_TITLE.match(pull.title):
        return "The pull request is a draft. A `/revgraph review` comment reviews it anyway."
    # On Gitea, anyone may open one with a push to refs/for/, and it then has no branch.
    fork = pull.head.repo != pull.base.repo or pull.head.ref.startswith("refs/pull/")
    dependabot = bool(pull.user and pull.user.login == "dependabot[bot]")
    if name == "pull_request":
        return CiTrigger(pull.number, fork or dependabot)
    # This event has the model's key, which anyone could spend by opening pull requests.
    if fork and not (policy.allow_external or _is_trusted(pull.user, policy)):
        return "The author is no collaborator. One can ask with a `/revgraph review` comment."
    return CiTrigger(pull.number, dependabot)


def _commented(
    action: str, issue: _EventIssue, comment: _Comment, policy: TrustPolicy
) -> CiTrigger | str:
    if action != "created" or not asks_for_review(comment.body):
        return "That is no new comment whose first line is `/revgraph review`."
    if issue.pull_request is None:
        return "The comment is on an issue, not on a pull request."
    if issue.state != "open":
        return "The pull request is closed."
    if not _is_trusted(comment.user, policy):
        return "The comment's author has no write access, and is not in `allow`."
    return CiTrigger(issue.number)
