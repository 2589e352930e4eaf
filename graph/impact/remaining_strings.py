"""A name in a string was changed in one file, and other files still have the old one.

This covers the keys that no framework's rule reads: a DOM event, a header, a key of a cache, or an
environment variable that no `.env.example` lists.

Invariant: only a rename is listed. The file has lost the old name, and base lacked the new one.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...indexer.base.errors import UserError
from ...indexer.git.diff import FileDiff
from ..checks.comparison import Comparison
from ..graph import Graph
from ..paths import is_migration, is_test
from ..queries.presenter import shown_line
from .model import Unconfirmed
from .remaining_paths import can_use_files, is_comment

_VARIABLE = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_SEVERAL_WORDS = r"[A-Za-z][A-Za-z\d]*(?:[-_:.][A-Za-z][A-Za-z\d]*)+|[a-z]+(?:[A-Z][a-z\d]+)+"
_IN_CODE = re.compile(
    rf"""(?<=["'])(?:{_VARIABLE}|{_SEVERAL_WORDS})(?=["'])|(?<=env\.){_VARIABLE}\b"""
)
_IN_SETTINGS = re.compile(rf"\b{_VARIABLE}\b")
_MOST_RENAMES = 40
_MOST_FILES = 8  # a string that more files have is a common word, such as a CSS class
_MOST_LINES = 2000
_LONGEST_LINE = 400  # a longer one was written by a program


class _Rename(NamedTuple):
    path: str
    old: str
    new: str


def remaining_strings(change: Comparison) -> Iterator[Unconfirmed]:
    head = change.head
    renames = [each for diff in change.diffs for each in _renames(head, diff)][:_MOST_RENAMES]
    left = _lines_with(head, [each.old for each in renames])
    if left is None:
        yield from _unsearched(change, renames)
        return
    renames = [each for each in renames if _is_left_elsewhere(each, left)]
    earlier = _lines_with(change.base, [each.new for each in renames]) or {}
    for path, old, new in [each for each in renames if each.new not in earlier]:
        reason = f"`{old}` became `{new}` in {path}, and this line still has the old name."
        for user, line, text in left[old]:
            if user not in change.edits or line not in change.edits[user].added:
                shown = shown_line(text.encode(errors="replace"))
                yield Unconfirmed(head.codebase.repo, user, line, shown, old, "removed", reason)


def _unsearched(change: Comparison, renames: list[_Rename]) -> Iterator[Unconfirmed]:
    """The edited line stands for the lines that could not be looked for."""
    repo = change.head.codebase.repo
    for path, old, new in renames:
        line, text = next(each for each in change.edits[path].added.items() if new in each[1])
        reason = f"`{old}` became `{new}` here, and the search for the old name failed."
        shown = shown_line(text.encode(errors="replace"))
        yield Unconfirmed(repo, path, line, shown, old, "removed", reason)


def _names_in(graph: Graph, path: str) -> re.Pattern[str]:
    """In code, a name in capitals that is no string is a constant, which the checks follow."""
    return _IN_CODE if graph.snapshot.language(path) else _IN_SETTINGS


def _renames(head: Graph, diff: FileDiff) -> list[_Rename]:
    """From the lines that were replaced by one which differs only in such a name."""
    path = diff.path
    if diff.status in ("added", "deleted") or is_test(path) or not can_use_files(head, path):
        return []
    found: dict[_Rename, None] = {}
    for _, rows in groupby(diff.numbered(), key=lambda row: bool(row.old and row.new)):
        removed: dict[tuple[str, str], str] = {}  # by the text before and after the name
        for row in [row for row in rows if not (row.old and row.new) and _is_read(row.text)]:
            for name in _names_in(head, path).finditer(row.text):
                around = row.text[: name.start()].strip(), row.text[name.end() :].strip()
                if row.old:
                    removed[around] = name[0]
                elif removed.get(around, name[0]) != name[0]:
                    found[_Rename(path, removed[around], name[0])] = None
    return list(found)


def _is_read(line: str) -> bool:
    return len(line) < _LONGEST_LINE and not is_comment(line)


def _lines_with(graph: Graph, names: list[str]) -> dict[str, list[tuple[str, int, str]]] | None:
    """By name: the path, number and text of each line that has it. None if the search fails."""
    if not names:
        return {}
    pattern = rf"\b(?:{'|'.join(map(re.escape, names))})\b"
    try:
        result = graph.repository.grep(
            graph.revision.tree, pattern, limit=_MOST_LINES, converted=True
        )
    except UserError:
        return None
    found: dict[str, list[tuple[str, int, str]]] = {}
    for path, line, text in result.matches:
        if _is_read(text) and can_use_files(graph, path) and not is_migration(path):
            written = {*_IN_CODE.findall(text), *_names_in(graph, path).findall(text)}
            for name in written.intersection(names):
                found.setdefault(name, []).append((path, line, text))
    return found


def _is_left_elsewhere(rename: _Rename, left: dict[str, list[tuple[str, int, str]]]) -> bool:
    paths = {path for path, _, _ in left.get(rename.old, ())}
    return 0 < len(paths) <= _MOST_FILES and rename.path not in paths
