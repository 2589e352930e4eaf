"""Find the string literals of a source file, for the names that are written in them.

Invariant: it reads only comments and quotes, so that a query can use it without a parser. Its
results are never more than mentions: no edge or finding rests on them.
"""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from ...base.text import decode
from .. import load_part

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


class Span(NamedTuple):
    start: int
    end: int
    is_literal: bool  # or else a comment


def _syntax_of(language: str) -> StringSyntax:
    return load_part(language, "strings") or StringSyntax()


@cache
def _patterns(language: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    syntax = _syntax_of(language)
    # Each choice starts with a plain character, so that the search can skip ahead to those. An
    # empty group at its end tells a literal from a comment.
    choices = [*syntax.skipped, *[f"{literal}()" for literal in syntax.literals]]
    return re.compile(syntax.header.encode()), re.compile("|".join(choices).encode(), re.DOTALL)


def spans(language: str, data: bytes) -> Iterator[Span]:
    """The literals and comments, in order. A docstring is a comment."""
    header, token = _patterns(language)
    start = found.end() if (found := header.match(data)) else 0
    yield Span(0, start, False)
    for found in token.finditer(data, start):
        yield Span(*found.span(), found.lastindex is not None)


def is_interpolated(language: str, data: bytes, literal: Span, at: int) -> bool:
    """Whether a place in a literal is code, as `name` is in `${name}`. Extractors read that."""
    pattern = _syntax_of(language).interpolation
    before = data[max(literal.start - 2, 0) : at]
    return bool(pattern) and re.search(pattern.encode(), before, re.DOTALL) is not None


def literal_words(language: str, data: bytes, modules: Container[str]) -> set[str]:
    """The words in literals, except in those that name one of the imported `modules`."""
    header, token = _patterns(language)
    start = found.end() if (found := header.match(data)) else 0
    literals = {found[0] for found in token.finditer(data, start) if found.lastindex}
    kept = [text for text in literals if text[1:-1].decode(errors="replace") not in modules]
    return words_in(b" ".join(kept))


def words_in(data: bytes) -> set[str]:
    """Those that can be a name, or a part of one."""
    text = decode(data.translate(_SEPARATORS))
    words = set(text.split() if text.isascii() else re.findall(r"\w+", text))
    return {word for word in words if not word[0].isdigit()}
