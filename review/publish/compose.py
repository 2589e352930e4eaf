"""Work out the next round from a review and the posting record, without the forge."""

import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...indexer.base.text import printable, shortened
from ..findings import Finding, ranked
from ..forge.model import Forge, LineComment, ReviewEvent, marked
from ..report import Review
from . import text
from .matching import match_published
from .model import Post, ThreadReply
from .record import PostingRecord, Round, unconfirmed_ids
from .summary import summary
from .text import FindingGroups, NumberedFinding, Permalinks

MAX_COMMENTS = 50  # further findings are only in the summary
_LONGEST_MARKER = 60_000


class PublishRequest(NamedTuple):
    """What is to be published."""

    review: Review
    findings: Sequence[Finding]
    event: ReviewEvent
    digest: str


class Draft(NamedTuple):
    round: Round
    post: Post
    comments: list[LineComment]  # with their markers

    @property
    def body(self) -> str:
        return marked(self.round.marker, self.post.body)


def compose(
    request: PublishRequest, record: PostingRecord, forge: Forge, head: str, on_lines: bool
) -> Draft:
    """`head` is the pull request's head now. Unless `on_lines`, all findings go in the summary."""
    shown = replace(request.review, trail=None), list(request.findings)
    review, findings = text.safe(shown, tuple[Review, list[Finding]])
    findings = ranked(findings)
    known = match_published(findings, request.review, record)
    new = _numbered([each for each in findings if each.id not in known], record)
    repeated = {known[each.id].number: each for each in findings if each.id in known}
    inline = [each for each in new if on_lines and _has_line(each.finding)][:MAX_COMMENTS]

    posted = _next_round(request, review, record, head, repeated)
    # One that is on the pull request already is counted by its state there.
    published = match_published(request.review.findings, request.review, record)
    unselected = {each.id for each in review.findings} - {each.id for each in findings}
    unselected -= {name for name, each in published.items() if each.is_open}
    groups = _grouped(new, inline, record, repeated, posted.fixed, len(unselected))
    links = Permalinks(forge, review.change.repo, posted.commit, posted.base)
    posted = _filled(posted, new, review, groups, links)

    comments = [_on_its_line(each, review, groups, links) for each in inline]
    post = Post(
        event=request.event,
        commit=posted.commit,
        body=text.review_body(review, groups, len(new), len(posted.fixed)),
        comments=comments,
        replies=_replies(posted, record),
        summary=record.latest.summary if posted.stale and record.latest else posted.summary,
    )
    with_markers = [
        replace(comment, body=marked(posted.finding_marker(each.number), comment.body))
        for each, comment in zip(inline, comments, strict=True)
    ]
    return Draft(posted, post, with_markers)


def _numbered(findings: list[Finding], record: PostingRecord) -> list[NumberedFinding]:
    first = max((each.number for each in record.findings), default=0) + 1
    return [NumberedFinding(number, each) for number, each in enumerate(findings, first)]


def _next_round(
    request: PublishRequest,
    review: Review,
    record: PostingRecord,
    head: str,
    repeated: dict[int, Finding],
) -> Round:
    """Without its new findings and summary. `repeated` has those that were reported again."""
    commit = review.change.head.commit
    posted = Round(
        number=record.rounds[-1].number + 1 if record.rounds else 1,
        attempt=secrets.token_hex(6),
        digest=request.digest,
        commit=commit,
        fingerprint=review.fingerprint,
        outcome=review.outcome,
        fell_short=review.fell_short,
        base=review.change.base.commit,
        unconfirmed=unconfirmed_ids(request.review),
    )
    if commit != head and record.latest and record.latest.commit == head:
        return replace(posted, stale=True)  # An older commit says nothing about earlier findings.
    return _with_earlier_findings(posted, review, record, repeated)


