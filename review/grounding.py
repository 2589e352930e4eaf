"""Check what a model cites against the reviewed trees and against what it was shown.

Invariant: a citation that passes names a line that exists, holds the quoted code and reached the
model. A wrong line number or side is mended when the quote shows which line was meant.
"""

import re

from ..agent.ledger import Ledger
from ..agent.redact import redact
from .answers import Citation, Claim, Supporting
from .findings import LEDGER_SIDE, Dropped, DropReason, Evidence, Finding, Side, identity
from .gather import Dossier
from .source import Source, shortened

NEARBY = 10  # lines by which a citation may be off, even if its quote stands in several places
_TELLING = 8  # characters from which a part of a line can move a citation
_GUTTER = re.compile(r"^[\s+-]*(?:\d+[\s|:+-]+){0,2}")


class Unfounded(Exception):
    def __init__(self, reason: DropReason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason: DropReason = reason
        self.detail = detail


class Grounds:
    """What one conversation may cite."""

    def __init__(self, dossier: Dossier, source: Source, ledger: Ledger) -> None:
        self._dossier, self._source, self._ledger = dossier, source, ledger

    def finding(self, claim: Claim, lens: str, model: str) -> Finding | Dropped:
        try:
            anchor = self._locate(claim, self._source.repo)
            evidence = [self.evidence(each) for each in claim.evidence]
        except Unfounded as error:
            return Dropped(error.reason, said(claim.title), claim.path, claim.line, error.detail)
        in_diff = self._dossier.in_diff(anchor.side, anchor.path, anchor.line)
        if not (in_diff or evidence):
            detail = "it is outside the diff and cites no evidence"
            return Dropped("no evidence", said(claim.title), claim.path, claim.line, detail)
        symbol = self._source.symbol_at(anchor.side, anchor.path, anchor.line)
        return Finding(
            id=identity(anchor.path, symbol, claim.category, anchor.text),
            path=anchor.path,
            line=anchor.line,
            side=anchor.side,
            in_diff=in_diff,
            symbol=symbol,
            code=anchor.text,
            severity=claim.severity,
            confidence=percent(claim.confidence),
            title=said(claim.title, 200),
            why=said(claim.why),
            fix=said(claim.fix),
            category=claim.category,
            origin="model",
            evidence=list(dict.fromkeys(evidence)) or [anchor],
            lens=lens,
            models=[model],
        )

    def evidence(self, citation: Supporting) -> Evidence:
        # Models fill `repo` with all sorts of names for the repository under review.
        named = citation.repo.strip()
        related = any(read.repo == named for read in self._ledger.reads)
        return self._locate(citation, named if related else self._source.repo)

    def _locate(self, citation: Citation, repo: str) -> Evidence:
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
            raise Unfounded("unread code", f"{place} was never shown with the quoted code")
        raise Unfounded("no such code", f"{place} does not hold the quoted code")

    def _path(self, repo: str, side: Side, written: str) -> str:
        """The path in that tree, given with a diff's prefix or by its name on the other side."""
        for path in (written, re.sub(r"^(?:[ab.]/)", "", written.strip())):
            if repo == self._source.repo:
                path = self._dossier.path_on(side, path)
            if self._source.has(repo, side, path):
                return path
        return written


def percent(confidence: int) -> int:
    return min(max(confidence, 0), 100)


def said(text: str, limit: int = 2000) -> str:
    return shortened(redact(text).strip(), limit)


def _matches(lines: list[str], citation: Citation) -> list[int]:
    """The numbers of the lines that hold the quote, or its first line if it has several."""
    quoted = [row for row in citation.quote.splitlines() if row.strip() and "```" not in row]
    if not quoted:
        blank = 0 < citation.line <= len(lines) and not lines[citation.line - 1].strip()
        return [citation.line] if blank else []
    bare = _GUTTER.sub("", quoted[0]).strip("`").removesuffix("...").removesuffix("…")
    for quote in filter(None, map(_squeezed, (quoted[0], bare))):
        found = [
            number
            for number, line in enumerate(map(_squeezed, lines), 1)
            if quote == line
            or (quote in line and (number == citation.line or len(quote) >= _TELLING))
        ]
        if found:
            return found
    return []


def _squeezed(text: str) -> str:
    return "".join(text.split())
