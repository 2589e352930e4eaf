"""A review on GitLab, which has no request that posts several comments at once.

Invariant: the review's own note is posted first, and carries its line comments in a hidden last
line until each has its thread. So a review is stored in one step, and any run can finish it.
"""

import base64
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from ....indexer.git.diff import DiffLine, Hunk
from ..errors import LoginRejected, NotFound, OwnPullRequest, PermissionDenied, Refused
from ..model import LineComment, ReviewEvent, unmarked
from ..pulls import PullRequest
from .project import WRITE, Project
from .shapes import Approvals, Discussion, Note, Version

_ATTACHMENT = re.compile(r"\s*<!-- revgraph-review ([\w+/=]+) -->\s*\Z", re.ASCII)
_HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n")
_SUGGESTION = re.compile(r"(?m)^(`{3,})suggestion$")
_QUICK_ACTION = re.compile(r"(?mi)^(?=/[a-z_]+(?:\s|$))")
_LARGEST = 4_000_000  # bytes that an attachment may unpack to


class Attachment(Struct, frozen=True, omit_defaults=True):
    """Stored on GitLab, so every later release must read it: add fields only with defaults."""

    event: ReviewEvent
    commit: str
    unsent: list[LineComment] = []


def detached(text: str) -> tuple[str, Attachment | None]:
    """A note's text without its attachment, and the attachment."""
    if found := _ATTACHMENT.match(text, max(text.rfind("<!-- revgraph-review "), 0)):
        with suppress(ValueError, zlib.error, msgspec.DecodeError):  # Someone edited it by hand.
            data = zlib.decompressobj().decompress(base64.b64decode(found[1]), _LARGEST)
            return text[: found.start()].rstrip(), msgspec.json.decode(data, type=Attachment)
    return text, None


def _attached(text: str, attachment: Attachment) -> str:
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(attachment), 9)).decode()
    return f"{text}\n\n<!-- revgraph-review {packed} -->"


def post(project: Project, pull: PullRequest, body: str, attachment: Attachment) -> None:
    """A request for changes is an open thread, which a project can require to be resolved."""
    if attachment.event != "comment":
        _set_approval(project, pull, attachment)
    kind = "discussions" if attachment.event == "request changes" else "notes"
    path, resource = f"{project.pull_path(pull.number)}/{kind}", project.on(pull.number, WRITE)
    reply = project.api.write("POST", path, resource, {"body": _attached(body, attachment)})
    if kind == "notes":
        note = project.api.decoded(reply.content, Note, resource)
    else:
        note = project.api.decoded(reply.content, Discussion, resource).notes[0]
    finish(project, pull, note, [])


def finish(project: Project, pull: PullRequest, review: Note, posted: Sequence[Note]) -> None:
    """Open the threads that are not among our `posted` notes, then take them off the review."""
    text, attachment = detached(review.body)
    if not attachment or not attachment.unsent:
        return
    path, resource = project.pull_path(pull.number), project.on(pull.number, WRITE)
    markers = {unmarked(each.body)[0] for each in posted}
    due = [each for each in attachment.unsent if unmarked(each.body)[0] not in markers]
    version = _version(project, pull.number, attachment.commit) if due else None
    for comment in due:
        _open_thread(project, pull, comment, version)
    finished = _attached(text, Attachment(attachment.event, attachment.commit))
    with suppress(NotFound):  # A run that came first has withdrawn it.
        project.api.write("PUT", f"{path}/notes/{review.id}", resource, {"body": finished})


def without_quick_actions(body: str) -> str:
    """GitLab obeys a line such as /merge, and older servers can lose track of a block of code."""
    if not _QUICK_ACTION.search(body):
        return body
    return _SUGGESTION.sub(r"\1", _QUICK_ACTION.sub(" ", body))  # It would now apply the space.


def _open_thread(
    project: Project, pull: PullRequest, comment: LineComment, version: Version | None
) -> None:
    """On its line if GitLab can place it, and otherwise on the merge request as a whole."""
    path, resource = f"{project.pull_path(pull.number)}/discussions", project.on(pull.number, WRITE)
    body = without_quick_actions(comment.body)
    if position := version and _position(comment, version):
        above = comment.line - (comment.start or comment.line)
        text = _SUGGESTION.sub(rf"\1suggestion:-{above}+0", body)
        with suppress(Refused):
            project.api.write("POST", path, resource, {"body": text, "position": position})
            return
    place = f"{comment.path}:{comment.line}".replace("`", "'")
    text = _SUGGESTION.sub(r"\1", body)
    project.api.write("POST", path, resource, {"body": f"{text}\n\nAt `{place}`."})


def _version(project: Project, number: int, commit: str) -> Version | None:
    path, resource = f"{project.pull_path(number)}/versions", project.on(number)
    versions = project.api.pages(path, Version, resource)
    newest = max((each.id for each in versions if each.head_commit_sha == commit), default=None)
    return project.api.get(f"{path}/{newest}", Version, resource) if newest else None


def _position(comment: LineComment, version: Version) -> dict[str, object] | None:
    """A line that did not change is found only by its numbers on both sides."""
    file = next((each for each in version.diffs if each.new_path == comment.path), None)
    rows = _rows(file.diff) if file else []
    row = next((each for each in rows if getattr(each, comment.side) == comment.line), None)
    if not file or not row:
        return None
    numbers = {"old_line": row.old, "new_line": row.new}
    return {
        "position_type": "text",
        "base_sha": version.base_commit_sha,
        "start_sha": version.start_commit_sha,
        "head_sha": version.head_commit_sha,
        "old_path": file.old_path,
        "new_path": file.new_path,
        **{name: number for name, number in numbers.items() if number},
    }


def _rows(diff: str) -> list[DiffLine]:
    parts, rows = _HUNK.split(diff), list[DiffLine]()
    for old, new, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = [line for line in text.split("\n") if line.startswith((" ", "+", "-"))]
        rows += Hunk(int(old), 0, int(new), 0, lines).numbered()
    return rows


def _set_approval(project: Project, pull: PullRequest, attachment: Attachment) -> None:
    """Approving twice is an error, and each refusal comes as a 401, like a wrong token's."""
    path, resource = project.pull_path(pull.number), project.on(pull.number, WRITE)
    approvals = project.api.get(f"{path}/approvals", Approvals, resource).approved_by
    is_approved = any(project.is_me(each.user) for each in approvals)
    if attachment.event == "request changes" and is_approved:
        project.api.write("POST", f"{path}/unapprove", resource)
    elif attachment.event == "approve" and not is_approved:
        try:
            project.api.write("POST", f"{path}/approve", resource, {"sha": attachment.commit})
        except Refused as error:  # It is no fault of a line comment, so it must not look like one.
            raise PermissionDenied(str(error)) from None
        except LoginRejected:
            if project.me.username == pull.author:
                message = "This project does not let an author approve. Comment instead."
                raise OwnPullRequest(message) from None
            raise PermissionDenied(
                f"GitLab does not let {project.me.username} approve {pull.url}. "
                "Check the project's approval rules, or comment instead."
            ) from None
