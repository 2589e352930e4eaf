"""Which family of languages a file is in, and the markers that count in all of them."""

from functools import lru_cache

from ...indexer.languages import LANGUAGES, is_partly_known, language_of
from ..languages import conventions_of

# Markers of a test that talks to a running program, which may be in any language and project.
BROWSERS = ("playwright", "selenium", "puppeteer", "webdriver", "cy.visit(", "testcafe", "capybara")
LOCAL_SERVERS = ("//localhost", "//127.0.0.1", "//0.0.0.0")


@lru_cache(2**16)
def family_of(path: str) -> str:
    """Empty for a file that is no program's source."""
    language = language_of(path)
    return LANGUAGES[language].family if language and not is_partly_known(language) else ""


def links_by_import(path: str) -> bool:
    family = family_of(path)
    return bool(family) and conventions_of(family).linked_by == "import"
