"""The uses that no check may call broken."""

import re

from ...indexer.facts import GUARDED, IMPORT
from ..queries.uses import Site
from ..resolve.files import Node
from .damage import has_branches, is_conditional, may_hide
from .faults import Fault
from .source import source_lines

_NOT_RUN = re.compile(
    r"(^|/)(test[-_]?data|_*(test)?fixtures?_*|__snapshots__|compile[-_]fail|tests?/(ui|cases|data"
    r"|samples|res(ources)?|inputs)|templates|node_modules)/",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"do not edit|@generated|auto-?generated", re.IGNORECASE)
_EXCUSED = re.compile(r"@ts-(expect-error|ignore)|(type|pyright|ty): *ignore|@phpstan-ignore")
_EXPECTED = re.compile(r"raises?\b|Raises|[tT]hrows?\b|Throw|rejects|expectException|_raise")
_LOADS = re.compile(r"\b(require|import)\(")
_GUARDING_BLOCK = re.compile(r"(if|elif|else|try|except|with)\b")
_LINES_OF_AN_ASSERTION = 3


def _is_guarded(site: Site) -> bool:
    """Not by a `catch` that is there for other failures, or by a script's test of `__name__`."""
    file, term = site.file, site.file.term(site.term)
    if not term.flags & GUARDED:
        return False
    lines = source_lines(file)[: site.line]
    if file.rules.family == "typescript":
        return term.role == IMPORT or file.is_test or bool(_LOADS.search(lines[-1]))
    indent, blocks = len(lines[-1]), list[str]()
    for text in reversed(lines) if file.rules.family == "python" else ():
        if (code := text.lstrip()) and len(text) - len(code) < indent:
            indent = len(text) - len(code)
            blocks += [code] if _GUARDING_BLOCK.match(code) else []
    return len(blocks) != 1 or not blocks[0].startswith("if __name__ ==")


def _may_not_be_built(fault: Fault, owner: Node | None) -> bool:
    file = fault.use.file
    # What a script assigns under a condition is guarded by it, if anything is.
    is_set = owner and file.rules.family == "python" and owner.kind in ("variable", "constant")
    in_branch = owner is not None and not is_set and is_conditional(owner)
    if fault.place and fault.place.file.path == file.path:  # then it is broken in every build
        above = source_lines(file)[: fault.line]
        return in_branch and any(text.startswith("#if 0") for text in above)
    return in_branch or bool(file.facts.condition) or not file.rules.is_built(file)


def is_excused(fault: Fault) -> bool:
    """Whether the use may never run as it stands, or is meant to fail."""
    use, file, line = fault.use, fault.use.file, fault.line
    if isinstance(use, Site):
        name, owner = file.names[use.term], file.node_or_none(use.owner)
        if _is_guarded(use):
            return True
    else:
        name, owner = "", use
    if may_hide(file, name) or _NOT_RUN.search(file.path) or _may_not_be_built(fault, owner):
        return True
    lines = source_lines(file)
    top = "\n".join(lines[:10])
    # New generated code may name more of its kind that is not committed.
    if (not fault.place and _GENERATED.search(top)) or "@ts-nocheck" in top:
        return True
    if has_branches(file, line) or _EXCUSED.search("\n".join(lines[max(line - 2, 0) : line])):
        return True
    around = "\n".join(lines[max(line - _LINES_OF_AN_ASSERTION, 0) : line])
    return file.is_test and _EXPECTED.search(around) is not None
