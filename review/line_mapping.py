"""Follow a line through a diff."""

from collections.abc import Iterable

from ..indexer.git.diff import FileDiff, Hunk


def line_after(diffs: Iterable[FileDiff], path: str, line: int) -> tuple[str, int]:
    """The path and line on the new side. A removed line maps to the line that follows it."""
    diff = next((each for each in diffs if each.old_path == path), None)
    if diff is None:
        return path, line
    shift = 0
    earlier_hunks = (hunk for hunk in diff.hunks if first_old_line(hunk) <= line)
    for row in (row for hunk in earlier_hunks for row in hunk.numbered()):
        if row.old and row.old >= line:
            break
        if row.mark == "+":
            shift += 1
        elif row.mark == "-":
            shift -= 1
    return diff.path, line + shift


def first_old_line(hunk: Hunk) -> int:
    """A hunk that only adds lines stands after its `old_start`."""
    return hunk.old_start if hunk.old_count else hunk.old_start + 1
