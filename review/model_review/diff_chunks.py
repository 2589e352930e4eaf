"""A part of one file's diff: the text that a model gets, and the code that it should then read."""

import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from posixpath import commonpath
from typing import NamedTuple

from ...agent.tools.diff_text import diff_page
from ...agent.tools.ledger import Ledger, Read
from ...agent.tools.page import fit
from ...graph.answers import Symbol, Use
from ...graph.graph import Graph
from ...graph.impact.affected_uses import is_affected
from ...graph.impact.equivalent_lines import Equivalence
from ...graph.impact.model import ChangedSymbol
from ...graph.impact.summary import by_risk
from ...graph.paths import is_test
from ...graph.queries.symbols import listed_around
from ...indexer.facts import CALLABLE_KINDS
from ...indexer.git.diff import FileDiff, Hunk
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .folding import Folding

AROUND = 15  # lines of a definition, on each side of a change, that must be read
_WHOLE = 80  # lines up to which a definition is sent whole, where there is room
_LEAST_ROOM = 80  # characters, about one line
_AROUND_USE = 3
_CALLERS_OF_SYMBOL = 3
_CALLERS_OF_PASS = 10


class DiffChunk(NamedTuple):
    diff: FileDiff
    text: str
    shown: list[Read]  # the lines in `text`
    around: list[Read]  # the definitions that its changes lie in
    equivalences: Sequence[Equivalence] = ()  # those that `text` has notes for


class CallerToOpen(NamedTuple):
    use: Use
    callee: Symbol
    around: Read  # more than the one line that a search shows
    required: bool


def chunk_of(
    diff: FileDiff,
    source: SourceReader,
    in_part: bool = False,
    equivalences: Sequence[Equivalence] = (),
) -> DiffChunk:
    """The lines that `equivalences` account for become notes, and need no reading."""
    equivalences = [each for each in equivalences if each.path == diff.path]
    folding = Folding(diff, equivalences)
    around = joined_spans(_within(*each, AROUND) for each in _changes(diff, source, folding))
    page = diff_page(diff, source.views["new"], source.views["old"])
    title = f"{page.title}, in part" if in_part else page.title
    page = page._replace(title=title, lines=folding.applied(page.lines, around), width=sys.maxsize)
    text, shown = fit(page, sys.maxsize)
    return DiffChunk(diff, text, shown, around, equivalences)


def head_lines(chunks: list[DiffChunk], more: Iterable[Read] = ()) -> set[tuple[str, str, int]]:
    """The lines of head that the chunks show, each as its repository, path and number."""
    reads = (*more, *(read for chunk in chunks for read in chunk.shown))
    return {(read.repo, read.path, read.start) for read in reads if read.side == "head"}


def joined_spans(spans: Iterable[Read]) -> list[Read]:
    ledger = Ledger()
    for span in spans:
        ledger.record(*span)
    return ledger.reads


def with_surroundings(
    chunks: list[DiffChunk], inputs: ReviewInput, source: SourceReader, room: int, generous: bool
) -> list[DiffChunk]:
    """Widen the context of product code to the lines that must be read, as far as `room` goes.

    That saves a round of tool calls, each of which would send the whole prompt again. With
    `generous`, short definitions are sent whole.
    """
    chunks = list(chunks)
    for at, chunk in enumerate(chunks):
        diff = chunk.diff
        if (
            room < _LEAST_ROOM
            or not chunk.around
            or is_test(diff.path)
            or not inputs.is_whole(diff)
        ):
            continue
        head = source.views["new"].lines(diff.path) or []
        spans = [*chunk.around, *(_generous(diff, inputs, source) if generous else ())]
        wanted = {n for span in spans for n in range(span.start, min(span.end, len(head)) + 1)}
        new = wanted - {read.start for read in chunk.shown if read.side == "head"}
        if new and sum(len(head[n - 1]) for n in new) <= room:  # Rendering costs far more.
            wide = chunk_of(
                _widened(diff, sorted(wanted), head), source, equivalences=chunk.equivalences
            )
            if (cost := len(wide.text) - len(chunk.text)) <= room:
                chunks[at], room = chunk._replace(text=wide.text, shown=wide.shown), room - cost
    return chunks


def _generous(diff: FileDiff, inputs: ReviewInput, source: SourceReader) -> Iterator[Read]:
    """Short definitions whole, and the functions around nested ones, which hold their callers."""
    for inner, line in _changes(diff, source, Folding(diff, inputs.equivalences)):
        for symbol in (inner, *_functions_around(source.head, diff.path, line)):
            yield _within(symbol, line, _WHOLE if symbol.end - symbol.start < _WHOLE else AROUND)


def _functions_around(graph: Graph, path: str, line: int) -> list[Symbol]:
    with graph.lock:
        file = graph.codebase.file(path)
        return [
            graph.present.symbol(node)
            for node in (listed_around(file, line) if file else ())
            if node.kind in CALLABLE_KINDS
        ]


def _widened(diff: FileDiff, wanted: list[int], head: list[str]) -> FileDiff:
    """The same changes, with those lines of head as context too."""
    if not all(hunk.old_count and hunk.new_count for hunk in diff.hunks):
        return diff
    parts, after, shift = [], 1, 0

    def context(stop: int) -> Iterator[Hunk]:
        gap = (at for at in wanted if after <= at < stop)
        return (Hunk(at + shift, 1, at, 1, [f" {head[at - 1]}"]) for at in gap)

    for hunk in diff.hunks:
        parts += [*context(hunk.new_start), hunk]
        after = hunk.new_start + hunk.new_count
        shift = hunk.old_start + hunk.old_count - after
    hunks: list[Hunk] = []
    for part in (*parts, *context(len(head) + 1)):
        if hunks and _ends(hunks[-1]) == (part.old_start, part.new_start):
            last = hunks.pop()
            old, new = last.old_count + part.old_count, last.new_count + part.new_count
            lines = last.lines + part.lines
            part = Hunk(last.old_start, old, last.new_start, new, lines, part.unterminated)
        hunks.append(part)
    return diff._replace(hunks=hunks)


