"""Find definitions by part of their name, quickly enough to run on each keystroke.

Invariant: a search never waits. It answers from the files loaded so far, while `load` goes on in
another thread.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate, islice
from operator import itemgetter
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, LOCAL, TOP, TYPE_KINDS, is_symbol
from ..answers import Symbol
from ..paths import is_test
from ..store.snapshot import Snapshot

_FIRST_BATCH = 128  # files; each later batch doubles what is loaded
_OFFERED = 60
_ENOUGH = 10  # literal matches, which spare the slower scan for scattered letters
_GROUP, _NAME_LENGTH = 1 << 24, 1 << 12  # what each counts in a rank
_MAIN_KINDS = TYPE_KINDS | CALLABLE_KINDS | {"type"}
_SEPARATOR = re.compile(r"::|->|#")


class _Table(NamedTuple):
    symbols: list[Symbol]  # the likeliest to be meant first
    text: str  # a line for each, such as ".cart.total", so that one regex scans them all
    starts: list[int]  # of each line in `text`
    names: list[str]
    largest: list[Symbol]  # what to offer before anything is typed


_Ranked = tuple[int, Symbol]  # the lower the number, the likelier it is meant
_rank = itemgetter(0)


def _table_of(ranked: list[_Ranked]) -> _Table:
    symbols = [symbol for _, symbol in ranked]
    lines = [f"\n.{symbol.symbol}".lower() for symbol in symbols]
    first_group = symbols[: bisect_left(ranked, _GROUP, key=_rank)] or symbols
    return _Table(
        symbols=symbols,
        text="".join(lines) + "\n",
        starts=list(accumulate(map(len, lines), initial=0)),
        names=list(dict.fromkeys([symbol.name.lower() for symbol in symbols])),
        largest=nlargest(_OFFERED, first_group, key=lambda symbol: symbol.end - symbol.start),
    )


class FuzzyFinder:
    def __init__(self) -> None:
        self._table = _Table([], "", [], [], [])

    def __len__(self) -> int:
        return len(self._table.symbols)

    def load(self, repo: str, snapshot: Snapshot) -> Iterator[tuple[int, int]]:
        """Extracts what is missing. After each batch, gives the files done and their total."""
        paths, done = sorted(snapshot.sources(), key=is_test), 0
        ranked: list[_Ranked] = []
        while done < len(paths):
            batch = paths[done : max(2 * done, _FIRST_BATCH)]
            snapshot.prepare(batch)
            for path in batch:
                ranked += _definitions(repo, snapshot, path)
            ranked.sort(key=_rank)
            self._table = _table_of(ranked)
            if (done := done + len(batch)) < len(paths):
                yield done, len(paths)
        snapshot.complete()
        yield done, done

    def matches(self, typed: str, limit: int) -> list[Symbol]:
        """The best first. Text before a colon must be part of the path."""
        table = self._table
        place, _, word = _SEPARATOR.sub(".", "".join(typed.lower().split())).rpartition(":")
        if not place and not word:
            return table.largest[:limit]
        found: dict[int, None] = {}

        def collect(pattern: str) -> None:
            hits = re.finditer(pattern, table.text)
            rows = (bisect_right(table.starts, hit.start()) - 1 for hit in hits)
            fresh = (r for r in rows if r not in found and place in table.symbols[r].path.lower())
            for row in islice(fresh, limit - len(found)):
                found[row] = None

        *literal, scattered = _patterns(word)
        if word in table.text:
            for pattern in literal:
                collect(pattern)
        if len(found) < _ENOUGH:
            collect(scattered)
        if not found:
            from rapidfuzz import fuzz, process

            for name, _, _ in process.extract(
                word.rpartition(".")[2], table.names, scorer=fuzz.ratio, score_cutoff=75, limit=3
            ):
                collect(_patterns(name)[0])
        return [table.symbols[row] for row in found]


def _patterns(word: str) -> list[str]:
    """The whole name, its start, a part of it, a part of its owner's, and scattered letters."""
    if not word:
        return [r"\n\."] * 2
    literal, last = re.escape(word), r"[^.\n]*+(?=\n)"
    scattered = "".join(rf"[^\n{letter}]*+{letter}" for letter in map(re.escape, word))
    return [
        rf"\.{literal}(?=\n)",
        rf"\.{literal}{last}",
        literal + last,
        literal,
        rf"\n{scattered}",
    ]


def _definitions(repo: str, snapshot: Snapshot, path: str) -> Iterator[_Ranked]:
    facts, in_tests = snapshot.facts(path), is_test(path)
    definitions = facts.definitions if facts else []
    for found in filter(is_symbol, definitions):
        qualified, outer = found.name, found
        while outer.parent != TOP:
            if (outer := definitions[outer.parent]).name:
                qualified = f"{outer.name}.{qualified}"
        is_minor = found.kind not in _MAIN_KINDS or bool(found.flags & LOCAL)
        # One number sorts several times faster than a tuple: tests last, then minor kinds, and
        # within each group the shortest name first.
        group = (2 if in_tests else 0) + (1 if is_minor else 0)
        rank = group * _GROUP + len(found.name) * _NAME_LENGTH + len(qualified)
        symbol = Symbol(
            repo=repo,
            path=path,
            line=found.line,
            name=found.name,
            symbol=qualified,
            kind=found.kind,
            start=found.start,
            end=found.end,
        )
        yield rank, symbol
