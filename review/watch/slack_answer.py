"""A request's answer as one Slack message.

Invariant: what a model or a pull request says mentions nobody and links nowhere. It is shown in
the text elements of a rich text block, where Slack reads no markup.
"""

import html
import json
from collections.abc import Iterator
from typing import Any

from ...indexer.base.text import plural, printable, shortened
from ..queue.records import Job, JobRequest
from ..report import Review
from .settings import Depth

Element = dict[str, Any]

_LONGEST = 12_000  # characters of JSON; at about 13,000 Slack answers `msg_blocks_too_long`
_LONGEST_PLAIN = 3000  # of the copy for notifications and screen readers
_LONGEST_TEXT = 900  # so that the first line fits even if JSON spells each character in twelve


def answer_of(
    request: JobRequest, job: Job | None, review: Review | None, depth: Depth, marker: str
) -> dict[str, Any]:
    """The content for chat.postMessage. `marker` is the id of its one block."""
    elements: list[Element] = []
    for line in _lines(request, job, review, depth):
        if elements and len(json.dumps(elements + line)) > _LONGEST:
            elements.append(_text("\nThe rest is cut. `revgraph history` has the whole review."))
            break
        elements += [each for each in line if each["text"]]
    section = {"type": "rich_text_section", "elements": elements}
    plain = "".join(each.get("url", each["text"]) for each in elements)
    return {
        "text": html.escape(shortened(plain, _LONGEST_PLAIN), quote=False),
        "mrkdwn": False,
        "parse": "none",
        "blocks": [{"type": "rich_text", "block_id": marker, "elements": [section]}],
    }


def _lines(
    request: JobRequest, job: Job | None, review: Review | None, depth: Depth
) -> Iterator[list[Element]]:
    if not job:
        yield [_link(request.url, request.url), _text(f" is not reviewed. {request.reason}")]
        return
    yield [_link(job.name, job.url), _text(" at "), _text(job.head[:10], "code"), _text(": ")]
    if not review:
        yield [_text(f"{job.state}. {job.reason}")]
        return
    outcome = "" if review.outcome == "complete" else f" ({review.outcome})"
    yield [
        _text(review.verdict, "bold"),
        _text(f"{outcome}, {plural(len(review.findings), 'finding')}. "),
        _link("Read the review", job.published)
        if job.published
        else _text(f"Not posted; run {job.run}."),
    ]
    if depth == "link" and job.published:
        return
    score = "" if review.score is None else f"Score {review.score}/5. "
    for said in filter(None, [score + review.summary, *review.problems]):
        yield [_text(f"\n{said}")]
    for each in review.findings:
        yield [
            _text(f"\n• {each.severity} {each.title} ", "bold"),
            _text(f"{each.path}:{each.line}", "code"),
            _text(f"\n{each.why} {each.fix}".rstrip() if depth == "full" else ""),
        ]


def _text(text: str, style: str = "") -> Element:
    element = {"type": "text", "text": shortened(printable(text), _LONGEST_TEXT)}
    return element | ({"style": {style: True}} if style else {})


def _link(text: str, url: str) -> Element:
    return _text(text) | {"type": "link", "url": url}
