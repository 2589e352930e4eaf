"""revgraph setup"""

import sys

import click

from ...indexer.base.errors import UsageError
from ...review.settings import ReviewSettings
from ..app import App
from ..output import is_terminal


@click.command(epilog="Without a terminal: revgraph init --user, then revgraph doctor.")
@click.pass_obj
def setup(app: App) -> None:
    """Set up a forge token, a model, a language and repositories, step by step.

    Each step can be skipped. A change to your config is shown first, and written when you agree.
    """
    if not (is_terminal(sys.stdout) and sys.stdin.isatty()):
        raise UsageError(
            "The set-up needs a terminal. Without one, run `revgraph init --user`, edit that "
            "file, and check it with `revgraph doctor`."
        )
    from ..i18n import language_of, set_language
    from ..tui.setup.screen import SetupApp

    set_language(language_of(app.config.section(ReviewSettings).review.language))
    wizard = SetupApp(app.config_file)
    wizard.run()
    sys.exit(wizard.return_code)
