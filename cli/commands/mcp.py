import os
from importlib.metadata import version
from pathlib import Path

import click

from ...agent.coding_agents.clients import CLIENTS
from ...agent.mcp.server import ToolServer
from ...agent.mcp.stdio import serve_stdio
from ...agent.tools.live import BranchChange, LiveTools
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import ignore
from ...indexer.git.repository import Repository
from ...review.watch.settings import WatchSettings
from ..app import App
from ..arguments.options import repo_option
from ..output import print_text

INSTRUCTIONS = (
    "A code graph of this repository, uncommitted edits included; there is no index to refresh. "
    "Prefer callers, dependencies and implementations to a text search when you need the uses of "
    "one symbol. After editing, impact shows what the branch breaks and which tests to run."
)

EXAMPLES = """\b
Examples:
  revgraph mcp --install claude --hook
  revgraph mcp --uninstall claude
"""
_CLIENT = click.Choice(list(CLIENTS), case_sensitive=False)


@click.command(epilog=EXAMPLES)
@repo_option
@click.option(
    "--base",
    metavar="REV",
    help="The base that the tools get_diff and impact compare with.  [default: the default branch]",
)
@click.option("--install", type=_CLIENT, help="Add the server to this agent's config, and exit.")
@click.option(
    "--hook",
    is_flag=True,
    help="With --install: tell the agent what it broke before it stops.",
)
@click.option("--uninstall", type=_CLIENT, help="Take the server and the hook out again.")
@click.pass_obj
def mcp(
    app: App,
    repo: str | None,
    base: str | None,
    install: str | None,
    hook: bool,
    uninstall: str | None,
) -> None:
    """Serve the read-only tools to a coding agent, over MCP on standard input and output.

    Each call sees the working tree as it is at that moment. With `watch.repos` in your config, the
    agent can also ask the watch for reviews.
    """
    if install and uninstall:
        raise UsageError("Give either --install or --uninstall.")
    if hook and not (install or uninstall):
        raise UsageError("--hook is part of the set-up. Add --install and the agent's name.")
    if install:
        _install(app, install, repo, base, hook)
    elif uninstall:
        _uninstall(uninstall, repo)
    else:
        _serve(app, repo, base)


def _install(app: App, name: str, repo: str | None, base: str | None, with_hook: bool) -> None:
    from ...agent.coding_agents.install import install

    client, clone = CLIENTS[name], _clone_to_set_up(name, repo)
    config = ["--config", os.path.abspath(app.config_file)] if app.config_file else []
    options = ["--base", base] if base else []
    hook = [*config, "impact", "--hook", name, *options] if with_hook else None
    if clone:
        options += ["--repo", "${workspaceFolder}"]
    elif repo:
        options += ["--repo", os.path.abspath(repo) if os.path.exists(repo) else repo]
    for what, path, changed in install(name, clone, [*config, "mcp", *options], hook):
        done = f"Added the {what} to " if changed else f"The {what} is already in "
        print_text(done, (str(path), "cyan"))
    print_text(client.next_step)
    if with_hook and client.hook_step:
        print_text(client.hook_step)
    print_text((f"To undo this, run `revgraph mcp --uninstall {name}`.", "dim"))


def _uninstall(name: str, repo: str | None) -> None:
    from ...agent.coding_agents.install import uninstall

    for what, path, changed in uninstall(name, _clone_to_set_up(name, repo)):
        done = f"Removed the {what} from " if changed else f"No {what} of revgraph is in "
        print_text(done, (str(path), "cyan"))


def _clone_to_set_up(name: str, repo: str | None) -> Path | None:
    client = CLIENTS[name]
    if not client.is_editor:
        return None
    with Repository.open(repo, ignore) as repository:
        if not repository.clone:
            raise UserError(f"{client.title} is set up for one clone. Run this in that clone.")
        return repository.clone


def _serve(app: App, repo: str | None, base: str | None) -> None:
    def change(repository: Repository) -> BranchChange:
        from ...review.change import ReviewRequest, resolve_change

        resolved = resolve_change(repository, ReviewRequest(base=base), ignore)
        lines = [f"Change: {resolved.change.span}", *resolved.notes, *resolved.problems]
        base_revision, head = resolved.change.revisions()
        return BranchChange(base_revision, head, "\n".join(lines), resolved.merge_target)

    tools, writing = LiveTools(repo, app.config, change), ()
    if app.config.section(WatchSettings).watch.repos:
        from ...review.watch.tools import WithQueue

        tools, writing = WithQueue(tools, app.config), WithQueue.WRITING_TOOLS
    serve_stdio(ToolServer(tools, version("revgraph"), INSTRUCTIONS, writing))
