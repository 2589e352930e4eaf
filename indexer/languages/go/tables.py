"""Go: tables of numbers. They give no facts, but can be most of a project's syntax nodes."""

import re

from ..common.masking import blank

# A comment here holds nothing that could end a raw string or a block comment around the table.
_CELL = rb"[\s,:.+-]++|\d\w*+|//(?:[^\n`*]++|\*(?!/))*+"
# It matches without the closing brace too, or else each brace inside would start a new search.
_TABLE = re.compile(rb"\{\n(?=\t*+[\d{/])((?:%s|\{(?:%s)*+\}){16,}+)(\}?)" % (_CELL, _CELL))


def without_tables(source: bytes) -> bytes:
    """Offsets and lines stay as they are."""
    return _TABLE.sub(lambda found: b"{\n%s}" % blank(found[1]) if found[2] else found[0], source)
