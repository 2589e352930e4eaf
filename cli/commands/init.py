"""revgraph init"""

import click

from ...indexer.base.text import one_line
from ...review.setup.starter import write_starter
from ..arguments.options import format_option
from ..output import print_json, print_lines
from ..settings import sections


@click.command(epilog="Example: revgraph init --user")
@click.option("--user", is_flag=True, help="Write your own files, not this repository's.")
@format_option()
def init(user: bool, output: str) -> None:
    """Write a commented config.yml, a rules.md and a schema for editors into .revgraph/.

    A config.yml or rules.md that is already there is kept.
    """
    files = write_starter(sections, user)
    if output == "json":
        print_json({"files": files})
    else:
        print_lines([(f"{file.state:<10}", "dim"), (one_line(file.path), "cyan")] for file in files)
