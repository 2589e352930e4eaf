"""revgraph ci"""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr

import click

from ...indexer.base.errors import UserError
from ...review.findings import Severity
from ..app import App
from ..arguments.options import fail_on_option
from ..output import print_error, print_text


@click.command(epilog="Example: revgraph ci --config-from .github/revgraph.yml --allow ada,grace")
@click.option(
    "--config-from",
    metavar="PATH",
    default="",
    help="Read this file from the default branch instead of your config.yml.",
)
@click.option("--pull", metavar="N", default="", help="The pull request, if the event names none.")
@click.option(
    "--allow",
    metavar="LOGINS",
    default="",
    help="Who may ask for a review, besides those with write access.",
)
@click.option(
    "--allow-external",
    is_flag=True,
    help="Under pull_request_target, review the pull requests of outsiders too.",
)
@fail_on_option
@click.pass_obj
def ci(
    app: App,
    config_from: str,
    pull: str,
    allow: str,
    allow_external: bool,
    fail_on: Severity | None,
) -> None:
    """Review the pull request of a CI job of GitHub, GitLab or Gitea, and post the review.

    It also writes the job's summary.
    """
    from ...review.ci.entry import CiOptions, run_job
    from ...review.forge.registry import ci_runner
    from ..text.review import print_review

    options = CiOptions(config_from, pull, allow.replace(",", " ").split(), allow_external, fail_on)
    runner = ci_runner()
    with _as_plain_log() if runner.obeys_its_log else nullcontext():
        try:
            with app.progress() as listener:
                review, message, exit_code = run_job(runner, options, app.config, listener)
        except UserError as error:
            print_error(str(error))
            exit_code = error.exit_code
        else:
            if review:
                print_review(review)
            print_text(message)
    click.get_current_context().exit(exit_code)


@contextmanager
def _as_plain_log() -> Iterator[None]:
    """Turn off workflow commands such as `::error::`, which the reviewed code may contain.

    Everything goes to one stream, as two could reach the runner out of order.
    """
    key = secrets.token_hex(16)
    print(f"::stop-commands::{key}", flush=True)
    try:
        with redirect_stderr(sys.stdout):
            yield
    finally:
        print(f"::{key}::", flush=True)
