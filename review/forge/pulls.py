"""A pull request, and the comment that asks for its review."""

import re
from datetime import datetime

from msgspec import Struct


class PullRequest(Struct, frozen=True):
    number: int
    url: str
    title: str
    description: str
    author: str
    insider: bool  # whether the author belongs to the repository
    open: bool
    target: str  # the branch that it would be merged into
    target_commit: str  # that branch's tip when the pull request last moved
    head_commit: str
    repository: str = ""  # the git URL of the repository that holds it
    draft: bool = False
    merged: bool = False
    bot: bool = False
    public: bool = False
    labels: tuple[str, ...] = ()
    as_of: datetime | None = None  # in a replay, the moment after which nothing is read


def asks_for_review(comment: str) -> bool:
    return bool(re.match(r"(?i)\s*/revgraph[ \t]+review[ \t]*(?:[\r\n]|$)", comment))
