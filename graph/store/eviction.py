"""Bring a store back under its size cap.

Invariant: nothing is taken from a store that may be in use. The recent listings and their blobs
are copied to the next generation, and the old files are unlinked. Whoever has them open holds a
lease that needs no renewal: their disk space returns when the last reader ends, however it ends.
"""

from collections.abc import Iterator
from itertools import islice

from lmdb import Transaction
from msgspec import msgpack

from ...indexer.base.compression import compress, decompress
from . import codec
from .environment import Environment, replace
from .listing import TreeListing
from .store import RECENT, Store, recent_listings

_SIZE_AFTER_EVICTION = codec.META + b"floor"
_ENTRIES_PER_WRITE = 20_000


def evict_beyond(store: Store, size_cap: int) -> bool:
    """Whether the store was replaced. The last used listing stays, however large it is."""
    old = store.environment
    if old.size() <= size_cap:
        return False
    # If what must stay exceeds the cap, copying it at every turn would gain nothing.
    if old.size() <= 1.5 * int(store.get(_SIZE_AFTER_EVICTION) or 0):
        return False
    store.flush()
    replace(old, lambda new: old.read(lambda source: _copy(source, new, size_cap)))
    return True


def _copy(source: Transaction, new: Environment, size_cap: int) -> None:
    entries = _kept_entries(source, *_choose(source, size_cap))
    while chunk := list(islice(entries, _ENTRIES_PER_WRITE)):
        new.write(lambda transaction: transaction.cursor().putmulti(chunk, append=True))
    floor = compress(b"%d" % new.size())
    new.write(lambda transaction: transaction.put(*codec.seal(_SIZE_AFTER_EVICTION, floor)))


def _choose(source: Transaction, size_cap: int) -> tuple[list[bytes], set[int]]:
    """Facts are about half of a store, so those kept here leave half of the cap free."""
    listings: list[bytes] = []
    blobs: set[int] = set()
    size = 0
    for key in recent_listings(source):
        if not (value := codec.lookup(source.cursor(), key)):
            continue
        further = set(TreeListing.unpack(decompress(value)).numbers) - blobs
        size += len(value)
        size += sum(len(source.get(codec.blob_key(codec.FACTS, n)) or b"") for n in further)
        if listings and size > size_cap // 4:
            break
        listings.append(key)
        blobs |= further
    return listings, blobs


def _kept_entries(
    source: Transaction, listings: list[bytes], blobs: set[int]
) -> Iterator[tuple[bytes, bytes]]:
    for key, value in source.cursor():
        key = bytes(key)
        value = codec.unseal(key, value)
        match key[:1]:
            case codec.DEFINED | codec.MENTIONED:
                value = codec.only(codec.numbers(value), blobs)
                keep = bool(value)
            case codec.FACTS | codec.SUMMARY:
                keep = int.from_bytes(key[1:]) in blobs
            case codec.NUMBER:
                keep = int.from_bytes(value) in blobs
            case codec.LISTING:
                keep = key in listings
            case _:
                keep = True
        if keep:
            yield codec.seal(key, msgpack.encode(listings) if key == RECENT else value)
