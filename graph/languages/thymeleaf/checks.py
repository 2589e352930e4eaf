"""A Thymeleaf template's expressions are checked as Java that no compiler reads."""

from ..common.checks import LanguageChecks
from ..java.checks import JavaChecks


class ThymeleafChecks(JavaChecks):
    compiled = False
    checks_types = False  # arguments are converted as needed
    data_folders = LanguageChecks.data_folders


CHECKS = ThymeleafChecks()
