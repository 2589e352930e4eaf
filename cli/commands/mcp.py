from importlib.metadata import version

import click

from ...agent.mcp.server import Server
from ...agent.mcp.stdio import serve_stdio
from ...agent.tools.live import LiveTools
from ...indexer.base.events import ignore
from ...indexer.git.repository import Repository, Revision
from ..app import App
from ..options import repo_option

INSTRUCTIONS = (
    "A code graph of this repository, uncommitted edits included; there is no index to refresh. "
    "Prefer callers, dependencies and implementations to a text search when you need the uses of "
    "one symbol. After editing, impact shows what the branch breaks and which tests to run."
)


@click.command(epilog="Example: claude mcp add revgraph -- revgraph mcp")
@repo_option
@click.option(
    "--base",
    metavar="REV",
    help="What get_diff and impact compare with.  [default: the default branch]",
)
@click.pass_obj
def mcp(app: App, repo: str | None, base: str | None) -> None:
    """Serve the read-only tools to a coding agent, over MCP on standard input and output.

    Each call sees the working tree as it is at that moment.
    """

    def change(repository: Repository) -> tuple[Revision, Revision]:
        from ...review.change import Request, select

        return select(repository, Request(base=base), ignore).change.revisions()

    serve_stdio(Server(LiveTools(repo, app.config, change), version("revgraph"), INSTRUCTIONS))
