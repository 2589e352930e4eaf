"""Search for a name at a bounded cost, in the files nearest to a place.

Invariant: the files found depend on the snapshot alone. They are the same whether or not it is
indexed, and on one that is not, few others are extracted.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from ...indexer.facts import KEYWORD, QUOTED
from ...indexer.languages import is_template
from ..paths import is_among, span_under
from ..resolve.files import Among, Codebase, File
from ..resolve.memo import remembered

# A search takes up no further name once it has read this many times its files for one name.
_MOST_FILES_FACTOR = 2


def nearest_mentioning(
    codebase: Codebase, name: str, origin: str, most: int, among: Among = None, hint: str = ""
) -> list[str]:
    """Up to `most` files that mention the name, preferring those that mention `hint` too."""
    found: set[str] = set()
    for _ in _batches(found, codebase, name, origin, most, among=among, hint=hint):
        pass
    # Batches differ with what is indexed, so the order is made anew.
    return list(_outwards(sorted(found), origin))


def likely_importers(file: File, most: int) -> Iterator[str]:
    """For each key of its module, the nearest files that import that key or use it as a name."""
    rules = file.rules
    for key in sorted(rules.modules.import_keys(file)):
        for word in ["/" + key, key] if key.isidentifier() else ["/" + key]:
            yield from nearest_mentioning(rules.codebase, word, file.path, most, rules.owns)


def _batches(
    found: set[str], codebase: Codebase, name: str, origin: str, most: int, among: Among, hint: str
) -> Iterator[list[str]]:
    """Fills `found`, and yields each batch of files before it extracts them."""
    searches = [[name, hint], [name]] if hint else [[name]]
    for words in searches:
        waiting = (p for p in _candidates(codebase, words, origin, among) if p not in found)
        missed = 0  # Where many candidates prove false, larger batches spare round trips.
        while (wanted := most - len(found)) and (batch := [*islice(waiting, wanted + missed // 2)]):
            yield batch
            missed += len(batch)
            for word in words:
                batch = codebase.snapshot.those_mentioning(word, batch)
            missed -= len(batch)
            found.update(batch[:wanted])


def _candidates(codebase: Codebase, words: list[str], origin: str, among: Among) -> Iterator[str]:
    """The files that may mention all the words, the nearest first. None is extracted."""
    fewest, *others = sorted([_may_mention(codebase, word) or [] for word in words], key=len)
    paths = (p for p in _outwards(fewest, origin) if all(is_among(other, p) for other in others))
    return filter(among, paths)


@remembered
def _may_mention(codebase: Codebase, name: str) -> list[str]:
    return codebase.snapshot.may_mention(name)


def _outwards(paths: list[str], origin: str) -> Iterator[str]:
    """Sorted paths, those that share the most folders with the origin first."""
    start = end = bisect_left(paths, origin)
    folder = origin
    while folder:
        folder = folder.rpartition("/")[0]
        wider = span_under(paths, folder)
        yield from map(paths.__getitem__, chain(range(wider.start, start), range(end, wider.stop)))
        start, end = wider.start, wider.stop


class Nearby:
    """A codebase in which each name is searched in at most `most` files."""

    def __init__(self, codebase: Codebase, origin: str, most: int, hint: str = "") -> None:
        """For a name that is in more, files that also mention `hint` are preferred."""
        self._codebase, self._origin, self._most, self._hint = codebase, origin, most, hint
        self.searched: dict[str, list[File]] = {}
        self.truncated = False

    def mentioning(self, name: str, among: Among = None) -> list[File]:
        if name not in self.searched:
            # Aliases and subclasses bring more names, and a class can have hundreds of those.
            if sum(map(len, self.searched.values())) >= _MOST_FILES_FACTOR * self._most:
                self.truncated = True
                return []
            codebase, origin, most = self._codebase, self._origin, self._most
            hint = "" if self._hint == name else self._hint
            paths = nearest_mentioning(codebase, name, origin, most + 1, among, hint)
            if len(paths) > most:
                self.truncated = True
                hinted = codebase.snapshot.those_mentioning(hint, paths) if hint else []
                paths.sort(key=lambda path: path not in hinted)
            self.searched[name] = codebase.files(paths[:most])
        return self.searched[name]

    def files(self, paths: list[str]) -> list[File]:
        """Those that a framework's own search has found."""
        return self._codebase.files(paths)

    def batches(self, name: str, among: Among) -> Iterator[list[str]]:
        """What a search for the name will extract."""
        hint = "" if self._hint == name else self._hint
        return _batches(
            set(), self._codebase, name, self._origin, self._most + 1, among=among, hint=hint
        )


class NearbyCode(Nearby):
    """Leaves out templates, strings and what only a framework finds, and is then truncated.

    To learn what a word means in one of those can take a search of the whole repository.
    """

    def mentioning(self, name: str, among: Among = None) -> list[File]:
        if name.startswith((QUOTED, KEYWORD)):
            self.truncated |= bool(nearest_mentioning(self._codebase, name, self._origin, 1, among))
            return []
        found = super().mentioning(name, among)
        code = [file for file in found if not is_template(file.language)]
        self.truncated |= len(code) < len(found)
        return code

    def files(self, paths: list[str]) -> list[File]:
        self.truncated |= bool(paths)
        return []


def extract_together(codebase: Codebase, searches: list[Iterator[list[str]]]) -> None:
    """Each batch of a search depends on its last, but not on those of other searches."""
    for batches in zip_longest(*searches, fillvalue=()):
        codebase.snapshot.prepare(chain(*batches))
