import click

from ...agent.tools import impact_listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph tests Cart.total --depth 5")
@click.argument("symbol", shell_complete=complete_symbol)
@click.option(
    "--depth",
    type=click.IntRange(1, 10),
    default=3,
    metavar="N",
    help="Follow callers this many steps.  [default: 3]",
)
@limit_option()
@repo_options
@format_option()
@click.pass_obj
def tests(
    app: App,
    symbol: str,
    depth: int,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """List the test files that reach SYMBOL, directly or through its callers."""
    with app.graph(repo, ref) as graph:
        answer = graph.tests(symbol_in(graph, symbol), depth=depth, limit=limit)
    show(answer, impact_listing.tests(answer, depth), output)
