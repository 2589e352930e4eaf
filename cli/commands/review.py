"""revgraph review"""

import sys

import click

from ...review.change import Request
from ...review.findings import Severity
from ..app import App
from ..options import format_option, repo_option
from ..output import print_json

EXAMPLES = """\b
Examples:
  revgraph review                          this branch, with uncommitted edits
  revgraph review --commit HEAD            the last commit
  revgraph review --staged --base HEAD     what the next commit would hold
  revgraph review acme/shop#7 --provider ollama --model qwen3-coder
  revgraph review --provider none --fail-on P1

Exits with 1 if the review is partial or failed, and with 3 on findings at or above --fail-on.
"""


@click.command(epilog=EXAMPLES)
@click.argument("pull", metavar="[PR]", required=False)
@repo_option
@click.option(
    "--base", metavar="REV", help="Review what was added since REV.  [default: the default branch]"
)
@click.option("--head", metavar="REV", help="Review up to REV.  [default: the working tree]")
@click.option("--staged", is_flag=True, help="Review up to the staged files.")
@click.option("--commit", metavar="REV", help="Review one commit against its first parent.")
@click.option("--title", default="", help="What the change is meant to do.")
@click.option("--provider", metavar="P", help="Who serves the model; `none` for the graph alone.")
@click.option("--model", metavar="M", help="A model's name, or an alias from your config.")
@click.option("--base-url", metavar="URL", help="The provider's address.")
@click.option("--verify/--no-verify", default=None, help="Recheck each finding.  [default: on]")
@click.option("--tools", type=click.Choice(["none", "files", "graph"]))
@click.option(
    "--fail-on",
    type=click.Choice(["P0", "P1", "P2"], case_sensitive=False),
    metavar="P0|P1|P2",
    help="Exit with 3 on a finding this severe, or more.",
)
@format_option("markdown")
@click.pass_obj
def review(
    app: App,
    pull: str | None,
    repo: str | None,
    base: str | None,
    head: str | None,
    staged: bool,
    commit: str | None,
    title: str,
    provider: str | None,
    model: str | None,
    base_url: str | None,
    verify: bool | None,
    tools: str | None,
    fail_on: Severity | None,
    output: str,
) -> None:
    """Review a change, or the GitHub pull request PR (owner/repo#7, a URL, or 7 in a clone).

    The review is printed, not posted. With no model it is graph-only.
    """
    from ...agent.providers.choose import with_model_flags
    from ...review.markdown import to_markdown
    from ...review.pipeline import run_review
    from ..provider_offer import offer_provider
    from ..review_text import print_review

    request = Request(
        pull=pull, repo=repo, base=base, head=head, commit=commit, staged=staged, title=title
    )
    config = offer_provider(
        with_model_flags(app.config, provider, model, base_url), app.config_file
    )
    with app.progress() as listener:
        result = run_review(
            request, config.with_flags({"review.verify": verify, "review.tools": tools}), listener
        )
    if output == "json":
        print_json(result)
    elif output == "markdown":
        sys.stdout.write(to_markdown(result))
    else:
        print_review(result)
    click.get_current_context().exit(result.exit_code(fail_on))
