"""Search for a name at a bounded cost, in the files nearest to a place.

Invariant: the files found depend on the snapshot alone. They are the same whether or not it is
indexed, and on one that is not, few others are extracted.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from ..paths import span_under
from ..resolve.files import Among, Codebase, File
from ..store.snapshot import Snapshot


def nearest_mentioning(
    snapshot: Snapshot, name: str, origin: str, most: int, among: Among = None
) -> list[str]:
    waiting = filter(among, _outwards(snapshot.may_mention(name), origin))
    found: list[str] = []
    while batch := list(islice(waiting, most - len(found))):
        snapshot.prepare(batch)
        held = set(snapshot.mentioning(name, set(batch).__contains__))
        found += [path for path in batch if path in held]
    return found


def _outwards(paths: list[str], origin: str) -> Iterator[str]:
    """Sorted paths, those that share the most folders with the origin first."""
    start = end = bisect_left(paths, origin)
    folder = origin
    while folder:
        folder = folder.rpartition("/")[0]
        wider = span_under(paths, folder)
        yield from paths[wider.start : start] + paths[end : wider.stop]
        start, end = wider.start, wider.stop


class Nearby:
    """A codebase in which each name is searched in at most `most` files."""

    def __init__(self, codebase: Codebase, origin: str, most: int, hint: str = "") -> None:
        """For a name that is in more, files that also mention `hint` are preferred."""
        self._codebase, self._origin, self._most, self._hint = codebase, origin, most, hint
        self.searched: dict[str, list[File]] = {}
        self.cut = False

    def mentioning(self, name: str, among: Among = None) -> list[File]:
        if name not in self.searched:
            snapshot, origin, most = self._codebase.snapshot, self._origin, self._most
            paths = nearest_mentioning(snapshot, name, origin, most + 1, among)
            if len(paths) > most:
                self.cut = True
                if self._hint not in ("", name):
                    hinted = set(nearest_mentioning(snapshot, self._hint, origin, most, among))
                    paths = snapshot.mentioning(name, hinted.__contains__) + paths
            self.searched[name] = self._codebase.files(list(dict.fromkeys(paths))[:most])
        return self.searched[name]
