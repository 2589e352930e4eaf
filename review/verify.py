"""The sceptical second look at each finding.

Invariant: a finding goes only by a rejection that cites code which the verifier was shown.
Without a usable ruling it stays, marked as not verified.
"""

from msgspec.structs import replace

from .answers import Ruling, Supporting
from .findings import Dropped, Finding
from .gather import Dossier
from .grounding import Grounds, Unfounded, percent, said
from .pieces import Piece, piece_of
from .source import Source


def hunks_of(claims: list[Finding], dossier: Dossier, source: Source) -> list[Piece]:
    """The hunks that hold a claim or its evidence."""
    places = {(at.side, at.path, at.line) for claim in claims for at in (claim, *claim.evidence)}
    return [
        piece_of(diff._replace(hunks=[hunk]), source)
        for diff in dossier.diffs
        for hunk in diff.hunks
        if any(
            ("new", diff.path, line.new) in places or ("old", diff.old_path, line.old) in places
            for line in hunk.numbered()
        )
    ]


def ruled(claim: Finding, rulings: list[Ruling], grounds: Grounds) -> Finding | Dropped:
    for ruling in rulings:
        if ruling.verdict == "confirmed":
            return replace(
                claim,
                severity=ruling.severity,
                confidence=percent(ruling.confidence),
                confirmation=said(ruling.reason),
            )
    for ruling in rulings:
        if any(_holds(citation, grounds) for citation in ruling.evidence):
            return Dropped.of(claim, "rejected", said(ruling.reason))
    return claim


def _holds(citation: Supporting, grounds: Grounds) -> bool:
    try:
        return bool(grounds.evidence(citation).text)
    except Unfounded:
        return False
