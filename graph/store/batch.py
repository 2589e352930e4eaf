"""Extracted blobs that wait in memory, to be written in one transaction."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from lmdb import Cursor, Transaction
from msgspec import msgpack

from ...indexer.facts import Packed
from . import codec
from .codec import blob_key, lookup, name_key, seal


class Batch:
    def __init__(self) -> None:
        self.facts: dict[int, bytes] = {}
        self.summaries: dict[int, bytes] = {}
        self.postings = {
            table: defaultdict[str, bytearray](bytearray)
            for table in (codec.DEFINED, codec.MENTIONED)
        }
        self.size = 0

    def add(self, number: int, packed: Packed) -> None:
        posting = array("I", [number]).tobytes()
        for table, names in (codec.DEFINED, packed.defined), (codec.MENTIONED, packed.mentioned):
            postings = self.postings[table]
            for name in names:
                postings[name].extend(posting)
            self.size += 4 * len(names)
        self.summaries[number] = msgpack.encode((packed.symbols, packed.problem))
        # Last, because it makes the blob count as extracted, and Ctrl-C can come at any line.
        self.facts[number] = packed.facts
        self.size += len(packed.facts)

    def write(self, transaction: Transaction) -> None:
        new = unextracted(transaction, self.facts)  # Another writer may have been first.
        cursor = transaction.cursor()
        # Appending is faster and fills each page, but is allowed only beyond the last key.
        first = not cursor.set_range(codec.DEFINED)
        cursor.putmulti(self._entries(None if first else cursor, new), append=first)

    def _entries(self, stored: Cursor | None, new: set[int]) -> list[tuple[bytes, bytes]]:
        entries = [seal(blob_key(codec.FACTS, n), self.facts[n]) for n in new]
        entries += [seal(blob_key(codec.SUMMARY, n), self.summaries[n]) for n in new]
        all_new = len(new) == len(self.facts)
        for table, postings in self.postings.items():
            for name, posted in postings.items():
                if data := posted if all_new else codec.only(codec.numbers(posted), new):
                    key = name_key(table, name)
                    old = None if stored is None else lookup(stored, key)
                    entries.append(seal(key, old + data if old else data))
        entries.sort(key=itemgetter(0))
        return entries


def unextracted(transaction: Transaction, numbers: Iterable[int]) -> set[int]:
    return {n for n in numbers if transaction.get(blob_key(codec.SUMMARY, n)) is None}
