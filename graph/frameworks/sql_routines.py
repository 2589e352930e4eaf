"""SQL's functions and procedures, and their calls in `.sql` files and in queries.

Invariant: a call is matched by its name alone, so none is exact. Words are read and not statements,
because each database writes a routine's body in a language of its own.
"""

import re
from collections.abc import Hashable, Iterator

from ...indexer.base.text import decode
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.names import holding_word, literals, placed
from ..bindings.rules import ConsumesInFiles, ConsumesInSources, ProvidesInFiles
from .sql import SQL_FILES

_COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?\*/|'[^'\n]*'", re.DOTALL)
_NAME = r"""(?:[\w"`\[\]@$:{}]++\.){0,2}["`\[]?(?P<name>[^\W\d]\w*+)["`\]]?"""
_HEADING = r"\bcreate\s+(?:or\s+(?:replace|alter)\s+)?(?:definer\s*=\s*\S+\s+|\w*editionable\s+)?"
_DEFINITION = re.compile(
    rf"(?i){_HEADING}(?:function|procedure|proc)\s+(?:if\s+not\s+exists\s+)?{_NAME}"
)
# With `other`, brackets follow the name of a table, or of a routine that is not being called.
_CALL = re.compile(
    r"(?i)\b(?:(?P<verb>call|exec(?:ute)?(?:\s+(?:function|procedure))?)\s+"
    rf"|(?P<other>function|procedure|proc|table|view|into|references|exists)\s+)?{_NAME}"
    r"(?P<bracket>\s*\()?"
)
_STATEMENT = re.compile(r"(?i)\W*(select|with|insert|update|delete|call|exec|execute)\s")


class _RoutineKind(KeyKind):
    """Case does not matter. Overloads and later versions share their name."""

    is_matched_by_name = True

    def identity(self, provider: Provider) -> Hashable:
        return provider.key.lower()

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        return Fit("inferred") if provider.key.lower() == consumer.key.lower() else None


ROUTINE = _RoutineKind("field", "SQL routine", has_many=True)


def _names(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, int]]:
    """Outside comments and strings, each with the number of lines before it."""
    code = _COMMENT_OR_STRING.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    lines = counted = 0
    for found in pattern.finditer(code):
        if pattern is _DEFINITION or found["verb"] or (found["bracket"] and not found["other"]):
            lines += code.count("\n", counted, found.start("name"))
            counted = found.start("name")
            yield found["name"], lines


def _text(top: Expression) -> str:
    return decode(top.file.rules.snapshot.read(top.file.path) or b"")


def _defined(top: Expression) -> Iterator[Provider]:
    for name, before in _names(_DEFINITION, _text(top)):
        yield Provider(ROUTINE, name, top.on_line(before + 1))


def _called_in_file(top: Expression) -> Iterator[Consumer]:
    for name, before in _names(_CALL, _text(top)):
        yield Consumer(ROUTINE, name, top.on_line(before + 1), exact=False)


def _called_in_strings(top: Expression) -> Iterator[Consumer]:
    for literal in literals(top):
        for text in filter(_STATEMENT.match, literal.texts[:1]):
            for name, before in _names(_CALL, text):
                yield Consumer(ROUTINE, name, placed(literal, name, skipped=before), exact=False)


RULES = (
    ProvidesInFiles(ROUTINE, SQL_FILES, _defined),
    ConsumesInFiles(ROUTINE, SQL_FILES, _called_in_file),
    ConsumesInSources(ROUTINE, holding_word, _called_in_strings),
)
