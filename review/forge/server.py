"""What is known of a forge without asking it: its URLs, refs, tokens and CI variables.

Invariant: this module and each forge's `server.py` are loaded by every command, so they import
their clients, and with them msgspec and httpx, only where a request is made.
"""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.git.address import Address, parse_url

if TYPE_CHECKING:
    from .ci import CiRunner
    from .model import Forge

PULL_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"


class PullName(NamedTuple):
    url: str | None  # of the repository; None if only a number was given
    number: int


class ForgeServer(ABC):
    """One server that the user has set up. A subclass stands for one kind of forge."""

    name: str  # as in "GitHub"
    token_variables: tuple[str, ...]  # the first one that is set is used
    other_secret_variables: tuple[str, ...] = ()  # never used, but redacted
    sign_in: str  # how to give a token, as in "set GITEA_TOKEN"
    setup_hint: str  # how to name a server, as in "GITEA_SERVER_URL for Gitea"
    git_user: str  # the user name that git sends with the token
    pull_sign = "#"  # as in acme/shop#7
    ignores_case = False  # whether acme/Shop is acme/shop
    is_implied = False  # True for a public server that the user never named
    ci_name: str  # as in "GitHub Actions"
    ci_variable: str  # one that is set in each job of that CI

    def __init__(self, url: str) -> None:
        self.url = url

    @classmethod
    @abstractmethod
    def configured(cls) -> "list[ForgeServer]":
        """The servers of this kind that the environment names."""

    @classmethod
    def expand(cls, name: str) -> str | None:
        """The git URL that a short name of a repository stands for, if this forge has any."""
        return None

    @classmethod
    @abstractmethod
    def parse_pull(cls, text: str) -> PullName | None:
        """Read a pull request's URL or short name, if it is written in this forge's way."""

    @classmethod
    @abstractmethod
    def ci_runner(cls) -> "CiRunner":
        """The CI job that we run in. It is called only if `ci_variable` is set."""

    @classmethod
    def stored_token(cls, address: Address) -> str | None:
        """A token for that host which the forge's own command-line tool has stored."""
        return None

    @classmethod
    def _token_from(cls, command: list[str], variables: dict[str, str]) -> str | None:
        import subprocess

        try:
            done = subprocess.run(
                command,
                env=cls._tool_environment() | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=10,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        if done.returncode != 0:
            return None
        return done.stdout.strip() or None

    @classmethod
    def _tool_environment(cls) -> dict[str, str]:
        """With a token variable set, the forge's tool would hand its value to any host."""
        secrets = (*cls.token_variables, *cls.other_secret_variables)
        return {name: value for name, value in os.environ.items() if name not in secrets}

    @abstractmethod
    def repository_name(self, path: str) -> str:
        """The name of the repository whose URL has this path."""

    @abstractmethod
    def pull_ref(self, number: int) -> str:
        """The git ref of a pull request's head."""

    @abstractmethod
    def pull_url(self, repo: str, number: int) -> str:
        """The address of a pull request's page."""

    @abstractmethod
    def open(self, address: Address, token: str | None, not_found_hint: str) -> "Forge":
        """A client for one repository. `not_found_hint` ends the message of a `NotFound`."""

    @abstractmethod
    def user_name(self, token: str) -> str:
        """Whose token it is. Empty for a valid token that has no user, such as an app's."""

    @abstractmethod
    def own_repositories(self, token: str) -> list[str]:
        """The URLs of the repositories that the token's user works in, without archived ones."""

    def can_log_in(self) -> bool:
        """Whether `log_in` can get the user a token."""
        return False

    def log_in(self) -> None:
        """Hand the terminal to the forge's own tool, which keeps the token."""
        raise NotImplementedError(f"{self.name} has no tool to log in with")

    def token_variable(self) -> str:
        """The variable that holds this server's token, if one does."""
        return next((name for name in self.token_variables if os.environ.get(name, "").strip()), "")

    @property
    def address(self) -> Address | None:
        return parse_url(self.url)

    def serves(self, address: Address) -> bool:
        if not (own := self.address):
            return False
        if address.scheme in ("http", "https"):
            return address.host == own.host
        # SSH has a port of its own, and large forges also answer it at ssh.HOST.
        return _without_port(address.host).removeprefix("ssh.") == _without_port(own.host)


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return name if colon and port.isdecimal() else host
