import click

from ...agent.tools import listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph implementations Storage.save")
@click.argument("symbol", shell_complete=complete_symbol)
@limit_option()
@repo_options
@format_option()
@click.pass_obj
def implementations(
    app: App, symbol: str, limit: int | None, repo: str | None, ref: str | None, output: str
) -> None:
    """List the subtypes of a class or interface, or the overrides of a method."""
    with app.graph(repo, ref) as graph:
        answer = graph.implementations(symbol_in(graph, symbol), limit=limit)
    show(answer, listing.implementations(answer), output)
