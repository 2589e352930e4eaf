"""What became of a line between two commits of a pull request.

Invariant: if either commit is gone, the line counts as neither changed nor kept.
"""

from functools import cache

from ...indexer.git.diff import FileDiff
from ...indexer.git.repository import Repository, UnknownRevision
from ..line_mapping import first_old_line, line_after

Place = tuple[str, int]


class Edits:
    def __init__(self, repository: Repository, pull: int) -> None:
        self._repository, self._pull = repository, pull
        self._between = cache(self._diffs)

    def changed(self, old: str, new: str, place: Place, margin: int) -> bool:
        """Whether an edit lies within `margin` lines of it."""
        return _touches(self._between(old, new) or [], place, margin)

    def kept(self, old: str, new: str, place: Place, margin: int) -> Place | None:
        """Where it is in `new`, unless an edit lies within `margin` lines."""
        diffs = self._between(old, new)
        if diffs is None or _touches(diffs, place, margin):
            return None
        return line_after(diffs, *place)

    def _diffs(self, old: str, new: str) -> list[FileDiff] | None:
        if old == new:
            return []
        if not (old and new):
            return None
        try:
            ends = [self._repository.pull_head(self._pull, commit) for commit in (old, new)]
        except UnknownRevision:
            return None
        return self._repository.diff(ends[0], ends[1], context=0)


def _touches(diffs: list[FileDiff], place: Place, margin: int) -> bool:
    path, line = place
    for hunk in (hunk for diff in diffs if diff.old_path == path for hunk in diff.hunks):
        first = first_old_line(hunk)
        if first - margin <= line <= first + hunk.old_count - 1 + margin:
            return True
    return False
