"""revgraph rules"""

import json
import textwrap
from collections.abc import Iterator, Sequence

import click

from ...agent.tools.view import tidy
from ...indexer.base.text import one_line, plural
from ...review.preview import Rulebook, rulebook
from ..app import App
from ..options import format_option, repo_options
from ..output import Part, print_json, print_lines


@click.command(epilog="Example: revgraph rules api/orders.py")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@repo_options
@format_option()
@click.pass_obj
def rules(app: App, paths: tuple[str, ...], repo: str | None, ref: str | None, output: str) -> None:
    """Show each setting, lens, rule and guide that is in force, and where it comes from.

    With PATH, from the repository's root, only the rules and guides that hold for that file.
    """
    with app.progress() as listener:
        book = rulebook(repo, ref, [tidy(path) for path in paths], app.config, listener)
    if output == "json":
        print_json(book)
    else:
        print_lines(_lines(book))


def _lines(book: Rulebook) -> Iterator[Sequence[Part]]:
    yield [("Settings", "bold"), f" for {one_line(book.repo)}"]
    for each in book.settings:
        value = json.dumps(each.value, ensure_ascii=False)
        style = "dim" if each.source == "default" else "cyan"
        yield [f"  {each.key:<26} {value:<12}  ", (one_line(each.source), style)]
    yield from ([], [("Risks", "bold")])
    for name, risk in book.risks.items():
        effect = ", ".join(filter(None, [risk.lens, "strong" * risk.strong]))
        yield [f"  {one_line(name):<20} {effect}  ", (one_line(" ".join(risk.paths)), "dim")]
    yield from ([], [("Lenses", "bold")])
    for lens in book.lenses:
        about = one_line(lens.head.description or _start(lens.text))
        yield [f"  {one_line(lens.name):<20} {about}  ", (one_line(lens.origin), "dim")]
    yield from (
        [],
        [("Rules", "bold"), "" if book.rules else "  none; `revgraph init` starts them"],
    )
    for rule in book.rules:
        where = f" for {', '.join(rule.paths)}" if rule.paths else ""
        yield [
            "  ",
            (one_line(rule.name), "bold"),
            one_line(where),
            "  ",
            (one_line(rule.origin), "cyan"),
        ]
        yield from ([f"    {line}".rstrip()] for line in rule.text.split("\n"))
    yield from ([], [("Guides", "bold"), "" if book.guides else "  none"])
    for guide in book.guides:
        about = plural(len(guide.text), "character") + f", for {guide.folder}" * bool(guide.folder)
        yield ["  ", (one_line(guide.name), "cyan"), "  ", (one_line(about), "dim")]
    yield from ([("Not read: ", "yellow"), " ".join(line.split())] for line in book.unread)


def _start(text: str) -> str:
    return textwrap.shorten(text, 60, placeholder="…")
