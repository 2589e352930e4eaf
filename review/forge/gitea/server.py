"""Where a Gitea or Forgejo is, and which token it takes."""

import os
from typing import TYPE_CHECKING

from ....indexer.git.address import Address, without_login
from ..github_style.server import GitHubStyleServer, github_url
from ..server import ForgeServer

if TYPE_CHECKING:
    from ..api import Api
    from ..model import Forge

_API = "/api/v1"


class GiteaServer(GitHubStyleServer):
    name = "Gitea"
    token_variables = ("GITEA_TOKEN",)
    sign_in = "set GITEA_TOKEN"
    setup_hint = "GITEA_SERVER_URL for Gitea or Forgejo"
    ci_name = "Gitea Actions"

    @classmethod
    def configured(cls) -> list[ForgeServer]:
        found: list[ForgeServer] = []
        named = without_login(os.environ.get("GITEA_SERVER_URL", ""))
        if url := named.rstrip("/").removesuffix(_API):
            found.append(cls(url))
        # A runner describes its Gitea in GitHub's variables, and gives the token in those too.
        if os.environ.get("GITHUB_API_URL", "").rstrip("/").endswith(_API):
            of_runner = cls(without_login(github_url()))
            of_runner.token_variables = ()
            found.append(of_runner)
        return found

    def pull_url(self, repo: str, number: int) -> str:
        return f"{self.url}/{repo}/pulls/{number}"

    def open(self, address: Address, token: str | None, not_found_hint: str) -> "Forge":
        from .client import Gitea

        return Gitea(self.url, self._checked_name(address), self.api(token, not_found_hint))

    def api(self, token: str | None, not_found_hint: str = "") -> "Api":
        from ..api import ApiConfig, shared_api

        config = ApiConfig(
            name=self.name,
            url=self.url + _API,
            variable="GITEA_SERVER_URL",
            sign_in=self.sign_in,
            page_parameter="limit",
            page_size=50,
            not_found_hint=not_found_hint,
        )
        return shared_api(config, token)
