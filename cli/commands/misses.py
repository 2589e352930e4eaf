"""`revgraph misses`, with `list`, `replay` and `export`."""

import sys

import click

from ...indexer.base.errors import UserError
from ...indexer.base.json_text import to_json
from ...review.history.records import Filter
from ...review.history.store import History
from ...review.learning import misses as missed
from ..app import App
from ..arguments.history_options import ListsByDefault, refresh_option, refreshed, run_filter
from ..arguments.options import format_option, limit_option, model_options, together
from ..output import print_json, print_lines, print_text
from ..text.learning import end_with_evaluation, miss_lines

EXAMPLES = """\b
Examples:
  revgraph misses --refresh
  revgraph misses acme/shop --since 30d
  revgraph misses replay --judge claude/sonnet     would today's config find them?
  revgraph misses export > cases.jsonl             for `revgraph eval`"""

_NONE = "No miss is known. `revgraph misses --refresh` reads the reviewed pull requests."


@click.group(cls=ListsByDefault, epilog=EXAMPLES)
def misses() -> None:
    """List the defects that a review did not report, and why it missed each.

    Without a subcommand, this lists them.
    """


_choice_options = together(
    click.argument("name", metavar="[REPO|PR]", required=False),
    click.option(
        "--since", metavar="WHEN", help="Only newer misses: an age such as 30d, or a date."
    ),
    click.option(
        "--only", "ids", metavar="ID", multiple=True, help="Only this miss. Can be repeated."
    ),
)


@misses.command("list", epilog="Example: revgraph misses acme/shop#7 --refresh")
@_choice_options
@refresh_option
@limit_option()
@format_option()
@click.pass_obj
def list_misses(
    app: App,
    name: str | None,
    since: str | None,
    ids: tuple[str, ...],
    refresh: bool,
    limit: int | None,
    output: str,
) -> None:
    """List misses, the newest first."""
    where = run_filter(name, since, None)
    with History() as history, refreshed(app, history, where, refresh):
        found = missed.misses(history, where, ids)
        if output == "json":
            print_json({"total": len(found), "misses": found[:limit]})
        elif not found:
            print_text("No miss is known." if refresh else _NONE)
        else:
            print_lines([line for each in found[:limit] for line in ([], *miss_lines(each))][1:])
            if limit and len(found) > limit:
                print_text((f"{limit:,} of {len(found):,} misses; --limit lists more.", "dim"))


@misses.command(epilog="Example: revgraph misses replay acme/shop --judge claude/sonnet")
@_choice_options
@model_options
@click.option(
    "--judge", metavar="M", help="The model that decides whether a finding matches a miss."
)
@format_option("markdown")
@click.pass_obj
def replay(
    app: App,
    name: str | None,
    since: str | None,
    ids: tuple[str, ...],
    judge: str | None,
    output: str,
    **model: str | None,
) -> None:
    """Review the misses' commits again with today's config, and count the misses found."""
    from ...agent.providers.choose import with_model_flags
    from ...review.learning.trials import replay_misses

    found = _require_misses(run_filter(name, since, None), ids)
    with app.progress() as listener:
        result = replay_misses(found, with_model_flags(app.config, **model), judge, listener)
    end_with_evaluation(result, bool(judge), output)


@misses.command(epilog="Example: revgraph misses export acme/shop > cases.jsonl")
@_choice_options
def export(name: str | None, since: str | None, ids: tuple[str, ...]) -> None:
    """Print the misses as cases for `revgraph eval`, one for each reviewed commit."""
    for case in missed.as_cases(_require_misses(run_filter(name, since, None), ids)):
        sys.stdout.write(to_json(case) + "\n")


def _require_misses(where: Filter, ids: tuple[str, ...]) -> list[missed.Miss]:
    with History() as history:
        if found := missed.misses(history, where, ids):
            return found
    raise UserError(_NONE)
