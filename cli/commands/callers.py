import click

from ...agent.tools import listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import edge_options, format_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph callers shop/tax.py:rate --depth 2")
@click.argument("symbol", shell_complete=complete_symbol)
@edge_options
@repo_options
@format_option()
@click.pass_obj
def callers(
    app: App,
    symbol: str,
    depth: int,
    possible: bool,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """List the places that call or use SYMBOL.

    SYMBOL is name, Class.method, path:name or path:line. Calls are listed first, then other uses.
    Last come mentions: places where the name occurs in templates, configuration or strings.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.callers(symbol_in(graph, symbol), depth=depth, limit=limit)
    show(answer, listing.callers(answer, possible, "--possible"), output)
