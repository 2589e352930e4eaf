"""The difference between two trees.

Invariant: it depends on the two trees alone. No config and no `.gitattributes` applies, so a
change cannot hide its own text; only content makes a file binary.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..base.text import decode
from .process import Git, path_text

Status = Literal["added", "deleted", "modified", "renamed"]

_STATUS: dict[bytes, Status] = {b"A": "added", b"D": "deleted", b"R": "renamed"}
_RAW = re.compile(rb":(\d+) (\d+) \w+ \w+ (?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0")
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_RENAME_LIMIT = 5000  # files on a side; beyond it only unchanged files are seen as renamed


class Line(NamedTuple):
    mark: str  # " ", "+" or "-"
    old: int | None
    new: int | None
    text: str


class Hunk(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[str]  # each starts with " ", "+" or "-", and has no line end
    unterminated: str = ""  # the marks of the lines here that end a file without a newline

    def numbered(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for line in self.lines:
            mark = line[0]
            yield Line(mark, None if mark == "+" else old, None if mark == "-" else new, line[1:])
            old += mark != "+"
            new += mark != "-"


class FileDiff(NamedTuple):
    path: str  # in the head; for a deleted file, in the base
    old_path: str  # in the base; the same as `path` unless the file was renamed
    status: Status
    binary: bool
    hunks: list[Hunk]
    old_mode: int = 0o100644  # 0 for an added file
    new_mode: int = 0o100644  # 0 for a deleted file

    def added_lines(self) -> list[int]:
        """Line numbers in the head."""
        return [line.new for line in self.numbered() if line.new and not line.old]

    def removed_lines(self) -> list[int]:
        """Line numbers in the base."""
        return [line.old for line in self.numbered() if line.old and not line.new]

    def numbered(self) -> Iterator[Line]:
        for hunk in self.hunks:
            yield from hunk.numbered()


def diff_trees(git: Git, old_tree: str, new_tree: str, context: int) -> list[FileDiff]:
    output = git.run(
        *("diff-tree", "-r", "-z", "--raw", "--patch", f"--unified={context}", "--find-renames"),
        *(f"-l{_RENAME_LIMIT}", "--end-of-options", old_tree, new_tree),
    )
    # Names come from the raw records. Each has one patch, in the same order.
    raw, _, patch = output.partition(b"\0\0")
    patches = iter(decode(patch).split("\ndiff --git "))
    diffs = []
    for old_mode, new_mode, source, letter, path in _RAW.findall(raw + b"\0"):
        # A file that becomes a symlink has two: one deletes it and one adds it.
        parts = [next(patches) for _ in range(2 if letter == b"T" else 1)]
        diffs.append(
            FileDiff(
                path_text(path),
                path_text(source or path),
                _STATUS.get(letter or b"R", "modified"),
                any("\nBinary files " in part for part in parts),
                [_hunk(text) for part in parts for text in re.split(r"\n(?=@@ )", part)[1:]],
                int(old_mode, 8),
                int(new_mode, 8),
            )
        )
    return diffs


def _hunk(text: str) -> Hunk:
    header, *body = text.removesuffix("\n").split("\n")
    ranges = _HUNK.match(header)
    assert ranges, header
    old_start, old_count, new_start, new_count = map(int, ranges.groups("1"))
    lines, unterminated = [], ""
    for line in body:
        if line[0] == "\\":
            unterminated += lines[-1][0]
        else:
            lines.append(line.removesuffix("\r"))
    return Hunk(old_start, old_count, new_start, new_count, lines, unterminated)
