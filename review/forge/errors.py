"""Why a forge did not do what was asked. Each class calls for a different reaction."""

from ...indexer.base.errors import UserError


class ForgeError(UserError):
    """The forge did not give what was asked for."""

    @property
    def cause(self) -> str:
        """The message without its advice to try again, for a caller that does so itself."""
        return str(self)


class LoginRejected(ForgeError):
    """The token is missing, wrong or revoked."""


class PermissionDenied(ForgeError):
    """The token lacks a permission, which the message names."""


class NotFound(ForgeError):
    """There is no such thing, the token may not see it, or this server has no such endpoint."""


class Refused(ForgeError):
    """The forge found fault with what was sent, and kept none of it."""

    detail = ""  # the forge's own words, from which its adapter can tell the cause


class OwnPullRequest(Refused):
    """An account cannot approve or block its own pull request."""


class PendingReview(Refused):
    """The account has a draft review, which a new review would fail on or would publish."""

    def __init__(self, pull_url: str) -> None:
        super().__init__(pull_url)
        self.pull_url = pull_url

    def __str__(self) -> str:
        return (
            "The token's account has a pending review. "
            f"Submit or discard it at {self.pull_url}, and publish again."
        )


class Unavailable(ForgeError):
    """The failure may be temporary. A post that ends this way may still have been stored."""

    def __init__(self, cause: str, seconds: float = 0, remedy: str = "") -> None:
        super().__init__(cause, seconds, remedy)
        self.seconds = seconds  # how long the forge asks us to wait
        self.remedy = remedy

    @property
    def cause(self) -> str:
        return self.args[0]

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".rstrip()


class ForgeRateLimited(Unavailable):
    """Nothing should be sent for `seconds`."""
