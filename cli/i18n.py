"""The language of the terminal app, from the gettext catalogues in `locales/`.

Invariant: a message is looked up when it is shown, so the language can change while the app runs.
Placeholders are named, as in `_("{count} left").format(count=3)`.
"""

import gettext
import io
import os
from functools import cache
from importlib.resources import files

LANGUAGES = {"en": "English", "pt": "Português", "es": "Español"}
_NAMES = {
    "en": ("english",),
    "pt": ("portuguese", "português", "portugues"),
    "es": ("spanish", "español", "espanol", "castellano"),
}
_current = gettext.NullTranslations()


def language_of(name: str) -> str:
    """The code for a `review.language` such as "Spanish" or "pt-BR"; for none, the locale's."""
    variables = (os.environ.get(each) for each in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = (name.strip() or next(filter(None, variables), "")).lower()
    code = name.replace("-", "_").replace(".", "_").partition("_")[0]
    found = (key for key, names in _NAMES.items() if key == code or any(n in name for n in names))
    return next(found, "en")


def set_language(language: str) -> None:
    """`language` is a key of LANGUAGES."""
    global _current
    _current = _catalogue(language)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    import polib

    source = files("revgraph.cli").joinpath("locales", f"{language}.po").read_text(encoding="utf-8")
    return gettext.GNUTranslations(io.BytesIO(polib.pofile(source).to_binary()))


def _(message: str) -> str:
    return _current.gettext(message) if message else ""


def counted(one: str, many: str, count: int) -> str:
    """`counted("{count} run", "{count} runs", 1200)` gives "1,200 runs"."""
    return _current.ngettext(one, many, count).replace("{count}", f"{count:,}")


def N_(message: str) -> str:
    """Marks a message in a table or a Binding, which `_` translates when it is shown."""
    return message
