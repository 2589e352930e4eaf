import click

from ...agent.tools import orientation_listing
from ..app import App
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import folder_in
from ..text.listings import show


@click.command(epilog="Example: revgraph unused shop/billing")
@click.argument("folder", default="")
@click.option(
    "--possible",
    is_flag=True,
    help="List what is not certain instead: no code names it, but it may be in use.",
)
@limit_option(0)
@repo_options
@format_option()
@click.pass_obj
def unused(
    app: App,
    folder: str,
    possible: bool,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """List the definitions that nothing reaches, and those that only tests reach.

    Entry points, a library's public API, frameworks and mentions in text all count as uses. With
    FOLDER, only its definitions are listed, but uses count wherever they are.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.unused(folder_in(graph, folder), limit)
    show(answer, orientation_listing.unused(answer, possible, "--possible"), output)
