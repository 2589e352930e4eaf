"""What `history`, `misses` and `lessons` share: choosing runs, and --refresh."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from msgspec.structs import replace

from ...indexer.base.text import plural
from ...review.history.lookup import moment, scope
from ...review.history.records import Filter
from ...review.history.store import History
from ..app import App
from ..output import print_error, print_text

refresh_option = click.option(
    "--refresh", is_flag=True, help="First fetch the latest state of the reviewed pull requests."
)


class ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*self.commands, *ctx.help_option_names):
            is_id = first.isdecimal() and "show" in self.commands
            args = ["show" if is_id else "list", *args]
        return super().parse_args(ctx, args)


def run_filter(name: str | None, since: str | None, until: str | None, **rest: Any) -> Filter:
    named = Filter() if name is None else scope(name)
    start, end = (None if text is None else moment(text) for text in (since, until))
    return replace(named, since=start, until=end, **rest)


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
