"""Errors that a user can act on. Anything else that escapes is a fault in revgraph."""


class UserError(Exception):
    """Its text names the cause and the remedy, and is shown without a traceback."""

    exit_code = 1


class UsageError(UserError):
    """The request itself is malformed or contradictory."""

    exit_code = 2
