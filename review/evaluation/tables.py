"""An evaluation in words: the same tables and lists as plain text and as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...indexer.base.text import one_line, plural
from ..reporting.markdown import prose
from .scores import CaseScore, Column, Evaluation, Share

Table = list[list[str]]  # the first row is its heading


def to_text(evaluation: Evaluation) -> str:
    blocks = [_aligned(table) for table in _tables(evaluation)]
    blocks += ["\n  ".join([title, *map(one_line, rows)]) for title, rows in _lists(evaluation)]
    return "\n\n".join(blocks) + "\n"


def to_markdown(evaluation: Evaluation) -> str:
    blocks = []
    for table in _tables(evaluation):
        rows = ["| " + " | ".join(map(_cell, row)) + " |" for row in table]
        blocks.append("\n".join([rows[0], "|" + " --- |" * len(table[0]), *rows[1:]]))
    for title, rows in _lists(evaluation):
        blocks += [f"### {title}", "\n".join(f"- {prose(row)}" for row in rows)]
    return "\n\n".join(blocks) + "\n"


def _cell(text: str) -> str:
    """A bar ends a cell even inside a code span."""
    return prose(text).replace("\\|", "|").replace("|", "\\|")


def _aligned(table: Table) -> str:
    table = [[one_line(cell) for cell in row] for row in table]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def _names(columns: Sequence[Column]) -> list[str]:
    levels = [each.setup.tools if each.setup.model else "no model" for each in columns]
    count = Counter(levels)
    return [
        level if count[level] == 1 else f"{level} {each.setup.key[:6]}"
        for level, each in zip(levels, columns, strict=True)
    ]


def _tables(evaluation: Evaluation) -> list[Table]:
    columns, names = evaluation.columns, _names(evaluation.columns)
    figures = [_figures(column) for column in columns]
    summary = [
        [label, *(each[label] or "-" for each in figures)]
        for label in figures[0]
        if any(each[label] for each in figures)
    ]
    cells = [{score.id: _outcome(score) for score in column.cases} for column in columns]
    cases = [[id, *(each.get(id, "not run") for each in cells)] for id in evaluation.cases]
    return [[["Tools", *names], *summary], [["Case", *names], *cases]]


def _figures(column: Column) -> dict[str, str]:
    outcomes = [f"{count} {outcome}" for outcome, count in sorted(column.outcomes.items())]
    if column.not_run:
        outcomes.append(f"{len(column.not_run)} not run")
    on_clean_cases = str(column.findings_on_clean_cases) if column.left_clean.of else ""
    by_needs = column.recall_by_needs.items()
    return {
        "Model": column.setup.model,
        "Reviews": ", ".join(outcomes),
        "Matched": f"by {column.judge}" if column.judge else column.matched,
        "Recall": _share(column.recall),
        **{f"Recall, needs {needs}": _share(share) for needs, share in by_needs},
        "Recall by place alone": _share(column.recall_by_place) if column.judge else "",
        "Unmatched findings": str(column.unmatched_findings) if column.recall.of else "",
        "Findings on clean cases": on_clean_cases,
        "Clean cases left clean": _share(column.left_clean),
        "Median input tokens": _number(column.median_input, "{:,.0f}"),
        "Median output tokens": _number(column.median_output, "{:,.0f}"),
        "Median time": _number(column.median_seconds, "{:,.1f} s"),
        "All tokens": f"{column.total_tokens:,}",
        "All time": f"{column.total_seconds:,.1f} s",
        "Cost": _number(column.cost, "${:,.2f}"),
    }


def _share(share: Share) -> str:
    return f"{share.count}/{share.of} ({share.count / share.of:.0%})" if share.of else ""


def _number(value: float | None, form: str) -> str:
    return "" if value is None else form.format(value)


def _outcome(score: CaseScore) -> str:
    parts = [] if score.outcome == "complete" else [score.outcome]
    if score.defects:
        parts.append(f"found {sum(each.found for each in score.defects)}/{len(score.defects)}")
    if score.unmatched:
        parts.append(f"{len(score.unmatched)} unmatched")
    return ", ".join(parts) or "clean"


def _lists(evaluation: Evaluation) -> Iterator[tuple[str, list[str]]]:
    named = list(zip(_names(evaluation.columns), evaluation.columns, strict=True))
    scores = [(f"{each.id} ({name})", each) for name, column in named for each in column.cases]
    unmatched = [
        f"{label}: {each.severity} {each.path}:{each.line} {each.title}"
        for label, score in scores
        for each in score.unmatched
    ]
    problems = [f"{label}: {problem}" for label, score in scores for problem in score.problems]
    problems += [
        f"{name}: the judge has yet to rule on {plural(len(column.unjudged), 'review')}, so this "
        "column is by place only. Run again with --judge."
        for name, column in named
        if column.unjudged
    ]
    if len({tuple(column.not_run) for _, column in named}) > 1:
        problems.append("The columns cover different cases. Compare them with --only.")
    for title, rows in (("Unmatched findings", unmatched), ("Problems", problems)):
        if rows:
            yield title, rows
