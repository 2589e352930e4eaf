"""Whether the user has a token for each forge, and whose it is.

Invariant: a token is never stored, and no value here holds one. It is not tried on a server that
the user never named, since it may have been issued by another.
"""

from typing import Literal, NamedTuple

from ...indexer.base.errors import UserError
from ..forge.registry import api_token, servers, token_variable
from ..forge.server import ForgeServer


class Account(NamedTuple):
    forge: str  # as in "GitHub"
    server: str
    state: Literal["ok", "unused", "problem"]  # unused: there is no token
    detail: str
    user: str = ""  # empty for an app's token
    variable: str = ""  # that holds the token; empty if it is gh's
    can_log_in: bool = False  # through the forge's own tool
    expected_variable: str = ""  # the one to set, if there is no token


def accounts() -> list[Account]:
    named = [_account(server) for server in servers() if not server.is_implied]
    implied = [_untried(each) for each in servers() if each.is_implied and each.token_variable()]
    return [*named, *implied]


def account_on(url: str) -> Account:
    """On the server of a repository that the user has asked for."""
    return _account(next(server for server in servers() if server.url == url))


def log_in(account: Account) -> None:
    """Hand the terminal to the forge's own tool, such as `gh auth login`."""
    for server in servers():
        if server.url == account.server:
            server.log_in()


def own_repositories() -> list[str]:
    """The URLs of the repositories that the tokens' users work in, without archived ones."""
    urls = []
    for server in servers():
        if not server.is_implied and (token := api_token(server)):
            urls += server.own_repositories(token)
    return urls


def _untried(server: ForgeServer) -> Account:
    variable = server.token_variable()
    detail = (
        f"{variable} is not tried, as no server is named for it. Set {server.setup_hint}, "
        f"or set that to {server.url}."
    )
    return Account(server.name, server.url, "unused", detail, variable=variable)


def _account(server: ForgeServer) -> Account:
    account = Account(
        forge=server.name,
        server=server.url,
        state="ok",
        detail="",
        variable=token_variable(server.url),
        can_log_in=server.can_log_in(),
        expected_variable=next(iter(type(server).token_variables)),
    )
    if not (token := api_token(server)):
        how = f"For private repositories and to publish, {server.sign_in}."
        return account._replace(state="unused", detail=f"none for {server.url}. {how}")
    try:
        user = server.user_name(token)
    except UserError as error:
        return account._replace(state="problem", detail=str(error))
    detail = f"{user} at {server.url}" if user else f"not refused by {server.url}"
    return account._replace(user=user, detail=detail)
