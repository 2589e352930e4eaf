"""What the extractors of templates share: the tags of HTML, and code that stands in between."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from ...facts import CALL, MARKUP, MEMBER, NAME, REFER, SPREAD, TEXT, UNKNOWN
from .extractor import Extractor
from .grammars import load_grammar
from .lines import LineCounter
from .masking import blank

_COMMENT_OR_INTERPOLATION = re.compile(rb"<!--.*?(?:-->|\Z)|\{\{((?:(?!\{\{).)*?)\}\}", re.DOTALL)
STRING = rb"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_STRING_OR_BRACKET = re.compile(STRING + rb"|[()\[\]{}]")
_TAGS = ("start_tag", "self_closing_tag")


class Code(NamedTuple):
    start: int  # its offset in the markup
    line: int
    text: bytes


class Attribute(NamedTuple):
    name: str
    line: int
    value: Code


class Tag(NamedTuple):
    start: int
    end: int  # of its whole element
    name: str
    line: int
    attributes: list[Attribute]


@cache
def _html() -> Parser:
    return Parser(load_grammar("html"))


def tags(markup: bytes) -> Iterator[Tag]:
    """The opening tags, in order."""
    waiting = [_html().parse(markup).root_node]
    while waiting:
        node = waiting.pop()
        children = node.named_children
        if node.type not in _TAGS:
            waiting += reversed(children)
        elif children:
            name, parent = children[0], node.parent
            end = parent.end_byte if parent and parent.type == "element" else node.end_byte
            attributes = [_attribute(markup, each) for each in children if each.type == "attribute"]
            yield Tag(node.start_byte, end, _text(markup, name), line_of(name), attributes)


def _attribute(markup: bytes, node: Node) -> Attribute:
    name, value = node.named_children[0], node.named_children[-1]
    start, end = value.byte_range if value != name else (0, 0)
    if value.type == "quoted_attribute_value":
        start, end = start + 1, end - 1
    code = Code(start, line_of(value), markup[start:end])
    return Attribute(_text(markup, name), line_of(name), code)


def _text(markup: bytes, node: Node) -> str:
    return markup[node.start_byte : node.end_byte].decode("utf-8", "replace")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def interpolations(markup: bytes) -> tuple[bytes, list[Code]]:
    """The markup with its comments and each `{{ code }}` blanked, and that code."""
    masked, found = bytearray(markup), list[Code]()
    lines = LineCounter(markup)
    for match in _COMMENT_OR_INTERPOLATION.finditer(markup):
        masked[match.start() : match.end()] = blank(match[0])
        if match[1]:
            found.append(Code(match.start(1), lines.line_at(match.start()), match[1]))
    return bytes(masked), found


def part_of(code: Code, start: int, end: int | None = None) -> Code:
    line = code.line + code.text.count(b"\n", 0, start)
    return Code(code.start + start, line, code.text[start:end])


@contextmanager
def parsed(walk: Extractor, code: Code, before: bytes = b"", after: bytes = b"") -> Iterator[Node]:
    """Let a walk read a piece of code at its own line, inside the syntax that it needs."""
    source = walk.source
    walk.source = b"\n" * (code.line - 1) + before + code.text + after
    try:
        yield walk.parser.parse(walk.source).root_node
    finally:
        walk.source = source


def read_expression(walk: Extractor, code: Code, before: bytes = b"", after: bytes = b"") -> int:
    """Of code that does not parse, the names are still read."""
    if not code.text.strip():
        return UNKNOWN
    with parsed(walk, code, before + b"(", b"\n)" + after) as root:
        if root.has_error:
            return walk.descend(root)
        last = walk.parts(root)[-1]
        return walk.visit(walk.first_part(last) if last.type == "expression_statement" else last)


def read_statements(walk: Extractor, code: Code, before: bytes = b"", after: bytes = b"") -> None:
    with parsed(walk, code, before, after) as root:
        walk.descend(root)


def closing(text: bytes, start: int) -> int:
    """The offset after the bracket that closes the one at `start`; 0 if none does."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in b"([{") - (token[0] in b")]}")
        if not depth:
            return token.end()
    return 0


def use_tag(walk: Extractor, name: str, line: int, texts: Iterable[str]) -> int:
    """A tag or directive, as a call with these strings."""
    call = walk.site(NAME, name, line, CALL)
    term = walk.terms[call]
    term.arguments = tuple([walk.value(TEXT, UNKNOWN, (), line, (text,)) for text in texts])
    term.flags |= MARKUP | SPREAD
    return call


class Piecewise(Extractor):
    """For a template whose pieces of code are parsed one by one, so that it has no one tree."""

    def parse(self) -> Node:
        return self.parser.parse(b"").root_node


class MarkupScopes:
    """The variables of a template, each of which lasts up to some offset."""

    def __init__(self, walk: Extractor) -> None:
        self._walk = walk
        self._open: list[tuple[int, dict[str, int]]] = []

    def open_until(self, end: int) -> None:
        self._open.append((end, self._walk.scope))
        self._walk.scope = self._walk.scope.copy()

    def reach(self, offset: int) -> None:
        while self._open and self._open[-1][0] <= offset:
            self._walk.scope = self._open.pop()[1]


def supplied(walk: Extractor, name: str, line: int, role: int, target: int = UNKNOWN) -> int:
    """A use of a name that no scope of the file has, and that the framework supplies."""
    site = walk.site(NAME, name, line, role, target)
    walk.terms[site].flags |= MARKUP
    return site


def pass_attribute(walk: Extractor, tag: int, name: str, line: int) -> int:
    """An attribute on a component's tag names one of its props."""
    site = walk.site(MEMBER, name, line, REFER, tag)
    walk.terms[site].flags |= MARKUP
    return site
