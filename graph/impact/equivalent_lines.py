"""Changed lines that say nothing new: other layout, a complete rename, moved or indented code.

Invariant: added lines are called harmless only if the syntax trees or the resolver prove it. Code
that moves or gains a level may behave differently, so only its removed copy is accounted for.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from ...indexer.facts import CALL, CONSTRUCT, IMPORT, INHERIT, TYPE
from ...indexer.git.diff import DiffLine, FileDiff
from ...indexer.languages import is_partly_known
from ...indexer.languages.common.literals import has_markup
from ...indexer.sources import is_notebook
from ..answers import Symbol
from ..checks.comparison import Comparison, FilePair
from ..resolve import sites
from ..resolve.files import File
from ..source import source_lines, structure_of, syntax_of
from .model import Impact

_LEAST_MOVED = 120  # characters; less is shorter than the note on it, or equal by chance
_MOST_STARTS = 8  # added lines with one text that are tried as the start of a moved block
# Where a name is read, its spelling can be data too: `{total}` in JavaScript also names a key.
_PLAIN_USES = (CALL, CONSTRUCT, IMPORT, INHERIT, TYPE)

Rows = dict[int, DiffLine]  # one side of a diff, by line
Place = tuple[str, int]  # a path and a line


class Equivalence(Struct, frozen=True):
    path: str  # of the diff that holds the lines
    removed: frozenset[int]  # lines of base
    added: frozenset[int]  # lines of head, if the edit is harmless
    note: str
    copy: Place | None = None  # where moved lines now start


class _Edit(NamedTuple):
    removed: list[DiffLine]
    added: list[DiffLine]


def equivalences(change: Comparison, impact: Impact) -> list[Equivalence]:
    renames = _complete_renames(impact)
    found = [each for pair in change.edits.values() for each in _harmless(pair, renames)]
    return [*found, *_moved(list(change.diffs), found)]


def _complete_renames(impact: Impact) -> list[tuple[Symbol, Symbol]]:
    """Each definition before and after, where nothing is left that may use the old name."""
    if impact.unread:
        return []
    doubted = {each.symbol for each in (*impact.unconfirmed, *impact.breakages)}
    return [
        (each.symbol, each.moved_to)
        for each in impact.symbols
        if each.moved_to and each.moved_to.name != each.symbol.name
        if not (each.total_callers or each.total_possible or each.more_callers)
        if each.symbol.symbol not in doubted
    ]


def _harmless(pair: FilePair, renames: list[tuple[Symbol, Symbol]]) -> Iterator[Equivalence]:
    old, new = pair.old, pair.new
    if not (old and new and _is_fully_parsed(old) and _is_fully_parsed(new)):
        return
    # A new name that the file had already may now mean something else on its other lines.
    renames = [(before, after) for before, after in renames if not old.sites(after.name)]
    for edit, following in _edits(pair.diff, len(source_lines(old))):
        notes = [
            f"`{before.name}` is renamed to `{after.name}`, and every use follows"
            for before, after in renames
            if _only_renames(edit, (old, before), (new, after))
        ]
        if notes or _only_layout(edit, old, new, following):
            removed = frozenset(row.old or 0 for row in edit.removed)
            added = frozenset(row.new or 0 for row in edit.added)
            yield Equivalence(
                new.path, removed, added, notes[0] if notes else "only layout changes"
            )


def _is_fully_parsed(file: File) -> bool:
    is_mixed = has_markup(file.language) or is_partly_known(file.language) or is_notebook(file.path)
    return not (file.facts.problem or is_mixed)


def _edits(diff: FileDiff, length: int) -> Iterator[tuple[_Edit, int]]:
    """Each replacement in a file that had `length` lines, and how many unchanged ones follow it."""
    edits: list[_Edit] = []
    starts: list[int] = []  # in base
    for hunk in diff.hunks:
        line = hunk.old_start
        for is_context, group in groupby(hunk.numbered(), lambda row: row.mark == " "):
            rows = list(group)
            if not is_context:
                edits.append(_Edit([r for r in rows if r.old], [r for r in rows if r.new]))
                starts.append(line)
            line += sum(bool(row.old) for row in rows)
    for edit, (start, following) in zip(edits, pairwise([*starts, length + 1]), strict=True):
        if edit.removed and edit.added:
            yield edit, following - start - len(edit.removed)


def _only_layout(edit: _Edit, old: File, new: File, following: int) -> bool:
    """The same text but for white space, and each token in the same place of the syntax tree.

    That includes the `following` lines, which a block takes in or loses when it is indented anew.
    Comments must stay as they are, since a space turns a directive such as `//go:embed` off.
    """
    before, after = ("".join("".join(row.text for row in rows).split()) for rows in edit)
    if before != after:
        return False
    removed, added = [row.old or 0 for row in edit.removed], [row.new or 0 for row in edit.added]
    if _comments(old, removed) != _comments(new, added):
        return False
    was = syntax_of(old).tokens(removed[0], removed[-1] + following)
    now = syntax_of(new).tokens(added[0], added[-1] + following)
    return (
        bool(was and now)
        and all(token.is_parsed for token in now if token.line <= added[-1])
        and was[0].depth == now[0].depth
        and structure_of(was) == structure_of(now)
    )


def _comments(file: File, lines: list[int]) -> list[str]:
    return [text for line in lines if (text := syntax_of(file).comment_on(line).strip())]


def _only_renames(edit: _Edit, before: tuple[File, Symbol], after: tuple[File, Symbol]) -> bool:
    """The definition's own line does not count, so the rename itself is always shown."""
    if len(edit.removed) != len(edit.added):
        return False
    old_name = re.compile(rf"\b{re.escape(before[1].name)}\b")
    for was, now in zip(edit.removed, edit.added, strict=True):
        text, count = old_name.subn(lambda _: after[1].name, was.text)
        if text != now.text or not count:
            return False
        if not count == _uses_on(was.old, *before) == _uses_on(now.new, *after):
            return False
    return True


