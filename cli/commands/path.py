from collections.abc import Iterator

import click
from msgspec.structs import replace

from ...agent.tools import listing
from ...agent.tools.listing import ListingRow, ResultListing
from ...graph.answers import CallPath, CallPaths
from ...indexer.base.text import one_line, plural
from ..app import App
from ..arguments.completion import complete_symbol
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import symbol_in
from ..text.listings import show


@click.command(epilog="Example: revgraph path checkout shop/tax.py:rate")
@click.argument("start", metavar="FROM", shell_complete=complete_symbol)
@click.argument("goal", metavar="TO", shell_complete=complete_symbol)
@limit_option(3)
@repo_options
@format_option()
@click.pass_obj
def path(
    app: App,
    start: str,
    goal: str,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """Show the shortest chains of calls and other uses that lead from FROM to TO.

    A type stands for itself and its members. A call of a base method leads to its overrides too.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.call_paths(symbol_in(graph, start), symbol_in(graph, goal), limit)
    show(answer, _listing(answer), output)


def _listing(answer: CallPaths) -> ResultListing:
    if answer.routes:
        count = f"{plural(answer.total, 'chain')} of {plural(len(answer.routes[0].hops), 'step')}"
    else:
        count = "no chain found" if answer.complete else "the search was cut short"
    ends = f"{one_line(answer.start.symbol)} → {one_line(answer.goal.symbol)}"
    rows = [row for route in answer.routes for row in _rows(route, answer.repo)]
    title = ((ends, "bold"), (f": {count}", ""))
    return ResultListing(title, rows, answer.total, listing.notes_of(answer), tree=True)


def _rows(route: CallPath, home: str) -> Iterator[ListingRow]:
    yield ListingRow(listing.symbol_label(route.start, home))
    for hop in route.hops:
        lead = ((f"→ {one_line(hop.symbol.symbol)}", "bold"), (" at ", "dim"))
        if hop.use:
            [row] = listing.use_rows([replace(hop.use, symbol="")], home, depth=1)
        else:
            place = listing.RowLocation(hop.symbol.repo, hop.symbol.path, hop.symbol.line)
            label = (*listing.place_label(place, home), (" (defined inside)", "dim"))
            row = ListingRow(label, hop.symbol.text, depth=1)
        yield row._replace(label=(*lead, *row.label))
