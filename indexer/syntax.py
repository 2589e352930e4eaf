"""One file's syntax tree, for the questions that are too rare to answer for every blob.

Invariant: it is the tree that the file's extractor reads. Ask only for a file that has facts: its
parse is then known to end. Lines are those of the file, but columns need not be.
"""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from .languages import NOTEBOOK, format_reader
from .languages.common.source_files import extractor_of
from .sources import as_utf8

_PARSING = threading.Lock()  # a language has one parser
_WORD_OR_SIGN = re.compile(r"\w+|\S")
_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")  # JSX drops the blanks around one, and no others
_END = attrgetter("end_byte")
# The grammars agree on these words in the names of their kinds.
_LITERAL_KINDS = ("string", "heredoc", "nowdoc", "regex", "char", "subshell")
_JOINED_LITERALS = ("concatenated_string", "chained_string")


class Token(NamedTuple):
    text: str
    line: int
    depth: int
    parent: Node
    is_parsed: bool = True  # False for text that the grammar did not see, such as a C directive


class SyntaxTree:
    def __init__(self, language: str, lines: list[str]) -> None:
        self._written = [line.removesuffix("\r") for line in lines]
        source = "\n".join([*self._written, ""]).encode("utf-8", "surrogatepass")
        self._extractor = extractor_of(language)(source)
        with _PARSING:
            self.root = self._extractor.parse()
        self._code = self._extractor.unmasked_source()
        self._lines = self._code.split(b"\n")
        self._line_starts = list(accumulate([len(line) + 1 for line in self._lines], initial=0))

    def text(self, node: Node | None) -> str:
        return self._between(node.start_byte, node.end_byte) if node else ""

    def _between(self, start: int, end: int) -> str:
        return self._code[start:end].decode("utf-8", "replace")

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _span(self, first: int, last: int) -> tuple[int, int]:
        count = len(self._lines)
        return self._line_starts[min(first - 1, count)], self._line_starts[min(last, count)]

    def is_prose(self, node: Node) -> bool:
        """Whether it is a comment, or documentation such as a docstring."""
        return "comment" in node.type or self._extractor.is_documentation(node)

    # Words

    def _occurrences(self, word: str, start: int, end: int) -> Iterator[tuple[int, Node]]:
        """The offset of each, with the smallest node that holds it."""
        pattern = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(word.encode("utf-8", "replace")))
        for found in pattern.finditer(self._code, start, end):
            yield found.start(), self.root.descendant_for_byte_range(*found.span()) or self.root

    def lines_with(self, word: str) -> set[int]:
        """The lines that have a word in their code or in a string."""
        return {
            self._line_at(offset)
            for offset, node in self._occurrences(word, 0, len(self._code))
            if not any(map(self.is_prose, outwards(node)))
        }

    def names(self, name: str, line: int = 0) -> list[Node]:
        """The nodes that are that name or keyword: those on one line, or all."""
        start, end = self._span(line, line) if line else (0, len(self._code))
        return [
            node
            for _, node in self._occurrences(name, start, end)
            if self.text(node) == name and not _is_literal(node) and not self.is_prose(node)
        ]

    def strings_with(self, word: str) -> set[int]:
        """The lines that have a string of just that word."""
        return {
            self._line_at(offset)
            for offset, node in self._occurrences(word, 0, len(self._code))
            if _is_literal(node) and self.text(node).strip("\"'") == word
        }

    # Tokens

    def tokens(self, first: int, last: int) -> list[Token]:
        """Those of some lines, without comments, documentation and layout."""
        start, end = self._span(first, last)
        found: list[Token] = []
        # Each node is met twice: when it is entered, and when all its children were.
        waiting = [(self.root, self.root, 0, False)]
        while waiting:
            node, parent, depth, is_done = waiting.pop()
            reached = min(node.end_byte if is_done else node.start_byte, end)
            if start < reached:
                found += self._unparsed(start, reached, node if is_done else parent, depth)
                start = reached
            if is_done:
                continue
            if self.is_prose(node):
                start = max(start, node.end_byte)
            elif node.child_count or node is self.root:
                waiting.append((node, parent, depth + 1, True))
                inside = _overlapping(node.children, start, end)
                waiting += [(child, node, depth + 1, False) for child in reversed(inside)]
            else:
                if text := self._leaf_text(node, parent):
                    found.append(Token(text, self._line_at(node.start_byte), depth, parent))
                start = max(start, node.end_byte)
        return found + self._unparsed(start, end, self.root, 1)

    def _unparsed(self, start: int, end: int, parent: Node, depth: int) -> list[Token]:
        """The text between nodes: part of a string, or what the extractor hid from the grammar."""
        text = self._between(start, end)
        if text and _is_literal(parent):
            return [Token(text, self._line_at(start), depth, parent)]
        if not text or text.isspace():
            return []
        return [
            Token(word, line, depth, parent, is_parsed=False)
            for line, row in enumerate(text.split("\n"), self._line_at(start))
            for word in _WORD_OR_SIGN.findall(row)
        ]

    def _leaf_text(self, node: Node, parent: Node) -> str:
        text = self.text(node)
        if not (_is_literal(node) or _is_literal(parent)):
            if node.type in self._extractor.reflowed:
                return " ".join(filter(None, _LINE_BREAK.split(text)))
            return text.strip() if node.type != "line_continuation" else ""
        # What looks like a doc comment may have been cut out of a string that has several lines.
        rows = range(self._line_at(node.start_byte), self._line_at(node.end_byte))
        cut = [self._written[row] for row in rows if self._was_rewritten(row)]
        return "\n".join([text, *cut])

    def _was_rewritten(self, row: int) -> bool:
        if row >= len(self._written):
            return False
        return self._written[row] != self._lines[row].decode("utf-8", "replace")

    def hidden_strings(self, first: int, last: int) -> list[bytes]:
        """The strings of some lines that stand among the tokens without their text."""
        start, end = self._span(first, last)
        return [text for offset, text in self._hidden_strings if start <= offset < end]

    @cached_property
    def _hidden_strings(self) -> list[tuple[int, bytes]]:
        return self._extractor.hidden_strings()

    # Comments

    def comment_on(self, line: int) -> str:
        """The text of a line's comments or documentation."""
        if not 0 < line <= len(self._written):
            return ""
        if not self.tokens(line, line):
            return self._written[line - 1].strip()
        start, end = self._span(line, line)
        found, waiting = list[str](), [self.root]
        while waiting:
            node = waiting.pop()
            if "comment" in node.type:
                found.append(self._between(max(node.start_byte, start), min(node.end_byte, end)))
            else:
                waiting += reversed(_overlapping(node.children, start, end))
        return " ".join(found)

    def is_comment_line(self, line: int) -> bool:
        """Whether it is only a comment or documentation. Markup that the parse skips is neither."""
        start, end = self._span(line, line)
        first = end - len(self._code[start:end].lstrip())
        node = self.root.descendant_for_byte_range(first, first + 1) if first < end else None
        return any(map(self.is_prose, outwards(node))) and not self.tokens(line, line)

    def comment_above(self, line: int) -> str:
        """The lines without code that stand directly above one."""
        found: list[str] = []
        for above in range(line - 1, 0, -1):
            if self.tokens(above, above) or not (text := self.comment_on(above)):
                break
            found.append(text)
        return "\n".join(reversed(found))


def notebook_code(data: bytes) -> str:
    """A notebook's code cells as one source file, each line where the notebook has it."""
    return format_reader(NOTEBOOK).code_in_place(as_utf8(data))


def outwards(node: Node | None) -> Iterator[Node]:
    """A node, then each one around it."""
    while node:
        yield node
        node = node.parent


def _overlapping(siblings: list[Node], start: int, end: int) -> list[Node]:
    first = last = bisect_right(siblings, start, key=_END)
    while last < len(siblings) and siblings[last].start_byte < end:
        last += 1
    return siblings[first:last]


def _is_literal(node: Node) -> bool:
    return _is_literal_kind(node.type) and node.is_named


@cache
def _is_literal_kind(kind: str) -> bool:
    return kind not in _JOINED_LITERALS and any(word in kind for word in _LITERAL_KINDS)
