"""Search for a name at a bounded cost, in the files nearest to a place.

Invariant: the files found depend on the snapshot alone. They are the same whether or not it is
indexed, and on one that is not, few others are extracted.
"""

from ..paths import shared_depth
from ..resolve.files import Among, Codebase, File
from ..store.snapshot import Snapshot

_FIRST_BATCH = 64
_FEWEST_BATCHES = 12


def nearest_mentioning(
    snapshot: Snapshot, name: str, origin: str, most: int, among: Among = None
) -> list[str]:
    if snapshot.is_complete:
        paths = snapshot.mentioning(name, among)
        return sorted(paths, key=lambda path: -shared_depth(origin, path))[:most]
    ordered = _outwards(snapshot, origin)
    found: list[str] = []
    start, size = 0, _FIRST_BATCH
    while start < len(ordered) and len(found) < most:
        batch = list(filter(among, ordered[start : start + size]))
        held = set(snapshot.mentioning(name, set(batch).__contains__)) if batch else set()
        found += [path for path in batch if path in held]
        start += size
        if 4 * len(held) < most:
            size = min(3 * size, max(len(ordered) // _FEWEST_BATCHES, 4 * _FIRST_BATCH))
    return found[:most]


def _outwards(snapshot: Snapshot, origin: str) -> list[str]:
    """The sources in the origin's folder, then in the one around it, and so on."""
    sources, folders = snapshot.sources(), origin.split("/")[:-1]
    ordered: dict[str, None] = {}
    for depth in range(len(folders), 0, -1):
        prefix = "/".join(folders[:depth]) + "/"
        ordered |= dict.fromkeys([path for path in sources if path.startswith(prefix)])
    return list(ordered | dict.fromkeys(sources))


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
