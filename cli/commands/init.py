"""revgraph init"""

import click

from ...indexer.base.text import one_line
from ...review.setup.starter import write_starter
from ..arguments.options import format_option
from ..output import print_json, print_lines
from ..settings import sections


@click.command(epilog="Example: revgraph init --user")
@click.option("--user", is_flag=True, help="Create your personal files instead.")
@format_option()
def init(user: bool, output: str) -> None:
    """Create .revgraph/ with a commented config.yml and a rules.md.

    Files that exist are kept. With --user, they go in your own config folder, together with a
    schema that lets editors complete the settings.
    """
    files = write_starter(sections, user)
    if output == "json":
        print_json({"files": files})
    else:
        print_lines([(f"{file.state:<10}", "dim"), (one_line(file.path), "cyan")] for file in files)
