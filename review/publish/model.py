"""What publishing gives back."""

from typing import Literal

from msgspec import Struct

from ...indexer.base.errors import UserError
from ..forge.model import LineComment, ReviewEvent

ALREADY_POSTED = "This review is already posted."


class HeadMoved(UserError):
    """The pull request has another head or target than the reviewed one, or is closed."""


class ThreadReply(Struct, frozen=True):
    """To the thread of a fixed finding, which is then resolved."""

    number: int
    body: str


class Post(Struct, frozen=True):
    """The texts of one round, without their hidden markers."""

    event: ReviewEvent
    commit: str
    body: str
    comments: list[LineComment]
    replies: list[ThreadReply]
    summary: str


class Publication(Struct, frozen=True):
    status: Literal["posted", "skipped", "dry run"]
    reason: str = ""  # for a skip
    url: str = ""  # of the summary
    numbers: dict[str, int] = {}  # by a finding's id, the 3 of its F3
    post: Post | None = None
    fixed: list[int] = []  # the numbers of all findings on the pull request that are fixed

    @property
    def is_posted(self) -> bool:
        """By this run, or by one that was killed before it could note that."""
        return self.status == "posted" or (self.reason == ALREADY_POSTED and bool(self.url))
