"""Print the answer to a query: as a tree in a terminal, and one row to a line in a pipe."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from ...agent.tools.listing import ListingRow, ResultListing
from ...graph.answers import Answer
from ...indexer.base.text import shortened
from ...indexer.git.repository import Repository, Revision
from ..output import Part, is_terminal, print_json, print_lines


def show(answer: Answer, listing: ResultListing, output: str) -> None:
    if output == "json":
        print_json(answer)
        return
    version = answer.commit[:10] + (" with uncommitted edits" if answer.uncommitted else "")
    listed = sum(not row.depth for row in listing.rows)
    notes = list(listing.notes)
    if listed < listing.total:
        notes.insert(0, f"{listed:,} of {listing.total:,} listed. --limit 0 lists all.")
    notes.append(f"{answer.repo} {version.strip()}")
    if is_terminal(sys.stdout):
        rows = _tree(listing.rows) if listing.tree else _table(listing.rows)
    else:
        rows = map(flat, listing.rows)
    print_lines([listing.title, *rows, (), *([(note, "dim")] for note in notes)])


def provenance(repository: Repository, revision: Revision) -> dict[str, Any]:
    """The keys that every answer starts with, for JSON that is not an Answer."""
    return {"repo": repository.name, "commit": revision.commit, "uncommitted": revision.uncommitted}


def flat(row: ListingRow) -> list[Part]:
    return ["  " * row.depth, *row.label, f": {row.code.strip()}" if row.code else ""]


def _table(rows: Sequence[ListingRow]) -> Iterator[list[Part]]:
    widths = [2 * row.depth + sum(len(text) for text, _ in row.label) for row in rows]
    column, room = min(max(widths, default=0), 48) + 2, _columns()
    for row, width in zip(rows, widths, strict=True):
        gap = max(column - width, 2)
        code = _fitted(row.code, room - width - gap)
        yield ["  " * row.depth, *row.label, " " * gap, (code, "dim")]


def _tree(rows: Sequence[ListingRow]) -> Iterator[list[Part]]:
    # Whether a sibling follows each row, found from the bottom up.
    followed, depths = [], set[int]()
    for row in reversed(rows):
        followed.append(row.depth in depths)
        depths = {depth for depth in depths if depth < row.depth} | {row.depth}
    guides: list[str] = []
    room = _columns()
    for row, more in zip(rows, reversed(followed), strict=True):
        del guides[row.depth :]
        yield [("".join(guides) + ("├─ " if more else "└─ "), "dim"), *row.label]
        guides.append("│  " if more else "   ")
        if row.code:
            margin = "".join(guides) + "  "
            yield [(margin, "dim"), _fitted(row.code, room - len(margin))]


def _columns() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def _fitted(code: str, room: int) -> str:
    return shortened(code.strip().replace("\t", " "), max(room, 20))
