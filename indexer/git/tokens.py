"""Find the user's token for a forge, for git and for the forge's API alike.

Invariant: a token is given only for the scheme, host and port that it was issued for.
"""

import os
import subprocess

from .address import github_server, parse_url

_GITHUB_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
_GH_VARIABLES = (*_GITHUB_VARIABLES, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def token_for(url: str) -> str | None:
    """The token for the forge whose web pages or repositories are at `url`."""
    if variable := token_variable(url):
        return os.environ[variable].strip()
    address = parse_url(url)
    return _gh_login(address.host) if address and address.scheme == "https" else None


def token_variable(url: str) -> str:
    """The variable that holds that token, if one does."""
    if not (address := parse_url(url)):
        return ""
    for server, variables in (
        (os.environ.get("GITEA_SERVER_URL", ""), ("GITEA_TOKEN",)),
        (github_server(), _GITHUB_VARIABLES),
    ):
        if (issuer := parse_url(server)) and issuer.server == address.server:
            for variable in variables:
                if os.environ.get(variable, "").strip():
                    return variable
    return ""


def log_in_with_gh(host: str) -> None:
    """Needs the terminal. The token stays with gh."""
    subprocess.run(["gh", "auth", "login", "--hostname", host], env=_gh_environment())


def _gh_environment() -> dict[str, str]:
    # With one of these variables set, gh would hand its value to any host.
    return {name: value for name, value in os.environ.items() if name not in _GH_VARIABLES}


def _gh_login(host: str) -> str | None:
    try:
        done = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            env=_gh_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return (done.returncode == 0 and done.stdout.strip()) or None
