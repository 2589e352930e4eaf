"""What the facts do not hold: the strings in sources, and the words of other files.

Invariant: a string is only ever a reason to select more, so one that is misread from a comment
costs a test run and never a missed test.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ...indexer.base.text import decode
from ..languages import conventions_of
from ..paths import is_test
from ..resolve.files import Codebase
from . import roles
from .conventions import family_of
from .settings_files import loading_part

HOLE = "*"  # in a string's words, a part that is filled in when the code runs
# A line of comment. Go's directives, such as `//go:embed` and `//export`, are code.
COMMENT = re.compile(r"[ \t]*(//(?!go:|export )|/\*|\*[ /]|\*$|#[ :]|#$)", re.MULTILINE)

_DOCSTRING = re.compile(r'\s*(>>> |r?"""[A-Z].*\s.*\s)')
_LARGEST = 2**20  # bytes; a larger file that is no source holds data, and no names
_QUOTED = r""""[^"\n\\]*(?:\\.[^"\n\\]*)*"|'[^'\n\\]*(?:\\.[^'\n\\]*)*'"""
_STRING = re.compile(_QUOTED)
_STRING_OR_BACKTICKS = re.compile(rf"{_QUOTED}|`[^`\n]*`|//go:embed .*")
_TOKEN = re.compile(r"[\w./\\:@#*$%{}~-]+")
_HOLE = re.compile(r"[$#]?\{[^{}]*\}|<\w+>|%(\(\w+\))?[sdv]|\$\w+|^[@~#](?=/)|[/.]$")
_SCHEME = re.compile(r"^\w+://")
_SEPARATORS = re.compile(r"[./\\:@#=]+")
_WORD = re.compile(r"\w+")
# A string with spaces is a message, unless it is a command, a template or a setting.
_CODE = re.compile(
    r"\b(python3?|node|ruby|php|java|sh|bash|import|go:embed)\s"
    r"|\s-\w|\{[{%]|^.[\w-]+ = |\.\w{2,4}.$"
)
_AFTER_A_MARK = 300  # characters


class StringLiteral(NamedTuple):
    """A string without spaces, or a part of a longer one that looks like a path."""

    path: str
    line: int
    text: str
    words: tuple[str, ...]  # split at dots, slashes and the like


class Mark(NamedTuple):
    path: str
    line: int
    after: str  # the text that follows it: its arguments, if it is a call


def string_at(path: str, line: int, text: str) -> StringLiteral:
    return StringLiteral(path, line, text, _words_of(text))


def _words_of(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _SEPARATORS.split(_HOLE.sub(HOLE, _SCHEME.sub("", text)))))


