"""Find a source's string literals and the parts in other languages, for the names in them.

Invariant: it reads only comments and quotes, so that a query can use it without a parser. Its
results are never more than mentions: no edge or finding rests on them.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from ...base.text import decode
from .. import is_template, load_part

SLASHES = (r"//[^\n]*+", r"/\*.*?\*/")
HASH = r"#[^\n]*+"
# A quote that is not closed on its line is more likely an apostrophe than a long string.
DOUBLE, SINGLE = r'"(?:[^"\\\n]++|\\.)*+"', r"'(?:[^'\\\n]++|\\.)*+'"
MULTILINE = r'"(?:[^"\\]++|\\.)*+"'
TRIPLE, TRIPLE_SINGLE = r'"""(?:[^"]++|"(?!""))*+"""', r"'''(?:[^']++|'(?!''))*+'''"
CHARACTER = r"'(?:[^'\\\n]|\\.)'"
HEREDOC = r"""<<[<~-]["']?(?P<end>[A-Z]\w*+).*?\n[ \t]*+(?P=end)\b"""
IN_BRACES = r"[^{}\"']*\Z"  # the code so far, after the brace that opens an interpolation
_SEPARATORS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))


class StringSyntax(NamedTuple):
    """Regular expressions. A language's `strings.py` has one as STRINGS, unless it is like C."""

    skipped: tuple[str, ...] = (*SLASHES, CHARACTER)  # comments, and quotes that open no string
    literals: tuple[str, ...] = (TRIPLE, DOUBLE)
    header: str = ""  # skipped at the start of a file
    # Matches the text before an interpolated name, from two bytes ahead of the opening quote.
    interpolation: str = ""
    embedded: tuple[str, ...] = ()  # directives, and code that the extractor does not follow
    # In a template: where its code stops, and the text from there or from its start to more code.
    end_of_code: str = ""
    markup: str = ""


class Span(NamedTuple):
    start: int
    end: int
    kind: Literal["comment", "literal", "embedded", "markup"]


def _syntax_of(language: str) -> StringSyntax:
    if is_template(language):
        return StringSyntax(markup="(?s:.*+)")
    return load_part(language, "strings") or StringSyntax()


def has_markup(language: str) -> bool:
    return bool(_syntax_of(language).markup)


@cache
def _patterns(language: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    syntax = _syntax_of(language)
    # Each choice starts with a plain character, so that the search can skip ahead to those. An
    # empty group at its end tells a literal from a comment.
    choices = [f"{pattern}(?P<embedded{at}>)" for at, pattern in enumerate(syntax.embedded)]
    if syntax.markup:
        choices.append(f"{syntax.end_of_code}{syntax.markup}(?P<markup>)")
    choices += [*syntax.skipped, *[f"{literal}()" for literal in syntax.literals]]
    header = re.compile((syntax.markup or syntax.header).encode())
    return header, re.compile("|".join(choices).encode(), re.DOTALL)


def spans(language: str, data: bytes) -> Iterator[Span]:
    """All that is not plain code, in order. A docstring is a comment."""
    header, token = _patterns(language)
    start = found.end() if (found := header.match(data)) else 0
    yield Span(0, start, "markup" if _syntax_of(language).markup else "comment")
    for found in token.finditer(data, start):
        if found.lastgroup:
            yield Span(*found.span(), "markup" if found.lastgroup == "markup" else "embedded")
        else:
            yield Span(*found.span(), "literal" if found.lastindex else "comment")


def foreign_parts(language: str, data: bytes, kind: str) -> list[bytes]:
    """The text of the spans of one kind, which is "embedded" or "markup"."""
    if not getattr(_syntax_of(language), kind):
        return []
    return [data[span.start : span.end] for span in spans(language, data) if span.kind == kind]


def is_interpolated(language: str, data: bytes, literal: Span, at: int) -> bool:
    """Whether a place in a literal is code, as `name` is in `${name}`. Extractors read that."""
    pattern = _syntax_of(language).interpolation
    before = data[max(literal.start - 2, 0) : at]
    return bool(pattern) and re.search(pattern.encode(), before, re.DOTALL) is not None


def literal_words(language: str, data: bytes, modules: Iterable[str]) -> set[str]:
    """The words outside plain code and comments, except in the names of imported `modules`."""
    header, token = _patterns(language)
    start = found.end() if (found := header.match(data)) else 0
    literals = {found[0] for found in token.finditer(data, start) if found.lastindex}
    specifiers = {module.encode() for module in modules}
    kept = [text for text in literals if text[1:-1] not in specifiers]
    if _syntax_of(language).markup:
        kept.append(data[:start])
    return words_in(b" ".join(kept))


def words_in(data: bytes) -> set[str]:
    """Those that can be a name, or a part of one."""
    text = decode(data.translate(_SEPARATORS))
    words = set(text.split() if text.isascii() else re.findall(r"\w+", text))
    return {word for word in words if not word[0].isdigit()}
