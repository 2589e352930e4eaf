"""The files of one tree as a few flat buffers, which load without work for each file.

Invariant: a listing derived from another equals one made afresh, except that `missing` may also
name blobs that have been extracted since.
"""

import stat
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from msgspec import msgpack

from ...indexer.git.repository import Entry
from . import codec

NO_BLOB = 0  # the number of a file that has no language, or is excluded


class Listing(NamedTuple):
    paths: list[str]  # sorted
    oids: bytes  # all of one width, in the order of the paths
    numbers: "array[int]"  # in the order of the paths
    missing: set[int]

    @classmethod
    def empty(cls) -> Self:
        return cls([], b"", codec.numbers(), set())

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        joined, oids, numbers, missing = msgpack.decode(data)
        paths = joined.decode(errors="surrogatepass").split("\0") if joined else []
        return cls(paths, oids, codec.numbers(numbers), set(codec.numbers(missing)))

    def pack(self) -> bytes:
        joined = "\0".join(self.paths).encode(errors="surrogatepass")
        missing = array("I", self.missing)
        return msgpack.encode((joined, self.oids, self.numbers.tobytes(), missing.tobytes()))

    def position(self, path: str) -> int | None:
        at = bisect_left(self.paths, path)
        return at if at < len(self.paths) and self.paths[at] == path else None

    def oid(self, position: int) -> bytes:
        width = len(self.oids) // len(self.paths)
        return self.oids[position * width : (position + 1) * width]

    def updated(
        self, changes: Iterable[Entry], number: Callable[[list[Entry]], list[int]]
    ) -> "Listing":
        """Whatever is not a regular file (deleted, a link, a submodule) leaves the listing."""
        changes = list(changes)
        files = [entry for entry in changes if stat.S_ISREG(entry.mode)]
        added = {entry.path: (entry.oid, n) for entry, n in zip(files, number(files), strict=True)}
        width = len(self.oids) // max(1, len(self.paths))
        paths: list[str] = []
        oids, numbers = bytearray(), codec.numbers()

        def copy(start: int, end: int) -> None:
            paths.extend(self.paths[start:end])
            oids.extend(self.oids[start * width : end * width])
            numbers.extend(self.numbers[start:end])

        copied = 0
        for path in sorted(dict.fromkeys(entry.path for entry in changes)):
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
        return Listing(paths, bytes(oids), numbers, missing)
