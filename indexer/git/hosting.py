"""What git needs to know about forges: short names, tokens and the refs of pull requests.

This layer knows no forge. Importing `revgraph.review` registers the forges that revgraph supports.
Until then only whole URLs and paths name a repository, and git uses its own credentials.
"""

from ..base.errors import UserError


class Hosting:
    """The answers when no forge is registered. The forge registry overrides all of them."""

    def expand(self, name: str) -> str | None:
        """The git URL that a short name such as `acme/shop` stands for."""
        return None

    def repository_name(self, host: str, path: str) -> str | None:
        """The name of the repository at `path`, if that is not just its last two parts."""
        return None

    def ignores_case(self, host: str) -> bool:
        return False

    def credentials(self, url: str) -> tuple[str, str] | None:
        """The user name and token with which git may fetch from `url`."""
        return None

    def token_variables(self) -> tuple[str, ...]:
        """The environment variables that may hold a token."""
        return ()

    def sign_in_hint(self) -> str:
        """How to give a token, to follow "For a private repository, "."""
        return "set up a credential helper"

    def pull_ref(self, url: str, number: int) -> str:
        raise UserError(f"{url} is on no known forge, so it has no pull requests.")


_registered = Hosting()


def register_hosting(forges: Hosting) -> None:
    global _registered
    _registered = forges


def hosting() -> Hosting:
    return _registered
