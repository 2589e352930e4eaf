"""The Kotlin lambdas around a call, in which the rules of its function may not hold."""

import re

from ...indexer.facts import CALL, LAMBDA, TYPE_KINDS
from ..resolve import flow
from ..resolve.files import File
from ..resolve.values import nodes_of
from ..source import header_of, source_lines

_TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'\\?.'|->|\w+|\S""")
_OPENS_A_BLOCK = ("if", "else", "for", "while", "do", "when", "try", "catch", "finally", "->")
_LAST_IS_A_FUNCTION = re.compile(r"\) *-> *[\w?<>]+[ ,]*\)")


def lambdas_around(file: File, index: int) -> list[int]:
    """The lines on which they open, the innermost last."""
    term = file.term(index)
    first = owner.definition.line if (owner := file.node_or_none(term.owner)) else 1
    text = "\n".join(source_lines(file)[first - 1 : term.line]).rpartition(file.names[index])[0]
    braces: list[int | None] = []  # where each lambda opens; None for a block
    callees: list[str] = []  # the word before each open parenthesis
    before, is_header = "", owner is not None
    header_ends = ("{",) if owner and owner.kind in TYPE_KINDS else ("{", "=", "by")
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word == "(":
            callees.append(before)
        elif word == ")" and callees and (callee := callees.pop()) in _OPENS_A_BLOCK:
            word = callee
        elif word == "{":
            is_block = before in _OPENS_A_BLOCK or (is_header and not callees)
            braces.append(None if is_block else token.start())
        elif word == "}" and braces:
            braces.pop()
        is_header &= bool(callees) or word not in header_ends
        before = word
    return [first + text.count("\n", 0, at) for at in braces if at is not None]


def may_suspend(file: File, line: int) -> bool:
    """Whether a lambda that opens on this line may be a suspending one, or be inlined into one."""
    calls = [at for at in file.sites() if (t := file.term(at)).line == line and t.role == CALL]
    takers = [
        at for at in calls if any(file.term(a).flags & LAMBDA for a in file.term(at).arguments)
    ]
    callees = nodes_of(flow.referent(file, takers[0])) if len(takers) == 1 else []
    if len(callees) != 1 or callees[0].file.in_library:
        return True
    header = header_of(callees[0])
    return bool(re.search(r"\b(suspend|inline)\b", header)) or not _LAST_IS_A_FUNCTION.search(
        header
    )
