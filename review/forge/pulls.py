"""A pull request, and the ways to name one."""

import re
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from ...indexer.base.errors import UsageError
from ...indexer.git.address import github_server, without_login

_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_SHORT = rf"(?:(?P<name>[\w-]+/[\w.-]+)#|#)?{_NUMBER}"
# A Gitea may be served below a path.
_URL = rf"(?P<scheme>https?://)?(?P<rest>[^/\s]+(?:/[\w.~-]+){{2,}}?)/pulls?/{_NUMBER}(?:[/?#].*)?"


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

    @property
    def name(self) -> str:
        """Its repository's owner/repo, as the forge spelled it, which follows a renaming."""
        return "/".join(self.url.split("/")[-4:-2])


class PullName(NamedTuple):
    url: str | None  # of the repository; None if only a number was given
    number: int


def asks_for_review(comment: str) -> bool:
    return bool(re.match(r"(?i)\s*/revgraph[ \t]+review[ \t]*(?:[\r\n]|$)", comment))


def parse_pull(text: str) -> PullName:
    if found := re.fullmatch(_SHORT, text.strip(), re.ASCII):
        url = f"{github_server()}/{found['name']}.git" if found["name"] else None
    elif found := re.fullmatch(_URL, text.strip(), re.ASCII):
        url = f"{found['scheme'] or 'https://'}{found['rest']}.git"
    else:
        raise UsageError(
            f"{without_login(text)!r} is not a pull request. Write owner/repo#7, its URL, or 7 "
            "inside a clone. For a branch use --head BRANCH, and for a range --base A --head B."
        )
    return PullName(url, int(found["number"]))
