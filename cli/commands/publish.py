"""revgraph publish"""

import click

from ..app import App
from ..arguments.options import format_option
from ..output import print_json


@click.command(epilog="Example: revgraph review acme/shop#7 --dry-run, then revgraph publish 42")
@click.argument("name", metavar="ID|PR")
@click.option(
    "--force",
    is_flag=True,
    help="Post even if the pull request has new commits, or this commit has another review.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be posted.")
@format_option()
@click.pass_obj
def publish(app: App, name: str, force: bool, dry_run: bool, output: str) -> None:
    """Post run ID of the history, or the last review of PR. No model is called."""
    from ...review.history.lookup import chosen_run
    from ...review.history.store import History
    from ...review.publish.runs import publish_run
    from ..text.publishing import print_publication

    with History() as store:
        run = chosen_run(store, name)
    with app.progress() as listener:
        publication = publish_run(
            run, force=force, dry_run=dry_run, listener=listener, config=app.config
        )
    if output == "json":
        print_json(publication)
    else:
        print_publication(publication, err=False)
