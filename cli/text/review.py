"""A review for the terminal: findings first, and the verdict last, where the eye lands.

Invariant: text from a model or a repository never starts a line, so it cannot pose as ours.
"""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from ...indexer.base.text import one_line
from ...review.findings import Evidence, Finding
from ...review.history.labels import saved_labels
from ...review.report import Review
from ...review.reporting import wording
from ...review.reporting.markdown import to_markdown
from ..i18n import _
from ..output import Part, print_json, print_lines, print_text

Line = Sequence[Part]

SEVERITY = {"P0": "bold red", "P1": "bold yellow", "P2": "bold blue"}
_VERDICT = {"blocking": "red", "comments": "blue", "clean": "green", "incomplete": "yellow"}
_CHANGE = {
    "added": "green",
    "removed": "red",
    "signature": "yellow",
    "body": "",
    "annotation": "dim",
}
_CLAIM = {"confirmed": "green", "contradicted": "red", "unverified": "yellow"}
_WIDEST = 100
UNWRAPPED = 100_000  # the width to ask for where a pane does the wrapping


def show_review(
    review: Review, output: str, trail: bool = False, run: int | None = None, **more: object
) -> None:
    """`run` is its id in the history, if it was saved just now. JSON also gets `more`."""
    if output == "json":
        fields = asdict(review if trail else replace(review, trail=None))
        print_json({"run": run, **fields, **more})
    elif output == "sarif":
        from ...review.reporting.sarif import to_sarif

        sys.stdout.write(json.dumps(to_sarif(review), indent=2) + "\n")
    elif output == "markdown":
        sys.stdout.write(to_markdown(review, trail))
    else:
        labels = saved_labels(run, review) if run else {}
        print_review(review, trail, labels)
        if labels and review.outcome != "skipped":
            fixable = any(each.suggestion for each in review.findings)
            hint = f" `revgraph fix {run}` applies the suggestions." if fixable else ""
            print_text(
                (f"`revgraph triage {run}` goes through the findings.{hint}", "dim"), err=True
            )


def print_review(
    review: Review, trail: bool = False, labels: Mapping[str, str] | None = None
) -> None:
    print_lines(review_lines(review, trail, labels))


def review_lines(
    review: Review, trail: bool = False, labels: Mapping[str, str] | None = None
) -> list[Line]:
    """`labels` gives the name, such as F1, by which `revgraph fix` knows a finding's id."""
    repo, labels = review.change.repo, labels or {}
    return _spaced(
        [
            [("Review of ", "dim"), (one_line(wording.subject(review)), "bold")],
            [(wording.change_size(review), "dim")],
        ],
        wrapped(review.summary, "  "),
        _files(review),
        *(finding_lines(each, repo, labels.get(each.id, "")) for each in review.findings),
        *(_asides(title, findings, repo, labels) for title, findings in wording.side_lists(review)),
        *_details(review, wording.trail(review) if trail else []),
        verdict_lines(review),
    )


def summary_lines(review: Review) -> list[Line]:
    """The review for a pane of the app: the verdict first, and no findings or tool calls."""
    # The first list of a trail is that of the dropped findings, if there are any.
    dropped = wording.trail(review)[:1] if review.trail and review.trail.dropped else []
    return _spaced(
        verdict_lines(review, UNWRAPPED),
        wrapped(review.summary, "", width=UNWRAPPED),
        [[(wording.change_size(review), "dim")], *_files(review)],
        *_details(review, dropped),
    )


def _details(review: Review, lists: list[tuple[str, list[str]]]) -> list[Iterable[Line]]:
    return [
        *(_unknown(title, rows) for title, rows in wording.unknowns(review)),
        _hidden(review),
        _claims(review),
        _impact(review),
        [*_plan(review), *_coverage(review)],
        *(
            [[(one_line(title), "bold")], *(["  ", one_line(row)] for row in rows)]
            for title, rows in lists
        ),
        _tokens(review),
    ]


def _spaced(*blocks: Iterable[Line]) -> list[Line]:
    return [line for block in map(list, blocks) if block for line in ([], *block)][1:]


def finding_lines(
    finding: Finding, repo: str, label: str = "", width: int | None = None
) -> Iterator[Line]:
    style = SEVERITY[finding.severity]
    yield [
        (finding.severity, style),
        "  ",
        (one_line(finding.title), "bold"),
        (f"  {label}" if label else "", "dim"),
    ]
    place = one_line(wording.place(finding, repo))
    yield ["    ", (place, "cyan"), (f"  {one_line(wording.finding_labels(finding))}", "dim")]
    if finding.code:
        yield ["    ", ("│ ", style), finding.code.strip()]
    yield from wrapped(finding.why, "    ", width=width)
    yield from wrapped(finding.fix, "    ", f"{_('Fix')}: ", "green", width)
    for remark in wording.fix_remarks(finding, repo):
        yield from wrapped(remark, "    ", width=width)
    if edit := finding.suggestion:
        yield from (["    ", (f"- {line}", "red")] for line in edit.old)
        yield from (["    ", (f"+ {line}", "green")] for line in edit.new)
    yield from evidence_lines(finding.evidence, repo)


