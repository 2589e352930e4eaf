"""A Vue file is checked as JavaScript that has markup."""

from ..javascript.checks import ComponentChecks

CHECKS = ComponentChecks()
