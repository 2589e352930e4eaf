"""revgraph prompt"""

from typing import Any

import click

from ...review.preview import preview
from ..app import App
from ..arguments.options import format_option
from ..arguments.review_options import chosen, review_options
from ..output import print_json, print_lines
from ..text.rules import prompt_lines


@click.command(epilog="Example: revgraph prompt acme/shop#7 --lens security")
@review_options
@format_option()
@click.pass_obj
def prompt(app: App, output: str, **options: Any) -> None:
    """Print what each pass of a review would be sent first, and its size. No model is asked.

    Choose the change and the model with the same options as for `revgraph review`.
    """
    request, config = chosen(app.config, options)
    with app.progress() as listener:
        result = preview(request, config, listener)
    if output == "json":
        print_json(result)
    else:
        print_lines(prompt_lines(result))
    click.get_current_context().exit(1 if result.problems else 0)
