import click

from ...agent.tools import impact_listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph similar shop/tax.py:round_cents")
@click.argument("symbol", shell_complete=complete_symbol)
@limit_option(10)
@repo_options
@format_option()
@click.pass_obj
def similar(
    app: App, symbol: str, limit: int | None, repo: str | None, ref: str | None, output: str
) -> None:
    """List the functions that resemble SYMBOL, by structure, callees and names."""
    with app.graph(repo, ref) as graph:
        answer = graph.similar(symbol_in(graph, symbol), limit=limit)
    show(answer, impact_listing.similar(answer), output)
