"""What is particular to each language. Shared code gets it through the functions here.

A language's package has `rules.py` for the resolver, `checks.py` for the graph checks, and
`conventions.py` for finding and selecting tests. One that it lacks is taken from its family's.
"""

from functools import cache

from ...indexer.languages import load_part
from ..resolve.files import Codebase, File
from ..resolve.rules import Rules
from .base import LanguageChecks


def rules_for(codebase: Codebase, family: str) -> Rules:
    return Rules(codebase, family, load_part(__name__, family, "rules"))


def checks_for(file: File) -> LanguageChecks:
    return load_part(__name__, file.language, "checks")
