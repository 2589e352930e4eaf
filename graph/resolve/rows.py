"""Read a facts Table a chunk at a time. These are dicts so that a second read runs no Python."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...indexer.facts import ROWS_PER_CHUNK, Table

Row = TypeVar("Row")
_SEARCHES_WORTH_AN_INDEX = 24


class Rows(dict[int, Row]):
    """Only the rows that were asked for are kept: fresh memory costs more than decoding does."""

    __slots__ = ("_chunk", "_rows", "_starts", "_table", "_unpack")

    def __init__(self, table: Table, unpack: Callable[[bytes], list[Row]]) -> None:
        self._table, self._unpack = table, unpack
        self._starts = array("I", table.row_starts)
        self._chunk = -1
        self._rows: Sequence[Row] = ()

    def __missing__(self, index: int) -> Row:
        if (chunk := index // ROWS_PER_CHUNK) != self._chunk:
            starts, self._chunk = self._starts, chunk
            self._rows = self._unpack(self._table.rows[starts[chunk] : starts[chunk + 1]])
        row = self[index] = self._rows[index % ROWS_PER_CHUNK]
        return row

    def drop_chunk(self) -> None:
        self._chunk, self._rows = -1, ()


class Names(dict[int, str]):
    """The name of each row."""

    __slots__ = ("_names", "_starts")

    def __init__(self, table: Table) -> None:
        self._names, self._starts = table.names, array("I", table.name_starts)

    def __missing__(self, index: int) -> str:
        starts, chunk = self._starts, index // ROWS_PER_CHUNK
        joined = self._names[starts[chunk] : starts[chunk + 1]]
        name = self[index] = joined.split("\0")[1 + index % ROWS_PER_CHUNK]
        return name


def all_names(table: Table) -> list[str]:
    return table.names.split("\0")[1:-1]


def rows_named(table: Table, name: str) -> list[int]:
    names, whole = table.names, f"\0{name}\0"
    found: list[int] = []
    if (at := names.find(whole)) < 0:
        return found
    starts = array("I", table.name_starts)
    while at >= 0:
        chunk = bisect_right(starts, at) - 1
        found.append(chunk * ROWS_PER_CHUNK + names.count("\0", starts[chunk], at))
        at = names.find(whole, at + 1)
    return found


class NameIndex(dict[str, Sequence[int]]):
    """The rows of each name. The first few names are searched for, and then all are indexed."""

    __slots__ = ("_table",)

    def __init__(self, table: Table) -> None:
        self._table: Table | None = table

    def __missing__(self, name: str) -> Sequence[int]:
        if self._table is None:
            return ()
        if len(self) < _SEARCHES_WORTH_AN_INDEX:
            found = self[name] = rows_named(self._table, name) or ()
            return found
        everything: dict[str, list[int]] = {}
        for index, found in enumerate(all_names(self._table)):
            everything.setdefault(found, []).append(index)
        self.update(everything)
        self._table = None
        return everything.get(name, ())
