"""Whether the user has a token for each forge, and whose it is.

Invariant: a token is never stored, and no value here holds one.
"""

import shutil
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from ...agent.redact import keep_secret
from ...indexer.base.errors import UserError
from ...indexer.git.address import parse_url
from ...indexer.git.tokens import log_in_with_gh, token_for, token_variable
from ..forge.api import Api, ApiConfig, Resource
from ..forge.errors import ForgeRateLimited, NotFound, PermissionDenied
from ..forge.model import HostedRepository
from ..forge.registry import servers


class Account(NamedTuple):
    forge: str  # GitHub or Gitea
    server: str
    state: Literal["ok", "unused", "problem"]  # unused: there is no token
    detail: str
    user: str = ""  # empty for an app's token
    variable: str = ""  # that holds the token; empty if it is gh's
    can_log_in: bool = False  # through gh


def accounts() -> list[Account]:
    return [_account(server, service) for server, _, service in servers()]


def log_in(account: Account) -> None:
    """Hand the terminal to `gh auth login`."""
    log_in_with_gh(account.server.partition("://")[2])


def own_repositories() -> list[str]:
    """The URLs of those that the tokens' users work in, without archived ones."""
    need = Resource("your repositories", "`Metadata: read`")
    return [
        f"{server}/{each.full_name}"
        for server, _, service in servers()
        if (api := _signed_in(server, service))
        for each in api.pages("/user/repos?sort=pushed", HostedRepository, need)
        if not each.archived
    ]


def _signed_in(server: str, service: ApiConfig) -> Api | None:
    if not (token := token_for(server)):
        return None
    keep_secret(token)
    return Api(service, token)


def _account(server: str, service: ApiConfig) -> Account:
    variable, address = token_variable(server), parse_url(server)
    # A variable would overrule the login, and gh's token is sent over https only.
    through_gh = service.name == "GitHub" and not variable and address and address.scheme == "https"
    found = Account(service.name, server, "ok", "", "", variable)
    found = found._replace(can_log_in=bool(through_gh and shutil.which("gh")))
    user = ""
    try:
        if not (api := _signed_in(server, service)):
            how = f"For private repositories and to publish, {service.sign_in}."
            return found._replace(state="unused", detail=f"none for {server}. {how}")
        with suppress(
            PermissionDenied, NotFound, ForgeRateLimited
        ):  # A good token may have no user or scope.
            user = api.get("/user", dict[str, Any], Resource("the token", "any scope")).get(
                "login", ""
            )
    except UserError as error:
        return found._replace(state="problem", detail=str(error))
    detail = f"{user} at {server}" if user else f"not refused by {server}"
    return found._replace(user=user, detail=detail)
