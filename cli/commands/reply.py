"""revgraph reply"""

import click

from ...indexer.base.text import one_line
from ..app import App
from ..arguments.options import format_option, model_options, repo_option
from ..output import print_json, print_lines, print_text

EXAMPLES = """\b
Example: revgraph reply acme/shop#7 --dry-run

Exits with 1 if a question could not be answered."""

_STYLES = {"posted": "green", "failed": "red", "capped": "yellow"}


@click.command(epilog=EXAMPLES)
@click.argument("pull", metavar="PR")
@repo_option
@model_options
@click.option("--dry-run", is_flag=True, help="Show the answers, and post nothing.")
@format_option()
@click.pass_obj
def reply(
    app: App, pull: str, repo: str | None, dry_run: bool, output: str, **model: str | None
) -> None:
    """Answer what people with write access have asked in revgraph's threads on PR."""
    from ...agent.providers.choose import with_model_flags
    from ...review.change import ReviewRequest
    from ...review.learning import replies
    from ...review.reporting import wording

    config = with_model_flags(app.config, **model)
    with app.progress() as listener:
        request = ReviewRequest(pull=pull, repo=repo)
        done = replies.reply(request, config, listener, dry_run).report
    if output == "json":
        print_json(done)
    elif not done.replies:
        print_text("No question is waiting.")
    else:
        for each in done.replies:
            label = (f"F{each.number}  " if each.number else "", "bold")
            status = (each.status, _STYLES.get(each.status, ""))
            print_text(label, status, (f"  {one_line(each.asker)} {one_line(each.url)}", "dim"))
            print_lines([f"    {line}".rstrip()] for line in each.text.splitlines())
        if done.usage.passes:
            print_text(("Tokens", "bold"), "  ", wording.tokens(done.usage))
    click.get_current_context().exit(int(any(each.status == "failed" for each in done.replies)))
