"""Prisma's schema: each model, view, type and enum, with its fields.

The language has one declaration on each line, so its tokens are enough. The grammar in the
language pack loses whole blocks to `view`, `type`, `Unsupported(...)` and `@map` in an enum.
"""

import re

from ...base.text import decode
from ...facts import NAME, PARTIAL, TOP, TYPE, Definition, Kind
from ..common.extractor import Extractor

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*|/\*(?s:.*?)\*/|\w+|\n|\S')
_BLOCKS: dict[str, Kind] = {"model": "class", "view": "class", "type": "class", "enum": "enum"}


class PrismaExtractor(Extractor):
    grammar = "prisma"  # only to compare the tokens of two versions

    def run(self) -> None:
        block = None  # TOP in a block of settings
        for line, words in _declarations(decode(self.source)):
            if words[2:3] == ["{"]:
                self.partly_parsed |= block is not None
                kind = _BLOCKS.get(words[0])
                block = self._add(words[1], kind, line, TOP) if kind else TOP
                words = words[3:]
            if block is None:
                self.partly_parsed = True
            elif block != TOP:
                self._read_member(block, line, words)
            if words[-1:] == ["}"]:
                block = None
        self.partly_parsed |= block is not None

    def _add(self, name: str, kind: Kind, line: int, parent: int) -> int:
        flags = PARTIAL if parent == TOP else 0  # The other files of a schema see it.
        self.definitions.append(Definition(name, kind, line, line, line, parent, flags))
        return len(self.definitions) - 1

    def _read_member(self, block: int, line: int, words: list[str]) -> None:
        self.definitions[block].end = line
        if not words or not words[0].isidentifier():
            return
        if self.definitions[block].kind == "enum":
            self._add(words[0], "variant", line, block)
        elif len(words) > 1:
            self.owner = self._add(words[0], "field", line, block)
            written = self.site(NAME, words[1], line, TYPE)
            is_list = words[2:3] == ["["]
            self.definitions[-1].type = self.builtin("Array", written) if is_list else written


def _declarations(text: str) -> list[tuple[int, list[str]]]:
    """The first line and the tokens of each. A line break inside brackets ends none."""
    found: list[tuple[int, list[str]]] = []
    line, depth, is_open = 1, 0, False
    for token in _TOKEN.findall(text):
        if token == "\n" or token.startswith(("//", "/*")):
            line += token.count("\n")
            is_open = is_open and (depth > 0 or token != "\n")
            continue
        if not is_open:
            found.append((line, []))
        found[-1][1].append(token)
        depth, is_open = depth + (token in "([") - (token in ")]"), True
    return found


EXTRACTOR = PrismaExtractor
