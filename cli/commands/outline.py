import click

from ...agent.tools import listing
from ..app import App
from ..arguments.options import format_option, repo_options
from ..arguments.paths import file_in
from ..text.listings import show


@click.command(epilog="Example: revgraph outline shop/cart.py --ref v2.0")
@click.argument("path")
@repo_options
@format_option()
@click.pass_obj
def outline(app: App, path: str, repo: str | None, ref: str | None, output: str) -> None:
    """List the definitions in the file at PATH, with their lines."""
    with app.graph(repo, ref) as graph:
        answer = graph.outline(file_in(graph, path))
    show(answer, listing.outline(answer), output)
