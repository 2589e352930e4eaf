"""The rows of the history, as values."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ..forge.registry import pull_label
from ..report import Outcome, Verdict

RunOutcome = Outcome | Literal["running", "interrupted"]


class RunSubject(NamedTuple):
    """What a run is about, as known before it starts."""

    repo: str
    remote: str = ""  # Address.identity, which tells apart two forges' repositories of one name
    location: str = ""  # what Repository.open takes: the clone's path, or else the URL
    pull: int | None = None
    replay: bool = False  # of an earlier commit of the pull request
    project: str = ""  # Repository.project; "" if it could not be opened


class ProjectSummary(NamedTuple):
    """A project that has runs. The other fields are those of its last run."""

    key: str  # Repository.project
    name: str
    remote: str
    location: str
    runs: int


class Run(Struct, frozen=True):
    """Its fields are the columns of `runs`."""

    id: int
    started: datetime
    seconds: float | None
    source: str  # what asked for it, such as "command" or "ci"
    repo: str
    remote: str
    location: str
    pull: int | None
    replay: bool
    head: str
    title: str
    fingerprint: str
    outcome: RunOutcome
    verdict: Verdict | None
    score: int | None
    findings: int
    model: str
    input: int
    cached: int
    output: int
    cost: float | None
    reason: str  # why it failed, or was partial or skipped
    published: str | None  # the address of the post
    project: str

    @property
    def name(self) -> str:
        return pull_label(self.repo, self.pull, self.remote) if self.pull else self.repo


class Filter(Struct, frozen=True, kw_only=True):
    repo: str | None = None  # a name, which several projects may have, or a project's key
    projects: tuple[str, ...] = ()
    remote: str | None = None
    pull: int | None = None
    outcomes: tuple[str, ...] = ()
    verdict: str | None = None
    source: str | None = None
    model: str | None = None  # a part of its name
    text: str | None = None  # a part of the change's title, or of a finding's title or path
    published: bool | None = None
    since: datetime | None = None
    until: datetime | None = None


class Decision(Struct, frozen=True, kw_only=True):
    finding: str  # its identity; "" for a decision on the whole run
    action: str  # in triage: select, edit, dismiss, defer, ask or end
    reason: str = ""
    source: str = "triage"  # "agent" if a model decided
    author: str = ""
    detail: dict[str, Any] = {}
    at: datetime | None = None  # set when it is stored
