"""From a repository's address to its forge.

Invariant: requests go only to a server that the user set up, whatever host a URL names.
"""

import os
import re
from functools import lru_cache
from urllib.parse import urlsplit

from ...agent.redact import keep_secret
from ...indexer.git.address import Address, github_server, parse_url, without_login
from ...indexer.git.tokens import token_for
from . import gitea, github
from .api import Api
from .errors import ForgeError
from .model import Forge
from .pulls import PullRequest

# The repositories of one server share its connections and ETags.
_api = lru_cache(maxsize=8)(Api)


def open_forge(address: Address) -> Forge:
    """Sends nothing yet, and needs no closing."""
    # Gitea comes first, as its Actions also set GitHub's variables.
    for server, kind, service in (
        (os.environ.get("GITEA_SERVER_URL", "").rstrip("/"), gitea.Gitea, gitea.service),
        (github_server(), github.GitHub, github.service),
    ):
        if _serves(server, address):
            if not re.fullmatch(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.*-]+", address.name, re.ASCII):
                raise ForgeError(f"{address.url} does not end in owner/repo. Check the address.")
            server = without_login(server)
            if token := token_for(server):
                keep_secret(token)
            return kind(server, address.name, _api(service(server), token))
    raise ForgeError(
        f"{address.url} is not on {without_login(github_server())}. For GitHub Enterprise set "
        "GITHUB_SERVER_URL, and for Gitea or Forgejo GITEA_SERVER_URL. Elsewhere, review the "
        "branch with --base and --head."
    )


def is_served(address: Address) -> bool:
    """Whether it is on one of the user's forges."""
    servers = (os.environ.get("GITEA_SERVER_URL", "").rstrip("/"), github_server())
    return any(_serves(server, address) for server in servers)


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
