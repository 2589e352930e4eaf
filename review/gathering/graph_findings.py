"""Turn what the graph checks found into a review's findings.

Invariant: models are shown these findings, so none holds a name or a line that only the files in
`review.ignore` have.
"""

import re
from collections.abc import Callable

from msgspec.structs import replace

from ...agent.redact import redact
from ...agent.tools.withholding import SETTING
from ...graph.impact.model import Breakage
from ..findings import Finding, Side, identity
from ..source import SourceReader

InDiff = Callable[[Side, str, int], bool]

_CITED_USES = 10
_QUOTED = re.compile(r"`[^`]+`")


def finding_of(breakage: Breakage, in_diff: InDiff, source: SourceReader) -> Finding:
    breakage = _without_withheld_code(breakage, source)
    path, line, side = breakage.path, breakage.line, breakage.side
    code = source.evidence(source.repo, side, path, line).text
    symbol = source.symbol_at(side, path, line)
    uses = breakage.uses[:_CITED_USES]
    more = len(breakage.uses) - len(uses)
    return Finding(
        # One line can break in several ways, as when it exported two names.
        id=identity(path, symbol, f"{breakage.check} {breakage.symbol}", code),
        path=path,
        line=line,
        side=side,
        in_diff=in_diff(side, path, line),
        symbol=symbol,
        code=code,
        severity="P1",
        confidence=100,
        title=redact(breakage.title),
        why=redact(breakage.why) + (f" Of the uses, {more:,} more are not listed." if more else ""),
        fix=redact(breakage.fix),
        category="compatibility",
        origin="graph",
        evidence=[source.evidence(use.repo, "new", use.path, use.line) for use in uses],
        rule=breakage.check,
    )


def moved_to_change(finding: Finding, in_diff: InDiff, source: SourceReader) -> Finding:
    """Anchor a finding of the merged trees on the same line of the change, if that has it."""
    lines = source.lines(source.repo, finding.side, finding.path)
    same = [number for number, text in enumerate(lines, 1) if text.strip() == finding.code]
    if not (same and finding.code):
        return replace(finding, in_diff=False)
    line = min(same, key=lambda number: abs(number - finding.line))
    return replace(finding, line=line, in_diff=in_diff(finding.side, finding.path, line))


def _without_withheld_code(breakage: Breakage, source: SourceReader) -> Breakage:
    if source.withholds(breakage.path):
        return replace(
            breakage,
            title="A change in this file breaks code that uses it",
            why="Its code is not quoted, as review.ignore names this file. "
            "`revgraph impact` shows it.",
            fix="Update the uses, or undo the change.",
        )
    repos = {use.repo for use in breakage.uses} - {source.repo}
    graphs = [source.head, *map(source.head.related, repos)]
    if not any(graph.config.lists(SETTING) for graph in graphs):
        return breakage

    def masked(quoted: re.Match[str]) -> str:
        words = set(re.findall(r"\w+", quoted[0]))
        return quoted[0] if all(_is_visible(word, source) for word in words) else "`…`"

    title, why, fix = (_QUOTED.sub(masked, x) for x in (breakage.title, breakage.why, breakage.fix))
    return replace(breakage, title=title, why=why, fix=fix)


def _is_visible(word: str, source: SourceReader) -> bool:
    """Whether a file that models may read holds the word, before or after the change."""
    repository, pattern = source.head.repository, rf"(?<!\w){word}(?!\w)"
    trees = (view.graph.revision.tree for view in source.views.values())
    return any(repository.grep(tree, pattern, limit=1).total for tree in trees)
