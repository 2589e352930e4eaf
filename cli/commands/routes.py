import click

from ...agent.tools import listing
from ..app import App
from ..arguments.options import format_option, limit_option, repo_options
from ..text.listings import show


@click.command(epilog="Example: revgraph routes /orders")
@click.argument("pattern", default="")
@limit_option(0)
@repo_options
@format_option()
@click.pass_obj
def routes(
    app: App, pattern: str, limit: int | None, repo: str | None, ref: str | None, output: str
) -> None:
    """List the HTTP, RPC and GraphQL entry points, with their handlers.

    PATTERN is a part of a route, of its handler's name or of that file's path, and `*` in it stands
    for any text. A URL lists the route that it reaches.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.routes(pattern, limit)
    show(answer, listing.routes(answer), output)
