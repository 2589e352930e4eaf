"""The rows of the queue, as values. Times are seconds since 1970."""

from typing import Literal

from msgspec import Struct

from ..forge.pulls import PullRequest
from ..report import Verdict

Source = Literal["watch", "enqueue", "mcp", "app", "comment", "label", "slack"]
State = Literal["queued", "running", "finished", "failed", "skipped"]
Refusal = Literal[
    "not_watched", "no_write_access", "unreadable", "closed", "external", "reviewed", "vetoed"
]

ON_THE_FORGE = ("comment", "label")


class JobRequest(Struct, frozen=True, kw_only=True):
    """One request for a review."""

    url: str  # of the pull request, in any form that `parse_pull` takes
    source: Source
    user: str = ""
    publish: bool = True  # false withholds a post; true cannot cause one
    data: dict[str, str] = {}  # where the answer goes
    id: int = 0
    job: int | None = None
    refusal: Refusal | None = None
    reason: str = ""


class Job(Struct, frozen=True):
    """The review of one commit of one pull request. Its fields are the columns of `jobs`."""

    id: int
    repo: str  # the key of a watched repository
    name: str  # as in acme/shop#7
    pull: int
    url: str
    head: str
    title: str
    state: State
    created: float
    due: float
    failures: int
    reason: str  # why it waits, failed or was skipped, or why its review is not posted
    run: int | None  # its review in the history
    verdict: Verdict | None
    published: str | None  # the address of the post
    ended: float | None
    heir: int | None  # the job that took over its requests when the head moved
    target: str = ""  # the branch that it would be merged into; "" if that was not recorded

    def is_for(self, pull: PullRequest) -> bool:
        """Another target gives the same commit another diff."""
        return self.head == pull.head_commit and self.target in ("", pull.target)

    @property
    def label(self) -> str:
        return f"{self.name} at {self.head[:10]} (job {self.id})"


class Admission(Struct, frozen=True):
    status: Literal["queued", "joined", "refused"]
    job: Job | None = None  # with the refusal `reviewed`, the job that did it
    refusal: Refusal | None = None
    reason: str = ""
    publishes: bool = False


class SeenPull(Struct, frozen=True):
    """What has been dealt with of one open pull request."""

    head: str = ""
    labelling: int = 0  # the forge's id of the last labelling that asked for a review
    target: str = ""  # "" if that was not recorded


class Hold(Struct, frozen=True):
    """A pause, or a limit that is reached."""

    scope: str  # a forge's host, a model, or a limit's setting
    until: float
    reason: str
    times: int = 1  # in a row
