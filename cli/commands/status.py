"""`revgraph status`."""

import click

from ...graph import status as report
from ..app import App
from ..arguments.options import format_option, limit_option, repo_options
from ..output import print_json, print_lines
from ..text.status import status_lines


@click.command(epilog="Example: revgraph status --repo acme/shop --ref v2.0")
@repo_options
@limit_option(10)
@format_option()
@click.pass_obj
def status(app: App, repo: str | None, ref: str | None, limit: int | None, output: str) -> None:
    """Show how much of a commit is indexed, its links, and which files were left out and why.

    With --format json, every such file is listed, whatever the limit.
    """
    with app.graph(repo, ref) as graph:
        answer = report.status(graph)
    if output == "json":
        print_json(answer)
    else:
        print_lines(status_lines(answer, limit))
