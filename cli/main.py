"""The root command.

Invariant: only the module of the command that was asked for is imported, and no error that a user
can act on shows a traceback.
"""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ..indexer.base.errors import UserError
from .app import App
from .output import is_terminal, print_error

# The groups of --help, each with its commands and their summaries. A command is the function of
# that name in the module of that name under commands/. The first group holds at most eight.
GROUPS = {
    "Start here": {
        "review": "Review a branch, uncommitted edits or a pull request.",
        "impact": "Show what a change touches and breaks, without a model.",
        "overview": "Show what a code base is made of, and where to start.",
        "search": "Find the code that a task or question is about.",
        "find": "Find definitions by name.",
        "callers": "List the places that call or use a symbol.",
        "mcp": "Serve the graph to a coding agent.",
        "setup": "Set up a token, a model and repositories, step by step.",
    },
    "Explore the code": {
        "explore": "Search and walk the graph in the terminal.",
        "dependencies": "List what a symbol uses, or what a file imports.",
        "implementations": "List the subtypes or overrides of a symbol.",
        "tests": "List the tests that reach a symbol.",
        "path": "Show how one symbol reaches another.",
        "outline": "List the definitions in a file or folder.",
        "routes": "List the entry points, with their handlers.",
        "similar": "List the functions that resemble a given one.",
        "unused": "List the definitions that nothing reaches.",
        "grep": "Search the text of any commit.",
        "map": "Draw the packages and their dependencies as an HTML page.",
        "export": "Print the graph as a table, JSON, DOT or Mermaid.",
    },
    "Act on a review": {
        "triage": "Decide on each finding, then post or report the result.",
        "fix": "Apply a review's suggestions to the working tree.",
        "publish": "Post a saved review on its pull request.",
        "reply": "Answer the questions that people asked about findings.",
        "history": "List, show, prune and export past reviews.",
    },
    "Review automatically": {
        "ci": "Review from a CI job of GitHub, GitLab or Gitea.",
        "watch": "Review new pushes and requests as they come.",
        "enqueue": "Ask the watch to review a pull request.",
        "worker": "Run reviews for a watch on another machine.",
    },
    "Tune the reviewer": {
        "init": "Create a commented config and a file for rules.",
        "rules": "Show the settings, lenses and rules that apply.",
        "prompt": "Print what a review would send to the model.",
        "misses": "List the defects that reviews did not report.",
        "lessons": "List, try and accept lessons from past reviews.",
        "eval": "Measure a reviewer on changes with known defects.",
    },
    "Maintain": {
        "doctor": "Check the set-up, and say how to fix any problem.",
        "index": "Index repositories ahead of time.",
        "status": "Show what is indexed, and what was left out.",
        "cache": "List or clear the mirrors and graphs.",
        "completion": "Print the script for Tab completion in your shell.",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}

EXAMPLES = """\b
Examples:
  revgraph                            the app: reviews, repositories, queue and settings
  revgraph review                     this branch, with its uncommitted edits
  revgraph review acme/shop#7         a pull request
  revgraph callers Cart.total         in the clone you are in; no index is needed
  revgraph find parse --repo acme/shop --ref v2.0

`revgraph COMMAND --help` describes a command."""

INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports those signals


class RootGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return getattr(import_module(f".commands.{cmd_name}", __package__), cmd_name)
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from ..indexer.base.spelling import nearest

        hint = "".join(f" Did you mean {near!r}?" for near in nearest(cmd_name, COMMANDS, 1))
        return ctx.fail(f"No such command {cmd_name!r}.{hint}")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        """Complete from the table. Click's own method would import every command."""
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        items = [CompletionItem(name, help=COMMANDS[name]) for name in names]
        return items + click.Command.shell_complete(self, ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(EXAMPLES)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except UserError as error:
            print_error(str(error))
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _abandon_stdout()
            ctx.exit(PIPE_CLOSED)
        except OSError as error:  # a full disk, or a folder that may not be written
            place = f": {error.filename}" if error.filename else ""
            print_error(f"{error.strerror or error}{place}")
            _abandon_stdout()
            ctx.exit(1)


def _abandon_stdout() -> None:
    """Python flushes once more as it exits, and would report the same failure again."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    "revgraph",
    cls=RootGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read this file instead of your config.yml.",
)
@click.version_option(package_name="revgraph", message="revgraph %(version)s")
@click.pass_context
def root(ctx: click.Context, config_file: Path | None) -> None:
    """A code graph of any git commit, and an AI reviewer whose reading is checked against it.

    Run it without a command to open the full-screen app.
    """
    ctx.obj = App(config_file)
    if ctx.invoked_subcommand:
        return
    if not (is_terminal(sys.stdout) and sys.stdin.isatty()):
        click.echo(ctx.get_help())
        return
    from .tui.app import run_app

    ctx.exit(run_app(config_file))