def _ends(hunk: Hunk) -> tuple[int, int]:
    return hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count


def callers_to_open(
    chunks: list[DiffChunk], inputs: ReviewInput, source: SourceReader
) -> list[CallerToOpen]:
    """A few callers of each changed symbol, and at most one test.

    Callers that the chunks show, or that the graph already reports as broken, are left out.
    """
    taken = {(e.repo, e.path, e.line) for finding in inputs.findings for e in finding.evidence}
    taken |= head_lines(chunks)
    callers: list[CallerToOpen] = []
    for use, changed in _ranked_uses(by_risk(changed_in(chunks, inputs)), taken):
        if len(callers) == _CALLERS_OF_PASS or (callers and is_test(callers[-1].use.path)):
            break
        if (use.repo, use.path, use.line) not in taken:
            taken.add((use.repo, use.path, use.line))
            around = around_line(use.repo, use.path, use.line, source)
            required = is_affected(changed, use) and not is_test(use.path)
            callers.append(CallerToOpen(use, changed.symbol, around, required))
    return callers


def _ranked_uses(
    symbols: Iterable[ChangedSymbol], taken: set[tuple[str, str, int]]
) -> list[tuple[Use, ChangedSymbol]]:
    """The symbols take turns. Uses that the change may not reach come later, and tests last."""
    queues = [[(use, changed) for use in _best_uses(changed, taken)] for changed in symbols]
    pairs = [pair for turn in zip_longest(*queues) for pair in turn if pair]
    return sorted(
        pairs, key=lambda pair: (is_test(pair[0].path), not is_affected(pair[1], pair[0]))
    )


def _best_uses(changed: ChangedSymbol, taken: set[tuple[str, str, int]]) -> list[Use]:
    """In the impact's order, which goes by what changed. Of equal lines, one is enough."""
    uses = [
        use
        for use in changed.callers
        if use.kind != "import"
        and use.confidence != "possible"
        and (use.repo, use.path, use.line) not in taken
    ]
    first_with_text = {(use.repo, use.text): use for use in reversed(uses)}
    uses = [use for use in uses if first_with_text[use.repo, use.text] is use]

    def rank(use: Use) -> tuple[bool, bool, int]:
        # Of calls through an interface, those near the method are the likeliest to reach it.
        nearness = len(commonpath([use.path, changed.symbol.path])) if use.via else 0
        return is_test(use.path), not is_affected(changed, use), -nearness

    return sorted(uses, key=rank)[:_CALLERS_OF_SYMBOL]


def changed_in(chunks: list[DiffChunk], inputs: ReviewInput) -> list[ChangedSymbol]:
    """The changed symbols of which the chunks hold a line."""
    lines: dict[tuple[bool, str], list[int]] = {}  # by whether they are base's, and by path
    for diff in (chunk.diff for chunk in chunks):
        rows = list(diff.numbered())
        lines.setdefault((True, diff.old_path), []).extend(row.old for row in rows if row.old)
        lines.setdefault((False, diff.path), []).extend(row.new for row in rows if row.new)
    lines = {file: sorted(numbers) for file, numbers in lines.items()}

    def held(changed: ChangedSymbol) -> bool:
        symbol = changed.symbol
        numbers = lines.get((changed.change == "removed", symbol.path), [])
        return bisect_left(numbers, symbol.start) < bisect_left(numbers, symbol.end + 1)

    return [*filter(held, inputs.impact.symbols)]


def _changes(diff: FileDiff, source: SourceReader, folding: Folding) -> list[tuple[Symbol, int]]:
    return [each for hunk in diff.hunks for each in _around(hunk, diff, source, folding)]


def _around(
    hunk: Hunk, diff: FileDiff, source: SourceReader, folding: Folding
) -> Iterator[tuple[Symbol, int]]:
    """The definitions at both ends of each run of changed lines, each with that line.

    A definition between those ends is wholly in the diff.
    """
    after = hunk.new_start  # the line of head that comes next
    for mark, rows in groupby(hunk.numbered(), lambda line: line.mark):
        run = list(rows)
        ends = () if folding.is_harmless(run[0]) else (run[0], run[-1])
        if mark == "+":
            for line in (end.new or 0 for end in ends):
                if symbol := source.head.enclosing(diff.path, line):
                    yield symbol, line
        elif mark == "-" and diff.status != "deleted":
            cut = (source.base.enclosing(diff.old_path, end.old or 0) for end in ends)
            names = {symbol.symbol for symbol in cut if symbol}
            for line in (after - 1, after):
                if (symbol := source.head.enclosing(diff.path, line)) and symbol.symbol in names:
                    yield symbol, line
        if mark != "-":
            after += len(run)


def around_line(repo: str, path: str, line: int, source: SourceReader) -> Read:
    """What must have been delivered for that line of head to count as read in its place."""
    if repo == source.repo and (symbol := source.head.enclosing(path, line)):
        return _within(symbol, line, _AROUND_USE)
    return Read(repo, "head", path, max(line - 1, 1), line)


def _within(symbol: Symbol, line: int, reach: int) -> Read:
    start, end = max(symbol.start, line - reach), min(symbol.end, line + reach)
    return Read(symbol.repo, "head", symbol.path, start, end)
