"""revgraph enqueue"""

import click

from ..app import App
from ..arguments.options import format_option
from ..output import print_error, print_json, print_text


@click.command(
    epilog="Exits with 1 if it is refused, or if --wait brings no review or a partial one."
)
@click.argument("pull", metavar="PR")
@click.option("--no-publish", is_flag=True, help="Do not post it, even with `publish: true`.")
@click.option(
    "--wait",
    type=click.IntRange(1, 86400),
    metavar="SECONDS",
    help="Wait this long for the review, and print it.",
)
@format_option()
@click.pass_obj
def enqueue(app: App, pull: str, no_publish: bool, wait: int | None, output: str) -> None:
    """Ask the watch to review PR (owner/repo#7, a URL, or 7 in a clone)."""
    from ...review.queue.records import JobRequest
    from ...review.watch.enqueue import enqueue as enqueue_review
    from ..text.review import show_review

    def tell(sentence: str) -> None:
        if output == "text":
            print_text(sentence, err=bool(wait))

    request = JobRequest(url=pull, source="enqueue", publish=not no_publish)
    result = enqueue_review(app.config, request, wait, tell)
    if output == "json":
        print_json(result.document())
    else:
        if result.review and result.awaited:
            show_review(result.review, "text", False, result.awaited.run)
        if result.problem:
            print_error(result.problem)
    raise click.exceptions.Exit(result.exit_code)