def _with_earlier_findings(
    posted: Round, review: Review, record: PostingRecord, repeated: dict[int, Finding]
) -> Round:
    """Note which published findings have moved, are seen to remain, or are fixed."""
    published = {each.number: each for each in record.findings}
    still_open = {number for number, each in published.items() if each.state == "open"}
    rulings = {each.number: each for each in review.rechecks if each.number in still_open}
    fixed = {
        number: text.reply(posted.commit, shortened(ruling.reason, 400))
        for number, ruling in rulings.items()
        if ruling.fixed and number not in repeated
    }
    moved = {
        number: _abridged(finding, 100)
        for number, finding in repeated.items()
        if _path_and_severity(finding) != _path_and_severity(published[number].finding)
    }
    seen = rulings.keys() | {number for number, each in repeated.items() if not each.carried}
    held = sorted((seen & still_open) - fixed.keys())
    return replace(posted, moved=moved, held=held, fixed=fixed)


def _path_and_severity(finding: Finding) -> tuple[str, str]:
    return finding.path, finding.severity


def _grouped(
    new: list[NumberedFinding],
    inline: list[NumberedFinding],
    record: PostingRecord,
    repeated: dict[int, Finding],
    fixed: Collection[int],
    withheld: int,
) -> FindingGroups:
    groups = FindingGroups(
        inline=inline,
        summary_only=[each for each in new if each not in inline],
        earlier=[],
        fixed=[],
        dismissed=[],
        withheld=withheld,
    )
    for each in record.findings:
        if each.number in fixed or each.state == "fixed":
            group = groups.fixed
        elif each.is_open:
            group = groups.earlier if each.thread else groups.summary_only
        else:
            group = groups.dismissed
        if each.number in repeated:
            group.append(NumberedFinding(each.number, repeated[each.number]))
        else:
            placed = record.round_with(each.number)
            group.append(NumberedFinding(each.number, each.finding, (placed.commit, placed.base)))
    return groups


def _replies(posted: Round, record: PostingRecord) -> list[ThreadReply]:
    with_thread = {each.number for each in record.findings if each.thread}
    return [ThreadReply(n, body) for n, body in posted.fixed.items() if n in with_thread]


def _filled(
    posted: Round,
    new: list[NumberedFinding],
    review: Review,
    groups: FindingGroups,
    links: Permalinks,
) -> Round:
    """With as much of the summary and of the findings as a marker holds.

    Findings with a thread are the last to go: one that is left out would be posted again.
    """
    new = sorted(new, key=lambda each: each not in groups.inline)
    room, detail, count = text.COMMENT_BYTES, 400, len(new)
    while True:
        findings = {each.number: _abridged(each.finding, detail) for each in new[:count]}
        posted = replace(posted, findings=findings, summary=summary(review, groups, links, room))
        if len(posted.marker) <= _LONGEST_MARKER or not count:
            return posted
        if detail > 50:
            room, detail = room * 2 // 3, detail // 2
        else:
            count = count * 3 // 4


def _abridged(finding: Finding, detail: int) -> Finding:
    """Enough of a finding to match, list and recheck it later."""
    return replace(
        finding,
        title=shortened(finding.title, 200),
        why=shortened(finding.why, detail),
        fix=shortened(finding.fix, detail // 2),
        evidence=[replace(e, text=shortened(e.text, detail // 4)) for e in finding.evidence[:5]],
        confirmation=None if finding.confirmation is None else "",
        suggestion=None,
        models=[],
    )


def _has_line(finding: Finding) -> bool:
    return finding.in_diff and printable(finding.path) == finding.path


def _on_its_line(
    each: NumberedFinding, review: Review, groups: FindingGroups, links: Permalinks
) -> LineComment:
    finding, edit = each.finding, each.finding.suggestion
    one_click = links.forge.has_suggestions
    body = text.comment(each, groups, links, one_click)
    if edit and one_click and text.can_suggest(finding):
        start = edit.start if edit.start < edit.end else None
        return LineComment(finding.path, edit.end, "new", body, start)
    # A forge knows both sides of a renamed file by its new name.
    names = {file.old_path: file.path for file in review.files if finding.side == "old"}
    return LineComment(names.get(finding.path, finding.path), finding.line, finding.side, body)
