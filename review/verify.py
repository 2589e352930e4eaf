"""The sceptical second look at each finding.

Invariant: a finding goes only by a rejection that cites code which the verifier was shown.
Without a usable ruling it stays, marked as not verified.
"""

import sys

from msgspec.structs import replace

from ..agent.ledger import Read
from ..agent.tools.page import Fitted, Line, Page, fit
from ..indexer.base.text import one_line
from .answers import Ruling
from .findings import Dropped, Finding
from .gather import Dossier
from .grounding import Grounds, percent, said
from .merge import merged
from .pieces import Piece, joined_spans, piece_of
from .source import Source
from .suggestions import refused

_SHORT_DIFF = 80  # lines up to which a file's diff is shown whole
_AROUND_CITED = 8


def hunks_of(claims: list[Finding], dossier: Dossier, source: Source) -> list[Piece]:
    """The hunks that hold a claim or its evidence, with the rest of the file's if they are few."""
    places = {(at.side, at.path, at.line) for claim in claims for at in (claim, *claim.evidence)}
    pieces = []
    for diff in dossier.diffs:
        hunks = [
            hunk
            for hunk in diff.hunks
            if any(
                ("new", diff.path, line.new) in places or ("old", diff.old_path, line.old) in places
                for line in hunk.numbered()
            )
        ]
        if hunks and sum(len(hunk.lines) for hunk in diff.hunks) <= _SHORT_DIFF:
            pieces.append(piece_of(diff, source))
        else:
            pieces += [piece_of(diff._replace(hunks=[hunk]), source, diff) for hunk in hunks]
    return pieces


def excerpts_of(
    claims: list[Finding], hunks: list[Piece], source: Source, room: int
) -> list[Fitted]:
    """The lines around each cited one of head, unless the hunks show them."""
    places = [(source.repo, claim.path, claim.line) for claim in claims if claim.side == "new"]
    places += [(e.repo, e.path, e.line) for c in claims for e in c.evidence if e.side == "new"]
    shown = {read for hunk in hunks for read in hunk.shown}
    excerpts = []
    for repo, side, path, start, end in joined_spans(
        Read(repo, "head", path, max(line - _AROUND_CITED, 1), line + _AROUND_CITED)
        for repo, path, line in places
    ):
        rows = [
            Line(f"{at}| ", code, (Read(repo, side, path, at, at),))
            for at, code in enumerate(source.lines(repo, "new", path)[start - 1 : end], start)
        ]
        title = f"--- {one_line(path)}" + f" in {repo}" * (repo != source.repo)
        excerpt = fit(Page(title, rows), sys.maxsize)
        if len(excerpt.text) <= room and not shown.issuperset(excerpt.reads):
            excerpts.append(excerpt)
            room -= len(excerpt.text)
    return excerpts


def ruled(
    claims: list[Finding], rulings: list[Ruling], grounds: Grounds
) -> list[Finding | Dropped]:
    results: dict[int, Finding | Dropped] = {}
    for number, claim in enumerate(claims, 1):
        own = [ruling for ruling in rulings if ruling.claim == number]
        results[number] = result = _ruled(claim, own, grounds)
        if isinstance(result, Finding) and result.confirmation is not None:
            place = own[0].same_as
            first = results.get(place) if place != number else None
            if isinstance(first, Finding) and first.confirmation is not None:
                kept, other = (
                    (result, first) if result.severity < first.severity else (first, result)
                )
                results[place] = merged(kept, other)
                results[number] = Dropped.of(other, "duplicate", kept.id)
    return list(results.values())


def _ruled(claim: Finding, rulings: list[Ruling], grounds: Grounds) -> Finding | Dropped:
    for ruling in rulings:
        if ruling.verdict == "confirmed" or (
            ruling.verdict == "trivial" and ruling.severity != "P2"
        ):
            if claim.suggestion and (ruling.better_fix.strip() or not ruling.replacement_is_right):
                claim = refused(claim, "verification found it wrong")
            return replace(
                claim,
                why=said(ruling.better_why) or claim.why,
                fix=said(ruling.better_fix) or claim.fix,
                severity=ruling.severity,
                confidence=percent(ruling.confidence),
                confirmation=said(ruling.reason),
                scope=grounds.scope(claim, ruling.scope),
            )
    for ruling in rulings:
        if any(each.text for each in grounds.holding(ruling.evidence)):
            return Dropped.of(
                claim, "trivial" if ruling.verdict == "trivial" else "rejected", said(ruling.reason)
            )
    return claim
