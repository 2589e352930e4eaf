"""Find the string literals of a source file, for the names that are written in them.

Invariant: it reads only comments and quotes, so that a query can use it without a parser. Its
results are never more than mentions: no edge or finding rests on them.
"""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from ...base.text import decode
from .. import LANGUAGES

_SLASHES = (r"//[^\n]*+", r"/\*.*?\*/")
_HASH = r"#[^\n]*+"
# A quote that is not closed on its line is more likely an apostrophe than a long string.
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]++|\\.)*+"', r"'(?:[^'\\\n]++|\\.)*+'"
_MULTILINE = r'"(?:[^"\\]++|\\.)*+"'
_TRIPLE, _TRIPLE_SINGLE = r'"""(?:[^"]++|"(?!""))*+"""', r"'''(?:[^']++|'(?!''))*+'''"
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_HEREDOC = r"""<<[<~-]["']?(?P<end>[A-Z]\w*+).*?\n[ \t]*+(?P=end)\b"""
_DOCSTRING = rf"(?:\s++|{_HASH})*+[rRuU]?(?:{_TRIPLE}|{_TRIPLE_SINGLE})"
_SEPARATORS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))


class _Syntax(NamedTuple):
    skipped: tuple[str, ...]  # comments, and whatever else holds quotes that open no string
    literals: tuple[str, ...]
    header: str = ""  # skipped at the start of a file


_C_LIKE = _Syntax((*_SLASHES, _CHARACTER), (_TRIPLE, _DOUBLE))
_BY_FAMILY = {
    "python": _Syntax(
        (_HASH, rf":[ \t\r]*+(?=[\n#]){_DOCSTRING}"),
        (_TRIPLE, _TRIPLE_SINGLE, _DOUBLE, _SINGLE),
        header=_DOCSTRING,
    ),
    "typescript": _Syntax(_SLASHES, (_DOUBLE, _SINGLE, r"`(?:[^`\\]++|\\.)*+`")),
    "go": _Syntax((*_SLASHES, _CHARACTER), (_DOUBLE, r"`[^`]*+`")),
    "rust": _Syntax((*_SLASHES, _CHARACTER), (_MULTILINE,)),
    "csharp": _Syntax((*_SLASHES, _CHARACTER), (r'@\$?"(?:[^"]++|"")*+"', _TRIPLE, _DOUBLE)),
    "php": _Syntax((*_SLASHES, r"#(?!\[)[^\n]*+"), (_MULTILINE, _SINGLE, _HEREDOC)),
    "ruby": _Syntax(
        (_HASH, r"\n=begin.*?\n=end", "::"),
        (_DOUBLE, _SINGLE, _HEREDOC, r":\w++[?!]?", r"%[wi](?:\[[^\]]*+\]|\([^)]*+\))"),
    ),
}
# What ends the text before a name that is interpolated, from two bytes ahead of the opening quote.
_IN_CODE = r"[^{}\"']*\Z"
_INTERPOLATIONS = {
    "python": rf"\A(?:.?[fFtT]|[fFtT][rR])[\"'].*(?<!\{{)\{{{_IN_CODE}",
    "typescript": rf"\A.{{0,2}}`.*\$\{{{_IN_CODE}",
    "kotlin": rf"\$(?:\Z|\{{{_IN_CODE})",
    "csharp": rf"\A.{{0,3}}\$@?\".*\{{{_IN_CODE}",
    "ruby": rf"#\{{{_IN_CODE}",
    "php": r"\$\Z",
    "swift": r"\\\([^)\"]*\Z",
}


class Span(NamedTuple):
    start: int
    end: int
    is_literal: bool  # or else a comment


@cache
def _patterns(language: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    syntax = _BY_FAMILY.get(LANGUAGES[language].family, _C_LIKE)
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
    pattern = _INTERPOLATIONS.get(language) or _INTERPOLATIONS.get(LANGUAGES[language].family)
    before = data[max(literal.start - 2, 0) : at]
    return pattern is not None and re.search(pattern.encode(), before, re.DOTALL) is not None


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
