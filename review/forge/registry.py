"""From a repository's address to its forge.

Invariant: requests go only to a server that the user set up, whatever host a URL names.
"""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from ...agent.redact import keep_secret
from ...indexer.git.address import Address, github_server, parse_url, without_login
from ...indexer.git.tokens import token_for
from . import gitea, github
from .api import Api, ApiConfig
from .errors import ForgeError
from .model import Forge
from .pulls import PullRequest
from .rest import RestForge

# The repositories of one server share its connections and its pause between writes.
_api = lru_cache(maxsize=8)(Api)


def servers() -> Sequence[tuple[str, type[RestForge], ApiConfig]]:
    """The user's forges. Where one address is given for both, it is a Gitea."""
    own = without_login(os.environ.get("GITEA_SERVER_URL", "")).rstrip("/").removesuffix("/api/v1")
    hub = without_login(github_server())
    found = [(own, gitea.Gitea, gitea.config(own))] if own else []
    if hub == own:
        return found
    # Gitea's and Forgejo's runners describe their forge in GitHub's variables.
    if os.environ.get("GITHUB_API_URL", "").rstrip("/").endswith("/api/v1"):
        return [*found, (hub, gitea.Gitea, gitea.config(hub))]
    elsewhere = f"If it is on {own}, give its URL." * bool(own)
    return [*found, (hub, github.GitHub, github.config(hub)._replace(elsewhere=elsewhere))]


def open_forge(address: Address) -> Forge:
    """Sends nothing yet, and needs no closing."""
    for server, kind, config in servers():
        if _serves(server, address):
            if not re.fullmatch(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.*-]+", address.name, re.ASCII):
                raise ForgeError(f"{address.url} does not end in owner/repo. Check the address.")
            if token := token_for(server):
                keep_secret(token)
            return kind(server, address.name, _api(config, token))
    known = " or ".join(server for server, *_ in servers())
    raise ForgeError(
        f"{address.url} is not on {known}. For GitHub Enterprise set GITHUB_SERVER_URL, and for "
        "Gitea or Forgejo GITEA_SERVER_URL, to a URL such as https://git.example.com. Elsewhere, "
        "review the branch with --base and --head."
    )


def is_served(address: Address) -> bool:
    """Whether it is on one of the user's forges."""
    return any(_serves(server, address) for server, *_ in servers())


def forge_of(pull: PullRequest) -> Forge:
    if not (address := parse_url(pull.repository)):
        raise ForgeError(f"The repository of {pull.url} is not known. Review it again.")
    return open_forge(address)


def _serves(server: str, address: Address) -> bool:
    if not (known := parse_url(server)):
        return False
    if address.scheme in ("http", "https"):
        return address.host == known.host
    # SSH has a port of its own, and GitHub also answers it under another name.
    host = (urlsplit(f"//{address.host}").hostname or "").removeprefix("ssh.")
    return host == urlsplit(server).hostname
