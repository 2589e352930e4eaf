import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

import click
from msgspec.structs import asdict

from ...graph.answers import CallEdge
from ...indexer.base.text import one_line
from ..app import App
from ..options import repo_options
from ..output import print_json
from ..show import provenance

_ROWS_A_CHUNK = 4096


@click.command(epilog="Example: revgraph export --format calls > calls.tsv")
@click.option(
    "--format",
    "output",
    type=click.Choice(["calls", "json"], case_sensitive=False),
    default="calls",
    show_default=True,
    help="calls is a table with tabs between its columns.",
)
@repo_options
@click.pass_obj
def export(app: App, output: str, repo: str | None, ref: str | None) -> None:
    """Print every exact and inferred call, with the definition that it reaches.

    The columns are path, line, name, def_path, def_line and confidence. In the table, a tab,
    newline or backslash in a path or name is written with a backslash.
    """
    # Nothing is printed until all is known: half a table would pass for a whole one.
    with app.graph(repo, ref) as graph:
        edges = graph.call_edges()
        result = list(map(asdict, edges) if output == "json" else _table(edges))
    if output == "json":
        print_json({**provenance(graph.repository, graph.revision), "calls": result})
    else:
        sys.stdout.writelines(map(str, result))


def _table(edges: Iterable[CallEdge]) -> Iterator[str]:
    cell = cache(lambda text: one_line(text.replace("\\", "\\\\")))
    rows = (
        f"{cell(e.path)}\t{e.line}\t{cell(e.name)}\t{cell(e.def_path)}\t{e.def_line}\t{e.confidence}\n"
        for e in edges
    )
    yield "\t".join(CallEdge.__struct_fields__) + "\n"
    while chunk := "".join(islice(rows, _ROWS_A_CHUNK)):
        yield chunk
