import click

from ...agent.tools import listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph find Cart.total --repo acme/shop")
@click.argument("symbol", shell_complete=complete_symbol)
@click.option("--source", is_flag=True, help="Print each definition in full.")
@limit_option()
@repo_options
@format_option()
@click.pass_obj
def find(
    app: App,
    symbol: str,
    source: bool,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """Find the definitions of SYMBOL.

    SYMBOL is name, Class.method, path:name or path:line. In a name, * stands for any text.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.find(symbol_in(graph, symbol), limit=limit, with_source=source)
    show(answer, listing.found(answer, symbol), output)
