"""How a tool is declared: a function from a scope and its arguments to a page."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .arguments import ToolParameter, number
from .ledger import Read
from .listing import ListingRow, ResultListing, plain
from .page import PageLine, ResultPage
from .view import View

if TYPE_CHECKING:
    from ...graph.impact.model import MergeTarget
    from ...indexer.git.diff import FileDiff

_QUOTE_WIDTH = 240

OFFSET = number("Results to skip.")


def limit(default: int) -> ToolParameter:
    return number(f"Most results to list (default {default}).", default, low=1, high=500)


class Scope(NamedTuple):
    """What one call may look at."""

    view: View  # the repository and side that the call chose
    head: View
    base: View | None
    diffs: "Sequence[FileDiff]"
    related: Callable[[str], View]
    merge_target: "MergeTarget | None" = None

    def page(self, listing: ResultListing, offset: int, count: int) -> ResultPage:
        """`count` of the listing's top rows, from `offset` on, each with the rows below it."""
        lines = self._lines(listing.rows, offset, offset + count)
        notes = list(listing.notes)
        if offset >= listing.total > 0:
            notes.insert(0, f"offset={offset} is past the end.")
        return ResultPage(
            plain(listing.title),
            lines,
            notes,
            lambda at: (
                f"{listing.total - at:,} more. Use offset={at}."
                if at < listing.total
                else "Cut here. Ask about one of these rows to see what lies below it."
            ),
            after=offset + count if listing.total > offset + count else None,
            width=_QUOTE_WIDTH,
        )

    def _lines(self, rows: Sequence[ListingRow], start: int, stop: int) -> Iterator[PageLine]:
        at = -1
        for row in rows:
            if row.depth == 0:
                at += 1
            if start <= at < stop:
                yield self._line(row, at)

    def _line(self, row: ListingRow, at: int) -> PageLine:
        """The code is taken from the file itself, so that the ledger holds just what was sent."""
        label = "  " * row.depth + plain(row.label)
        if row.place and row.code:
            repo, path, line = row.place
            view = self.view if repo == self.view.repo else self.related(repo)
            if 0 < line <= len(lines := view.lines(path) or ()):
                shown = Read(repo, view.side, path, line, line)
                return PageLine(f"{label}: ", lines[line - 1].strip(), (shown,), at)
        return PageLine(label, resume=at)


class ToolDefinition(NamedTuple):
    name: str
    description: str
    parameters: dict[str, ToolParameter]
    run: Callable[..., ResultPage]
    on_change: bool  # whether it is about the whole change, and so takes no `side` or `repo`


def tool(
    description: str, /, on_change: bool = False, **parameters: ToolParameter
) -> Callable[[Callable[..., ResultPage]], ToolDefinition]:
    return lambda run: ToolDefinition(run.__name__, description, parameters, run, on_change)
