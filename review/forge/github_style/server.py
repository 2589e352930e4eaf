"""The URLs, refs and CI variables that GitHub and Gitea share."""

import os
import re
from abc import abstractmethod
from typing import TYPE_CHECKING

from ....indexer.git.address import Address
from ..errors import ForgeError
from ..server import PULL_NUMBER, ForgeServer, PullName

if TYPE_CHECKING:
    from ..api import Api
    from ..ci import CiRunner

# A Gitea may be served below a path, so there can be more parts than owner and repository.
_PULL_URL = (
    r"(?P<scheme>https?://)?(?P<repository>[^/\s]+(?:/[\w.~-]+){2,}?)"
    rf"/pulls?/{PULL_NUMBER}(?:[/?#].*)?"
)
_OWNER_AND_NAME = r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.*-]+"


def github_url() -> str:
    """GitHub's address. In a job of Gitea Actions it is that Gitea's."""
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


class GitHubStyleServer(ForgeServer):
    git_user = "x-access-token"
    ci_variable = "GITHUB_REPOSITORY"

    @classmethod
    def parse_pull(cls, text: str) -> PullName | None:
        if not (found := re.fullmatch(_PULL_URL, text, re.ASCII)):
            return None
        url = f"{found['scheme'] or 'https://'}{found['repository']}.git"
        return PullName(url, int(found["number"]))

    @classmethod
    def ci_runner(cls) -> "CiRunner":
        from .actions import ActionsRunner

        return ActionsRunner(f"{github_url()}/{os.environ[cls.ci_variable].strip()}.git")

    def repository_name(self, path: str) -> str:
        return "/".join(path.split("/")[-2:])

    def pull_ref(self, number: int) -> str:
        return f"refs/pull/{number}/head"

    def user_name(self, token: str) -> str:
        from .client import user_name

        return user_name(self.api(token))

    def own_repositories(self, token: str) -> list[str]:
        from .client import own_repositories

        return [f"{self.url}/{name}" for name in own_repositories(self.api(token))]

    @abstractmethod
    def api(self, token: str | None, not_found_hint: str = "") -> "Api": ...

    def _checked_name(self, address: Address) -> str:
        """The name goes into the path of each request."""
        if not re.fullmatch(_OWNER_AND_NAME, address.name, re.ASCII):
            raise ForgeError(f"{address.url} does not end in owner/repo. Check the address.")
        return address.name
