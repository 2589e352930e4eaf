"""From a review and the record to the next round. Nothing here touches the forge."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...indexer.base.text import printable, shortened
from ..findings import Finding, ranked
from ..forge.model import LineComment, ReviewEvent, marked
from ..report import Review
from . import text
from .matching import match_published
from .model import Post, ThreadReply
from .record import PostingRecord, Round
from .text import FindingGroups, NumberedFinding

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
    request: PublishRequest, record: PostingRecord, head: str, on_lines: bool, one_click: bool
) -> Draft:
    """`head` is the pull request's, now. Unless `on_lines`, every finding goes in the summary."""
    shown = replace(request.review, trail=None), list(request.findings)
    review, findings = text.safe(shown, tuple[Review, list[Finding]])
    findings = ranked(findings)
    commit, known = review.change.head.commit, match_published(findings, request.review, record)
    stale = commit != head and bool(record.latest and record.latest.commit == head)
    first = max((each.number for each in record.findings), default=0) + 1
    fresh = [each for each in findings if each.id not in known]
    new = [NumberedFinding(number, each) for number, each in enumerate(fresh, first)]
    inline = [e for e in new if on_lines and _has_line(e.finding)][:MAX_COMMENTS]

    again = {known[each.id].number: each for each in findings if each.id in known}
    is_open = {each.number for each in record.findings if each.state == "open" and not stale}
    rulings = {each.number: each for each in review.rechecks if each.number in is_open}
    fixed = {
        number: text.reply(commit, shortened(ruling.reason, 400))
        for number, ruling in rulings.items()
        if ruling.fixed and number not in again
    }
    seen = {number for number, each in again.items() if not each.carried}
    withheld = {each.id for each in review.findings} - {each.id for each in findings}
    groups = FindingGroups(inline, [e for e in new if e not in inline], [], [], [], len(withheld))
    for each in record.findings:
        if each.number in fixed or each.state == "fixed":
            group = groups.fixed
        elif each.is_open:
            group = groups.earlier if each.thread else groups.summary_only
        else:
            group = groups.dismissed
        group.append(NumberedFinding(each.number, again.get(each.number, each.finding)))

    posted = Round(
        number=record.rounds[-1].number + 1 if record.rounds else 1,
        attempt=secrets.token_hex(6),
        digest=request.digest,
        commit=commit,
        fingerprint=review.fingerprint,
        outcome=review.outcome,
        stale=stale,
        moved={
            known[each.id].number: _abridged(each, 100)
            for each in findings
            if each.id in known and each.path != known[each.id].finding.path and not stale
        },
        held=sorted((seen | rulings.keys()) & is_open - fixed.keys()),
        fixed=fixed,
    )
    posted = _filled(posted, new, review, groups)
    comments = [_on_its_line(each, review, one_click) for each in inline]
    threads = {each.number for each in record.findings if each.thread}
    post = Post(
        request.event,
        commit,
        text.review_body(review, groups, len(new), len(fixed)),
        comments,
        [ThreadReply(number, body) for number, body in fixed.items() if number in threads],
        record.latest.summary if stale and record.latest else posted.summary,
    )
    comments = [
        replace(comment, body=marked(posted.finding_marker(each.number), comment.body))
        for each, comment in zip(inline, comments, strict=True)
    ]
    return Draft(posted, post, comments)


def _filled(
    posted: Round, new: list[NumberedFinding], review: Review, groups: FindingGroups
) -> Round:
    """With as much of the summary and of the findings as a marker holds.

    Findings with a thread are the last to go: one that is left out would be posted again.
    """
    new = sorted(new, key=lambda each: each not in groups.inline)
    room, detail, count = text.COMMENT_BYTES, 400, len(new)
    while True:
        findings = {number: _abridged(each, detail) for number, each in new[:count]}
        posted = replace(posted, findings=findings, summary=text.summary(review, groups, room))
        if len(posted.marker) <= _LONGEST_MARKER or not count:
            return posted
        if detail > 50:
            room, detail = room * 2 // 3, detail // 2
        else:
            count = count * 3 // 4


def _abridged(finding: Finding, detail: int) -> Finding:
    """Enough to know it again, to list it and to recheck it."""
    return replace(
        finding,
        title=shortened(finding.title, 200),
        why=shortened(finding.why, detail),
        fix=shortened(finding.fix, detail // 2),
        evidence=[replace(e, text=shortened(e.text, detail // 4)) for e in finding.evidence[:5]],
        confirmation=finding.confirmation and "",
        suggestion=None,
        models=[],
    )


def _has_line(finding: Finding) -> bool:
    return finding.in_diff and printable(finding.path) == finding.path


def _on_its_line(each: NumberedFinding, review: Review, one_click: bool) -> LineComment:
    finding, edit = each.finding, each.finding.suggestion
    body = text.comment(each, review.change.repo, one_click)
    if edit and one_click and text.can_suggest(finding):
        start = edit.start if edit.start < edit.end else None
        return LineComment(finding.path, edit.end, "new", body, start)
    # A forge knows both sides of a renamed file by its new name.
    names = {file.old_path: file.path for file in review.files if finding.side == "old"}
    return LineComment(names.get(finding.path, finding.path), finding.line, finding.side, body)
