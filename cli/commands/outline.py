import click

from ...agent.tools import listing
from ..app import App
from ..arguments.options import format_option, repo_options
from ..arguments.paths import file_in, folder_in
from ..text.listings import show


@click.command(epilog="Example: revgraph outline shop/cart.py --ref v2.0")
@click.argument("path")
@repo_options
@format_option()
@click.pass_obj
def outline(app: App, path: str, repo: str | None, ref: str | None, output: str) -> None:
    """List the definitions in the file at PATH, with their lines.

    For a folder, list its files with their main definitions.
    """
    with app.graph(repo, ref) as graph:
        file = file_in(graph, path)
        answer = graph.outline(file if file in graph.snapshot else folder_in(graph, path))
    show(answer, listing.outline(answer), output)
