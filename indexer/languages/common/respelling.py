"""Give a grammar an older spelling of the syntax that it could not read.

Only the grammar sees it: offsets and lines stay, and every name is still read from the source.
A pattern may match inside a string or a comment, so what it replaces holds no delimiter of one.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tree_sitter import Node, Parser

from .masking import blank


class Respelling(NamedTuple):
    pattern: bytes  # its one group is replaced; compiled only when a file needs it
    text: bytes | Callable[[bytes], bytes] = b""  # blanks fill the rest


def parse_leniently(parser: Parser, source: bytes, respellings: Iterable[Respelling]) -> Node:
    """A file that parses as it is costs nothing more."""
    root = parser.parse(source).root_node
    if not root.has_error or (older := _respelled(source, respellings)) == source:
        return root
    return min(parser.parse(older).root_node, root, key=_damage)


def _respelled(source: bytes, respellings: Iterable[Respelling]) -> bytes:
    older = bytearray(source)
    for pattern, text in respellings:
        for found in re.finditer(pattern, source):
            new = text(found[1]) if callable(text) else text
            older[found.start(1) : found.end(1)] = new + blank(found[1][len(new) :])
    return bytes(older)


def _damage(root: Node) -> int:
    """The bytes in errors, and one for each token that is missing."""
    total, broken = 0, [root] if root.has_error else []
    while broken:
        node = broken.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        total += node.end_byte - node.start_byte if node.is_error else not inner
        broken += inner
    return total
