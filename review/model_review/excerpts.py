"""Passages of source for a prompt: unbroken, in the file's order, with the change marked in them.

Invariant: no line is sent twice, and `shown` holds exactly the lines of `text`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...agent.tools.diff_text import heading, hunk_label, is_withheld
from ...agent.tools.ledger import Read
from ...agent.tools.page import PageLine, ResultPage, fit
from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff, Hunk
from ..findings import Evidence
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .diff_chunks import joined_spans

_WHOLE = 80  # lines up to which a definition or a hunk is shown whole
_IN_DEFINITION, _ELSEWHERE = 15, 8  # otherwise, lines on each side
_GAP = 4  # passages this near become one


class Excerpt(NamedTuple):
    span: Read
    text: str
    shown: list[Read]


class Excerpts:
    """Collects the lines that a prompt should show. A deleted file's are those of base."""

    def __init__(self, inputs: ReviewInput, source: SourceReader, room: int) -> None:
        """`room` is the number of characters that `offer` may add."""
        self._source, self._room = source, room
        self._diffs = {d.path: d for d in inputs.diffs if not is_withheld(d, source.views["new"])}
        self._inputs = inputs
        self._lines: dict[tuple[str, str], set[int]] = defaultdict(set)

    def add_hunk(self, diff: FileDiff, hunk: Hunk, near: int | None = None) -> None:
        """Of a long hunk, only the part around the line `near` is added."""
        is_deleted = diff.status == "deleted"
        start = hunk.old_start if is_deleted else hunk.new_start
        end = start + max(hunk.old_count if is_deleted else hunk.new_count, 1) - 1
        if near and end - start >= _WHOLE:
            start, end = max(start, near - _WHOLE // 2), min(end, near + _WHOLE // 2)
        self._lines[self._source.repo, diff.path].update(range(max(start, 1), max(end, 1) + 1))

    def add_changes(self, span: Read) -> None:
        """Add the hunks that touch these lines of head."""
        diff = self._diffs.get(span.path) if span.repo == self._source.repo else None
        if not diff:
            return
        for hunk in diff.hunks:
            if hunk.new_start <= span.end and span.start < hunk.new_start + hunk.new_count:
                self.add_hunk(diff, hunk, (span.start + span.end) // 2)

    def add_change_at(self, at: Evidence) -> None:
        """Add the hunk that holds this line, if there is one."""
        path = self._inputs.path_on("new", at.path)
        diff = self._diffs.get(path) if at.repo == self._source.repo else None
        if not diff:
            return
        for hunk in diff.hunks:
            for position, row in zip(_positions(hunk), hunk.numbered(), strict=True):
                if at.line == (row.new if at.side == "new" else row.old):
                    self.add_hunk(diff, hunk, at.line if diff.status == "deleted" else position)

    def offer(self, span: Read) -> bool:
        """Add these lines of head if there is room for them. True if they are now all included."""
        held = self._lines[span.repo, span.path]
        lines = self._source.lines(span.repo, "new", span.path, span.start, span.end)
        new = {at: code for at, code in enumerate(lines, span.start) if at not in held}
        size = sum(len(code) + len("+123| \n") for code in new.values())
        if size > self._room:
            return False
        self._room -= size
        held.update(new)
        return True

    def offer_around(self, repo: str, path: str, line: int) -> bool:
        """Offer the definition that holds the line, or else the lines near it."""
        symbol = self._source.head.enclosing(path, line) if repo == self._source.repo else None
        if symbol and symbol.end > symbol.start:
            reach = _WHOLE if symbol.end - symbol.start < _WHOLE else _IN_DEFINITION
            start, end = max(symbol.start, line - reach), min(symbol.end, line + reach)
            if self.offer(Read(repo, "head", path, start, end)):
                return True
        return self.offer(Read(repo, "head", path, max(line - _ELSEWHERE, 1), line + _ELSEWHERE))

    def rendered(self) -> list[Excerpt]:
        """The files in the order in which they were first added, each from top to bottom."""
        spans = joined_spans(
            Read(repo, "head", path, at, at + gap)
            for (repo, path), lines in self._lines.items()
            for at in lines
            for gap in range(_GAP + 1)
            if at + gap in lines
        )
        return [each for each in map(self._excerpt, spans) if each.shown]

    def _excerpt(self, span: Read) -> Excerpt:
        is_own = span.repo == self._source.repo
        diff = self._diffs.get(span.path) if is_own else None
        if diff:
            title = f"=== {heading(diff)}, in part"
        else:
            title = f"--- {one_line(span.path)}" + ("" if is_own else f" in {span.repo}")
        if label := self._label(span, diff):
            title += f"\n@@ {label}"
        text, reads = fit(ResultPage(title, self._rows(span, diff)), sys.maxsize)
        return Excerpt(span, text, reads)

    def _label(self, span: Read, diff: FileDiff | None) -> str:
        """The definition that it lies in, whose first line it may not show."""
        source = self._source
        for hunk in diff.hunks if diff else ():
            if diff and span.start <= max(hunk.new_start, 1) <= span.end:
                return hunk_label(hunk, diff, source.views["new"], source.views["old"])
        name = source.symbol_at("new", span.path, span.start) if span.repo == source.repo else ""
        return name and f"in {one_line(name)}"

    def _rows(self, span: Read, diff: FileDiff | None) -> Iterator[PageLine]:
        repo, _, path, start, end = span
        head = self._source.lines(repo, "new", path, start, end)
        changes = self._diff_rows(diff) if diff else {}
        for at in range(start, end + 1):
            if at in changes:
                yield from changes[at]
            elif at - start < len(head):
                yield PageLine(f" {at}| ", head[at - start], (Read(repo, "head", path, at, at),))

    def _diff_rows(self, diff: FileDiff) -> dict[int, list[PageLine]]:
        """By their place in head."""
        repo, rows = self._source.repo, defaultdict(list)
        for hunk in self._source.redacted(diff).hunks:
            for position, (mark, old, new, text) in zip(
                _positions(hunk), hunk.numbered(), strict=True
            ):
                shows = [Read(repo, "head", diff.path, new, new)] if new else []
                shows += [Read(repo, "base", diff.old_path, old, old)] if old else []
                place = old if diff.status == "deleted" else position
                rows[place].append(PageLine(f"{mark}{new or old}| ", text, tuple(shows)))
        return rows


def _positions(hunk: Hunk) -> Iterator[int]:
    """Each row's line in head. A removed row stands at the next one, or at the hunk's last."""
    at, last = max(hunk.new_start, 1), max(hunk.new_start + hunk.new_count - 1, 1)
    for line in hunk.lines:
        yield min(at, last)
        if not line.startswith("-"):
            at += 1
