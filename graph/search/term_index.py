"""How often each term stands in each file.

Invariant: the counts are those of the files as they are now. What is stored belongs to blobs, so it
serves any revision. The first search makes it, so that `index` does not pay for it.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from zlib import crc32

from msgspec import Struct, msgpack

from ...indexer.base.words import is_binary
from ...indexer.git.blobs import blob_sizes, stream_blobs
from ...indexer.sources import as_text
from ..store.codec import TERMS
from ..store.snapshot import Snapshot
from .terms import counted_terms

LARGEST_FILE = 2**20
_KEY = TERMS + b"2"  # The number changes whenever a text would give other terms.
_WORTH_STORING = 8  # Fewer new blobs are counted again sooner than all are written.
_MINIFIED_LINE = 400  # bytes, on average
_WIDTH = array("I").itemsize


class _Counts(Struct, array_like=True):
    """The terms of all blobs in one buffer, so that one `find` searches them."""

    oids: list[bytes] = []
    lengths: list[int] = []  # how many terms each blob has, repeats included
    ends: list[int] = []  # of each blob's distinct terms
    checksums: bytes = b""  # one for each distinct term
    counts: bytes = b""  # a byte for each checksum

    def holding(self, term: str) -> Iterator[tuple[bytes, int]]:
        checksum = array("I", [crc32(term.encode())]).tobytes()
        at = self.checksums.find(checksum)
        while at >= 0:
            if at % _WIDTH == 0:
                yield self.oids[bisect_right(self.ends, at // _WIDTH)], self.counts[at // _WIDTH]
            at = self.checksums.find(checksum, at + 1)

    def rows(self) -> "Iterator[_Row]":
        starts = [0, *self.ends]
        for oid, length, start, end in zip(
            self.oids, self.lengths, starts, self.ends, strict=False
        ):
            checksums = self.checksums[start * _WIDTH : end * _WIDTH]
            yield _Row(oid, length, checksums, self.counts[start:end])


class _Row(Struct):
    oid: bytes
    length: int
    checksums: bytes
    counts: bytes


class TermIndex:
    def __init__(self, snapshot: Snapshot, git_dir: str, files: dict[str, bytes]) -> None:
        """`files` has the oid of each path that is searched."""
        self._paths: dict[bytes, list[str]] = {}
        for path, oid in files.items():
            self._paths.setdefault(oid, []).append(path)
        data = snapshot.stored(_KEY)
        stored = msgpack.decode(data, type=_Counts) if data else _Counts()
        new = self._count(git_dir, self._paths.keys() - stored.oids)
        self._parts = [stored, _joined(new)]
        if len(new) >= _WORTH_STORING:
            kept = [row for row in stored.rows() if row.oid in self._paths]
            snapshot.keep(_KEY, msgpack.encode(_joined(kept + new)))
        self.lengths = {
            path: length
            for part in self._parts
            for oid, length in zip(part.oids, part.lengths, strict=True)
            for path in self._paths.get(oid, ())
        }

    def counts(self, term: str) -> dict[str, int]:
        """By path."""
        return {
            path: count
            for part in self._parts
            for oid, count in part.holding(term)
            for path in self._paths.get(oid, ())
        }

    def _count(self, git_dir: str, oids: set[bytes]) -> list[_Row]:
        blobs = stream_blobs(git_dir, blob_sizes(git_dir, oids), LARGEST_FILE)
        return [_row(oid, as_text(self._paths[oid][0], data or b"")) for oid, data in blobs]


def _row(oid: bytes, text: bytes) -> _Row:
    is_minified = len(text) > _MINIFIED_LINE * (text.count(b"\n") + 10)
    counts = {} if is_minified or is_binary(text) else counted_terms(text)
    checksums = array("I", map(crc32, map(str.encode, counts))).tobytes()
    capped = bytes([count if count < 255 else 255 for count in counts.values()])
    return _Row(oid, sum(counts.values()), checksums, capped)


def _joined(rows: list[_Row]) -> _Counts:
    return _Counts(
        oids=[row.oid for row in rows],
        lengths=[row.length for row in rows],
        ends=list(accumulate(len(row.counts) for row in rows)),
        checksums=b"".join([row.checksums for row in rows]),
        counts=b"".join([row.counts for row in rows]),
    )
