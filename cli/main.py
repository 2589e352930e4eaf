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

EVERYDAY, GRAPH, UPKEEP = GROUPS = ("Everyday", "More about the graph", "Set-up and upkeep")

# name -> (module under cli/commands/, help group, one-line help). The module's command has the
# same name. Help lists them in this order.
COMMANDS = {
    "review": ("review", EVERYDAY, "Review a branch, uncommitted edits or a pull request."),
    "triage": ("triage", EVERYDAY, "Decide on each finding of a review, then post or report."),
    "fix": ("fix", EVERYDAY, "Apply a review's checked suggestions to the working tree."),
    "history": ("history", EVERYDAY, "List, show, prune and export past reviews."),
    "publish": ("publish", EVERYDAY, "Post a saved review on its pull request."),
    "reply": ("reply", EVERYDAY, "Answer the questions in revgraph's threads."),
    "misses": ("misses", EVERYDAY, "List what reviews did not report, and why."),
    "lessons": ("lessons", EVERYDAY, "List, try and accept what the history teaches."),
    "impact": ("impact", EVERYDAY, "Show what a change touches and breaks, without a model."),
    "callers": ("callers", EVERYDAY, "List the places that call or use a symbol."),
    "dependencies": ("dependencies", EVERYDAY, "List what a symbol uses, or a file imports."),
    "find": ("find", EVERYDAY, "Find definitions by name."),
    "explore": ("explore", EVERYDAY, "Search and walk the graph in the terminal."),
    "index": ("index", EVERYDAY, "Index repositories ahead of time."),
    "watch": ("watch", EVERYDAY, "Keep indexes warm, and review pushes and requests."),
    "enqueue": ("enqueue", EVERYDAY, "Ask the watch to review a pull request."),
    "outline": ("outline", GRAPH, "List the definitions in a file."),
    "routes": ("routes", GRAPH, "List the entry points, with their handlers."),
    "implementations": ("implementations", GRAPH, "List the subtypes or overrides of a symbol."),
    "tests": ("tests", GRAPH, "List the tests that reach a symbol."),
    "similar": ("similar", GRAPH, "List the functions that resemble one."),
    "path": ("path", GRAPH, "Show how one symbol reaches another."),
    "map": ("map", GRAPH, "Draw the packages and their dependencies as an HTML page."),
    "grep": ("grep", GRAPH, "Search the text of any commit."),
    "export": ("export", GRAPH, "Print the graph as a table, JSON, DOT or Mermaid."),
    "mcp": ("mcp", GRAPH, "Serve the graph to a coding agent."),
    "setup": ("setup", UPKEEP, "Set up a token, a model and repositories, step by step."),
    "status": ("status", UPKEEP, "Show what is indexed, and what was left out."),
    "cache": ("cache", UPKEEP, "List or clear the mirrors and graphs."),
    "init": ("init", UPKEEP, "Write a commented config and a place for rules."),
    "rules": ("rules", UPKEEP, "Show the settings, lenses and rules in force."),
    "prompt": ("prompt", UPKEEP, "Print what a review would send to the model."),
    "eval": ("eval", UPKEEP, "Measure a reviewer on changes with known defects."),
    "worker": ("worker", UPKEEP, "Review for a watch on another machine."),
    "completion": ("completion", UPKEEP, "Print the script that makes Tab complete."),
    "ci": ("ci", UPKEEP, "Review for the event of a GitHub or Gitea Actions job."),
    "doctor": ("doctor", UPKEEP, "Check the set-up, and say how to mend it."),
}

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
            module = import_module(f".commands.{COMMANDS[cmd_name][0]}", __package__)
            return getattr(module, cmd_name.replace("-", "_"))
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from ..indexer.base.spelling import nearest

        hint = "".join(f" Did you mean {near!r}?" for near in nearest(cmd_name, COMMANDS, 1))
        return ctx.fail(f"No such command {cmd_name!r}.{hint}")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        """From the table, where click would import every command."""
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        items = [CompletionItem(name, help=COMMANDS[name][2]) for name in names]
        return items + click.Command.shell_complete(self, ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for group in GROUPS:
            with formatter.section(group):
                formatter.write_dl(
                    [
                        (name.ljust(width), row[2])
                        for name, row in COMMANDS.items()
                        if row[1] == group
                    ]
                )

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
    help="Read this file in place of your config.yml.",
)
@click.version_option(package_name="revgraph", message="revgraph %(version)s")
@click.pass_context
def root(ctx: click.Context, config_file: Path | None) -> None:
    """A code graph of any git commit, and an AI reviewer whose reading is checked against it.

    With no command, in a terminal, it opens the app.
    """
    ctx.obj = App(config_file)
    if ctx.invoked_subcommand:
        return
    if not (is_terminal(sys.stdout) and sys.stdin.isatty()):
        click.echo(ctx.get_help())
        return
    from .tui.app import run_app

    ctx.exit(run_app(config_file))