def evidence_lines(evidence: list[Evidence], repo: str) -> Iterator[Line]:
    for each in evidence:
        place = one_line(wording.place(each, repo))
        yield ["    ", ("↳ ", "dim"), (place, "cyan"), "  ", (each.text.strip(), "dim")]


def _files(review: Review) -> Iterator[Line]:
    files, rest = wording.described_files(review)
    width = min(max((len(one_line(file.path)) for file in files), default=0), 48)
    for file in files:
        lines = f"+{file.added} -{file.removed}"
        about = " ".join((file.left_out or file.summary).split())
        yield ["  ", (f"{one_line(file.path):<{width}}", "cyan"), (f"  {lines:<9} ", "dim"), about]
    if rest:
        yield ["  ", (rest, "dim")]


def _asides(
    title: str, findings: list[Finding], repo: str, labels: Mapping[str, str]
) -> Iterator[Line]:
    yield [(title, "bold"), ("  not in the score", "dim")]
    for each in findings:
        place = one_line(wording.place(each, repo))
        label = f"  {labels.get(each.id, '')}".rstrip()
        yield [f"  {each.severity}  {one_line(each.title)}  ", (place, "cyan"), (label, "dim")]
        yield from wrapped(each.why, "      ")


def _unknown(title: str, rows: list[tuple[str, str]]) -> Iterator[Line]:
    yield [(title, "bold")]
    for name, remark in rows:
        if len(name + remark) < _WIDEST - 4:
            yield ["  ", (one_line(name), "cyan"), "  " if name else "", (one_line(remark), "dim")]
        else:
            yield ["  ", (one_line(name), "cyan")]
            yield from wrapped(remark, "    ")


def _hidden(review: Review) -> Iterator[Line]:
    if review.hidden:
        yield [("Hidden by lessons", "bold")]
    for place, what in wording.hidden(review):
        yield ["  ", (one_line(place), "cyan"), "  ", one_line(what)]


def _claims(review: Review) -> Iterator[Line]:
    if review.claims:
        yield [(_("Claims of the description"), "bold")]
    for claim in review.claims:
        yield from wrapped(claim.text, "  ", f"{claim.verdict}: ", _CLAIM[claim.verdict])
        if claim.verdict != "confirmed":
            yield from wrapped(claim.reason, "    ")
        yield from evidence_lines(claim.evidence[:2], review.change.repo)


def _plan(review: Review) -> Iterator[Line]:
    if review.plan:
        yield [(_("Plan"), "bold"), "  ", one_line(wording.plan(review))]
        for reason in review.plan.reasons:
            yield from wrapped(reason, "  ")
    read, unread = wording.context(review.context), wording.unread(review.context)
    if read or unread:
        yield [(_("Context"), "bold"), "  " if read else "", one_line(read)]
    for line in unread:
        yield from wrapped(line, "  ")


def _impact(review: Review) -> Iterator[Line]:
    symbols, rest = wording.listed_symbols(review)
    if symbols:
        yield [(_("Impact"), "bold")]
    for each in symbols:
        where = one_line(each.symbol.address)
        change = (f"{each.change:<9}", _CHANGE[each.change])
        yield ["  ", change, " ", (one_line(each.symbol.symbol), "bold"), "  ", (where, "cyan")]
        if callers := wording.callers(each):
            yield [" " * 12, (one_line(callers), "dim")]
    if rest:
        yield ["  ", (rest, "dim")]


def _coverage(review: Review) -> Iterator[Line]:
    gaps = wording.gaps(review)
    if review.coverage.level != "none":
        yield [(_("Coverage"), "bold"), "  ", wording.coverage(review)]
    elif gaps:
        yield [(_("Coverage"), "bold")]
    for place, why in gaps:
        yield ["  ", (one_line(place), "cyan"), "  ", (one_line(why), "dim")]
    if review.dropped:
        yield [(_("Dropped"), "bold"), "  ", wording.dropped(review)]


def _tokens(review: Review) -> Iterator[Line]:
    if passes := review.usage.passes:
        yield [(_("Tokens"), "bold"), "  ", wording.tokens(review.usage)]
        width = max(len(each.name) for each in passes)
        for each in passes:
            yield [f"  {each.name:<{width}}  ", (one_line(wording.tokens(each)), "dim")]


def verdict_lines(review: Review, width: int | None = None) -> Iterator[Line]:
    colour = "red" if review.outcome == "failed" else _VERDICT[review.verdict]
    yield [(wording.headline(review), f"bold {colour}")]
    for problem in review.problems:
        yield from wrapped(problem, "  ", "! ", "yellow", width)
    for note in review.notes:
        yield from wrapped(note, "  ", width=width)


def wrapped(
    text: str, indent: str, label: str = "", style: str = "", width: int | None = None
) -> Iterator[Line]:
    width = max(width or min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), 40)
    room = width - len(indent + label)
    words = " ".join(text.split())
    lines = textwrap.wrap(words, room, break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines):
        yield [indent, " " * len(label) if number else (label, style), line]
