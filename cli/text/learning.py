"""What `history`, `misses`, `lessons`, `reply` and `eval` share: options, and results as text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from rich.cells import cell_len, set_cell_size

from ...indexer.base.text import one_line, plural
from ...review.history.records import Filter
from ...review.history.store import History
from ...review.learning.stats import Followed, Row, stats
from ..app import App
from ..arguments.options import Command
from ..output import Part, print_error, print_json, print_lines, print_text

if TYPE_CHECKING:
    from ...review.evaluation.scores import Evaluation

Line = Sequence[Part]

_STYLES = {"fixed": "green", "dismissed": "red", "ignored": "yellow", "open": ""}
_HEADER = (
    *("Published", "Fixed", "Dismissed", "Ignored", "Open"),
    *("Negative", "Replied", "Tokens per fix"),
)

refresh_option = click.option(
    "--refresh", is_flag=True, help="First read the reviewed pull requests again."
)


def model_options(command: Command) -> Command:
    """Passes what `with_model_flags` takes."""
    for option in (
        click.option("--base-url", metavar="URL", help="The provider's address."),
        click.option("--model", metavar="M", help="A model's name, or an alias from your config."),
        click.option("--provider", metavar="P", help="Who serves the model."),
    ):
        command = option(command)
    return command


@contextmanager
def refreshed(app: App, history: History, where: Filter, wanted: bool) -> Iterator[None]:
    """If a pull request could not be read, the block still runs, and the exit code is 1."""
    problems = []
    if wanted:
        from ...review.learning.refresh import refresh

        with app.progress() as listener:
            result = refresh(history, app.config, where, listener)
        print_text((f"Read {plural(result.pulls, 'pull request')}.", "dim"), err=True)
        problems = result.problems
    yield
    for problem in problems:
        print_error(problem)
    if problems:
        click.get_current_context().exit(1)


def end_with_evaluation(found: "Evaluation", judged: bool, output: str) -> None:
    from ...review.evaluation import tables

    if output == "json":
        print_json(found)
    else:
        print_text((tables.to_text if output == "text" else tables.to_markdown)(found).rstrip())
    undecided = judged and any(column.unjudged for column in found.columns)
    click.get_current_context().exit(0 if found.whole and not undecided else 1)


def outcome_lines(outcomes: list[Followed]) -> Iterator[Line]:
    if outcomes:
        yield from ([], [("Published findings", "bold")])
    for each in outcomes:
        marks = " · negative reaction" * each.negative + " · replied" * each.replied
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
    tables = {
        "Repository": [found.total] * (len(found.repository) > 1) + found.repository,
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


def _row(row: Row, width: int) -> Line:
    counts = (row.fixed, row.dismissed, row.ignored, row.open, row.negative, row.replied)
    cells = [
        f"{row.published:,}",
        *(f"{count / row.published:.0%}" if row.published else "-" for count in counts),
        "-" if row.tokens_per_fixed is None else f"{row.tokens_per_fixed:,}",
    ]
    numbers = "".join(cell.rjust(len(name) + 2) for cell, name in zip(cells, _HEADER, strict=True))
    return [(set_cell_size(one_line(row.name), width), "cyan"), numbers]
