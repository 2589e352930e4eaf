"""Why a forge did not do what was asked, by what the caller can do about it."""

from ...indexer.base.errors import UserError


class ForgeError(UserError):
    """The forge did not give what was asked for."""


class LoginRejected(ForgeError):
    """The token is missing, wrong or revoked."""


class PermissionDenied(ForgeError):
    """The token lacks a permission, which the message names."""


class NotFound(ForgeError):
    """There is no such thing, the token may not see it, or this server has no such endpoint."""


class Refused(ForgeError):
    """The forge found fault with what was sent, and kept none of it."""


class Unavailable(ForgeError):
    """It may pass. A post that ends this way may still have landed."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message, seconds)
        self.seconds = seconds  # how long the forge asks us to wait

    def __str__(self) -> str:
        return self.args[0]


class ForgeRateLimited(Unavailable):
    """Nothing should be sent for `seconds`."""
