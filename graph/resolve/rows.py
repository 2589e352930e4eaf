"""Read a facts Table a chunk at a time. These are dicts so that a second read runs no Python."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, TypeVar

from ...indexer.facts import ROWS_PER_CHUNK

Row = TypeVar("Row")
_SEARCHES_WORTH_AN_INDEX = 24


class Rows(dict[int, Row]):
    """Only the rows that were asked for are kept: fresh memory costs more than decoding does."""

    __slots__ = ("_chunk", "_chunks", "_rows", "_unpack")

    def __init__(self, chunks: Sequence[Any], unpack: Callable[[Any], list[Row]]) -> None:
        self._chunks, self._unpack = chunks, unpack
        self._chunk = -1
        self._rows: list[Row] = []

    def __missing__(self, index: int) -> Row:
        chunk, offset = divmod(index, ROWS_PER_CHUNK)
        if chunk != self._chunk:
            self._chunk, self._rows = chunk, self._unpack(self._chunks[chunk])
        row = self[index] = self._rows[offset]
        return row

    def load_all(self) -> None:
        self.update(enumerate(chain.from_iterable(map(self._unpack, self._chunks))))


def split_names(joined: str) -> list[str]:
    return joined.split("\0")


def rows_named(chunks: list[str], name: str) -> list[int]:
    found, whole = [], f"\0{name}\0"
    for chunk, joined in enumerate(chunks):
        if name in joined:
            text, at = f"\0{joined}\0", -1
            while (at := text.find(whole, at + 1)) >= 0:
                found.append(chunk * ROWS_PER_CHUNK + text.count("\0", 0, at))
    return found


class NameIndex(dict[str, Sequence[int]]):
    """The rows of each name: searched for at first, and all indexed once that has become dear."""

    __slots__ = ("_chunks",)

    def __init__(self, chunks: list[str]) -> None:
        self._chunks = chunks

    def __missing__(self, name: str) -> Sequence[int]:
        if not self._chunks:
            return ()
        if len(self) < _SEARCHES_WORTH_AN_INDEX:
            found = self[name] = rows_named(self._chunks, name)
            return found
        everything: dict[str, list[int]] = {}
        for index, found in enumerate(split_names("\0".join(self._chunks))):
            everything.setdefault(found, []).append(index)
        self.update(everything)
        self._chunks = []
        return everything.get(name, ())
