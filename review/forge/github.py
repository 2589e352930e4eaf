"""GitHub's REST API.

Invariant: requests go only to the GitHub that the user set up, whatever host a URL names.
"""

import os
import time
from typing import Annotated
from urllib.parse import urlsplit

import httpx
import msgspec
from msgspec import Meta, Struct

from ...agent.redact import redact
from ...indexer.base.errors import UserError
from ...indexer.git.address import Address, github_server, without_login
from ...indexer.git.tokens import token_for
from .pulls import PullRequest

_SECONDS = 30
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_SIGN_IN = "set GITHUB_TOKEN or run `gh auth login`"


class ForgeError(UserError):
    """The forge did not give what was asked for."""


class _Branch(Struct):
    ref: str
    sha: Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]


class _User(Struct):
    login: str


class _Pull(Struct):
    title: str
    base: _Branch
    head: _Branch
    body: str | None = None
    state: str = "open"
    html_url: str = ""
    user: _User | None = None
    author_association: str = ""


class GitHub:
    def __init__(self, repository: Address) -> None:
        server = github_server()
        if urlsplit(f"//{repository.host}").hostname != urlsplit(server).hostname:
            raise ForgeError(
                f"{repository.url} is not on {without_login(server)}. For GitHub Enterprise, set "
                "GITHUB_SERVER_URL. Elsewhere, review the branch with --base and --head."
            )
        usual = "https://api.github.com" if server == "https://github.com" else f"{server}/api/v3"
        self._api = (os.environ.get("GITHUB_API_URL") or usual).rstrip("/")
        self._name = repository.name
        self._token = token_for(server)

    def pull(self, number: int) -> PullRequest:
        what = f"{self._name}#{number}"
        try:
            pull = msgspec.json.decode(self._get(f"pulls/{number}", what), type=_Pull)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise ForgeError(
                f"{without_login(self._api)} did not answer with a pull request. "
                "Check GITHUB_API_URL."
            ) from None
        return PullRequest(
            number=number,
            url=pull.html_url,
            title=redact(pull.title),
            description=redact(pull.body or ""),
            author=pull.user.login if pull.user else "",
            insider=pull.author_association in _INSIDERS,
            open=pull.state == "open",
            target=pull.base.ref,
            target_commit=pull.base.sha,
            head_commit=pull.head.sha,
        )

    def _get(self, path: str, what: str) -> bytes:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self._token:
            if not (self._token.isascii() and self._token.isprintable()):
                raise ForgeError(f"The GitHub token holds odd characters. To mend it, {_SIGN_IN}.")
            headers["Authorization"] = f"Bearer {self._token}"
        url = f"{self._api}/repos/{self._name}/{path}"
        try:
            # A renamed repository redirects. httpx drops the token if the origin changes.
            reply = httpx.get(url, headers=headers, timeout=_SECONDS, follow_redirects=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ForgeError(
                f"GitHub cannot be reached at {without_login(self._api)}: {redact(str(error))}. "
                "Check the network, and GITHUB_API_URL if it is set."
            ) from None
        if not reply.is_success:
            raise ForgeError(self._refusal(reply, what))
        return reply.content

    def _refusal(self, reply: httpx.Response, what: str) -> str:
        status, headers = reply.status_code, reply.headers
        spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and spent):
            more = "" if self._token else f", or {_SIGN_IN} for a higher limit"
            return f"GitHub's rate limit is reached. Try again in {_wait(headers)} s{more}."
        if status == 401:
            return f"GitHub refuses the token. To give another, {_SIGN_IN}."
        if status == 403:
            return f"GitHub denies access to {what}. A token needs `Pull requests: read`."
        if status == 404:
            private = "check that the token may read it" if self._token else _SIGN_IN
            return f"GitHub has no pull request {what}. If the repository is private, {private}."
        return f"GitHub answered HTTP {status} for {what}. Try again later."


def _wait(headers: httpx.Headers) -> int:
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - int(time.time()), 1)
    return 60
