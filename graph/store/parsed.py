"""What a worker makes of a text that is not a source of the tree: a stub, or a bundler's config."""

from importlib.util import source_hash
from typing import NamedTuple

from msgspec import msgpack

from ...indexer.base.compression import decompress
from . import codec
from .store import Store


class Parsed(NamedTuple):
    facts: bytes
    problem: str


def parsed(store: Store, language: str, source: bytes) -> Parsed:
    """It is kept in the store, unless the worker failed."""
    # Loading hashlib for these few texts would cost each query 3 ms.
    key = codec.LIBRARY + source_hash(language.encode() + b"\0" + source)
    if data := store.get(key):
        return Parsed(*msgpack.decode(data))
    from ...indexer.pool import ParseJob, extract_all

    [result] = extract_all("", [ParseJob(language, b"", source)], len(source))
    found = Parsed(decompress(result.packed.facts), result.packed.problem)
    if not result.failed:
        store.put(key, msgpack.encode(found))
    return found
