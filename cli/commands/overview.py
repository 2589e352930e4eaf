import click

from ...agent.tools import orientation_listing
from ..app import App
from ..arguments.options import format_option, repo_options
from ..arguments.paths import folder_in
from ..text.listings import show


@click.command(epilog="Example: revgraph overview shop/billing")
@click.argument("folder", default="")
@repo_options
@format_option()
@click.pass_obj
def overview(app: App, folder: str, repo: str | None, ref: str | None, output: str) -> None:
    """Show what a code base is made of, and where to start reading.

    It lists the parts and how they depend on each other, the entry points, the central types and
    the tests. With FOLDER, it does the same one level down.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.overview(folder_in(graph, folder))
    show(answer, orientation_listing.overview(answer), output)
