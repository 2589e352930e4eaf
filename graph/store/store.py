"""A repository's blobs, the names that lead to them, and the listings of its recent trees.

Invariant: within one environment a blob's number never changes, and its facts, summary and
postings appear together and are never removed. So "it is extracted" stays true once it was seen,
and a query needs no long transaction. New blobs wait in a batch, which every read also consults.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from weakref import WeakKeyDictionary

from lmdb import Transaction
from msgspec import msgpack

from ...indexer.base.compression import compress, decompress
from ...indexer.base.errors import UserError
from ...indexer.facts import Packed
from ...indexer.languages import extractor_version
from . import codec
from .batch import Batch, unextracted
from .codec import blob_key, lookup, name_key, seal, unseal
from .environment import Environment, open_environment

FORMAT_VERSION = 6
MAX_LISTINGS = 16
BATCH_BYTES = 12 * 2**20

LAST_NUMBER = codec.META + b"number"
RECENT = codec.META + b"recent"


def graph_folder(repository_folder: Path) -> Path:
    return repository_folder / "graph"


class _Pending:
    """One for each environment, so that base and head never parse a blob twice."""

    def __init__(self) -> None:
        self.lock, self.batch = threading.Lock(), Batch()


_pending: WeakKeyDictionary[Environment, _Pending] = WeakKeyDictionary()


class Store:
    def __init__(self, home: Path) -> None:
        self.environment = open_environment(home, f"{FORMAT_VERSION}-{extractor_version()}")
        self._pending = _pending.setdefault(self.environment, _Pending())

    def get(self, key: bytes) -> bytes | None:
        value = self._lookup(key)
        return None if value is None else decompress(value)

    def put(self, key: bytes, data: bytes) -> None:
        entry = seal(key, compress(data))
        self.environment.write(lambda transaction: transaction.put(*entry))

    def number(self, identities: list[bytes]) -> list[int]:
        """The number of each blob, given now if it has none. Numbers start at 1."""

        def assign(transaction: Transaction) -> list[int]:
            last = int.from_bytes(lookup(transaction.cursor(), LAST_NUMBER) or b"")
            found = []
            for identity in identities:
                if value := transaction.get(key := codec.NUMBER + identity):
                    found.append(int.from_bytes(unseal(key, value)))
                else:
                    last += 1
                    transaction.put(*seal(key, last.to_bytes(4)))
                    found.append(last)
            transaction.put(*seal(LAST_NUMBER, last.to_bytes(4)))
            return found

        return self.environment.write(assign) if identities else []

    def recent_listings(self) -> list[bytes]:
        """Their keys, the last used first."""
        return self.environment.read(recent_listings)

    def remember_listing(self, key: bytes, data: bytes) -> None:
        """Mark it as the last used, and forget the oldest: a listing is cheap to make again."""
        value = compress(data)

        def remember(transaction: Transaction) -> None:
            recent = [key, *(other for other in recent_listings(transaction) if other != key)]
            for old in recent[MAX_LISTINGS:]:
                transaction.delete(old)
            transaction.put(*seal(RECENT, msgpack.encode(recent[:MAX_LISTINGS])))
            transaction.put(*seal(key, value))

        self.environment.write(remember)

    def add(self, number: int, packed: Packed) -> None:
        """Its facts are compressed, as the pool gives them."""
        with self._pending.lock:
            self._pending.batch.add(number, packed)
            if self._pending.batch.size > BATCH_BYTES:
                self._write_batch()

    def flush(self) -> None:
        with self._pending.lock:
            self._write_batch()

    def _write_batch(self) -> None:
        if self._pending.batch.facts:
            self.environment.write(self._pending.batch.write)
            self._pending.batch = Batch()

    def flush_if_possible(self) -> None:
        """For a finalizer, which may run inside a transaction and has nobody to tell of errors."""
        if not self.environment.is_busy() and not self._pending.lock.locked():
            with suppress(UserError):
                self.flush()

    def unextracted(self, numbers: Iterable[int]) -> set[int]:
        with self._pending.lock:
            wanted = set(numbers).difference(self._pending.batch.facts)
        return self.environment.read(lambda transaction: unextracted(transaction, wanted))

    def facts(self, number: int) -> bytes | None:
        value = self._pending.batch.facts.get(number)
        return decompress(value) if value else self.get(blob_key(codec.FACTS, number))

    def summaries(self, numbers: Iterable[int]) -> dict[int, tuple[int, str]]:
        """The symbol count and the problem of each that is extracted."""
        self.flush()
        keys = {number: blob_key(codec.SUMMARY, number) for number in numbers}
        values = self.environment.read(lambda t: {n: t.get(key) for n, key in keys.items()})
        return {n: tuple(msgpack.decode(unseal(keys[n], v))) for n, v in values.items() if v}

    def postings(self, table: bytes, name: str) -> set[int]:
        """The blobs that define (table DEFINED) or mention (MENTIONED) a name."""
        with self._pending.lock:  # The batch first: what leaves it is in the store by then.
            found = set(codec.numbers(self._pending.batch.postings[table].get(name, b"")))
        return found.union(codec.numbers(self._lookup(name_key(table, name)) or b""))

    def defined_names(self) -> list[str]:
        """All but those that are too long to be keys."""

        def read(transaction: Transaction) -> list[str]:
            cursor = transaction.cursor()
            keys = cursor.iternext(values=False) if cursor.set_range(codec.DEFINED) else ()
            named = takewhile((codec.DEFINED + codec.HASHED).__gt__, map(bytes, keys))
            return [key[1:].decode(errors="replace") for key in named]

        self.flush()
        return self.environment.read(read)

    def _lookup(self, key: bytes) -> bytes | None:
        return self.environment.read(lambda transaction: lookup(transaction.cursor(), key))


def recent_listings(transaction: Transaction) -> list[bytes]:
    value = lookup(transaction.cursor(), RECENT)
    return msgpack.decode(value) if value else []
