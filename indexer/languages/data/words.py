"""Any file as a checksum of each of its distinct words."""

from array import array
from zlib import crc32

from ...base.words import is_binary, words_of
from ...facts import Packed


def extract(data: bytes) -> Packed:
    words = () if is_binary(data) else set(words_of(data))
    return Packed(array("I", map(crc32, words)).tobytes(), [], [])
