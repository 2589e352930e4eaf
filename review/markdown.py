"""A review as Markdown.

Invariant: text from a model or a repository is never markup. It cannot start a block, link, load
an image, add HTML or mention anyone.
"""

import re

from ..indexer.base.text import printable
from . import wording
from .findings import Finding
from .report import Review

# Kept as code: a span that the writer marked, and a word that a forge would turn into a link.
_LITERAL = re.compile(r"`([^`]+)`|(?<![^\s`])([^\s`]*(?:@|#\d|GH-\d|://|www\.)[^\s`]*)", re.I)
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])")


def to_markdown(review: Review) -> str:
    blocks = [
        f"## {prose(wording.headline(review))}",
        f"{prose(wording.subject(review))}\\\n{prose(wording.extent(review))}",
        *(f"> {prose(text)}" for text in (*review.problems, *review.notes)),
        prose(review.summary),
    ]
    for finding in review.findings:
        blocks += _finding(finding, review.change.repo)
    symbols, rest = wording.reaching(review)
    impact = [
        f"{code(each.symbol.symbol)} in {code(each.symbol.path)} ({each.change}) "
        + prose(wording.callers(each))
        for each in symbols
    ]
    blocks += _section("Impact", [*impact, rest])
    covered = wording.coverage(review) if review.coverage.level != "none" else ""
    gaps = [f"{code(place)} {prose(why)}" for place, why in wording.gaps(review)]
    blocks += _section("Coverage", [covered, *gaps])
    blocks += _section("Dropped", [wording.dropped(review)])
    if passes := review.usage.passes:
        spent = [prose(f"{each.name}: {wording.tokens(each)}") for each in passes]
        blocks += _section("Tokens", [*spent, prose(f"total: {wording.tokens(review.usage)}")])
    return "\n\n".join(filter(None, blocks)) + "\n"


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
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _finding(finding: Finding, repo: str) -> list[str]:
    fence = _ticks(finding.code, 3)
    evidence = [f"- {code(wording.place(e, repo))} {code(e.text)}" for e in finding.evidence]
    return [
        f"### {finding.severity} · {prose(finding.title)}",
        f"{code(wording.place(finding, repo))} · {wording.standing(finding)}",
        f"{fence}\n{printable(finding.code)}\n{fence}" if finding.code else "",
        prose(finding.why),
        f"**Fix:** {prose(finding.fix)}" if finding.fix else "",
        "\n".join(["**Evidence:**", "", *evidence]) if evidence else "",
    ]


def _section(title: str, items: list[str]) -> list[str]:
    lines = [f"- {item.rstrip()}" for item in items if item]
    return [f"### {title}", "\n".join(lines)] if lines else []
