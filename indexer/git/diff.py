"""The difference between two trees.

Invariant: it depends on the two trees alone. No config and no `.gitattributes` applies, so a
change cannot hide its own text; only content makes a file binary. A notebook, or a file that is
not UTF-8, is compared as the text that `as_text` makes of it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..base.text import decode
from ..notebooks import read_notebook
from ..sources import HEAD_BYTES, as_utf8, is_notebook, needs_conversion
from .blobs import stream_heads
from .mirror import FILE, Mirror, is_file
from .process import Git, path_text

Status = Literal["added", "deleted", "modified", "renamed"]

_STATUS: dict[bytes, Status] = {b"A": "added", b"D": "deleted", b"R": "renamed"}
_RAW = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0")
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_MANY_FILES = 50
_RENAME_LIMIT = 5000  # files on a side; beyond it only unchanged files are seen as renamed


class DiffLine(NamedTuple):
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

    def numbered(self) -> Iterator[DiffLine]:
        old, new = self.old_start, self.new_start
        for line in self.lines:
            mark = line[0]
            yield DiffLine(
                mark, None if mark == "+" else old, None if mark == "-" else new, line[1:]
            )
            old += mark != "+"
            new += mark != "-"

    def changed(self, mark: str) -> list[int]:
        """The numbers of the lines with "+" in the head, or of those with "-" in the base."""
        marks = [line[0] for line in self.lines if line[0] in (mark, " ")]
        start = self.new_start if mark == "+" else self.old_start
        return [number for number, each in enumerate(marks, start) if each == mark]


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
        return [line for hunk in self.hunks for line in hunk.changed("+")]

    def removed_lines(self) -> list[int]:
        """Line numbers in the base."""
        return [line for hunk in self.hunks for line in hunk.changed("-")]

    def numbered(self) -> Iterator[DiffLine]:
        for hunk in self.hunks:
            yield from hunk.numbered()


class _Patch(NamedTuple):
    """One file, as git compares its bytes."""

    diff: FileDiff
    oids: list[bytes | None]  # the old and the new; None where it is no regular file
    is_plain: bool  # shown to be UTF-8 text in all that differs


class _Text(NamedTuple):
    data: bytes
    numbers: list[int] | None = None  # of a notebook's cells, the line of the file for each line


def diff_trees(mirror: Mirror, old_tree: str, new_tree: str, context: int) -> list[FileDiff]:
    patches = _patches(mirror.git, old_tree, new_tree, context)
    diffs = [patch.diff for patch in patches]
    if len(patches) >= _MANY_FILES:  # Whoever compares them reads each about ten times.
        oids = [oid for patch in patches if patch.diff.hunks for oid in patch.oids if oid]
        mirror.objects.keep(str(mirror.path), oids)
    texts = {at: _texts(mirror, patches[at]) for at in _to_convert(mirror, patches)}
    if not texts:
        return diffs
    # One more git compares them all, in two trees whose files are named by position.
    old, new = ({b"%d" % at: pair[side] for at, pair in texts.items()} for side in (0, 1))
    again = _patches(mirror.git, _tree_of(mirror, old), _tree_of(mirror, new), context)
    compared = {int(patch.diff.path): patch.diff for patch in again}
    for at, (before, after) in texts.items():
        hunks = compared[at].hunks if at in compared else []
        if before.numbers or after.numbers:
            hunks = [part for hunk in hunks for part in _renumbered(hunk, before, after)]
        diffs[at] = diffs[at]._replace(binary=at in compared and compared[at].binary, hunks=hunks)
    return diffs


def _patches(git: Git, old_tree: str, new_tree: str, context: int) -> list[_Patch]:
    output = git.run(
        *("diff-tree", "-r", "-z", "--raw", "--patch", f"--unified={context}", "--find-renames"),
        *(f"-l{_RENAME_LIMIT}", "--end-of-options", old_tree, new_tree),
    )
    # Names come from the raw records. Each has one patch, in the same order.
    raw, _, patch = output.partition(b"\0\0")
    texts = iter(patch.split(b"\ndiff --git "))
    patches = []
    for old_mode, new_mode, old_oid, new_oid, source, letter, path in _RAW.findall(raw + b"\0"):
        # A file that becomes a symlink has two: one deletes it and one adds it.
        parts = [next(texts) for _ in range(2 if letter == b"T" else 1)]
        diff = FileDiff(
            path_text(path),
            path_text(source or path),
            _STATUS.get(letter or b"R", "modified"),
            any(b"\nBinary files " in part for part in parts),
            [_hunk(text) for part in parts for text in re.split(r"\n(?=@@ )", decode(part))[1:]],
            int(old_mode, 8),
            int(new_mode, 8),
        )
        sides = ((diff.old_mode, old_oid), (diff.new_mode, new_oid))
        oids = [bytes.fromhex(oid.decode()) if is_file(mode) else None for mode, oid in sides]
        # Even an ASCII patch may change the declaration of the encoding, and so other lines.
        is_ascii = all(part.isascii() and b"coding" not in part.lower() for part in parts)
        is_plain = is_ascii and not (diff.binary or any(map(is_notebook, _paths(diff))))
        patches.append(_Patch(diff, oids, is_plain))
    return patches


def _paths(diff: FileDiff) -> tuple[str, str]:
    return diff.old_path, diff.path


def _to_convert(mirror: Mirror, patches: list[_Patch]) -> list[int]:
    """The positions of the files whose text is not their bytes, on either side."""
    sides = [
        (at, path, oid)
        for at, (diff, oids, is_plain) in enumerate(patches)
        if not is_plain and all(is_file(mode) for mode in (diff.old_mode, diff.new_mode) if mode)
        for path, oid in zip(_paths(diff), oids, strict=True)
        if oid
    ]
    heads = stream_heads(str(mirror.path), [oid for _, _, oid in sides], HEAD_BYTES)
    pairs = zip(sides, heads, strict=True)
    return sorted({at for (at, path, _), head in pairs if needs_conversion(path, head or b"")})


def _texts(mirror: Mirror, patch: _Patch) -> list[_Text]:
    texts = []
    for path, oid in zip(_paths(patch.diff), patch.oids, strict=True):
        data = as_utf8(mirror.objects.read(oid)) if oid else b""
        if is_notebook(path) and (notebook := read_notebook(data)):
            lines = notebook.lines()
            cells = "".join([f"{line}\n" for line in lines.values()])
            texts.append(_Text(cells.encode(), list(lines)))
        else:
            texts.append(_Text(data))
    return texts


def _tree_of(mirror: Mirror, texts: dict[bytes, _Text]) -> str:
    files = {name: (FILE, mirror.write(b"blob", text.data)) for name, text in texts.items()}
    return mirror.edited(mirror.empty_tree, files)


def _renumbered(hunk: Hunk, before: _Text, after: _Text) -> list[Hunk]:
    """With the lines of the notebook's file. It is split where outputs lie between its lines."""

    def in_file(text: _Text, line: int) -> int:
        return text.numbers[line - 1] if text.numbers and line else line

    # As in git, a side that has no lines starts at the line before.
    last_old = in_file(before, hunk.old_start - bool(hunk.old_count))
    last_new = in_file(after, hunk.new_start - bool(hunk.new_count))
    parts: list[Hunk] = []
    for line in hunk.numbered():
        old, new = in_file(before, line.old or 0), in_file(after, line.new or 0)
        if not parts or old > last_old + 1 or new > last_new + 1:
            parts.append(Hunk(last_old, 0, last_new, 0, []))
        part = parts[-1]
        part.lines.append(line.mark + line.text)
        if old:
            part = part._replace(old_start=old - part.old_count, old_count=part.old_count + 1)
        if new:
            part = part._replace(new_start=new - part.new_count, new_count=part.new_count + 1)
        parts[-1], last_old, last_new = part, old or last_old, new or last_new
    return [part for part in parts if any(line[0] != " " for line in part.lines)]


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
