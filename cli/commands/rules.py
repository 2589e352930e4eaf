"""revgraph rules"""

import click

from ...agent.tools.view import tidy
from ...indexer.base.text import one_line
from ...review.preview import rulebook
from ..app import App
from ..arguments.options import format_option, repo_options
from ..output import print_json, print_lines
from ..text.rules import rule_lines, setting_lines


@click.command(epilog="Example: revgraph rules api/orders.py")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@repo_options
@format_option()
@click.pass_obj
def rules(app: App, paths: tuple[str, ...], repo: str | None, ref: str | None, output: str) -> None:
    """Show the settings, lenses, rules and guides that apply, and where each comes from.

    Give a PATH, from the repository's root, to see only the rules and guides for that file.
    """
    with app.progress() as listener:
        book = rulebook(repo, ref, [tidy(path) for path in paths], app.config, listener)
    if output == "json":
        print_json(book)
    else:
        title = [("Settings", "bold"), f" for {one_line(book.repo)}"]
        print_lines([title, *setting_lines(book.settings), [], *rule_lines(book)])
