"""The store's keys and values as bytes.

Invariant: any name makes a valid key, and every entry carries a checksum of its key and value, so
damage is raised and never read as a shorter answer.
"""

from array import array
from zlib import crc32

from lmdb import Cursor

from .environment import Damaged

# The first byte of a key. What extraction writes sorts last, so a new store can append it.
META = b"A"  # + word -> a counter or a list
NUMBER = b"B"  # + oid, language and size cap -> blob number
LIBRARY = b"L"  # + digest of a stub or a config -> its facts and problem
TERMS = b"S"  # + version -> the counts of each term in each blob, for `search`
LISTING = b"T"  # + tree and settings -> listing
WORDS = b"W"  # -> the words of the files without a graph, in the tree that was indexed last
DEFINED = b"d"  # + name -> blob numbers
FACTS = b"f"  # + blob number -> facts
MENTIONED = b"m"  # + name -> blob numbers
SUMMARY = b"s"  # + blob number -> symbol count and problem; present once the blob is extracted

HASHED = b"\xff"  # In no UTF-8 text. Starts the digest of a name that is too long for a key.
_LONGEST_NAME = 400  # LMDB takes 511 bytes, and a listing's key adds its tree.


def seal(key: bytes, data: bytes | bytearray) -> tuple[bytes, bytes]:
    return key, crc32(data, crc32(key)).to_bytes(4) + data


def unseal(key: bytes, value: bytes | memoryview) -> bytes:
    data = bytes(value[4:])
    if value[:4] != crc32(data, crc32(key)).to_bytes(4):
        raise Damaged("a checksum does not match")
    return data


def lookup(cursor: Cursor, key: bytes) -> bytes | None:
    """A damaged key looks like an absent one, so absence is shown by two sound neighbours."""
    if cursor.set_range(key):
        found, data = _entry(cursor)
        if found == key:
            return data
        in_order = key < found and (not cursor.prev() or _entry(cursor)[0] < key)
    else:
        in_order = not cursor.last() or _entry(cursor)[0] < key
    if not in_order:
        raise Damaged("its keys are out of order")
    return None


def _entry(cursor: Cursor) -> tuple[bytes, bytes]:
    key = bytes(cursor.key())
    return key, unseal(key, cursor.value())


def _digest(data: bytes) -> bytes:
    from hashlib import sha256

    return sha256(data).digest()


def name_key(table: bytes, name: str) -> bytes:
    return short_key(table, name.encode(errors="surrogatepass"))


def short_key(table: bytes, data: bytes) -> bytes:
    return table + (data if len(data) <= _LONGEST_NAME else HASHED + _digest(data))


def blob_key(table: bytes, number: int) -> bytes:
    return table + number.to_bytes(4)


def numbers(data: bytes | bytearray = b"") -> "array[int]":
    return array("I", data)


def only(postings: "array[int]", wanted: set[int]) -> bytes:
    return array("I", filter(wanted.__contains__, postings)).tobytes()
