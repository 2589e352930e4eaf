"""A basic graph proves nothing, so `checks/run.py` reports no finding in its files."""

from ..common.checks import LanguageChecks


class BasicChecks(LanguageChecks):
    dynamic = True
    compiled = False
    checks_types = False
    arity = "any"
    implements = "never"


CHECKS = BasicChecks()
