"""How much of a change was read: what the model says, checked against what it was sent.

Invariant: a file counts as read only if the model reports on it, and its changes and the
definitions around them were delivered. The model's word can lower a file's state, never raise it.
"""

from collections.abc import Iterable, Iterator

from ...agent.tools.ledger import Ledger, Read
from ...agent.tools.page import LONG_LINE
from ...agent.tools.view import tidy
from ...graph.paths import is_test
from ...indexer.base.text import one_line, plural, some_of
from ...indexer.git.diff import DiffLine, FileDiff
from ...indexer.languages import language_of
from ...indexer.sources import is_notebook
from ..report import CallerCoverage, Coverage, FileCoverage
from ..settings import ToolLevel
from ..source import SourceReader
from .answers import ReviewAnswer
from .client import ConversationResult
from .diff_chunks import DiffChunk
from .plan import Pass

LOW_FILES, LOW_CALLERS = 0.7, 0.5  # below these shares, coverage is called low
LONG_FILE = 50  # lines from which a new file must be compared with existing code
NOT_COMPARED = "it is new, and was not compared with existing code"

_WORST_FIRST = ("unreviewed", "diff", "read")
_NAMED = 5  # places that a problem names; the coverage lists them all


class PassCoverage:
    """What the conversations of one pass covered between them."""

    def __init__(
        self,
        step: Pass,
        conversations: list[ConversationResult[ReviewAnswer]],
        source: SourceReader,
        tools: ToolLevel,
    ) -> None:
        self._step, self._source, self._tools = step, source, tools
        self._compared_with: dict[str, set[str]] = {}
        self._ledger = Ledger()
        self._account: dict[str, set[str]] = {}
        self._answered = any(conversation.answer for conversation in conversations)
        for conversation in conversations:
            if conversation.answer:
                for read in conversation.ledger.reads:
                    self._ledger.record(*read)
                for entry in conversation.answer.files:
                    path = entry.path.strip()
                    self._account.setdefault(path, set()).add(entry.status)
                    self._compared_with.setdefault(path, set()).add(tidy(entry.compared_with))
        self.files = [self._file(chunk) for chunk in step.chunks]
        self.callers = [
            CallerCoverage(use.repo, use.path, use.line, callee.symbol, not self._unread(around))
            for use, callee, around, required in step.callers
            if required and step.lens_run.leads
        ]

    def falls_short(self) -> bool:
        must_read = self._step.lens_run.leads and self._tools != "none"
        return bool(shortfalls(combine_coverage(self.files, self.callers), must_read))

    def unread_spans(self) -> Iterator[tuple[Read, list[int]]]:
        """The required spans around changes that were not all delivered, with the missing lines."""
        for span in (span for chunk in self._step.chunks for span in self._required(chunk)):
            if lines := self._unread(span):
                yield span, lines

    def _required(self, chunk: DiffChunk) -> Iterator[Read]:
        """For a test, and for an edit of comments alone, the diff is enough."""
        diff = chunk.diff
        for span in () if is_test(diff.path) else chunk.around:
            near = (
                hunk
                for hunk in diff.hunks
                if hunk.new_start <= span.end + 1 and span.start <= hunk.new_start + hunk.new_count
            )
            edits = (row for hunk in near for row in hunk.numbered() if row.mark != " ")
            if not self._ledger.covers(*span) and any(self._is_code(diff, row) for row in edits):
                yield span

    def _is_code(self, diff: FileDiff, row: DiffLine) -> bool:
        if row.new:
            return self._source.holds_code("new", diff.path, row.new)
        return self._source.holds_code("old", diff.old_path, row.old or 0)

    def _unread(self, span: Read) -> list[int]:
        """The span's lines that were not delivered.

        One that is too long to show whole, or holds only brackets or a comment, is excused.
        """
        repo, side, path, start, end = span
        if self._ledger.covers(*span):
            return []
        lines = self._source.lines(repo, "new", path, start, end)
        return [
            at
            for at, code in enumerate(lines, start)
            if len(code) <= LONG_LINE
            and code.strip(" \t()[]{},;")
            and not self._ledger.covers(repo, side, path, at, at)
            and (repo != self._source.repo or self._source.holds_code("new", path, at))
        ]

    def _file(self, chunk: DiffChunk) -> FileCoverage:
        path = chunk.diff.path
        names = (path, one_line(path), f"./{path}", f"b/{path}")
        said = {status for name in names for status in self._account.get(name, ())}
        if not self._answered:
            return FileCoverage(path, "unreviewed", "its pass failed")
        if said <= {"skipped"}:
            why = "the model skipped it" if said else "the model gave no account of it"
            return FileCoverage(path, "unreviewed", why)
        # With the graph, the impact has looked for near-copies already.
        if self._tools != "graph" and self._lacks_comparison(chunk.diff, names):
            return FileCoverage(path, "diff", NOT_COMPARED)
        if not any(map(self._unread, self._required(chunk))):
            return FileCoverage(path, "read")
        note = "the model says that it read more than it did" if "read" in said else ""
        return FileCoverage(path, "diff", note)

    def _lacks_comparison(self, diff: FileDiff, names: tuple[str, ...]) -> bool:
        """Whether this is a long new file, and the model did not look for similar existing code."""
        source, language = self._source, self._source.head.snapshot.language(diff.path)
        if diff.status != "added" or not language or is_test(diff.path) or is_notebook(diff.path):
            return False
        if len(source.views["new"].lines(diff.path) or ()) < LONG_FILE:
            return False
        named = {other for name in names for other in self._compared_with.get(name, ())}
        for repo, _, path, start, end in self._ledger.reads:
            existed = repo != source.repo or path in source.base.snapshot
            if path in named and existed and end > start:
                return False
        return any(language_of(path) == language for path in source.base.snapshot.paths)


def shortfalls(coverage: Coverage, must_read: bool) -> list[str]:
    """Unless it `must_read` beyond the diff, a model only has to account for each file."""
    found = []
    if paths := [file.path for file in coverage.files if file.state == "unreviewed"]:
        found.append(f"Not reviewed, or not in full: {some_of(paths, _NAMED)}.")
    if not must_read:
        return found
    if places := [f"{each.path}:{each.line}" for each in coverage.callers if not each.read]:
        callers = plural(len(places), "listed caller")
        found.append(f"The model did not open {callers}: {some_of(places, _NAMED)}.")
    if paths := [file.path for file in coverage.files if file.state == "diff"]:
        found.append(f"The model read too little beyond the diff of {some_of(paths, _NAMED)}.")
    return found


def best_of(lens_runs: Iterable[list[FileCoverage]]) -> list[FileCoverage]:
    """For each file, its coverage in the lens run that read most of it."""
    files = (file for each in lens_runs for file in combine_coverage(each, []).files)
    ordered = sorted(files, key=lambda file: _WORST_FIRST.index(file.state))
    return [*{file.path: file for file in ordered}.values()]


def combine_coverage(files: Iterable[FileCoverage], callers: Iterable[CallerCoverage]) -> Coverage:
    """A file in several chunks is covered as its worst one. A caller counts if any pass read it."""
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
        level=level,
        files_read=files_read,
        files_total=len(worst),
        callers_read=callers_read,
        callers_total=len(best),
        files=list(worst.values()),
        callers=list(best.values()),
    )
