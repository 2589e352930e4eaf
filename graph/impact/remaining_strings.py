"""A name in a string was changed in one file, and other files still have the old one.

This covers the keys that no framework's rule reads: a DOM event, a header, a key of a cache, or an
environment variable that no `.env.example` lists.

Invariant: only a rename is listed. The file has lost the old name, and base lacked the new one.
Where the search for the old name is cut short, the edited line is listed in place of the others.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...indexer.git.diff import FileDiff
from ..checks.comparison import Comparison
from ..graph import Graph
from ..paths import is_migration, is_test
from ..queries.presenter import shown_line
from .model import Unconfirmed
from .remaining_paths import can_use_files, is_comment, search_any

_VARIABLE = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_SEVERAL_WORDS = r"[A-Za-z][A-Za-z\d]*(?:[-_:.][A-Za-z][A-Za-z\d]*)+|[a-z]+(?:[A-Z][a-z\d]+)+"
_ONE_WORD = re.compile(r"[a-z]{4,}")
_IN_CODE = re.compile(
    rf"""(?<=["'])(?:{_VARIABLE}|{_SEVERAL_WORDS}|{_ONE_WORD.pattern})(?=["'])"""
    rf"|(?<=env\.){_VARIABLE}\b"
)
_IN_SETTINGS = re.compile(rf"\b{_VARIABLE}\b")
_MOST_FILES = 8  # a string that more files have is a common word, such as a CSS class
_MOST_LINES_OF_A_WORD = 10  # on more lines, a single word has several meanings
_LONGEST_LINE = 400  # a longer one was written by a program


class _Rename(NamedTuple):
    path: str
    old: str
    new: str
    line: int  # the first that has the new name in place of the old
    text: str


_Lines = dict[str, list[tuple[str, int, str]]]  # by name: each line's path, number and text


def remaining_strings(change: Comparison) -> Iterator[Unconfirmed]:
    head, repo = change.head, change.head.codebase.repo
    renames = [each for diff in change.diffs for each in _renames(head, diff)]
    left, is_complete = _lines_with(head, [each.old for each in renames])
    partial = [each for each in renames if _is_left_elsewhere(each, left)]
    earlier, _ = _lines_with(change.base, [each.new for each in partial])
    for path, old, new, _, _ in [each for each in partial if each.new not in earlier]:
        reason = f"`{old}` became `{new}` in {path}, and this line still has the old name."
        for user, line, text in left[old]:
            if user not in change.edits or line not in change.edits[user].added:
                yield Unconfirmed(repo, user, line, _shown(text), old, "removed", reason)
    if not is_complete:
        for path, old, new, line, text in [each for each in renames if each.old not in left]:
            reason = f"`{old}` became `{new}` here, and the search for the old name did not finish."
            yield Unconfirmed(repo, path, line, _shown(text), old, "removed", reason)


def _shown(line: str) -> str:
    return shown_line(line.encode(errors="replace"))


def _names_in(graph: Graph, path: str) -> re.Pattern[str]:
    """In code, a name in capitals that is no string is a constant, which the checks follow."""
    return _IN_CODE if graph.snapshot.language(path) else _IN_SETTINGS


def _renames(head: Graph, diff: FileDiff) -> list[_Rename]:
    """From the lines that were replaced by one which differs only in such a name."""
    path = diff.path
    if diff.status in ("added", "deleted") or is_test(path) or not can_use_files(head, path):
        return []
    if is_migration(path):  # It may rightly name other tables than the code does.
        return []
    found: dict[tuple[str, str], _Rename] = {}
    for _, rows in groupby(diff.numbered(), key=lambda row: bool(row.old and row.new)):
        removed: dict[tuple[str, str], str] = {}  # by the text before and after the name
        for row in [row for row in rows if not (row.old and row.new) and _is_read(row.text)]:
            for name in _names_in(head, path).finditer(row.text):
                around = row.text[: name.start()].strip(), row.text[name.end() :].strip()
                if row.old:
                    removed[around] = name[0]
                elif row.new and removed.get(around, name[0]) != name[0]:
                    old, new = removed[around], name[0]
                    found.setdefault((old, new), _Rename(path, old, new, row.new, row.text))
    return [each for each in found.values() if not _is_bare_word(each)]


def _is_bare_word(rename: _Rename) -> bool:
    """A word on a line of its own, such as an import in Go, is replaced more often than renamed."""
    return bool(_ONE_WORD.fullmatch(rename.old)) and rename.text.strip(" \t\"',") == rename.new


def _is_read(line: str) -> bool:
    return len(line) < _LONGEST_LINE and not is_comment(line)


def _lines_with(graph: Graph, names: list[str]) -> tuple[_Lines, bool]:
    """The lines that have these names, and whether the search saw all of them."""
    words = [name for name in names if _ONE_WORD.fullmatch(name)]
    others = [re.escape(name) for name in names if name not in words]
    lines, is_complete = search_any(graph, others, whole_words=True)
    # Plain words have a search of their own, as a common one would crowd the others out.
    quoted, saw_all_words = search_any(graph, [f"[\"']{word}[\"']" for word in words])
    sought = set(names)
    found: _Lines = {}
    for path, line, text in dict.fromkeys(lines + quoted):
        if _is_read(text) and can_use_files(graph, path) and not is_migration(path):
            written = {*_IN_CODE.findall(text), *_names_in(graph, path).findall(text)}
            for name in written & sought:
                found.setdefault(name, []).append((path, line, text))
    return found, is_complete and saw_all_words


def _is_left_elsewhere(rename: _Rename, left: _Lines) -> bool:
    lines = left.get(rename.old, [])
    if _ONE_WORD.fullmatch(rename.old) and len(lines) > _MOST_LINES_OF_A_WORD:
        return False
    paths = {path for path, _, _ in lines}
    return 0 < len(paths) <= _MOST_FILES and rename.path not in paths
