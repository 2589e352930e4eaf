"""The uses that no check may call broken."""

import posixpath
import re

from ...indexer.facts import GUARDED, IMPORT
from ..queries.uses import Site
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..source import COMMENT, blocks_around, line_of, source_lines, text_of
from .comparison import Comparison
from .damage import has_branches, is_conditional, may_hide
from .dialects import dialect_of
from .faults import Check, Fault

_NOT_RUN = re.compile(
    r"(^|/)(test[-_]?data|_*(test)?fixtures?_*|__snapshots__|compile[-_]fail|tests?/(ui|cases|data"
    r"|samples|res(ources)?|inputs)|templates|node_modules)/"
    r"|(^|/)(typing[-_](tests?|examples?)\b|tests?/typing/)|\.pyi$"  # these mean stubs
    r"|\.phpstorm\.meta\.php",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"do not edit|@generated|auto-?generated", re.IGNORECASE)
_BUNDLE = re.compile(r"function ?\(require, ?module")
_EXCUSED = re.compile(r"@ts-(expect-error|ignore)|(type|pyright|ty): *ignore|@phpstan-ignore")
_EXPECTED = re.compile(r"raises?\b|Raises|[tT]hrows?\b|Throw|rejects|expectException|_raise")
_LOADS = re.compile(r"\b(require|import)\(")
_GUARDING_BLOCK = re.compile(r"(if|elif|else|try|except|with)\b")
# With what it asks about, if that is only a variable or a method.
_RUBY_GUARD = re.compile(
    r"(?:defined\?[ (]*(?=@)|respond_to\?[ (]*:)(@*[\w?!=]+)|defined\?|respond_to\?|VERSION|rescue"
)
_RUBY_FEATURE = re.compile(r"(methods|constants)\.include\?|RUBY_(ENGINE|PLATFORM)")
_DECLARES_CLASS = re.compile(r"\s*(friend )?(class|struct) [\w:]+;")  # so it needs no definition
_NEVER_BUILT = re.compile(r"\b(ignore|never|exclude|none)")
_LINES_OF_AN_ASSERTION = 3


def _is_guarded(site: Site, check: Check) -> bool:
    """Not by a `catch` that is there for other failures, or by a test of something else."""
    file, term = site.file, site.file.term(site.term)
    text = line_of(file, site.line)
    if file.rules.family == "ruby" and term.role == IMPORT:
        conditions = [text, *blocks_around(file, site.line)]
        if any(map(_RUBY_FEATURE.search, conditions)):
            return True
    if not term.flags & GUARDED:  # but it may be what a guard asks about
        return file.names[site.term] in _RUBY_GUARD.findall(text)
    match file.rules.family:
        case "typescript":
            return term.role == IMPORT or file.is_test or _LOADS.search(text) is not None
        case "python":
            blocks = list(filter(_GUARDING_BLOCK.match, blocks_around(file, site.line)))
            return len(blocks) != 1 or not blocks[0].startswith("if __name__ ==")
        case "ruby":
            owner = file.node_or_none(site.owner)
            tests = _RUBY_GUARD.findall(text_of(owner)) if owner else []
            return not tests or any(about in ("", file.names[site.term]) for about in tests)
        case "csharp":  # by `#if`; no branch has a name that none of the text has
            return check != "undefined"
        case _:
            return True


def _may_not_be_built(fault: Fault, owner: Node | None) -> bool:
    file = fault.use.file
    # What a script assigns under a condition is guarded by it, if anything is.
    is_set = owner and file.rules.family == "python" and owner.kind in ("variable", "constant")
    in_branch = owner is not None and not is_set and is_conditional(owner)
    if fault.place and fault.place.file.path == file.path:  # then it is broken in every build
        above = source_lines(file)[: fault.line]
        return in_branch and any(text.startswith("#if 0") for text in above)
    if file.facts.condition:  # Go's: all variants of a package are in the graph
        return _NEVER_BUILT.search(file.facts.condition) is not None
    return in_branch or not file.rules.is_built(file)


@remembered_once
def _is_bundle(file: File) -> bool:
    """Its imports are of its own parts."""
    return any(map(_BUNDLE.search, source_lines(file)))


def _is_behind_link(change: Comparison, fault: Fault) -> bool:
    """The graph does not follow symbolic links, so what one leads to looks missing."""
    use, place = fault.use, fault.place
    if place and place.side == "old":
        return any(f"{place.file.path}/".startswith(link + "/") for link in change.links)
    if fault.check != "undefined" or not isinstance(use, Site):
        return False
    stems = {posixpath.basename(link).partition(".")[0] for link in change.links} - {""}
    return not stems.isdisjoint(re.split(r"[/.]", use.file.names[use.term]))


def is_excused(change: Comparison, fault: Fault) -> bool:
    """Whether the use may never run as it stands, or is meant to fail."""
    use, file, line = fault.use, fault.use.file, fault.line
    if isinstance(use, Site):
        name, owner = file.names[use.term], file.node_or_none(use.owner)
        if _is_guarded(use, fault.check):
            return True
        if file.rules.family == "c" and _DECLARES_CLASS.match(line_of(file, line)):
            return True
    else:
        name, owner = fault.symbol.rpartition(".")[2], use
    if may_hide(file, name) or _NOT_RUN.search(file.path) or _may_not_be_built(fault, owner):
        return True
    if _is_behind_link(change, fault):
        return True
    lines = source_lines(file)
    top = "\n".join(lines[:10])
    # New generated code may name more of its kind that is not committed.
    if not fault.place and (_GENERATED.search(top) or _is_bundle(file)):
        return True
    if "@ts-nocheck" in top or (not fault.place and COMMENT.match(lines[line - 1])):
        return True
    if has_branches(file, line) or _EXCUSED.search("\n".join(lines[max(line - 2, 0) : line])):
        return True
    around = "\n".join(lines[max(line - _LINES_OF_AN_ASSERTION, 0) : line])
    return file.is_test and not dialect_of(file).compiled and bool(_EXPECTED.search(around))
