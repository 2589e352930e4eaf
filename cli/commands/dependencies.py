import click

from ...agent.tools import listing
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import edge_options, format_option, repo_options
from ..arguments.paths import file_in, symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph dependencies Cart.total --depth 2")
@click.argument("subject", metavar="SYMBOL|PATH", shell_complete=complete_symbol)
@edge_options
@repo_options
@format_option()
@click.pass_obj
def dependencies(
    app: App,
    subject: str,
    depth: int,
    possible: bool,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """List what SYMBOL calls, refers to and inherits from, or what the file at PATH imports."""
    with app.graph(repo, ref) as graph:
        query = symbol_in(graph, file_in(graph, subject))
        answer = graph.dependencies(query, depth=depth, limit=limit)
    show(answer, listing.dependencies(answer, possible, "--possible"), output)
