"""A part of one file's diff: the text that a model gets, and the code that it should then read."""

import sys
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from ..agent.ledger import Read
from ..agent.tools.diff_text import diff_page
from ..agent.tools.page import fit
from ..graph.answers import Symbol, Use
from ..graph.impact.model import ChangedSymbol
from ..indexer.git.diff import FileDiff, Hunk
from .gather import Dossier
from .source import Source

AROUND = 30  # lines of a long definition, on each side of a change, that count as around it
_AROUND_USE = 3
_CALLERS_OF_SYMBOL = 3
_CALLERS_OF_PASS = 12


class Piece(NamedTuple):
    diff: FileDiff
    text: str
    shown: list[Read]  # the lines in `text`
    around: list[Read]  # the definitions that its changes lie in


class Caller(NamedTuple):
    use: Use
    callee: str
    around: Read  # more than the one line that a search shows


def piece_of(diff: FileDiff, source: Source) -> Piece:
    page = diff_page(diff, source.views["new"], source.views["old"])
    text, shown = fit(page._replace(width=sys.maxsize), sys.maxsize)
    around = (read for hunk in diff.hunks for read in _around(hunk, diff, source))
    return Piece(diff, text, shown, list(dict.fromkeys(around)))


def callers_to_open(pieces: list[Piece], dossier: Dossier, source: Source) -> list[Caller]:
    """The best-ranked few of each changed symbol, but none that the graph shows to be broken."""
    taken = {(e.repo, e.path, e.line) for finding in dossier.findings for e in finding.evidence}
    queues = [
        [(use, each.symbol) for use in each.callers if use.kind != "import"][:_CALLERS_OF_SYMBOL]
        for each in dossier.impact.symbols
        if each.callers and any(_touches(piece.diff, each) for piece in pieces)
    ]
    callers = []
    for use, callee in (pair for turn in zip_longest(*queues) for pair in turn if pair):
        if (use.repo, use.path, use.line) not in taken and len(callers) < _CALLERS_OF_PASS:
            taken.add((use.repo, use.path, use.line))
            around = around_line(use.repo, use.path, use.line, source)
            callers.append(Caller(use, callee.symbol, around))
    return callers


def _touches(diff: FileDiff, changed: ChangedSymbol) -> bool:
    symbol, removed = changed.symbol, changed.change == "removed"
    return symbol.path == (diff.old_path if removed else diff.path) and any(
        symbol.start <= ((line.old if removed else line.new) or 0) <= symbol.end
        for line in diff.numbered()
    )


def _around(hunk: Hunk, diff: FileDiff, source: Source) -> Iterator[Read]:
    """Only the ends of a run of changes matter: a definition between them is in the diff."""
    after = hunk.new_start  # the line of head that comes next
    for mark, rows in groupby(hunk.numbered(), lambda line: line.mark):
        run = list(rows)
        ends = (run[0], run[-1])
        if mark == "+":
            for line in (end.new or 0 for end in ends):
                if symbol := source.head.enclosing(diff.path, line):
                    yield _within(symbol, line, AROUND)
        elif mark == "-" and diff.status != "deleted":
            cut = (source.base.enclosing(diff.old_path, end.old or 0) for end in ends)
            names = {symbol.symbol for symbol in cut if symbol}
            for line in (after - 1, after):
                if (symbol := source.head.enclosing(diff.path, line)) and symbol.symbol in names:
                    yield _within(symbol, line, AROUND)
        after += len(run) * (mark != "-")


def around_line(repo: str, path: str, line: int, source: Source) -> Read:
    """What must have been delivered for that line of head to count as read in its place."""
    if repo == source.repo and (symbol := source.head.enclosing(path, line)):
        return _within(symbol, line, _AROUND_USE)
    return Read(repo, "head", path, max(line - 1, 1), line)


def _within(symbol: Symbol, line: int, reach: int) -> Read:
    start, end = max(symbol.start, line - reach), min(symbol.end, line + reach)
    return Read(symbol.repo, "head", symbol.path, start, end)
