"""Find the files without a graph that may hold a name.

Invariant: a file that holds it is never missed, whether or not its words were indexed. The index
has a checksum of each distinct word of each blob, all in one buffer, so one `find` searches them.
"""

import threading
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from zlib import crc32

from msgspec import Struct, msgpack

from ...indexer.base.compression import decompress
from ...indexer.base.errors import UserError
from ...indexer.base.words import words_of
from ...indexer.file_kinds import is_searched
from ...indexer.git.blobs import blob_sizes
from ...indexer.languages import WORDS
from .listing import TreeListing
from .scan import Scanner, scanner_for

LARGEST_TEXT = 16 * 2**20


class _Index(Struct, array_like=True):
    oids: list[bytes] = []
    ends: list[int] = []  # of each blob's checksums
    checksums: bytes = b""


class TextFiles:
    def __init__(self, git_dir: str, listing: TreeListing, index: bytes | None) -> None:
        """`index` is what `reindexed` gave, for this listing or for any other."""
        self._git_dir = git_dir
        self._index = msgpack.decode(index, type=_Index) if index else _Index()
        self._files = [(path, oid) for path, oid in listing.plain_texts() if is_searched(path)]
        self._unindexed = {oid for _, oid in self._files}.difference(self._index.oids)
        self._lock = threading.Lock()

    def holding(self, name: str) -> list[str]:
        """These may hold it. The reader of a file must check."""
        found = self._scan(name)
        words = words_of(name.encode(errors="replace"))
        found.update(self._indexed_with(max(words, key=len)) if words else self._index.oids)
        return [path for path, oid in self._files if oid in found]

    def unsearched(self) -> list[str]:
        """Those that are too large, or that a partial clone lacks."""
        with self._lock:
            left = self._unindexed - self._readable
        return [path for path, oid in self._files if oid in left]

    def read_ahead(self) -> None:
        """Load the blobs that a search will scan, while the caller does other work."""

        def load() -> None:
            with suppress(UserError):  # The search meets the same fault, and reports it.
                self._scan("")

        if self._unindexed:
            threading.Thread(target=load, daemon=True).start()

    def reindexed(self) -> bytes | None:
        """An index of just these files; None if the given one has them all."""
        from ...indexer.pool import ParseJob, extract_all

        with self._lock:
            if not (readable := self._readable):
                return None
        old, present = self._index, {oid for _, oid in self._files}
        spans = zip(old.oids, [0, *old.ends], old.ends, strict=False)
        rows = {oid: old.checksums[start:end] for oid, start, end in spans if oid in present}
        jobs = [ParseJob(WORDS, oid) for oid in readable]
        for result in extract_all(self._git_dir, jobs, LARGEST_TEXT):
            if not result.failed:  # A file that stays unindexed is scanned.
                rows[jobs[result.job].oid] = decompress(result.packed.facts)
        ends = list(accumulate(map(len, rows.values())))
        return msgpack.encode(_Index(list(rows), ends, b"".join(rows.values())))

    def _indexed_with(self, word: bytes) -> Iterator[bytes]:
        index, checksum = self._index, array("I", [crc32(word)]).tobytes()
        at = index.checksums.find(checksum)
        while at >= 0:
            yield index.oids[bisect_right(index.ends, at)]
            at = index.checksums.find(checksum, at + 1)

    def _scan(self, name: str) -> set[bytes]:
        with self._lock:
            return self._scanner.matching(name, self._readable) if self._readable else set()

    @cached_property
    def _readable(self) -> set[bytes]:
        """Of the blobs that the index lacks."""
        sizes = blob_sizes(self._git_dir, self._unindexed)
        return {oid for oid, size in sizes.items() if size <= LARGEST_TEXT}

    @cached_property
    def _scanner(self) -> Scanner:
        return scanner_for(self._git_dir, LARGEST_TEXT)
