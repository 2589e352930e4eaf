"""Where GitHub is, its short names, and its token from a variable or from `gh`."""

import os
import re
from typing import TYPE_CHECKING

from ....indexer.git.address import Address, without_login
from ..github_style.server import GitHubStyleServer, github_url
from ..server import PULL_NUMBER, ForgeServer, PullName

if TYPE_CHECKING:
    from ..api import Api
    from ..model import Forge

_HEADERS = (("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28"))


class GitHubServer(GitHubStyleServer):
    name = "GitHub"
    token_variables = ("GITHUB_TOKEN", "GH_TOKEN")
    other_secret_variables = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    sign_in = "set GITHUB_TOKEN or run `gh auth login`"
    setup_hint = "GITHUB_SERVER_URL for GitHub Enterprise"
    ignores_case = True
    ci_name = "GitHub Actions"

    @classmethod
    def configured(cls) -> list[ForgeServer]:
        return [cls(without_login(github_url()))]

    @classmethod
    def expand(cls, name: str) -> str | None:
        if re.fullmatch(r"\w[\w-]*/(?!\.+/?$)[\w.-]+/?", name, re.ASCII):
            return f"{github_url()}/{name.rstrip('/').removesuffix('.git')}.git"
        if re.fullmatch(r"github\.com/[\w-]+/[\w.-]+/?", name, re.ASCII):
            return f"https://{name}"
        return None

    @classmethod
    def parse_pull(cls, text: str) -> PullName | None:
        if found := re.fullmatch(rf"(?P<name>[\w-]+/[\w.-]+)#{PULL_NUMBER}", text, re.ASCII):
            return PullName(f"{github_url()}/{found['name']}.git", int(found["number"]))
        return super().parse_pull(text)

    @classmethod
    def stored_token(cls, address: Address) -> str | None:
        if address.scheme != "https":
            return None
        return cls._token_from(["gh", "auth", "token", "--hostname", address.host], {})

    def can_log_in(self) -> bool:
        import shutil

        # A variable would overrule the login, and gh's token is sent over https only.
        is_https = self.url.lower().startswith("https://")
        return is_https and not self.token_variable() and shutil.which("gh") is not None

    def log_in(self) -> None:
        import subprocess

        host = self.url.partition("://")[2]
        subprocess.run(["gh", "auth", "login", "--hostname", host], env=self._tool_environment())

    def pull_url(self, repo: str, number: int) -> str:
        return f"{self.url}/{repo}/pull/{number}"

    def open(self, address: Address, token: str | None, not_found_hint: str) -> "Forge":
        from .client import GitHub

        return GitHub(self.url, self._checked_name(address), self.api(token, not_found_hint))

    def api(self, token: str | None, not_found_hint: str = "") -> "Api":
        from ..api import ApiConfig, shared_api

        scheme, _, host = self.url.partition("://")
        is_cloud = host == "github.com" or host.endswith(".ghe.com")
        usual = f"{scheme}://api.{host}" if is_cloud else f"{self.url}/api/v3"
        config = ApiConfig(
            name=self.name,
            url=(os.environ.get("GITHUB_API_URL") or usual).rstrip("/"),
            variable="GITHUB_API_URL",
            sign_in=self.sign_in,
            page_parameter="per_page",
            page_size=100,
            headers=_HEADERS,
            write_pause=1 if is_cloud else 0,
            rate_limit_phrases=((403, "rate limit"), (422, "submitted too quickly")),
            not_found_hint=not_found_hint,
        )
        return shared_api(config, token)
