"""The parts of GitLab's replies that are read."""

import re
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Sha = Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{40,64})?\Z")]


class User(Struct, frozen=True):
    id: int = 0
    username: str = ""
    bot: bool = False  # only some replies have it

    @property
    def is_bot(self) -> bool:
        return self.bot or bool(re.match(r"(project|group)_\d+_bot|service_account", self.username))


class Member(Struct):
    access_level: int


class ProjectDetails(Struct):
    id: int
    path_with_namespace: str
    visibility: str = "public"  # left out for a reader who is not signed in
    archived: bool = False
    empty_repo: bool = False
    forked_from_project: dict[str, object] | None = None


class Commit(Struct):
    id: Sha
    parent_ids: list[str] = []


class Pipeline(Struct):
    id: int
    project_id: int
    sha: Sha
    ref: str
    status: str = ""


class DiffRefs(Struct):
    start_sha: Sha | None = None


class MergeRequest(Struct):
    """A list of them has no `diff_refs` and no `head_pipeline`."""

    id: int
    iid: int
    title: str
    state: str
    web_url: str
    target_branch: str
    source_branch: str
    updated_at: datetime
    source_project_id: int | None = None  # None once a fork is deleted
    sha: Sha | None = None
    description: str | None = None
    author: User | None = None
    draft: bool = False
    labels: list[str] = []
    diff_refs: DiffRefs | None = None
    head_pipeline: Pipeline | None = None


class IssueDetails(Struct):
    title: str
    state: str
    web_url: str
    created_at: datetime
    description: str | None = None
    closed_at: datetime | None = None
    confidential: bool = False


class Position(Struct):
    head_sha: str | None = None
    new_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class Note(Struct):
    id: int
    body: str
    created_at: datetime
    updated_at: datetime
    author: User | None = None
    system: bool = False
    internal: bool = False
    confidential: bool | None = None  # what older servers call `internal`
    noteable_type: str = ""
    noteable_iid: int | None = None
    position: Position | None = None
    resolved: bool | None = None
    resolved_by: User | None = None
    resolved_at: datetime | None = None

    @property
    def is_hidden(self) -> bool:
        """Some readers of the review cannot see such a note, so the review must not use it."""
        return self.internal or bool(self.confidential)


class Discussion(Struct):
    id: Annotated[str, Meta(pattern=r"^\w+\Z")]
    notes: list[Note]


class Event(Struct):
    id: int
    note: Note | None = None


class Label(Struct):
    name: str


class LabelChange(Struct):
    id: int
    action: str
    user: User | None = None
    label: Label | None = None  # None once it is deleted


class Emoji(Struct):
    name: str


class Approval(Struct):
    user: User


class Approvals(Struct):
    approved_by: list[Approval] = []


class FileChange(Struct):
    old_path: str
    new_path: str
    diff: str = ""  # empty if it is too large


class Version(Struct):
    """The diff of a merge request after one push. A list of them has no `diffs`."""

    id: int
    head_commit_sha: str | None = None
    base_commit_sha: str | None = None
    start_commit_sha: str | None = None
    diffs: list[FileChange] = []


class Status(Struct):
    """A job, or what an outside service has reported."""

    id: int
    name: str
    status: str
    pipeline_id: int | None = None
    allow_failure: bool = False
    description: str | None = None
    target_url: str | None = None
    finished_at: datetime | None = None
