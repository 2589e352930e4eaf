import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

import click
from msgspec.structs import asdict

from ...graph.answers import CallEdge
from ...graph.drawing.diagram import dot, mermaid
from ...graph.drawing.file_graph import build_file_graph
from ...graph.opening import open_graph
from ...graph.parallel import call_edges
from ...indexer.base.errors import UsageError
from ...indexer.base.text import one_line
from ..app import App
from ..arguments.options import repo_options
from ..output import print_json, print_page, use_utf8
from ..text.listings import provenance

_ROWS_A_CHUNK = 4096


EXAMPLES = """\b
Examples:
  revgraph export > calls.tsv
  revgraph export --format dot | dot -Tsvg > packages.svg
  revgraph export --format mermaid --under src/shop --depth 2
"""


@click.command(epilog=EXAMPLES)
@click.option(
    "--format",
    "output",
    type=click.Choice(["calls", "json", "dot", "mermaid"], case_sensitive=False),
    default="calls",
    show_default=True,
    help="What to print.",
)
@click.option(
    "--under",
    metavar="FOLDER",
    help="Draw the contents of this folder.  [default: the one with nearly all of the code]",
)
@click.option(
    "--depth",
    type=click.IntRange(min=1),
    metavar="N",
    help="Draw N levels of folders.  [default: 1]",
)
@repo_options
@click.pass_obj
def export(
    app: App, output: str, under: str | None, depth: int | None, repo: str | None, ref: str | None
) -> None:
    """Print the graph for another program.

    `calls` is a tab-separated table of every exact and inferred call. Its columns are path, line,
    name, def_path, def_line and confidence. A tab, newline or backslash in a cell is escaped with
    a backslash. `json` has the calls too, and also the files, their dependencies and the symbols.
    `dot` and `mermaid` draw the dependencies between folders.
    """
    if output in ("calls", "json") and (under is not None or depth):
        raise UsageError("--under and --depth choose what to draw. Add --format dot or mermaid.")
    # Nothing is printed until all is known: half a table would pass for a whole one.
    with app.progress() as listener, open_graph(repo, ref, app.config, listener) as graph:
        table = list(_table(call_edges(graph))) if output == "calls" else []
        calls = list(map(asdict, call_edges(graph))) if output == "json" else []
        files = None if output == "calls" else build_file_graph(graph, listener)
    if files is None:
        use_utf8()
        sys.stdout.writelines(table)
    elif output == "json":
        print_json(provenance(graph.repository, graph.revision) | asdict(files) | {"calls": calls})
    else:
        from ...graph.drawing.folders import diagram

        print_page((dot if output == "dot" else mermaid)(diagram(files, under, depth or 1)))


def _table(edges: Iterable[CallEdge]) -> Iterator[str]:
    cell = cache(lambda text: one_line(text.replace("\\", "\\\\")))
    rows = (
        f"{cell(e.path)}\t{e.line}\t{cell(e.name)}\t{cell(e.def_path)}\t{e.def_line}\t{e.confidence}\n"
        for e in edges
    )
    yield "\t".join(CallEdge.__struct_fields__) + "\n"
    while chunk := "".join(islice(rows, _ROWS_A_CHUNK)):
        yield chunk
