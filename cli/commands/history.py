"""`revgraph history`, with `list`, `show`, `prune` and `export`."""

import sys
from typing import Any, get_args

import click

from ...indexer.base.errors import UsageError
from ...indexer.base.text import one_line, plural
from ...review.history.database import HistoryError
from ...review.history.exporting import exported
from ...review.history.feedback import outcomes_of
from ...review.history.lookup import chosen_run, require_one_project
from ...review.history.records import Filter, Run
from ...review.history.store import History
from ...review.report import Outcome, Verdict
from ..app import App
from ..arguments.history_options import ListsByDefault, refresh_option, refreshed, run_filter
from ..arguments.options import format_option, limit_option, together
from ..output import SCHEMA_VERSION, print_error, print_json, print_lines, print_text
from ..text import history as history_text
from ..text.learning import outcome_lines, print_stats

EXAMPLES = """\b
Examples:
  revgraph history                          the last 50 runs
  revgraph history acme/shop --since 30d    `revgraph history list --help` has every filter
  revgraph history acme/shop#7
  revgraph history --refresh --stats        what became of the published findings
  revgraph history show 42
  revgraph history prune --older-than 180d
  revgraph history export > runs.jsonl"""


@click.group(cls=ListsByDefault, epilog=EXAMPLES)
def history() -> None:
    """List, show, prune and export past runs. Without a subcommand, this lists them."""


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


_filter_options = together(
    click.argument("name", metavar="[REPO|PR]", required=False),
    click.option(
        "--outcome",
        "outcomes",
        type=_choice(*get_args(Outcome), "interrupted", "running"),
        multiple=True,
        help="Only runs with this outcome. Can be repeated.",
    ),
    click.option(
        "--verdict", type=_choice(*get_args(Verdict)), help="Only runs with this verdict."
    ),
    click.option("--model", metavar="TEXT", help="Only runs whose model's name contains TEXT."),
    click.option(
        "--source", metavar="NAME", help="Only runs started from there: command, ci, app and so on."
    ),
    click.option("--grep", "text", help="Only runs with TEXT in a title, or in a finding's path."),
    click.option(
        "--published/--unpublished",
        default=None,
        help="Only runs that were posted, or only those that were not.",
    ),
    click.option(
        "--since", metavar="WHEN", help="Only newer runs: an age such as 12h, 30d or 8w, or a date."
    ),
)
_until_option = click.option("--until", metavar="WHEN", help="Only older runs: an age or a date.")


@history.command("list", epilog="Example: revgraph history acme/shop --outcome failed --since 7d")
@_filter_options
@_until_option
@click.option("--stats", is_flag=True, help="Show what became of the published findings instead.")
@refresh_option
@limit_option()
@format_option()
@click.pass_obj
def list_runs(
    app: App, stats: bool, refresh: bool, limit: int | None, output: str, **filters: Any
) -> None:
    """List runs, the newest first."""
    where = run_filter(**filters)
    with History() as store, refreshed(app, store, where, refresh):
        if stats:
            print_stats(store, where, limit, output)
        else:
            _print_runs(store, where, limit, output)


def _print_runs(store: History, where: Filter, limit: int | None, output: str) -> None:
    runs, total = store.runs(where, limit), store.count(where)
    outcomes = outcomes_of(store, where) if where.pull else []
    if output == "json":
        print_json({"total": total, "runs": runs, **({"outcomes": outcomes} if where.pull else {})})
    elif not runs:
        empty = "No run yet. `revgraph review` makes one."
        print_text(empty if where == Filter() else "No run matches.")
    else:
        print_lines(history_text.table(runs))
        if total > len(runs):
            print_text((f"{len(runs):,} of {total:,} runs; --limit lists more.", "dim"))
        print_lines(outcome_lines(outcomes))


@history.command(epilog="Example: revgraph history show 42")
@click.argument("name", metavar="ID|PR")
@format_option("markdown", "sarif")
def show(name: str, output: str) -> None:
    """Show a run: its findings, context, tool calls, the lines that were read, and tokens."""
    from ...review.triage.state import Triage
    from ..text.review import print_review, show_review
    from ..text.triage import decided

    with History() as store:
        run = store.run(chosen_run(store, name))
        if output == "json":
            print_json(_record(store, run))
        elif output != "text":
            show_review(store.review(run.id), output, trail=True)
        elif run.verdict is None:
            reason = ([f"  {one_line(line)}"] for line in run.reason.splitlines())
            print_lines([*history_text.heading(run), *reason])
        else:
            triage = Triage(store, run.id)
            print_lines([*history_text.heading(run), []])
            print_review(triage.review, True, triage.labels)
            print_lines([*history_text.reads(triage.review), *decided(triage)])


@history.command(epilog="Example: revgraph history prune --older-than 180d")
@_filter_options
@click.option(
    "--older-than", "until", metavar="WHEN", required=True, help="An age such as 180d, or a date."
)
@click.option("--dry-run", is_flag=True, help="Count the runs, and delete nothing.")
@click.option("--yes", "-y", is_flag=True, help="Delete without asking.")
@format_option()
def prune(dry_run: bool, yes: bool, output: str, **filters: Any) -> None:
    """Delete old runs for good, with their findings and decisions."""
    if (filters["name"] or "").isdecimal():
        raise UsageError("`prune` takes a repository or a pull request, not the id of a run.")
    where = run_filter(**filters)
    with History() as store:
        require_one_project(store, where)
        count = store.count(where)
        if count and not dry_run:
            if not yes:
                click.confirm(f"Delete {plural(count, 'run')} for good?", abort=True, err=True)
            count = store.prune(where)
    if output == "json":
        print_json({"runs": count, "deleted": not dry_run})
    else:
        print_text(f"{'Would delete' if dry_run else 'Deleted'} {plural(count, 'run')}.")


@history.command(epilog="Example: revgraph history export --since 2025-01-01 > runs.jsonl")
@_filter_options
@_until_option
def export(**filters: Any) -> None:
    """Print whole runs as JSON Lines, the newest first. Each line is the JSON of `show`."""
    where, errors = run_filter(**filters), list[HistoryError]()
    with History() as store:
        sys.stdout.writelines(exported(store, where, SCHEMA_VERSION, errors.append))
    for error in errors:
        print_error(str(error))
    click.get_current_context().exit(1 if errors else 0)


def _record(store: History, run: Run) -> dict[str, object]:
    return {
        "run": run,
        "review": store.stored_review(run.id),
        "numbers": store.numbers(run.id),
        "decisions": store.decisions(run.id),
    }
