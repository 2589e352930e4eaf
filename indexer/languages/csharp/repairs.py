"""C#'s `#if`: hide the directives, so that the grammar reads every branch that can be read."""

import re

from ..common.lines import LineCounter
from ..common.masking import blank

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_NOISE = re.compile(rb"""//.*|^[ \t]*#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])\'""", re.MULTILINE)


def unconditional(source: bytes) -> tuple[bytes, set[int]]:
    """The source with the same offsets, and the lines that are built only under a condition."""
    masked, lines = bytearray(source), set[int]()
    # For each open `#if`: where its current branch starts, that line, whether it is the first, and
    # whether a second can follow it, which is not so after `x =`.
    branches: list[tuple[int, int, bool, bool]] = []
    counter = LineCounter(source)
    for directive in _DIRECTIVE.finditer(source):
        start, end = directive.span()
        line = counter.line_at(start)
        masked[start:end] = blank(directive[0])
        before = masked[max(start - 200, 0) : start].rstrip()
        may_add = not before.endswith((b"=", b"=>", b"return"))
        if directive[1] != b"if" and branches:
            begin, first_line, is_first, may_add = branches.pop()
            lines.update(range(first_line, line))
            code = bytes(masked[begin:start])
            if not is_first and not (_is_whole(code) and may_add):
                masked[begin:start] = blank(code)
        if directive[1] != b"endif":
            branches.append((end, line, directive[1] == b"if", may_add))
    return bytes(masked), lines


def _is_whole(branch: bytes) -> bool:
    """Whether it can follow another branch: half a statement or a second heading cannot."""
    code = _NOISE.sub(b"", branch).strip()
    balanced = all(code.count(pair[:1]) == code.count(pair[1:]) for pair in (b"{}", b"()"))
    return balanced and not code.startswith((b";", b"=>")) and code.endswith((b";", b"}", b"]"))
