import sys
from contextlib import ExitStack, closing

import click

from ...graph.browsing import Browser
from ...indexer.base.errors import UsageError
from ...indexer.git.repository import Repository
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import repo_options
from ..arguments.paths import symbol_in
from ..output import is_terminal


@click.command(epilog="Example: revgraph explore Cart.total")
@click.argument("symbol", required=False, shell_complete=complete_symbol)
@repo_options
@click.pass_obj
def explore(app: App, symbol: str | None, repo: str | None, ref: str | None) -> None:
    """Search for symbols, and walk their callers, dependencies and implementations.

    The source is shown beside them. Press ? for the keys.
    """
    if not (is_terminal(sys.stdout) and sys.stdin.isatty()):
        raise UsageError("The explorer needs a terminal. In a pipe, use find, callers or path.")
    from ..tui.explorer.screen import ExplorerApp

    with ExitStack() as opened:
        with app.progress() as listener:
            repository = opened.enter_context(Repository.open(repo, listener))
            browser = opened.enter_context(closing(Browser(repository, ref, app.config)))
            graph = browser.graph
            start = graph.find(symbol_in(graph, symbol), limit=500).symbols if symbol else None
        explorer = ExplorerApp(browser, start)
        explorer.run()
    sys.exit(explorer.return_code)
