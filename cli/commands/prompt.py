"""revgraph prompt"""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from ...indexer.base.text import one_line, plural
from ...review import wording
from ...review.preview import Preview, preview
from ..app import App
from ..options import format_option
from ..output import Part, print_json, print_lines
from ..review_options import chosen, review_options

_CHARACTERS_A_TOKEN = 4


@click.command(epilog="Example: revgraph prompt acme/shop#7 --lens security")
@review_options
@format_option()
@click.pass_obj
def prompt(app: App, output: str, **options: Any) -> None:
    """Print what each pass of a review would be sent first, and its size. No model is asked.

    It takes the change and the model as `revgraph review` does.
    """
    request, config = chosen(app.config, options)
    with app.progress() as listener:
        result = preview(request, config, listener)
    if output == "json":
        print_json(result)
    else:
        print_lines(_lines(result))
    click.get_current_context().exit(1 if result.problems else 0)


def _lines(result: Preview) -> Iterator[Sequence[Part]]:
    for each in result.passes:
        for part, text in (("system", each.system), ("request", each.prompt)):
            yield from ([(f"──── {one_line(each.plan.name)}: {part}", "bold cyan")], [text], [])
    if result.size:
        yield [
            ("Plan", "bold"),
            f"  size {result.size}, {plural(len(result.passes), 'pass', 'passes')}",
        ]
    for each in result.passes:
        tokens = each.characters // _CHARACTERS_A_TOKEN
        size = f"{each.characters:,} characters with {plural(len(each.tools), 'tool')}"
        yield [
            f"  {one_line(wording.planned(each.plan))}  ",
            (f"{size}, about {tokens:,} tokens", "dim"),
        ]
    remarks = (*result.reasons, *wording.unread(result.context), *result.notes)
    yield from ([f"  {' '.join(remark.split())}"] for remark in remarks)
    yield from ([("  ! ", "yellow"), " ".join(problem.split())] for problem in result.problems)
