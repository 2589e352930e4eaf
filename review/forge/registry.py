"""The supported forges, and how to get from an address or a pull request's name to its forge.

Invariant: requests go only to a server that the user set up, whatever host a URL names, and a
token is given only for the scheme, host and port that it was issued for.
"""

import os
import re
from typing import TYPE_CHECKING

from ...indexer.base.errors import UsageError
from ...indexer.git.address import Address, parse_url, without_login
from ...indexer.git.hosting import Hosting
from .errors import ForgeError
from .gitea.server import GiteaServer
from .github.server import GitHubServer
from .gitlab.server import GitLabServer
from .server import PULL_NUMBER, ForgeServer, PullName

if TYPE_CHECKING:
    from .ci import CiRunner
    from .model import Forge
    from .pulls import PullRequest

# If two claim one address, the first has it. The last also stands in for unknown hosts.
FORGES: list[type[ForgeServer]] = [GiteaServer, GitLabServer, GitHubServer]


def servers() -> list[ForgeServer]:
    """The user's servers, one for each address."""
    by_url: dict[str, ForgeServer] = {}
    for server in _configured():
        by_url.setdefault(server.url, server)
    return list(by_url.values())


def server_of(address: Address) -> ForgeServer | None:
    return next((server for server in servers() if server.serves(address)), None)


def open_forge(address: Address) -> "Forge":
    """A client for that repository. It sends nothing yet, and needs no closing."""
    if not (server := server_of(address)):
        known = " or ".join(each.url for each in servers())
        variables = ", or ".join(kind.setup_hint for kind in FORGES)
        raise ForgeError(
            f"{address.url} is not on {known}. Set {variables}, to a URL such as "
            "https://git.example.com. Elsewhere, review the branch with --base and --head."
        )
    hint = ""
    others = [each.url for each in servers() if each.url != server.url and not each.is_implied]
    if others and server.expand(address.name):  # The user may have meant another server.
        hint = f"If it is on {' or '.join(others)}, give its URL."
    return server.open(address, api_token(server), hint)


def forge_of(pull: "PullRequest") -> "Forge":
    if not (address := parse_url(pull.repository)):
        raise ForgeError(f"The repository of {pull.url} is not known. Review it again.")
    return open_forge(address)


def api_token(server: ForgeServer) -> str | None:
    """The server's token, which from now on is redacted wherever it appears."""
    from ...agent.redact import keep_secret

    if token := token_for(server.url):
        keep_secret(token)
    return token


def token_for(url: str) -> str | None:
    """The token for the forge whose web pages or repositories are at `url`."""
    if variable := token_variable(url):
        return os.environ[variable].strip()
    if address := parse_url(url):
        for kind in FORGES:
            if token := kind.stored_token(address):
                return token
    return None


def token_variable(url: str) -> str:
    """The variable that holds that token, if one does."""
    if address := parse_url(url):
        for server in _configured():
            own = server.address
            if own and own.server == address.server and (variable := server.token_variable()):
                return variable
    return ""


def parse_pull(text: str) -> PullName:
    if not (name := try_parse_pull(text)):
        raise UsageError(
            f"{without_login(text)!r} is not a pull request. Write owner/repo#7, its URL, or 7 "
            "inside a clone. For a branch use --head BRANCH, and for a range --base A --head B."
        )
    return name


def try_parse_pull(text: str) -> PullName | None:
    text = text.strip()
    if found := re.fullmatch(f"[{re.escape(pull_signs())}]?{PULL_NUMBER}", text):
        return PullName(None, int(found["number"]))
    for kind in FORGES:
        if name := kind.parse_pull(text):
            return name
    return None


def pull_signs() -> str:
    """The characters that can stand before a pull request's number, such as `#`."""
    return "".join(dict.fromkeys(kind.pull_sign for kind in FORGES))


def pull_label(repo: str, number: int, remote: str) -> str:
    """As in acme/shop#7. `remote` is the repository's URL or its `Address.identity`."""
    return f"{repo}{_server_or_default(remote).pull_sign}{number}"


def pull_url(address: Address, number: int) -> str:
    """The page of a pull request in that repository, which must be on one of the user's servers."""
    return _server_or_default(address.url).pull_url(address.name, number)


def ci_runner() -> "CiRunner":
    for kind in FORGES:
        if os.environ.get(kind.ci_variable, "").strip():
            return kind.ci_runner()
    variables = " or ".join(dict.fromkeys(kind.ci_variable for kind in FORGES))
    names = ", ".join(kind.ci_name for kind in FORGES)
    raise UsageError(
        f"{variables} is not set. `revgraph ci` is for {names}; "
        "elsewhere, run `revgraph review PR --publish`."
    )


class ForgeHosting(Hosting):
    """Answers the git layer's questions from the registered forges."""

    def expand(self, name: str) -> str | None:
        return next(filter(None, (kind.expand(name) for kind in FORGES)), None)

    def repository_name(self, host: str, path: str) -> str | None:
        # Then as SSH would, without ports, so that every way to a repository gives one name.
        server = server_of(Address("", "https", host, path)) or server_of(
            Address("", "ssh", host, path)
        )
        return server.repository_name(path) if server else None

    def ignores_case(self, host: str) -> bool:
        addresses = (server.address for server in _configured() if server.ignores_case)
        return any(address and address.host == host for address in addresses)

    def credentials(self, url: str) -> tuple[str, str] | None:
        token = token_for(url)
        return (_server_or_default(url).git_user, token) if token else None

    def token_variables(self) -> tuple[str, ...]:
        names: tuple[str, ...] = ()
        for kind in FORGES:
            names += kind.token_variables + kind.other_secret_variables
        return names

    def sign_in_hint(self) -> str:
        default, *others = reversed(FORGES)
        elsewhere = "; ".join(f"{kind.sign_in} and {kind.setup_hint}" for kind in others)
        return f"{default.sign_in} (or {elsewhere})"

    def pull_ref(self, url: str, number: int) -> str:
        return _server_or_default(url).pull_ref(number)


def _configured() -> list[ForgeServer]:
    return [server for kind in FORGES for server in kind.configured()]


def _server_or_default(remote: str) -> ForgeServer:
    """`remote` is a URL or an `Address.identity`, which has no scheme."""
    for text in (f"https://{remote}", remote):
        if (address := parse_url(text)) and (server := server_of(address)):
            return server
    return _configured()[-1]
