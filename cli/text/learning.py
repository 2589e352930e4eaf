"""Outcomes, misses, lessons and evaluations as styled lines."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click
from rich.cells import cell_len, set_cell_size

from ...indexer.base.text import one_line, plural
from ...review.history.feedback import FindingOutcome
from ...review.history.records import Filter
from ...review.history.store import History
from ...review.learning.book import LessonEntry
from ...review.learning.misses import Miss
from ...review.learning.proposals import LessonEvidence
from ...review.learning.stats import StatsRow, stats
from ..output import Part, print_json, print_lines, print_text
from .review import wrapped

if TYPE_CHECKING:
    from ...review.evaluation.scores import Evaluation

Line = Sequence[Part]

_STYLES = {"fixed": "green", "dismissed": "red", "ignored": "yellow", "open": ""}
_HEADER = (
    *("Published", "Fixed", "Dismissed", "Ignored", "Open"),
    *("Negative", "Replied", "Tokens per fix"),
)


def end_with_evaluation(found: "Evaluation", judged: bool, output: str) -> None:
    from ...review.evaluation import tables

    if output == "json":
        print_json(found)
    else:
        print_text((tables.to_text if output == "text" else tables.to_markdown)(found).rstrip())
    undecided = judged and any(column.unjudged for column in found.columns)
    click.get_current_context().exit(0 if found.whole and not undecided else 1)


def outcome_lines(outcomes: list[FindingOutcome]) -> Iterator[Line]:
    if outcomes:
        yield from ([], [("Published findings", "bold")])
    for each in outcomes:
        marks = " · negative reaction" if each.negative else ""
        if each.replied:
            marks += " · replied"
        yield [
            f"  F{each.number:<3}",
            (f"{each.outcome:<11}", _STYLES[each.outcome]),
            (one_line(f"{each.path}:{each.line}"), "cyan"),
            f"  {each.severity} {one_line(each.title)}",
            (marks, "dim"),
        ]


def print_stats(history: History, where: Filter, limit: int | None, output: str) -> None:
    found = stats(history, where)
    if output == "json":
        print_json(found)
        return
    if not found.total.published:
        print_text("No published finding matches. `revgraph review PR --publish` posts some.")
        return
    repositories = found.repository
    if len(repositories) > 1:
        repositories = [found.total, *repositories]
    tables = {
        "Repository": repositories,
        "Lens": found.lens,
        "Rule": found.rule,
        "Model": found.model,
    }
    width = max(cell_len(one_line(row.name)) for rows in tables.values() for row in rows[:limit])
    width, lines = max(width, len("Repository")), list[Line]()
    for title, rows in tables.items():
        if rows:
            lines += [[], [(f"{title:<{width}}  {'  '.join(_HEADER)}", "dim")]]
            lines += [_row(row, width) for row in rows[:limit]]
        if limit and len(rows) > limit:
            lines.append([(f"and {len(rows) - limit:,} more; --limit lists them.", "dim")])
    print_lines(lines[1:])


def _row(row: StatsRow, width: int) -> Line:
    counts = (row.fixed, row.dismissed, row.ignored, row.open, row.negative, row.replied)
    cells = [
        f"{row.published:,}",
        *(f"{count / row.published:.0%}" if row.published else "-" for count in counts),
        "-" if row.tokens_per_fixed is None else f"{row.tokens_per_fixed:,}",
    ]
    numbers = "".join(cell.rjust(len(name) + 2) for cell, name in zip(cells, _HEADER, strict=True))
    return [(set_cell_size(one_line(row.name), width), "cyan"), numbers]


def lesson_lines(entry: LessonEntry, most: int | None) -> Iterator[Line]:
    lesson = entry.lesson
    state = (entry.state, "yellow" if entry.state == "proposed" else "green")
    yield [
        (one_line(lesson.id), "bold"),
        "  ",
        state,
        f"  {lesson.effect}: {one_line(lesson.title)}",
    ]
    scope = [
        lesson.repository or "any repository",
        *lesson.paths,
        *(f"{key} {value}" for key in ("lens", "rule") if (value := getattr(lesson, key))),
        lesson.category,
        entry.file,
    ]
    yield ["  ", (one_line(" · ".join(filter(None, scope))), "dim")]
    yield from _evidence_lines(entry.evidence, most)
    if entry.against:
        warning = f"It would also have hidden {plural(len(entry.against), 'fixed finding')}:"
        yield from (["  ", (warning, "red")], *_evidence_lines(entry.against, most))


def _evidence_lines(evidence: list[LessonEvidence], most: int | None) -> Iterator[Line]:
    for each in evidence[:most]:
        said = ": ".join(filter(None, [each.author, each.said])) or each.title
        place = one_line(f"{each.name} {each.path}:{each.line}")
        yield ["  ", ("↳ ", "dim"), (place, "cyan"), f"  {one_line(said)}"]
        if most is None and each.url:
            yield ["    ", (one_line(each.url), "dim")]
    if most and len(evidence) > most:
        yield ["  ", (f"and {len(evidence) - most:,} more", "dim")]


def miss_lines(miss: Miss, width: int | None = None) -> Iterator[Line]:
    place = one_line(f"{miss.path}:{miss.line}")
    about = one_line(f"  {miss.pull_name} at {miss.head[:7]}, run {miss.run}")
    yield [(miss.id, "bold"), "  ", (place, "cyan"), (about, "dim")]
    who = "An earlier finding" if miss.origin == "vanished" else one_line(miss.author)
    if miss.origin == "person" and not miss.trusted:
        who += " (outsider)"
    yield from wrapped(miss.text, "  ", f"{who}: ", "dim", width)
    yield ["  ", (miss.why, "yellow"), f": {one_line(miss.detail)}" if miss.detail else ""]
    yield ["  ", (one_line(miss.url), "dim")]
