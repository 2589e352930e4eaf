"""The files of one tree as a few flat buffers, which load without work for each file.

Invariant: a listing derived from another equals one made afresh, except that `missing` may also
name blobs that have been extracted since.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from msgspec import msgpack

from ...indexer.git.mirror import SUBMODULE, TreeEntry
from ...indexer.languages import BASIC_ENDINGS, NOTEBOOK, graph_language, is_basic
from ...indexer.sources import is_notebook
from . import codec

NO_BLOB = 0  # the number of a file that has no language, or is excluded


class TreeListing(NamedTuple):
    paths: list[str]  # sorted
    oids: bytes  # all of one width, in the order of the paths
    numbers: "array[int]"  # in the order of the paths
    missing: set[int]
    scripts: dict[str, str]  # the language of each file that has it from its `#!` line
    submodules: list[str]  # sorted

    @classmethod
    def empty(cls) -> Self:
        return cls([], b"", codec.numbers(), set(), {}, [])

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        joined, oids, numbers, missing, languages, submodules = msgpack.decode(data)
        paths = _split(joined)
        scripts = {paths[at]: language for at, language in languages}
        unextracted = set(codec.numbers(missing))
        return cls(paths, oids, codec.numbers(numbers), unextracted, scripts, _split(submodules))

    def pack(self) -> bytes:
        missing = array("I", self.missing).tobytes()
        languages = [(self.position(path), language) for path, language in self.scripts.items()]
        files = (_joined(self.paths), self.oids, self.numbers.tobytes())
        return msgpack.encode((*files, missing, languages, _joined(self.submodules)))

    def position(self, path: str) -> int | None:
        at = bisect_left(self.paths, path)
        return at if at < len(self.paths) and self.paths[at] == path else None

    def oid(self, position: int) -> bytes:
        width = len(self.oids) // len(self.paths)
        return self.oids[position * width : (position + 1) * width]

    def plain_texts(self) -> Iterator[tuple[str, bytes]]:
        """The path and oid of each file that has no graph, or only a basic one."""
        width = len(self.oids) // max(1, len(self.paths))
        scripts = {path for path, language in self.scripts.items() if is_basic(language)}
        for at, (path, number) in enumerate(zip(self.paths, self.numbers, strict=True)):
            if number == NO_BLOB or path.endswith(BASIC_ENDINGS) or path in scripts:
                yield path, self.oids[at * width : (at + 1) * width]

    def updated(
        self,
        changes: list[TreeEntry],
        numbered: Iterable[tuple[TreeEntry, int]],
        scripts: dict[str, str],
    ) -> "TreeListing":
        """The changed paths leave the listing, but for the regular files, which are `numbered`."""
        added = {file.path: (file.oid, number) for file, number in numbered}
        changed = dict.fromkeys(entry.path for entry in changes)
        width = len(self.oids) // max(1, len(self.paths))
        paths: list[str] = []
        oids, numbers = bytearray(), codec.numbers()

        def copy(start: int, end: int) -> None:
            paths.extend(self.paths[start:end])
            oids.extend(self.oids[start * width : end * width])
            numbers.extend(self.numbers[start:end])

        copied = 0
        for path in sorted(changed):
            at = bisect_left(self.paths, path, copied)
            if at > copied:
                copy(copied, at)
            copied = at + (at < len(self.paths) and self.paths[at] == path)
            if file := added.get(path):
                paths.append(path)
                oids.extend(file[0])
                numbers.append(file[1])
        copy(copied, len(self.paths))
        missing = self.missing.intersection(numbers) if self.missing else set()
        missing.update(n for _, n in added.values() if n != NO_BLOB)
        kept = {path: language for path, language in self.scripts.items() if path not in changed}
        submodules = [path for path in self.submodules if path not in changed]
        submodules += [entry.path for entry in changes if entry.mode == SUBMODULE]
        return TreeListing(paths, bytes(oids), numbers, missing, kept | scripts, sorted(submodules))


class Positions:
    """Where each blob stands in a listing. Few stand in more than one place."""

    def __init__(self, listing: TreeListing) -> None:
        self._first: dict[int, int] = {}
        self._later: dict[int, list[int]] = {}
        for at, number in enumerate(listing.numbers):
            if number != NO_BLOB and self._first.setdefault(number, at) != at:
                self._later.setdefault(number, []).append(at)

    def of(self, numbers: set[int]) -> list[int]:
        """In order."""
        found = [self._first[number] for number in numbers if number in self._first]
        for number in self._later.keys() & numbers:
            found += self._later[number]
        return sorted(found)


def extracted_as(path: str, scripts: dict[str, str]) -> str:
    """Its language or NOTEBOOK; "" if it has no graph."""
    if is_notebook(path):
        return NOTEBOOK
    return graph_language(path) or scripts.get(path, "")


def _joined(paths: list[str]) -> bytes:
    return "\0".join(paths).encode(errors="surrogatepass")


def _split(joined: bytes) -> list[str]:
    return joined.decode(errors="surrogatepass").split("\0") if joined else []
