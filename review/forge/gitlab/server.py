"""Where GitLab is, how it names merge requests, and its token from a variable or from `glab`."""

import os
import re
from typing import TYPE_CHECKING

from ....indexer.git.address import Address, without_login
from ..errors import ForgeError
from ..server import PULL_NUMBER, ForgeServer, PullName

if TYPE_CHECKING:
    from ..api import Api
    from ..ci import CiRunner
    from ..model import Forge

_API = "/api/v4"
# Ours, then those of glab, python-gitlab and a job. They tell whom GITLAB_TOKEN is meant for.
_URL_VARIABLES = (
    "GITLAB_SERVER_URL",
    "GITLAB_HOST",
    "GITLAB_URI",
    "GL_HOST",
    "GITLAB_URL",
    "CI_SERVER_URL",
)
_PROJECT = r"\w[\w.-]*(?:/\w[\w.-]*)+"  # groups can be nested
_PULL_URL = (
    rf"(?P<scheme>https?://)?(?P<project>[^/\s]+/{_PROJECT})"
    rf"(?:/-)?/merge_requests/{PULL_NUMBER}(?:[/?#].*)?"
)


def _named_url() -> str:
    named = next(filter(None, (os.environ.get(name, "").strip() for name in _URL_VARIABLES)), "")
    url = without_login(named).rstrip("/").removesuffix(_API)
    return url if "://" in url or not url else f"https://{url}"


class GitLabServer(ForgeServer):
    name = "GitLab"
    token_variables = ("GITLAB_TOKEN",)
    other_secret_variables = (
        "CI_JOB_TOKEN",
        "GITLAB_ACCESS_TOKEN",
        "GITLAB_PRIVATE_TOKEN",
        "OAUTH_TOKEN",
    )
    sign_in = "set GITLAB_TOKEN"
    setup_hint = "GITLAB_SERVER_URL for a self-managed GitLab"
    git_user = "oauth2"
    pull_sign = "!"
    ci_name = "GitLab CI"
    ci_variable = "GITLAB_CI"

    @classmethod
    def configured(cls) -> list[ForgeServer]:
        server = cls(_named_url() or "https://gitlab.com")
        server.is_implied = not _named_url()
        return [server]

    @classmethod
    def parse_pull(cls, text: str) -> PullName | None:
        if found := re.fullmatch(rf"(?P<project>{_PROJECT})!{PULL_NUMBER}", text, re.ASCII):
            url = f"{cls.configured()[0].url}/{found['project']}.git"
        elif found := re.fullmatch(_PULL_URL, text, re.ASCII):
            url = f"{found['scheme'] or 'https://'}{found['project']}.git"
        else:
            return None
        return PullName(url, int(found["number"]))

    @classmethod
    def ci_runner(cls) -> "CiRunner":
        from .job import GitLabRunner

        return GitLabRunner()

    @classmethod
    def stored_token(cls, address: Address) -> str | None:
        """For a host that it does not know, glab gives its default token. So only ours is asked."""
        own = cls.configured()[0].address
        if not own or own.server != address.server or address.scheme != "https":
            return None
        command = ["glab", "config", "get", "token", "--host", address.host]
        quiet = {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
        return cls._token_from(command, quiet)

    def repository_name(self, path: str) -> str:
        """A server may stand below a path, which is no part of the name."""
        return path.removeprefix(f"{self.address.path}/") if self.address else path

    def pull_ref(self, number: int) -> str:
        return f"refs/merge-requests/{number}/head"

    def pull_url(self, repo: str, number: int) -> str:
        return f"{self.url}/{repo}/-/merge_requests/{number}"

    def open(self, address: Address, token: str | None, not_found_hint: str) -> "Forge":
        from .client import GitLab

        if not re.fullmatch(_PROJECT, address.name, re.ASCII):
            raise ForgeError(f"{address.url} does not end in group/project. Check the address.")
        return GitLab(self.url, address.name, self._api(token, not_found_hint))

    def user_name(self, token: str) -> str:
        from .project import user_name

        return user_name(self._api(token))

    def own_repositories(self, token: str) -> list[str]:
        from .project import own_projects

        return [f"{self.url}/{name}" for name in own_projects(self._api(token))]

    def _api(self, token: str | None, not_found_hint: str = "") -> "Api":
        from ..api import ApiConfig, shared_api

        config = ApiConfig(
            name=self.name,
            url=self.url + _API,
            variable="GITLAB_SERVER_URL",
            sign_in=self.sign_in,
            page_parameter="per_page",
            page_size=100,
            # gitlab.com takes 60 new notes a minute.
            write_pause=1 if self.url == "https://gitlab.com" else 0,
            not_found_hint=not_found_hint,
        )
        return shared_api(config, token)
