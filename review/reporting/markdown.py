"""A review as Markdown.

Invariant: text from a model or a repository is never markup. It cannot start a block, link, load
an image, add HTML or mention anyone.
"""

import re
from collections.abc import Callable

from ...indexer.base.text import printable
from ..findings import Evidence, Finding, Suggestion
from ..report import Claim, Review
from . import wording

PlaceWriter = Callable[[Finding | Evidence], str]

# What is shown as code: a span that the writer marked, or a word that a forge would link.
_LITERAL = re.compile(r"`([^`]+)`|(?<![^\s`])([^\s`]*(?:@|[#!]\d|GH-\d|://|www\.)[^\s`]*)", re.I)
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=/]")  # Bots obey a line such as /approve.
_NUMBERED = re.compile(r"^(\d+)([.)])")


def to_markdown(review: Review, trail: bool = False) -> str:
    blocks = [
        f"## {prose(wording.headline(review))}",
        f"{prose(wording.subject(review))}\\\n{prose(wording.change_size(review))}",
        *(f"> {prose(text)}" for text in (*review.problems, *review.notes)),
        prose(review.summary),
        *file_table(review),
    ]
    repo = review.change.repo
    for finding in review.findings:
        blocks += _finding(finding, repo)
    blocks += _details(review)
    reasons = review.plan.reasons if review.plan else []
    blocks += section("Plan", [*map(prose, [wording.plan(review), *reasons])])
    sources = [wording.context(review.context), *wording.unread(review.context)]
    blocks += section("Context", [*map(prose, sources)])
    for title, rows in wording.trail(review) if trail else ():
        blocks += section(prose(title), [*map(code, rows)])
    if passes := review.usage.passes:
        spent = [prose(f"{each.name}: {wording.tokens(each)}") for each in passes]
        blocks += section("Tokens", [*spent, prose(f"total: {wording.tokens(review.usage)}")])
    return "\n\n".join(filter(None, blocks)) + "\n"


def doubts(review: Review, place: PlaceWriter) -> list[str]:
    """The sections on what may be wrong, though it does not count as a finding."""
    blocks = []
    for title, rows in wording.unknowns(review):
        items = [f"{code(name)} {prose(remark)}" if name else remark for name, remark in rows]
        blocks += section(title, items)
    for title, findings in wording.side_lists(review):
        blocks += section(title, [_aside(each, place) for each in findings])
    hidden = [f"{code(at)} {prose(what)}" for at, what in wording.hidden(review)]
    return blocks + section("Hidden by lessons", hidden)


def claims(review: Review, place: PlaceWriter) -> list[str]:
    return section("Claims of the description", [_claim(each, place) for each in review.claims])


def impact(review: Review) -> list[str]:
    symbols, rest = wording.listed_symbols(review)
    rows = [
        f"{code(each.symbol.symbol)} in {code(each.symbol.path)} ({each.change}) "
        + prose(wording.callers(each))
        for each in symbols
    ]
    return section("Impact", [*rows, rest])


def _details(review: Review) -> list[str]:
    def place(at: Finding | Evidence) -> str:
        return code(wording.place(at, review.change.repo))

    covered = wording.coverage(review) if review.coverage.level != "none" else ""
    gaps = [f"{code(at)} {prose(why)}" for at, why in wording.gaps(review)]
    return [
        *doubts(review, place),
        *claims(review, place),
        *impact(review),
        *section("Coverage", [covered, *gaps]),
        *section("Dropped", [wording.dropped(review)]),
    ]


def prose(text: str) -> str:
    """One line of text, in which only `code` keeps its meaning."""
    text = printable(" ".join(text.split()))
    parts, end = [], 0
    for found in _LITERAL.finditer(text):
        # Two spans that touch would read as one longer run of backticks.
        gap = _ACTIVE.sub(r"\\\g<0>", text[end : found.start()]) or (" " if parts else "")
        parts += [gap, code(found[1] or found[2])]
        end = found.end()
    return _NUMBERED.sub(r"\1\\\2", "".join(parts) + _ACTIVE.sub(r"\\\g<0>", text[end:]))


def code(text: str) -> str:
    text = printable(text).replace("\n", "\\n").strip() or " "
    ticks = backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _finding(finding: Finding, repo: str) -> list[str]:
    fence = backticks(finding.code, 3)
    evidence = [f"- {code(wording.place(e, repo))} {code(e.text)}" for e in finding.evidence]
    return [
        f"### {finding.severity} · {prose(finding.title)}",
        f"{code(wording.place(finding, repo))} · {prose(wording.finding_labels(finding))}",
        f"{fence}\n{printable(finding.code)}\n{fence}" if finding.code else "",
        prose(finding.why),
        f"**Fix:** {prose(finding.fix)}" if finding.fix else "",
        *map(prose, wording.fix_remarks(finding, repo)),
        suggestion(finding.suggestion) if finding.suggestion else "",
        "\n".join(["**Evidence:**", "", *evidence]) if evidence else "",
    ]


def suggestion(edit: Suggestion) -> str:
    rows = "\n".join([*(f"-{line}" for line in edit.old), *(f"+{line}" for line in edit.new)])
    fence = backticks(rows, 3)
    return f"{fence}diff\n{printable(rows)}\n{fence}"


def _aside(finding: Finding, place: PlaceWriter) -> str:
    text = prose(f"{finding.title.rstrip('.')}: {finding.why}")
    return f"{finding.severity} · {place(finding)} {text}"


def _claim(claim: Claim, place: PlaceWriter) -> str:
    places = [place(each) for each in claim.evidence]
    return " ".join([f"**{claim.verdict}:**", prose(f"{claim.text} — {claim.reason}"), *places])


def file_table(review: Review) -> list[str]:
    files, rest = wording.described_files(review)
    rows = [
        [code(file.path), f"+{file.added} -{file.removed}", prose(file.left_out or file.summary)]
        for file in files
    ]
    # A table ends its cell at a bar even inside a code span, and drops one backslash before it.
    lines = [" | ".join(re.sub(r"\\?\|", r"\\|", cell) for cell in row) for row in rows]
    table = [f"| {line} |" for line in ("File | Lines | Change", "--- | --- | ---", *lines)]
    return ["\n".join(table), rest] if files else []


def section(title: str, items: list[str]) -> list[str]:
    lines = [f"- {item.rstrip()}" for item in items if item]
    return [f"### {title}", "\n".join(lines)] if lines else []
