"""C and C++: take out comments, the text of strings, and directives, before the one parse.

Invariant: offsets and lines stay as they are. All branches of an `#if` are kept, unless they cannot
stand one after the other; what is left out then is listed, so that its names are still found.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ..common.masking import blank

Span = tuple[int, int]

_NOT_CODE = re.compile(
    rb"""//(?:[^\n\\]++|\\\n?)*+|/\*.*?(?:\*/|\Z)"""
    rb"""|"(?:(?<=\bR")|(?<=\b[LuU]R")|(?<=\bu8R"))([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|"(?:[^"\\\n]++|\\.)*+"?"""
    rb"""|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.[^'\n]{0,8})'""",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(rb"(?:[^\n\\]++|\\\n?)*+")
_DIRECTIVE = re.compile(rb"\n[ \t]*+#[ \t]*+(\w*+)(%b)" % _REST_OF_LINE.pattern)
_GUARD = re.compile(rb"\s*#\s*if(?:ndef|\s*!\s*defined)[\s(]*(\w+)[\s)]*#\s*define\s+\1\b")
_NEWLINE = re.compile(rb"\n")
_START = attrgetter("start")
_OPENS_BODY = re.compile(rb"\s*\{")


class Directive(NamedTuple):
    word: bytes
    start: int  # of what follows the word
    end: int


def _emptied(found: re.Match[bytes]) -> bytes:
    text = found[0]
    if text.startswith(b"/"):  # a comment
        return blank(text)
    if text.startswith(b"'"):
        return b"'c'".ljust(len(text))
    return (b'""' + blank(text[2:])) if text[1:2] not in b"\n" else blank(text)


def strings_in(source: bytes) -> list[tuple[int, bytes]]:
    """The offset and text of each string and character."""
    found = _NOT_CODE.finditer(source)
    return [(each.start(), each[0]) for each in found if not each[0].startswith(b"/")]


class Preprocessed:
    def __init__(self, source: bytes) -> None:
        self.text = _NOT_CODE.sub(_emptied, source)  # with its directives
        self.code = bytearray(self.text)  # what the grammar gets
        self.directives: list[Directive] = []
        self.conditional: list[Span] = []  # in order; an include guard is no condition
        self.hidden: list[Span] = []  # code that the grammar does not get
        self.classes: set[bytes] = set()  # those that masking has met so far
        self._line_ends = [found.start() for found in _NEWLINE.finditer(source)]
        self._read(source)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset - 1) + 1

    def hide(self, start: int, end: int) -> None:
        self.hidden.append((start, end))
        self.code[start:end] = blank(self.code[start:end])

    def _read(self, source: bytes) -> None:
        text, code = b"\n" + self.text, self.code
        guards = 1 if _GUARD.match(text) else 0
        open_groups: list[list[Directive]] = []
        position = 0
        while found := _DIRECTIVE.search(text, position):
            position = _directive_end(source, text, found.end())
            directive = Directive(found[1], found.start(2) - 1, position - 1)
            code[found.start() : directive.end] = blank(code[found.start() : directive.end])
            self.directives.append(directive)
            if directive.word.startswith(b"if"):
                open_groups.append([directive])
            elif directive.word.startswith(b"el") and open_groups:
                open_groups[-1].append(directive)
            elif directive.word == b"endif" and open_groups:
                group = open_groups.pop()
                self._choose([*group, directive])
                if len(open_groups) == guards:
                    self.conditional.append((group[0].start, directive.end))
                guards = guards if open_groups else 0

    def _choose(self, group: list[Directive]) -> None:
        code, branches = self.code, []
        for directive, following in pairwise(group):
            start, end = directive.end, following.start
            if self.text[directive.start : start].strip() == b"0":
                code[start:end] = blank(code[start:end])
                first = bisect_right(self.directives, directive.start, key=_START)
                del self.directives[first : bisect_left(self.directives, end, key=_START)]
            else:
                branches.append((start, end))
        if len(branches) < 2:
            return
        is_value = code[max(group[0].start - 200, 0) : group[0].start].rstrip().endswith(b"=")
        if is_value or not all(self._is_whole(a, b, group[-1]) for a, b in branches):
            for span in branches[1:]:
                self.hide(*span)

    def _is_whole(self, start: int, end: int, endif: Directive) -> bool:
        text = self.code[start:end].rstrip()
        if text.count(b"{") != text.count(b"}") or text.count(b"(") != text.count(b")"):
            return False
        if text.endswith(b")"):
            return not _OPENS_BODY.match(self.text, endif.end)
        return text[-1:] in b";},:"


def _directive_end(source: bytes, text: bytes, end: int) -> int:
    """A backslash in a comment or string, now blank, continues it too. `text` is one byte ahead."""
    while end < len(text):
        line = source[source.rfind(b"\n", 0, end - 1) + 1 : end - 1].rstrip()
        if not line.endswith(b"\\") or not (rest := _REST_OF_LINE.match(text, end + 1)):
            break
        end = rest.end()
    return end
