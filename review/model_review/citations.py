"""Check what a model cites against the reviewed trees and against what it was shown.

Invariant: a citation that passes names a line that exists, holds the quoted code and reached the
model. A wrong line number or side is corrected when the quote shows which line was meant.
"""

import re
from contextlib import suppress

from msgspec.structs import replace

from ...agent.redact import redact
from ...agent.tools.ledger import Ledger
from ...indexer.base.text import shortened, squeezed
from ..findings import (
    LEDGER_SIDE,
    DroppedFinding,
    DropReason,
    Evidence,
    Finding,
    Scope,
    Side,
    identity,
)
from ..gathering.gather import ReviewInput
from ..report import Claim
from ..source import SourceReader
from .answers import EvidenceCitation, LineCitation, ReportedClaim, ReportedFinding
from .diff_chunks import around_line

NEARBY = 10  # lines by which a citation may be off, even if its quote stands in several places
_DISTINCTIVE = 8  # characters from which a part of a line can move a citation
_GUTTER = re.compile(r"^[\s+-]*(?:\d+[\s|:+-]+){0,2}")


class BadCitation(Exception):
    def __init__(self, reason: DropReason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason: DropReason = reason
        self.detail = detail


class CitationChecker:
    """Checks the citations of one conversation against the lines that reached it."""

    def __init__(self, inputs: ReviewInput, source: SourceReader, ledger: Ledger) -> None:
        self._inputs, self._source, self._ledger = inputs, source, ledger
        self.repo = source.repo

    def finding(self, reported: ReportedFinding, lens: str, model: str) -> Finding | DroppedFinding:
        try:
            return self._finding(reported, lens, model)
        except BadCitation as error:
            title = clean_model_text(reported.title)
            return DroppedFinding(error.reason, title, reported.path, reported.line, error.detail)

    def _finding(self, reported: ReportedFinding, lens: str, model: str) -> Finding:
        anchor = self._locate(reported, self._source.repo)
        # One false citation among true ones costs only itself.
        evidence = self.valid_evidence(reported.evidence)
        if reported.evidence and not evidence:
            self.evidence(reported.evidence[0])  # This raises what is wrong with it.
        in_diff = self._inputs.in_diff(anchor.side, anchor.path, anchor.line)
        if not (in_diff or evidence):
            raise BadCitation("no evidence", "it is outside the diff and cites no evidence")
        if reported.category == "duplication" and not any(map(self._is_read_original, evidence)):
            detail = "read the existing code that it repeats, and cite that as evidence"
            raise BadCitation("original unread", detail)
        also_at = [at for at in self._valid_places(reported.also_at) if at != anchor]
        symbol = self._source.symbol_at(anchor.side, anchor.path, anchor.line)
        finding = Finding(
            id=identity(anchor.path, symbol, reported.category, anchor.text),
            path=anchor.path,
            line=anchor.line,
            side=anchor.side,
            in_diff=in_diff,
            symbol=symbol,
            code=anchor.text,
            severity=reported.severity,
            confidence=percent(reported.confidence),
            title=clean_model_text(reported.title, 200),
            why=clean_model_text(reported.why),
            fix=clean_model_text(reported.fix),
            category=reported.category,
            origin="model",
            evidence=list(dict.fromkeys([*also_at, *evidence])) or [anchor],
            also_at=also_at,
            lens=lens,
            rule=self._rule_named(reported.rule.strip("` "), anchor.path),
            models=[model],
        )
        return replace(finding, scope=self.scope(finding, reported.scope))

    def scope(self, finding: Finding, reported: Scope) -> Scope:
        """A fault in a line that the base did not have is the change's, whatever a model says."""
        if reported == "change" or finding.side == "old":
            return "change"
        if not self._is_added(finding):
            return reported
        code = self._source.lines(self._source.repo, "new", finding.path)[finding.line - 1]
        removed = (row for diff in self._inputs.diffs for row in diff.numbered() if row.mark == "-")
        was_moved = squeezed(code) in (squeezed(row.text) for row in removed)
        return reported if was_moved else "change"

    def claim(self, reported: ReportedClaim) -> Claim:
        evidence = self.valid_evidence(reported.evidence)
        verdict, reason = reported.verdict, clean_model_text(reported.reason, 600)
        if not evidence and verdict != "unverified":
            verdict, reason = "unverified", "The model cited no code that shows it either way."
        return Claim(clean_model_text(reported.text, 300), verdict, reason, evidence)

    def valid_evidence(self, citations: list[EvidenceCitation]) -> list[Evidence]:
        found = []
        for citation in citations:
            with suppress(BadCitation):
                found.append(self.evidence(citation))
        return found

    def _valid_places(self, citations: list[LineCitation]) -> list[Evidence]:
        own = [EvidenceCitation(**citation.model_dump()) for citation in citations]
        return list(dict.fromkeys(self.valid_evidence(own)))

    def evidence(self, citation: EvidenceCitation) -> Evidence:
        # Models fill `repo` with all sorts of names for the repository under review.
        named = citation.repo.strip()
        shown = (read.repo for read in self._ledger.reads)
        # A dependency may be named without its version.
        related = (repo for repo in shown if named in (repo, repo.rpartition("@")[0] or repo))
        return self._locate(citation, next(related, self._source.repo))

    def _rule_named(self, name: str, path: str) -> str | None:
        """None unless the project has such a rule for that file."""
        rules = self._inputs.context.of("rules")
        return (
            name if any(each.name == name and each.applies_to([path]) for each in rules) else None
        )

    def _is_added(self, at: Finding | Evidence) -> bool:
        diffs = self._inputs.diffs
        return any(diff.path == at.path and at.line in diff.added_lines() for diff in diffs)

    def _is_read_original(self, at: Evidence) -> bool:
        """Whether it is code that the change did not add, and more than a search hit was shown."""
        if at.side == "old" or (at.repo == self._source.repo and self._is_added(at)):
            return False
        return self._ledger.covers(*around_line(at.repo, at.path, at.line, self._source))

    def _locate(self, citation: LineCitation, repo: str) -> Evidence:
        unread = False
        sides: tuple[Side, Side] = ("new", "old") if citation.side == "new" else ("old", "new")
        for side in sides:
            path = self._path(repo, side, citation.path)
            found = _matches(self._source.lines(repo, side, path), citation)
            shown = [n for n in found if self._ledger.covers(repo, LEDGER_SIDE[side], path, n, n)]
            near = [n for n in shown if abs(n - citation.line) <= NEARBY]
            if near or (len(found) == 1 and shown):
                line = min(near or shown, key=lambda n: abs(n - citation.line))
                return self._source.evidence(repo, side, path, line)
            unread = unread or (side == citation.side and bool(found))
        place = f"{citation.path}:{citation.line}"
        if unread:
            raise BadCitation("unread code", f"{place} was never shown with the quoted code")
        raise BadCitation("no such code", f"{place} does not hold the quoted code")

    def _path(self, repo: str, side: Side, written: str) -> str:
        """The path in that tree, given with a diff's prefix or by its name on the other side."""
        for path in (written, re.sub(r"^(?:[ab.]/)", "", written.strip())):
            if repo == self._source.repo:
                path = self._inputs.path_on(side, path)
            if self._source.has(repo, side, path):
                return path
        return written


def percent(confidence: int) -> int:
    return min(max(confidence, 0), 100)


def clean_model_text(text: str, limit: int = 2000) -> str:
    return shortened(redact(text).strip(), limit)


def _matches(lines: list[str], citation: LineCitation) -> list[int]:
    """The numbers of the lines that hold the quote, or its first line if it has several."""
    quoted = [row for row in citation.quote.splitlines() if row.strip() and "```" not in row]
    if not quoted:
        blank = 0 < citation.line <= len(lines) and not lines[citation.line - 1].strip()
        return [citation.line] if blank else []
    bare = _GUTTER.sub("", quoted[0]).strip("`").removesuffix("...").removesuffix("…")
    for quote in filter(None, map(squeezed, (quoted[0], bare))):
        found = [
            number
            for number, line in enumerate(map(squeezed, lines), 1)
            if quote == line
            or (quote in line and (number == citation.line or len(quote) >= _DISTINCTIVE))
        ]
        if found:
            return found
    return []