class Texts:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.text = cache(self._text)
        self._holding = cache(self._find_holding)
        self.lines = cache(lambda path: self.text(path).split("\n"))
        self._quoted = cache(self._quoted_by_word)
        self._pattern = cache(self._find_pattern)
        self.matches = cache(lambda path, pattern: bool(re.search(pattern, self.text(path))))
        self._parts = cache(_parts_of)
        self._words = cache(lambda quoted: set(_WORD.findall(quoted.lower())))

    def _text(self, path: str) -> str:
        data = self._codebase.snapshot.read(path) or b""
        if len(data) > _LARGEST and not family_of(path):
            return ""
        text = decode(data)
        return "" if "\0" in text else text

    def is_parsed(self, path: str) -> bool:
        """Whether the facts hold all of its code."""
        file = self._codebase.file(path)
        return file is not None and bool(family_of(path)) and not file.facts.problem

    def _find_pattern(self, path: str) -> re.Pattern[str]:
        if not self.is_parsed(path):
            return _TOKEN
        return _STRING_OR_BACKTICKS if conventions_of(family_of(path)).has_backticks else _STRING

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in filter(roles.may_name_code, self._codebase.snapshot.paths):
            text = self.text(path)
            if self.is_parsed(path):
                text = " ".join(self._pattern(path).findall(text))
            for word in set(_WORD.findall(text.lower())):
                found.setdefault(word, []).append(path)
        return found

    def holding(self, name: str) -> list[StringLiteral]:
        """The strings that hold the longest word of a name, in upper or lower case."""
        return self._holding(max(_WORD.findall(name.lower()), key=len, default=""))

    def _find_holding(self, word: str) -> list[StringLiteral]:
        return [
            StringLiteral(path, line, text, words)
            for path in self._paths_by_word.get(word, ())
            for line, quoted in self._quoted(path).get(word, ())
            for text, words in self._parts(quoted)
            if word in text.lower()
        ]

    def _quoted_by_word(self, path: str) -> dict[str, list[tuple[int, str]]]:
        """Each with its line. Few are ever asked for, so they are taken apart only then."""
        find = self._pattern(path).findall
        found: dict[str, list[tuple[int, str]]] = {}
        for number, line in enumerate(loading_part(path, self.text(path)).split("\n"), 1):
            matches: list[str] = find(line)
            if matches and not COMMENT.match(line) and not _DOCSTRING.match(line):
                for match in matches:
                    for word in self._words(match):
                        found.setdefault(word, []).append((number, match))
        return found

    def test_lines_with(self, word: str) -> Iterator[tuple[str, int]]:
        """The lines of test code and of the runner's settings that hold a word."""
        pattern = rf"{re.escape(word)}\b(?<!\w{re.escape(word)})"
        return self.lines_matching(pattern, self._test_code)

    def containing(self, parts: Collection[str], paths: Iterable[str]) -> list[str]:
        """The files that hold any of the parts."""
        return [path for path in paths if any(map(self.text(path).__contains__, parts))]

    def lines_matching(self, pattern: str, paths: Iterable[str]) -> Iterator[tuple[str, int]]:
        for path in paths:
            yield from [(path, line) for line in _lines_of(pattern, self.text(path))]

    def lines_matching_any(
        self, patterns: Sequence[str], paths: Iterable[str]
    ) -> Iterator[tuple[str, int]]:
        """In lower case. Patterns that start with a word are much faster apart than joined."""
        for path in paths:
            text = self.text(path).lower()
            lines = {line for pattern in patterns for line in _lines_of(pattern, text)}
            yield from [(path, line) for line in sorted(lines)]

    @cached_property
    def _test_code(self) -> list[str]:
        paths = self._codebase.snapshot.paths
        settings = [path for path in filter(roles.is_set_up, paths) if not family_of(path)]
        code = [path for path in paths if is_test(path) and family_of(path)]
        return code + [path for path in settings if "usefixtures" in self.text(path)]

    def marked(self, paths: Iterable[str], markers: Sequence[str]) -> Iterator[Mark]:
        """The places outside comments that hold one of the markers."""
        for path in paths if markers else ():
            text = self.text(path)
            for marker in filter(text.__contains__, markers):
                for found in re.finditer(re.escape(marker), text):
                    start = text.rfind("\n", 0, found.start()) + 1
                    if not COMMENT.match(text, start):
                        after = text[found.end() : found.end() + _AFTER_A_MARK]
                        yield Mark(path, text.count("\n", 0, start) + 1, after)


def _lines_of(pattern: str, text: str) -> Iterator[int]:
    """The line on which each match starts."""
    line, counted = 1, 0
    for found in re.finditer(pattern, text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        yield line


def _parts_of(quoted: str) -> list[tuple[str, tuple[str, ...]]]:
    """Each with its words."""
    parts = quoted.strip("\"'`").split()
    if len(parts) > 1:
        is_code = _CODE.search(quoted) or (len(parts) <= 3 and "/" in quoted)
        parts = list(filter(_looks_like_a_path, _TOKEN.findall(quoted))) if is_code else []
    return [(part, _words_of(part)) for part in parts]


def _looks_like_a_path(part: str) -> bool:
    return _SEPARATORS.search(part.strip(".:")) is not None
