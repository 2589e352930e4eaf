"""A review for the terminal: findings first, and the verdict last, where the eye lands.

Invariant: text from a model or a repository never starts a line, so it cannot pose as ours.
"""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from ..indexer.base.text import one_line
from ..review import wording
from ..review.findings import Finding
from ..review.report import Review
from .output import Part, print_lines

Line = Sequence[Part]

_SEVERITY = {"P0": "bold red", "P1": "bold yellow", "P2": "bold blue"}
_VERDICT = {"blocking": "red", "comments": "blue", "clean": "green", "incomplete": "yellow"}
_CHANGE = {"added": "green", "removed": "red", "signature": "yellow", "body": ""}
_WIDEST = 100


def print_review(review: Review) -> None:
    blocks = [
        [
            [("Review of ", "dim"), (one_line(wording.subject(review)), "bold")],
            [(wording.extent(review), "dim")],
        ],
        _wrapped(review.summary, "  "),
        *(_finding(finding, review.change.repo) for finding in review.findings),
        _impact(review),
        _coverage(review),
        _tokens(review),
        _verdict(review),
    ]
    lines = [line for block in map(list, blocks) if block for line in ([], *block)]
    print_lines(lines[1:])


def _finding(finding: Finding, repo: str) -> Iterator[Line]:
    style = _SEVERITY[finding.severity]
    yield [(finding.severity, style), "  ", (one_line(finding.title), "bold")]
    place = one_line(wording.place(finding, repo))
    yield ["    ", (place, "cyan"), (f"  {wording.standing(finding)}", "dim")]
    if finding.code:
        yield ["    ", ("│ ", style), finding.code.strip()]
    yield from _wrapped(finding.why, "    ")
    yield from _wrapped(finding.fix, "    ", "Fix: ", "green")
    for each in finding.evidence:
        place = one_line(wording.place(each, repo))
        yield ["    ", ("↳ ", "dim"), (place, "cyan"), "  ", (each.text.strip(), "dim")]


def _impact(review: Review) -> Iterator[Line]:
    symbols, rest = wording.reaching(review)
    if symbols:
        yield [("Impact", "bold")]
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
        yield [("Coverage", "bold"), "  ", wording.coverage(review)]
    elif gaps:
        yield [("Coverage", "bold")]
    for place, why in gaps:
        yield ["  ", (one_line(place), "cyan"), "  ", (one_line(why), "dim")]
    if review.dropped:
        yield [("Dropped", "bold"), "  ", wording.dropped(review)]


def _tokens(review: Review) -> Iterator[Line]:
    if passes := review.usage.passes:
        yield [("Tokens", "bold"), "  ", wording.tokens(review.usage)]
        width = max(len(each.name) for each in passes)
        for each in passes:
            yield [f"  {each.name:<{width}}  ", (one_line(wording.tokens(each)), "dim")]


def _verdict(review: Review) -> Iterator[Line]:
    colour = "red" if review.outcome == "failed" else _VERDICT[review.verdict]
    yield [(wording.headline(review), f"bold {colour}")]
    for problem in review.problems:
        yield from _wrapped(problem, "  ", "! ", "yellow")
    for note in review.notes:
        yield from _wrapped(note, "  ")


def _wrapped(text: str, indent: str, label: str = "", style: str = "") -> Iterator[Line]:
    width = max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), 40)
    room = width - len(indent + label)
    words = " ".join(text.split())
    lines = textwrap.wrap(words, room, break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines):
        yield [indent, " " * len(label) if number else (label, style), line]
