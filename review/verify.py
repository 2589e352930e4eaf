"""The sceptical second look at each finding.

Invariant: a finding goes only by a rejection that cites code which the verifier was shown.
Without a usable ruling it stays, marked as not verified.
"""

from msgspec.structs import replace

from .answers import Ruling
from .findings import Dropped, Finding
from .gather import Dossier
from .grounding import Grounds, percent, said
from .merge import merged
from .pieces import Piece, piece_of
from .source import Source
from .suggestions import refused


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
        if ruling.verdict == "confirmed":
            if claim.suggestion and not ruling.replacement_is_right:
                claim = refused(claim, "verification found it wrong")
            return replace(
                claim,
                severity=ruling.severity,
                confidence=percent(ruling.confidence),
                confirmation=said(ruling.reason),
                scope=grounds.scope(claim, ruling.scope),
            )
    for ruling in rulings:
        if any(each.text for each in grounds.holding(ruling.evidence)):
            return Dropped.of(claim, "rejected", said(ruling.reason))
    return claim
