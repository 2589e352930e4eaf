"""The model's account of a pass, checked against what reached it.

Invariant: a file is read only if the model accounts for it, and its changes and the definitions
around them were delivered. The model's word can lower a file's state, never raise it.
"""

from collections.abc import Iterable

from ..agent.ledger import Ledger
from ..indexer.base.text import one_line
from .answers import ReviewAnswer
from .asking import Conversation
from .pieces import Piece
from .plan import Pass
from .report import CallerCoverage, Coverage, FileCoverage

LOW_FILES = 0.7  # below this share of files read, coverage is low
LOW_CALLERS = 0.5

_WORST_FIRST = ("unreviewed", "diff", "read")


class Reading:
    """What the conversations of one pass covered between them."""

    def __init__(self, step: Pass, talks: list[Conversation[ReviewAnswer]]) -> None:
        self._step = step
        self._ledger = Ledger()
        self._account: dict[str, set[str]] = {}
        self._answered = any(talk.answer for talk in talks)
        for talk in talks:
            if talk.answer:
                for read in talk.ledger.reads:
                    self._ledger.record(*read)
                for entry in talk.answer.files:
                    self._account.setdefault(entry.path.strip(), set()).add(entry.status)
        self.files = [self._file(piece) for piece in step.pieces]
        self.callers = [
            CallerCoverage(use.repo, use.path, use.line, callee, self._ledger.covers(*around))
            for use, callee, around in step.callers
        ]

    def falls_short(self) -> bool:
        unreviewed = any(file.state == "unreviewed" for file in self.files)
        return unreviewed or summed(self.files, self.callers).level == "low"

    def left_to_do(self) -> list[str]:
        files = [f"review {file.path}" for file in self.files if file.state == "unreviewed"]
        spans = [
            f"read {span.path}:{span.start}-{span.end}, around a change"
            for piece in self._step.pieces
            for span in piece.around
            if not self._ledger.covers(*span)
        ]
        callers = [
            f"read the code around {each.path}:{each.line}, which uses {each.callee}"
            for each in self.callers
            if not each.read
        ]
        return [one_line(row) for row in (*files, *callers, *spans)]

    def _file(self, piece: Piece) -> FileCoverage:
        path = piece.diff.path
        names = (path, one_line(path), f"./{path}", f"b/{path}")
        said = {status for name in names for status in self._account.get(name, ())}
        if not self._answered:
            return FileCoverage(path, "unreviewed", "its pass failed")
        if said <= {"skipped"}:
            why = "the model skipped it" if said else "the model gave no account of it"
            return FileCoverage(path, "unreviewed", why)
        if all(self._ledger.covers(*span) for span in piece.around):
            return FileCoverage(path, "read")
        note = "the model says that it read more than it did" if "read" in said else ""
        return FileCoverage(path, "diff", note)


def summed(files: Iterable[FileCoverage], callers: Iterable[CallerCoverage]) -> Coverage:
    """A file in several pieces is as its worst one; a caller is read if any pass read it."""
    worst: dict[str, FileCoverage] = {}
    for file in sorted(files, key=lambda file: (file.path, _WORST_FIRST.index(file.state))):
        worst.setdefault(file.path, file)
    best = {(c.repo, c.path, c.line): c for c in sorted(callers, key=lambda caller: caller.read)}
    files_read = sum(file.state == "read" for file in worst.values())
    callers_read = sum(caller.read for caller in best.values())
    if files_read < LOW_FILES * len(worst) or callers_read < LOW_CALLERS * len(best):
        level = "low"
    elif files_read < len(worst) or callers_read < len(best):
        level = "partial"
    else:
        level = "full" if worst else "none"
    return Coverage(
        level, files_read, len(worst), callers_read, len(best), [*worst.values()], [*best.values()]
    )