def _uses_on(line: int | None, file: File, symbol: Symbol) -> int:
    """How often the line certainly names that definition."""
    terms = {index: file.term(index) for index in file.sites(symbol.name)}
    here = [at for at, term in terms.items() if term.line == line and term.role in _PLAIN_USES]
    return sum(
        certainty == "exact"
        and any(
            (node.file.path, node.definition.line) == (symbol.path, symbol.line) for node in nodes
        )
        for certainty, nodes in (sites.resolve(file, index) for index in here)
    )


def _moved(diffs: list[FileDiff], harmless: list[Equivalence]) -> Iterator[Equivalence]:
    """Blocks of removed lines that the change adds again, each indented by the same amount."""
    heads = {diff.path: {row.new: row for row in diff.numbered() if row.new} for diff in diffs}
    starts = _added_by_text(heads, {(each.path, n) for each in harmless for n in each.added})
    taken = {(each.path, line) for each in harmless for line in each.removed}
    for diff in diffs:
        base = {row.old: row for row in diff.numbered() if row.old}
        for line, row in base.items():
            if row.mark == "-" and (diff.path, line) not in taken:
                candidates = starts.get(row.text.strip(), [])[:_MOST_STARTS]
                if found := _longest_move(diff.path, base, line, heads, candidates):
                    taken.update((diff.path, each) for each in found.removed)
                    yield found


def _added_by_text(heads: dict[str, Rows], harmless: set[Place]) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = defaultdict(list)
    for path, rows in heads.items():
        for line, row in rows.items():
            if row.mark == "+" and row.text.strip() and (path, line) not in harmless:
                found[row.text.strip()].append((path, line))
    return found


def _longest_move(
    home: str, base: Rows, line: int, heads: dict[str, Rows], candidates: list[Place]
) -> Equivalence | None:
    blocks = [(_length(base, line, heads[path], at), path, at) for path, at in candidates]
    length, path, at = max(blocks, default=(0, "", 0))
    removed = [n for n in range(line, line + length) if base[n].mark == "-"]
    if sum(len(base[n].text) for n in removed) < _LEAST_MOVED:
        return None
    where = f"{path}:" if path != home else "lines "
    how = _indented(_shift(base[line], heads[path][at]))
    note = f"now {where}{at}-{at + length - 1} of head, {how}"
    return Equivalence(home, frozenset(removed), frozenset(), note, (path, at))


def _length(base: Rows, line: int, head: Rows, at: int) -> int:
    """How many lines from these two on are the same, with one shift of their indentation."""
    shift, length = _shift(base[line], head[at]), 0
    while (was := base.get(line + length)) and (now := head.get(at + length)):
        text = was.text.strip()
        if text != now.text.strip() or (text and _shift(was, now) != shift):
            break
        length += 1
    return length


def _shift(was: DiffLine, now: DiffLine) -> int:
    return len(now.text.rstrip()) - len(was.text.rstrip())


def _indented(shift: int) -> str:
    if not shift:
        return "with the same text"
    return f"with the same text, indented by {abs(shift)} {'more' if shift > 0 else 'less'}"
