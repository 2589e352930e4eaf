"""The text of files and definitions, for what the facts do not hold."""

import re
from collections.abc import Iterator

from ..indexer.base.text import decode
from .resolve.files import File, Node
from .resolve.memo import remembered_once

COMMENT = re.compile(r"\s*(//|/\*|\*/|\* |\*$|# |#$)")


@remembered_once
def _lines(file: File) -> list[str]:
    return decode(file.rules.snapshot.read(file.path) or b"").split("\n")


def source_lines(file: File) -> list[str]:
    return _lines(file) or []


def line_of(file: File, line: int) -> str:
    return source_lines(file)[line - 1]


def lines_of(node: Node) -> list[str]:
    """All of a definition, with its decorators."""
    return source_lines(node.file)[node.definition.start - 1 : node.definition.end]


def text_of(node: Node) -> str:
    """A definition, from the line of its name."""
    return "\n".join(source_lines(node.file)[node.definition.line - 1 : node.definition.end])


def header_of(node: Node) -> str:
    """A definition up to its body, on one line."""
    found, text = node.definition, text_of(node)
    opening, depth = ":" if node.file.rules.family == "python" else "{", 0
    for sign in re.finditer(r"[(){:]", text):
        depth += (sign[0] == "(") - (sign[0] == ")")
        if sign[0] == opening and not depth:
            text = text[: sign.start()]
            break
    return " ".join([*lines_of(node)[: found.line - found.start], *text.split("\n")])


def blocks_around(file: File, line: int) -> Iterator[str]:
    """The lines that open the blocks around one, by indentation, the innermost first."""
    indent = None
    for above in range(line, 0, -1):
        code = (text := line_of(file, above)).lstrip()
        if code and not COMMENT.match(text) and (indent is None or len(text) - len(code) < indent):
            indent = len(text) - len(code)
            if above < line:
                yield code


def word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
