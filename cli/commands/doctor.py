"""revgraph doctor"""

import click

from ..app import App
from ..arguments.options import format_option
from ..output import print_json, print_lines

COLOURS = {"ok": "green", "unused": "dim", "problem": "bold red"}


@click.command(epilog="Exits with 1 if something that you have set up does not work.")
@format_option()
@click.pass_obj
def doctor(app: App, output: str) -> None:
    """Check git, grammars, folders, forge tokens and providers, and say how to fix any problem.

    No model is asked anything, so this costs nothing.
    """
    from ...review.setup.doctor import checkup

    checks = list(checkup(lambda: app.config))
    if output == "json":
        print_json({"checks": checks})
    else:
        width = max(len(check.name) for check in checks) + 2
        print_lines(
            ((c.state.ljust(9), COLOURS[c.state]), (c.name.ljust(width), "bold"), c.detail)
            for c in checks
        )
    if any(check.state == "problem" for check in checks):
        click.get_current_context().exit(1)
