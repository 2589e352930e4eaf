"""`revgraph index`."""

from typing import TYPE_CHECKING

import click

from ...indexer.base.text import plural
from ...indexer.pool import warm_up
from ..app import App
from ..arguments.options import format_option
from ..output import print_error, print_json, print_text

if TYPE_CHECKING:
    from ...graph.indexing import Indexed


@click.command(epilog="Example: revgraph index . 'acme/*' https://example.com/acme/billing.git")
@click.argument("repos", metavar="[REPO]...", nargs=-1)
@click.option(
    "--ref",
    metavar="REF",
    help="A branch, tag or commit.  [default: a clone's working tree, or the default branch]",
)
@format_option()
@click.pass_obj
def index(app: App, repos: tuple[str, ...], ref: str | None, output: str) -> None:
    """Parse every source file of each REPO, or of the clone you are in.

    REPO is owner/repo, a git URL or a path. 'acme/*' means all of an owner's repositories, except
    forks and archived ones. Without REPO, the repositories in your `workspace` setting are indexed
    too, unless you are in a clone that is not one of them.

    An index is optional. It makes queries and reviews faster, and does not change their answers.
    """
    warm_up()  # A worker loads while the rest of this process does.
    from ...graph.indexing import index_all
    from ...review.workspace import to_index
    from ..text.status import revision_title

    specs, unlisted = to_index(repos, ref, app.config)
    with app.progress() as listener:
        report = index_all(specs, ref, app.config, listener)
    report.failed += unlisted
    if output == "json":
        print_json(report)
    else:
        for indexed in report.indexed:
            print_text(
                *revision_title(indexed.repo, indexed.commit, indexed.uncommitted),
                ": ",
                _work(indexed),
            )
    for failure in report.failed:
        several = len(specs) + len(unlisted) > 1
        print_error(f"{failure.repo}: {failure.error}" if several else failure.error)
    if report.failed:
        raise click.exceptions.Exit(1)


def _work(indexed: "Indexed") -> str:
    if not indexed.files:
        return "no source files to index"
    files = plural(indexed.files, "file")
    if not indexed.extracted:
        return f"{files}, already indexed"
    return f"{files}; parsed {plural(indexed.extracted, 'new blob')} in {indexed.seconds:.1f} s"
