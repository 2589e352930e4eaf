from importlib.metadata import version

import click

from ...agent.mcp.server import ToolServer
from ...agent.mcp.stdio import serve_stdio
from ...agent.tools.live import BranchChange, LiveTools
from ...indexer.base.events import ignore
from ...indexer.git.repository import Repository
from ...review.watch.settings import WatchSettings
from ..app import App
from ..arguments.options import repo_option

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
    help="The base that the tools get_diff and impact compare with.  [default: the default branch]",
)
@click.pass_obj
def mcp(app: App, repo: str | None, base: str | None) -> None:
    """Serve the read-only tools to a coding agent, over MCP on standard input and output.

    Each call sees the working tree as it is at that moment. With `watch.repos` in your config, the
    agent can also ask the watch for reviews.
    """

    def change(repository: Repository) -> BranchChange:
        from ...review.change import ReviewRequest, resolve_change

        resolved = resolve_change(repository, ReviewRequest(base=base), ignore)
        lines = [f"Change: {resolved.change.span}", *resolved.notes, *resolved.problems]
        base_revision, head = resolved.change.revisions()
        return BranchChange(base_revision, head, "\n".join(lines), resolved.merge_target)

    tools, acting = LiveTools(repo, app.config, change), ()
    if app.config.section(WatchSettings).watch.repos:
        from ...review.watch.tools import WithQueue

        tools, acting = WithQueue(tools, app.config), WithQueue.ACTING
    serve_stdio(ToolServer(tools, version("revgraph"), INSTRUCTIONS, acting))
