"""revgraph review"""

from typing import Any

import click

from ...review.findings import Severity
from ...review.settings import ReviewSettings
from ..app import App
from ..arguments.options import fail_on_option, format_option
from ..arguments.review_options import chosen, review_options

EXAMPLES = """\b
Examples:
  revgraph review                          this branch, with uncommitted edits
  revgraph review --commit HEAD            the last commit
  revgraph review --staged --base HEAD     what the next commit would hold
  revgraph review acme/shop#7 --provider ollama --model qwen3-coder
  revgraph review acme/shop#7 --publish
  revgraph review --lens security --lens tests --format sarif
  revgraph review --provider none --fail-on P1

Exits with 1 if the review is partial or failed, and with 3 on findings at or above --fail-on.
"""


@click.command(epilog=EXAMPLES)
@review_options
@click.option(
    "--verify/--no-verify",
    default=None,
    help="Have a model check each finding again.  [default: on]",
)
@click.option(
    "--verifier", metavar="M", help="The model that checks the findings.  [default: the reviewer]"
)
@click.option(
    "--min-confidence",
    type=click.IntRange(0, 100),
    metavar="N",
    help="Findings below this confidence do not count.  [default: 60]",
)
@fail_on_option
@click.option(
    "--publish/--no-publish",
    default=None,
    help="Post the review on the pull request.  [default: the `publish` setting]",
)
@click.option("--dry-run", is_flag=True, help="Show what --publish would post.")
@click.option(
    "--force",
    is_flag=True,
    help="When publishing, review a commit even if it has a review already.",
)
@click.option("--trail", is_flag=True, help="Also print the dropped findings and every tool call.")
@format_option("markdown", "sarif")
@click.pass_obj
def review(
    app: App,
    verify: bool | None,
    verifier: str | None,
    min_confidence: int | None,
    fail_on: Severity | None,
    publish: bool | None,
    dry_run: bool,
    force: bool,
    trail: bool,
    output: str,
    **options: Any,
) -> None:
    """Review a change, or the pull request PR (owner/repo#7, a URL, or 7 in a clone).

    The review is printed. It is posted only with --publish or the `publish` setting. Without a
    model, only the graph checks run. Give PR with --head SHA to review an earlier commit of it.
    """
    from ...review.run import RunOptions, publishes, run
    from ..prompts.provider_offer import offer_provider
    from ..text.review import show_review

    request, config = chosen(app.config, options)
    if publish and dry_run:
        raise click.UsageError("--publish posts, and --dry-run does not. Give only one.")
    flags = {"verify": verify, "verifier": verifier, "min_confidence": min_confidence}
    config = config.with_flags({f"review.{key}": value for key, value in flags.items()})
    if not config.section(ReviewSettings).review.models:
        config = offer_provider(config, app.config_file)
    if publish is None and not dry_run:
        publish = publishes(request, config)
    # A replay is never published, so --dry-run has nothing to show for it.
    posting = "yes" if publish else "no"
    if dry_run and not (request.pull and request.head):
        posting = "dry run"
    with app.progress() as listener:
        result = run(request, config, listener, RunOptions(publish=posting, force=force))
    show_review(result.review, output, trail, result.id, publication=result.publication)
    if posting != "no":
        from ..text.publishing import print_delivery

        print_delivery(result, output)
    click.get_current_context().exit(result.review.exit_code(fail_on))
