"""Put notes in place of the lines of a diff that say nothing new.

Invariant: a line that is left out does not count as shown, and none that must be read is left out.
"""

from collections.abc import Iterable, Iterator, Sequence

from ...agent.tools.ledger import Read
from ...agent.tools.page import PageLine
from ...graph.impact.equivalent_lines import Equivalence
from ...indexer.base.text import one_line
from ...indexer.git.diff import DiffLine, FileDiff


class Folding:
    def __init__(self, diff: FileDiff, equivalences: Sequence[Equivalence]) -> None:
        own = [each for each in equivalences if each.path == diff.path]
        self._of_line = {("base", line): each for each in own for line in each.removed}
        self._of_line |= {("head", line): each for each in own for line in each.added}

    def is_harmless(self, row: DiffLine) -> bool:
        found = self._of_line.get(("head", row.new) if row.new else ("base", row.old or 0))
        return bool(found and found.added)

    def applied(self, lines: Iterable[PageLine], required: list[Read]) -> list[PageLine]:
        """A hunk with only harmless edits goes whole, and one note covers all of its kind."""
        if not self._of_line:
            return list(lines)
        kept: list[PageLine] = []
        left_out: dict[str, list[str]] = {}
        for hunk in _hunks(lines):
            found = {self._equivalence(line): None for line in hunk if len(line.shows) == 1}
            harmless = [each for each in found if each and each.added]
            if found and len(harmless) == len(found) and not _any_within(hunk, required):
                for each in harmless:
                    left_out.setdefault(each.note, []).append(_span(each.added))
            else:
                kept += self._without_repeats(hunk)
        notes = (f"(not shown, at {', '.join(spans)}: {note})" for note, spans in left_out.items())
        return [*map(PageLine, notes), *kept]

    def _equivalence(self, line: PageLine) -> Equivalence | None:
        """An unchanged line shows both sides, and has none."""
        if len(line.shows) != 1:
            return None
        return self._of_line.get((line.shows[0].side, line.shows[0].start))

    def _without_repeats(self, hunk: list[PageLine]) -> Iterator[PageLine]:
        """Beside a real edit the new lines are its context, so only the removed ones go."""
        noted: set[Equivalence] = set()
        for line in hunk:
            found = self._equivalence(line)
            if not found or line.shows[0].side == "head":
                yield line
            elif found not in noted:
                noted.add(found)
                yield PageLine(one_line(f"(-{_span(found.removed)} not shown: {found.note})"))


def _hunks(lines: Iterable[PageLine]) -> list[list[PageLine]]:
    hunks: list[list[PageLine]] = [[]]
    for line in lines:
        if line.prefix.startswith("@@"):
            hunks.append([])
        hunks[-1].append(line)
    return hunks


def _any_within(hunk: list[PageLine], spans: list[Read]) -> bool:
    lines = [read.start for line in hunk for read in line.shows if read.side == "head"]
    return any(span.start <= line <= span.end for span in spans for line in lines)


def _span(lines: frozenset[int]) -> str:
    return f"{min(lines)}-{max(lines)}" if len(lines) > 1 else str(min(lines))
