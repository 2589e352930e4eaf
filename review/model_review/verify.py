"""Verification: a second, sceptical look at each finding.

Invariant: a finding is dropped only by a rejection that cites code which the verifier was shown.
Without a usable ruling it stays, marked as not verified.
"""

from msgspec.structs import replace

from ...indexer.git.diff import FileDiff, Hunk
from ..findings import DroppedFinding, Evidence, Finding, Prerequisite, titles_alike
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .answers import Verification
from .citations import CitationChecker, clean_model_text, percent
from .excerpts import Excerpt, Excerpts
from .merge import merged
from .suggestions import without_suggestion

_SHORT_DIFF = 80  # lines up to which a file's diff is shown whole
_ALIKE = 70  # of 100, between two titles that may name one cause
_MOVED = 2  # lines that two hunks must share, removed in one and added in the other
_DISTINCTIVE = 12  # characters from which a line can be recognised elsewhere
_CONTRADICTORY = 10  # a confirmation with no more confidence than this used another scale


def batches_of(findings: list[Finding], size: int) -> list[list[Finding]]:
    """Findings that may have one cause go together, since only one request can join them."""
    groups: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda f: (f.path, f.line)):
        related = (g for g in groups if len(g) < size and any(_related(finding, f) for f in g))
        if group := next(related, None):
            group.append(finding)
        else:
            groups.append([finding])
    batches: list[list[Finding]] = []
    for group in groups:
        if not batches or len(batches[-1]) + len(group) > size:
            batches.append([])
        batches[-1] += group
    return batches


def _related(one: Finding, other: Finding) -> bool:
    ours, theirs = ({(at.path, at.line) for at in (f, *f.evidence)} for f in (one, other))
    return bool(ours & theirs) or titles_alike(one.title, other.title, _ALIKE)


def excerpts_of(
    findings: list[Finding], inputs: ReviewInput, source: SourceReader, room: int = 0
) -> list[Excerpt]:
    """The hunks that hold a finding or its evidence, and the definitions around those lines.

    The definitions take at most `room` characters.
    A file's other hunks come too if they are few, as do those that cited code moved from or to.
    """
    anchors = [Evidence(source.repo, f.path, f.line, f.side, f.code) for f in findings]
    places = [*anchors, *(at for finding in findings for at in finding.evidence)]
    excerpts = Excerpts(inputs, source, room)
    for at in places:
        excerpts.add_change_at(at)
    for diff, hunk in _companions(places, inputs):
        excerpts.add_hunk(diff, hunk)
    for at in places:
        if at.side == "new":
            excerpts.offer_around(at.repo, at.path, at.line)
    return excerpts.rendered()


def _companions(places: list[Evidence], inputs: ReviewInput) -> list[tuple[FileDiff, Hunk]]:
    cited_lines = {(at.side, at.path, at.line) for at in places}

    def is_cited(diff: FileDiff, hunk: Hunk) -> bool:
        return any(
            ("new", diff.path, row.new) in cited_lines
            or ("old", diff.old_path, row.old) in cited_lines
            for row in hunk.numbered()
        )

    unsent = {file.path for file in inputs.files if file.left_out}
    cited: list[Hunk] = []
    nearby: list[tuple[FileDiff, Hunk]] = []
    others: list[tuple[FileDiff, Hunk]] = []
    for diff in inputs.diffs:
        here = [hunk for hunk in diff.hunks if is_cited(diff, hunk)]
        cited += here
        if here and sum(len(hunk.lines) for hunk in diff.hunks) <= _SHORT_DIFF:
            nearby += [(diff, hunk) for hunk in diff.hunks]
        elif diff.path not in unsent:
            others += [(diff, hunk) for hunk in diff.hunks if hunk not in here]
    opposites = {(not added, code) for hunk in cited for added, code in _edits(hunk)}

    def moved_lines(candidate: tuple[FileDiff, Hunk]) -> int:
        _, hunk = candidate
        return len(_edits(hunk) & opposites)

    moved = [each for each in others if moved_lines(each) >= _MOVED]
    moved.sort(key=moved_lines, reverse=True)
    return [*nearby, *moved[: len(cited)]]


def _edits(hunk: Hunk) -> set[tuple[bool, str]]:
    """Whether each changed line is added, and its code, if that is long enough to know it by."""
    lines = (line for line in hunk.numbered() if line.mark != " ")
    return {(e.mark == "+", code) for e in lines if len(code := e.text.strip()) >= _DISTINCTIVE}


def apply_verifications(
    findings: list[Finding], rulings: list[Verification], checker: CitationChecker
) -> list[Finding | DroppedFinding]:
    results: list[Finding | DroppedFinding] = []
    confirmed: dict[int, Finding] = {}
    links: dict[int, Verification] = {}
    for number, finding in enumerate(findings, 1):
        own = [ruling for ruling in rulings if ruling.finding == number]
        result = _ruled(finding, own, checker)
        if own and isinstance(result, Finding) and result.confirmation is not None:
            confirmed[number], links[number] = result, own[0]
        else:
            results.append(result)
    return [*_linked(confirmed, links, checker.repo), *results]


def _linked(
    findings: dict[int, Finding], rulings: dict[int, Verification], repo: str
) -> list[Finding | DroppedFinding]:
    """Join the findings of one cause, and note whose fix has to come first."""
    kept, repeats = dict(findings), []
    home = {number: number for number in findings}  # the number that each is now kept under
    for number, ruling in rulings.items():
        pair = {home[number], home.get(ruling.same_as, home[number])}
        if len(pair) == 2:
            stays, goes = sorted(pair, key=lambda each: (kept[each].severity, each))
            repeats.append(DroppedFinding.of(kept[goes], "duplicate", kept[stays].id))
            kept[stays] = merged(kept[stays], kept.pop(goes), repo)
            home = {each: stays if at == goes else at for each, at in home.items()}
    for number, ruling in rulings.items():
        own, needed = home[number], home.get(ruling.depends_on)
        if needed and needed != own:
            first = Prerequisite(kept[needed].id, kept[needed].title)
            kept[own] = replace(kept[own], depends_on=first)
    return [*kept.values(), *repeats]


def _ruled(
    finding: Finding, rulings: list[Verification], checker: CitationChecker
) -> Finding | DroppedFinding:
    for ruling in rulings:
        if ruling.verdict in ("confirmed", "latent") or (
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
                severity="P2" if ruling.verdict == "latent" else ruling.severity,
                confidence=percent(ruling.confidence),
                confirmation=clean_model_text(ruling.reason),
                scope=checker.scope(finding, ruling.scope),
            )
    for ruling in rulings:
        if any(each.text for each in checker.valid_evidence(ruling.evidence)):
            reason = "trivial" if ruling.verdict == "trivial" else "rejected"
            return DroppedFinding.of(finding, reason, clean_model_text(ruling.reason))
    return finding
