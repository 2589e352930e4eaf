"""`revgraph status`."""

from collections.abc import Iterator, Sequence

import click
from rich.filesize import decimal

from ...graph import indexing
from ...indexer.base.text import plural
from ..app import App
from ..options import format_option, limit_option, repo_options
from ..output import Part, print_json, print_lines
from .index import revision_title


@click.command(epilog="Example: revgraph status --repo acme/shop --ref v2.0")
@repo_options
@limit_option(10)
@format_option()
@click.pass_obj
def status(app: App, repo: str | None, ref: str | None, limit: int | None, output: str) -> None:
    """Show how much of a commit is indexed, and which files were left out and why.

    JSON lists every such file, whatever the limit.
    """
    with app.progress() as listener:
        answer = indexing.status(repo, ref, app.config, listener)
    if output == "json":
        print_json(answer)
    else:
        print_lines(_lines(answer, limit))


def _lines(answer: indexing.Status, limit: int | None) -> Iterator[Sequence[Part]]:
    yield revision_title(answer.repo, answer.commit, answer.uncommitted)
    so_far = "" if answer.complete else " so far"
    rows = {
        "Indexed": f"fully, {plural(answer.files, 'source file')}"
        if answer.complete
        else f"{answer.indexed:,} of {plural(answer.files, 'source file')}; "
        "queries parse what they need, and `revgraph index` parses the rest",
        "Languages": ", ".join(f"{name} {count:,}" for name, count in answer.languages.items()),
        "Symbols": f"{answer.symbols:,}{so_far}",
        "Size": decimal(answer.graph_bytes),
        "Excluded": f"{plural(answer.excluded, 'file')}, by index.exclude" * bool(answer.excluded),
    }
    yield from ([(f"  {label:<11}", "dim"), text] for label, text in rows.items() if text)
    left_out = [(file.path, file.reason) for file in answer.left_out]
    partly = [
        (path, "a syntax error, or syntax newer than the grammar") for path in answer.partly_parsed
    ]
    for title, files in ("Left out", left_out), ("Partly parsed", partly):
        if files:
            yield []
            yield [(f"{title}{so_far}: {plural(len(files), 'file')}", "bold yellow")]
            yield from (["  ", (path, "cyan"), f"  {reason}"] for path, reason in files[:limit])
            if limit and len(files) > limit:
                yield [(f"  and {len(files) - limit:,} more; --limit 0 lists all", "dim")]
