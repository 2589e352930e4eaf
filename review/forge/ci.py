"""The interface to a forge's CI job: which pull request it is about, and how it reports."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ...indexer.base.errors import UsageError


class CiTrigger(NamedTuple):
    number: int  # of the pull request to review
    without_secrets: bool = False  # the forge withholds them from this job


class TrustPolicy(NamedTuple):
    """Who may make a job spend the model's tokens."""

    allow: Collection[str]  # logins that count as collaborators
    allow_external: bool
    can_write: Callable[[str], bool]

    def trusts(self, login: str, is_bot: bool) -> bool:
        if not login:
            return False
        is_listed = login.lower() in (name.lower().lstrip("@") for name in self.allow)
        return is_listed or (not is_bot and self.can_write(login))


class CiRunner(ABC):
    code_quality_file: Path | None = None  # where it takes a Code Quality report, if it does
    obeys_its_log = False  # whether a printed line such as `::error::` is a command to it

    def __init__(self, repository_url: str) -> None:
        self.repository_url = repository_url

    @abstractmethod
    def trigger(self, policy: TrustPolicy, pull: str) -> CiTrigger | str:
        """What to review, or why there is nothing. `pull` is the number given to a manual run."""

    @abstractmethod
    def write_summary(self, markdown: str) -> None: ...

    @abstractmethod
    def write_outputs(self, values: Mapping[str, object]) -> None: ...


def manual_trigger(text: str) -> CiTrigger:
    """It takes only a number, so that a job reviews nothing outside its own repository."""
    if found := re.fullmatch(r"[#!]?([1-9][0-9]{0,9})", text.strip()):
        return CiTrigger(int(found[1]))
    raise UsageError(f"A manual run needs the pull request's number as `pull`, not {text!r}.")
