"""The tools that look beyond one edge: a change's impact, a symbol's tests, and its lookalikes."""

from collections.abc import Iterator

from ...graph.impact import analyse
from ...graph.impact.trial_merge import trial_merge
from . import impact_listing
from .arguments import number
from .catalogue import OFFSET, Scope, limit, tool
from .listing import ListingRow, ResultListing
from .page import ResultPage
from .symbols import SYMBOL, query_of


@tool(
    "What the change touches and who depends on it: uses that the graph shows to be broken, those "
    "that it cannot confirm either way, changed files that no check understands, the "
    "changed symbols, their dependents here and in linked repositories, the tests that reach them, "
    "new import cycles, near-copies, and files that usually change with these.",
    on_change=True,
    limit=number("Most rows in each section (default 15).", 15, low=1, high=200),
    offset=number("Skip this many sections, to get the next page."),
)
def impact(scope: Scope, limit: int, offset: int) -> ResultPage:
    assert scope.base
    found = analyse(scope.base.graph, scope.head.graph, scope.diffs)
    with trial_merge(scope.merge_target, scope.head.graph, found) as merge:
        found = merge.added_to(found)
    sections = impact_listing.sections(found, scope.head.repo)
    rows = [row for section in sections for row in _section_rows(section, limit)]
    title = "Impact of the change" if rows else "The change touches no symbol."
    notes = [*found.notes, *[f"{each.repo}: {each.note}" for each in found.linked if each.note]]
    return scope.page(
        ResultListing(((title, ""),), rows, len(sections), notes), offset, len(sections)
    )


def _section_rows(section: ResultListing, limit: int) -> Iterator[ListingRow]:
    yield ListingRow(section.title)
    yield from [
        row._replace(depth=row.depth + 1) for row in impact_listing.first_rows(section, limit)
    ]


@tool(
    "List the test files that reach a symbol, directly or through its callers, with the lines that "
    "lead there, and then those that may only load it. Use it to see what behaviour is pinned, or "
    "whether a change is tested at all.",
    symbol=SYMBOL,
    depth=number("How many steps to follow, 1 to 6 (default 3).", 3, low=1, high=6),
    limit=limit(15),
    offset=OFFSET,
)
def tests_for(scope: Scope, symbol: str, depth: int, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.tests(query_of(scope, symbol), depth=depth, limit=offset + limit)
    return scope.page(impact_listing.tests(answer, depth), offset, limit)


@tool(
    "List existing functions that resemble one, by structure, callees and names. Use it on a new "
    "function to find a helper that it repeats, or on a fixed one to find copies of the bug.",
    symbol=SYMBOL,
    limit=limit(8),
    offset=OFFSET,
)
def similar(scope: Scope, symbol: str, limit: int, offset: int) -> ResultPage:
    answer = scope.view.graph.similar(query_of(scope, symbol), limit=offset + limit)
    return scope.page(impact_listing.similar(answer), offset, limit)


TOOLS = (impact, tests_for, similar)
