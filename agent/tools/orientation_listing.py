"""The answers of `search`, `overview` and `unused` as rows, for the terminal and for models."""

from collections.abc import Iterator
from itertools import groupby

from ...graph.answers import Search, SearchResult
from ...indexer.base.text import one_line, plural, some_of
from .listing import ListingRow, ResultListing, RowLocation, notes_of, symbol_row

_ROUTES_SHOWN = 4


def search(answer: Search) -> ResultListing:
    """The ranked definitions stand together, and what uses them follows."""
    rows = [row for result in answer.results for row in _result_rows(result, answer.repo)]
    if connections := [row for result in answer.results for row in _connection_rows(result)]:
        rows += [ListingRow((("How they connect", "bold"),)), *connections]
    shown = len(list(groupby(result.path for result in answer.results)))
    count = f"The best {shown:,} of {plural(answer.total, 'file')}"
    if shown == answer.total:
        count = plural(shown, "file") if shown else "Nothing found"
    title = ((f"{count} for ", ""), (one_line(answer.query), "bold"))
    return ResultListing(title, rows, sum(not row.depth for row in rows), notes_of(answer))


def _result_rows(result: SearchResult, repo: str) -> Iterator[ListingRow]:
    if result.symbol:
        yield symbol_row(result.symbol, repo)
    else:
        yield ListingRow(((one_line(result.path), "cyan"),))
    for each in result.lines:
        place = RowLocation(repo, result.path, each.line)
        yield ListingRow(((str(each.line), "green"),), each.text, place, depth=1)


def _connection_rows(result: SearchResult) -> Iterator[ListingRow]:
    callers = [
        f"{use.symbol} at {use.path}:{use.line}".removeprefix(" at ") for use in result.callers
    ]
    said = {
        "serves": some_of(result.routes, _ROUTES_SHOWN),
        "is used by": ", ".join(callers) + (" and more" if callers and result.more_callers else ""),
        "is tested in": ", ".join(result.tests),
    }
    for verb, names in said.items():
        if result.symbol and names:
            name = (one_line(result.symbol.symbol), "bold")
            yield ListingRow((name, (f" {verb} ", "dim"), (one_line(names), "")), depth=1)
