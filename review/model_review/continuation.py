"""The second request of a pass, which holds only the work that the first one left.

Unread lines are sent along where there is room, since asking for them would cost another round.
"""

from collections.abc import Iterable, Iterator

from ...agent.tools.ledger import Read
from ...indexer.base.text import one_line
from ..findings import DroppedFinding, Evidence, Finding
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .answers import ReportedFinding
from .coverage import NOT_COMPARED, PassCoverage
from .excerpts import Excerpts
from .plan import Pass
from .prompt import Prompt

_GAP, _AT_ONCE = 30, 200  # lines: unread ones this near are asked for in one read, up to this long


class Continuation:
    def __init__(self, step: Pass, inputs: ReviewInput, source: SourceReader, room: int) -> None:
        """`room` is the number of characters of unread code that may be sent."""
        self._step, self._source = step, source
        self._excerpts = Excerpts(inputs, source, room)
        self._whole: set[str] = set()  # the files whose diff is sent again
        self._left: list[str] = []

    def add_discarded(self, dropped: list[DroppedFinding], reported: list[ReportedFinding]) -> None:
        reasons = {each.title.strip(): each.why for each in reported}
        for each in dropped:
            self._left.append(
                f"`{each.title}` was discarded ({each.detail}): if the fault is real, report it "
                f"again under that title. It said: {reasons.get(each.title, '')}"
            )
            for side in ("new", "old"):
                at = Evidence(self._source.repo, each.path, each.line, side, "")
                self._excerpts.add_change_at(at)
            if self._source.has(self._source.repo, "new", each.path):
                self._excerpts.offer_around(self._source.repo, each.path, each.line)

    def add_gaps(self, coverage: PassCoverage) -> None:
        for file in coverage.files:
            if file.state == "unreviewed":
                self._left.append(f"review {file.path}")
                self._whole.add(file.path)
            elif file.note == NOT_COMPARED:
                self._left.append(
                    f"look for existing code that does what the new {file.path} does, read the "
                    "nearest, and name its file in `compared_with`"
                )
                self._whole.add(file.path)
        self._left += self._callers(coverage)
        self._left += self._surroundings(coverage)

    def prompt(self, found: list[Finding]) -> Prompt:
        step = self._step
        chunks = [chunk for chunk in step.chunks if chunk.diff.path in self._whole]
        left = [one_line(row) for row in self._left]
        return step.prompts.continuation(
            chunks, self._excerpts.rendered(), step.lenses, found, left
        )

    def _callers(self, coverage: PassCoverage) -> Iterator[str]:
        unread = {(each.repo, each.path, each.line) for each in coverage.callers if not each.read}
        for each in self._step.callers:
            use, callee = each.use, each.callee
            if (use.repo, use.path, use.line) not in unread:
                continue
            if callee.path not in self._whole:
                lines = Read(callee.repo, "head", callee.path, callee.start, callee.end)
                self._excerpts.add_changes(lines)
            row = f"the code around {use.path}:{use.line}, which uses {callee.symbol}"
            self._excerpts.offer_around(use.repo, use.path, use.line)
            if self._excerpts.offer(each.around):
                yield f"check {row} (shown above)"
            elif use.repo == self._source.repo:
                yield f"read {row}"
            else:
                yield f"read {row} (pass repo={use.repo})"

    def _surroundings(self, coverage: PassCoverage) -> Iterator[str]:
        for span, unread in coverage.unread_spans():
            if span.path not in self._whole:
                self._excerpts.add_changes(span)
            is_shown = self._excerpts.offer(span)
            for start, end in _runs(unread):
                place = f"{span.path}:{start}-{end}"
                yield (
                    f"check the change beside {place} (shown above)"
                    if is_shown
                    else f"read {place}, around a change"
                )


def _runs(lines: Iterable[int]) -> list[tuple[int, int]]:
    """Join ascending line numbers into ranges that one read each can fetch."""
    runs: list[tuple[int, int]] = []
    for line in lines:
        start = line
        if runs:
            last_start, last_end = runs[-1]
            if line - last_end <= _GAP and line - last_start < _AT_ONCE:
                start = last_start
                runs.pop()
        runs.append((start, line))
    return runs
