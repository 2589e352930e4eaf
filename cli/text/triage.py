"""Triage as styled lines, which the plain prompts print and the full screen draws."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff
from ...review.findings import Finding
from ...review.triage.state import AnsweredQuestion, State, Triage, TriageItem
from ..i18n import N_, _
from .review import Line, evidence_lines, wrapped


class StateMark(NamedTuple):
    symbol: str
    style: str


STATES: dict[State, StateMark] = {
    "open": StateMark("·", ""),
    "selected": StateMark("✓", "green"),
    "dismissed": StateMark("✗", "red"),
    "deferred": StateMark("…", "yellow"),
}
_WORDS = {
    "open": N_("open"),
    "selected": N_("selected"),
    "dismissed": N_("dismissed"),
    "deferred": N_("deferred"),
}
_KINDS = {
    "worth_checking": N_("worth checking"),
    "debt": N_("repository debt"),
    "improvements": N_("an improvement"),
    "asked": N_("from a question"),
}


def state_text(item: TriageItem) -> str:
    """Its state, where it came from, and why."""
    state = _(_WORDS[item.state]) + (f" {_('by a model')}" if item.by_agent else "")
    parts = [
        state if item.state != "open" else "",
        _("edited") if item.edited else "",
        _(_KINDS.get(item.kind, "")),
    ]
    text = " · ".join(filter(None, parts))
    return f"{text}: {item.reason}" if item.reason else text


def tally(triage: Triage) -> str:
    counts = triage.counts()
    return ", ".join(f"{counts[state]} {_(_WORDS[state])}" for state in STATES if counts[state])


def answer_lines(answered: AnsweredQuestion, repo: str, width: int | None = None) -> Iterator[Line]:
    yield from wrapped(answered.question, "    ", "Q: ", "magenta", width)
    yield from wrapped(answered.answer, "    ", "A: ", "magenta", width)
    yield from evidence_lines(answered.evidence, repo)
    for finding in answered.findings:
        yield from wrapped(finding.title, "    ", "New finding: ", "yellow", width)
    for remark in answered.remarks:
        yield from wrapped(remark, "    ", "! ", "yellow", width)


def decided(triage: Triage) -> Iterator[Line]:
    items = [
        item
        for item in triage.items
        if item.state != "open" or item.questions or item.kind == "asked"
    ]
    if items:
        yield []
        yield [(_("Triage"), "bold"), f"  {tally(triage)}"]
    for item in items:
        mark, style = STATES[item.state]
        yield ["  ", (f"{mark} {item.label}", style), f"  {one_line(item.finding.title)}"]
        yield from wrapped(state_text(item), "    ")
        for answered in item.questions:
            yield from answer_lines(answered, triage.review.change.repo)


def diff_lines(triage: Triage, finding: Finding) -> tuple[list[Line], int | None]:
    """The diff of the finding's file, and the index of the finding's line in it."""
    return numbered_diff(triage.diff_of(finding), [finding])


def numbered_diff(
    diff: FileDiff | None, findings: Sequence[Finding]
) -> tuple[list[Line], int | None]:
    """With the findings' lines marked. Also gives the place of the last mark."""
    lines, at = [], None
    hunks = diff.hunks if diff else []
    width = len(str(max((h.old_start + h.new_start + len(h.lines) for h in hunks), default=0)))
    for hunk in hunks:
        if lines:
            lines.append([(f"{'⋮':>{width}}", "dim")])
        for row in hunk.numbered():
            own = any(e.line == (row.new if e.side == "new" else row.old) for e in findings)
            at = len(lines) if own else at
            gutter = f"{row.new or row.old:>{width}}{'▶' if own else ' '}"
            colour = {"+": "green", "-": "red"}.get(row.mark, "")
            lines.append(
                [
                    (gutter, "bold yellow" if own else "dim"),
                    (
                        row.mark + row.text[:1000].expandtabs(4),
                        f"bold {colour}".strip() if own else colour,
                    ),
                ]
            )
    return lines, at
