import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}

EXAMPLES = """\b
Add the line for your shell to its start-up file:
  eval "$(revgraph completion bash)"
  eval "$(revgraph completion zsh)"      after compinit
  revgraph completion fish | source
"""


@click.command(epilog=EXAMPLES)
@click.argument("shell", type=click.Choice(list(SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, options and symbols."""
    script = SHELLS[shell](context.find_root().command, {}, "revgraph", "_REVGRAPH_COMPLETE")
    click.echo(script.source())
