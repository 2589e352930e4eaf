"""Verification: a second, sceptical look at each finding.

Invariant: a finding is dropped only by a rejection that cites code which the verifier was shown.
Without a usable ruling it stays, marked as not verified.
"""

import sys

from msgspec.structs import replace

from ...agent.tools.ledger import Read
from ...agent.tools.page import Fitted, PageLine, ResultPage, fit
from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff
from ..findings import DroppedFinding, Finding
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .answers import Verification
from .citations import CitationChecker, clean_model_text, percent
from .diff_chunks import DiffChunk, chunk_of, joined_spans
from .merge import merged
from .suggestions import without_suggestion

_SHORT_DIFF = 80  # lines up to which a file's diff is shown whole
_AROUND_CITED = 8
_MOVED = 2  # lines that two hunks must share, removed in one and added in the other
_DISTINCTIVE = 12  # characters from which a line can be recognised elsewhere
_CONTRADICTORY = 10  # a confirmation with no more confidence than this used another scale


def hunks_of(findings: list[Finding], inputs: ReviewInput, source: SourceReader) -> list[DiffChunk]:
    """The hunks that hold a finding or its evidence, then those that their code moved from or to.

    A file's other hunks come along if they are few.
    """
    places = {(at.side, at.path, at.line) for f in findings for at in (f, *f.evidence)}
    cited: list[tuple[FileDiff, FileDiff]] = []  # each part with its whole
    others: list[tuple[FileDiff, FileDiff]] = []
    unsent = {file.path for file in inputs.files if file.left_out}
    for diff in inputs.diffs:
        short = sum(len(hunk.lines) for hunk in diff.hunks) <= _SHORT_DIFF
        for part in [diff] if short else (diff._replace(hunks=[hunk]) for hunk in diff.hunks):
            if any(
                ("new", diff.path, line.new) in places or ("old", diff.old_path, line.old) in places
                for line in part.numbered()
            ):
                cited.append((part, diff))
            elif diff.path not in unsent:
                others.append((part, diff))
    opposites = {(not added, code) for part, _ in cited for added, code in _edits(part)}

    def moved_lines(candidate: tuple[FileDiff, FileDiff]) -> int:
        part, _ = candidate
        return len(_edits(part) & opposites)

    moved = [each for each in others if moved_lines(each) >= _MOVED]
    moved.sort(key=moved_lines, reverse=True)
    return [chunk_of(part, source, part != whole) for part, whole in (*cited, *moved[: len(cited)])]


def _edits(diff: FileDiff) -> set[tuple[bool, str]]:
    """Whether each changed line is added, and its code, if that is long enough to know it by."""
    lines = (line for line in diff.numbered() if line.mark != " ")
    return {(e.mark == "+", code) for e in lines if len(code := e.text.strip()) >= _DISTINCTIVE}


def excerpts_of(
    findings: list[Finding], hunks: list[DiffChunk], source: SourceReader, room: int
) -> list[Fitted]:
    """The lines around each cited one of head, without those that the hunks show."""
    places = [(source.repo, f.path, f.line) for f in findings if f.side == "new"]
    places += [(e.repo, e.path, e.line) for f in findings for e in f.evidence if e.side == "new"]
    shown = {read for hunk in hunks for read in hunk.shown}
    excerpts = []
    for repo, side, path, start, end in joined_spans(
        read
        for repo, path, line in places
        for at in range(max(line - _AROUND_CITED, 1), line + _AROUND_CITED + 1)
        if (read := Read(repo, "head", path, at, at)) not in shown
    ):
        rows = [
            PageLine(f"{at}| ", code, (Read(repo, side, path, at, at),))
            for at, code in enumerate(source.lines(repo, "new", path, start, end), start)
        ]
        title = f"--- {one_line(path)}"
        if repo != source.repo:
            title += f" in {repo}"
        excerpt = fit(ResultPage(title, rows), sys.maxsize)
        if rows and len(excerpt.text) <= room:
            excerpts.append(excerpt)
            room -= len(excerpt.text)
    return excerpts


def apply_verifications(
    findings: list[Finding], rulings: list[Verification], checker: CitationChecker
) -> list[Finding | DroppedFinding]:
    results: dict[int, Finding | DroppedFinding] = {}
    for number, finding in enumerate(findings, 1):
        own = [ruling for ruling in rulings if ruling.finding == number]
        results[number] = result = _ruled(finding, own, checker)
        if isinstance(result, Finding) and result.confirmation is not None:
            place = own[0].same_as
            first = results.get(place) if place != number else None
            if isinstance(first, Finding) and first.confirmation is not None:
                kept, other = (
                    (result, first) if result.severity < first.severity else (first, result)
                )
                results[place] = merged(kept, other)
                results[number] = DroppedFinding.of(other, "duplicate", kept.id)
    return list(results.values())


def _ruled(
    finding: Finding, rulings: list[Verification], checker: CitationChecker
) -> Finding | DroppedFinding:
    for ruling in rulings:
        if ruling.verdict == "confirmed" or (
            ruling.verdict == "trivial" and ruling.severity != "P2"
        ):
            if ruling.confidence <= _CONTRADICTORY:
                return finding
            wrong = ruling.better_fix.strip() or not ruling.replacement_is_right
            if finding.suggestion and wrong:
                finding = without_suggestion(finding, "verification found it wrong")
            return replace(
                finding,
                why=clean_model_text(ruling.better_why) or finding.why,
                fix=clean_model_text(ruling.better_fix) or finding.fix,
                severity=ruling.severity,
                confidence=percent(ruling.confidence),
                confirmation=clean_model_text(ruling.reason),
                scope=checker.scope(finding, ruling.scope),
            )
    for ruling in rulings:
        if any(each.text for each in checker.valid_evidence(ruling.evidence)):
            reason = "trivial" if ruling.verdict == "trivial" else "rejected"
            return DroppedFinding.of(finding, reason, clean_model_text(ruling.reason))
    return finding
