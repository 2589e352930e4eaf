"""What is particular to each language. Shared code gets it through the functions here.

A language's package has `rules.py` for the resolver, `checks.py` for the graph checks, and
`conventions.py` for finding and selecting tests. One that it lacks is taken from its family's.
"""

from functools import cache
from typing import TYPE_CHECKING

from ...indexer.languages import LANGUAGES, language_of, load_part
from ..resolve.files import Codebase, File
from ..resolve.rules import Rules
from .common.conventions import Conventions

if TYPE_CHECKING:
    from .common.checks import LanguageChecks
    from .common.type_checks import TypeChecks

_NO_TESTS = Conventions(linked_by="name", test_name="", test_case="$", test_calls=())


def rules_for(codebase: Codebase, family: str) -> Rules:
    return Rules(codebase, family, load_part(family, "rules", root=__name__))


def checks_for(file: File) -> "LanguageChecks":
    """A file without a graph, which may provide keys, gets the usual answers."""
    if own := load_part(file.language, "checks", root=__name__):
        return own
    from .common.checks import LanguageChecks

    return LanguageChecks()


def type_checks_for(file: File) -> "TypeChecks":
    own = load_part(file.language, "type_checks", root=__name__)
    return own or load_part("common", "type_checks", root=__name__)


def conventions_of(family: str) -> Conventions:
    return load_part(family, "conventions", root=__name__) or _NO_TESTS


@cache
def all_conventions() -> dict[str, Conventions]:
    """By family."""
    families = [each.family for each in LANGUAGES.values() if not each.partly_known]
    return {family: conventions_of(family) for family in families}


def only_declares(path: str) -> bool:
    """Whether it is a file of declarations, such as a type stub."""
    language = language_of(path)
    if language is None:
        return False
    return path.endswith(conventions_of(LANGUAGES[language].family).declaration_endings)
