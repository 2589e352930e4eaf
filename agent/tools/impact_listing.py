"""An impact, the tests of a symbol and its lookalikes as rows, for the terminal and for models."""

from collections.abc import Iterator, Sequence

from ...graph.answers import PossibleTest, Similar, TestFile, Tests
from ...graph.impact.model import Impact
from ...graph.impact.summary import by_cause, by_risk, explained, uses_outside
from ...indexer.base.text import one_line, plural
from .listing import (
    ListingRow,
    ResultListing,
    RowLocation,
    Span,
    notes_of,
    place_label,
    symbol_label,
    symbol_row,
    use_rows,
)

_STYLES = {
    "added": "green",
    "removed": "red",
    "signature": "yellow",
    "body": "blue",
    "annotation": "dim",
}
_USES_SHOWN = 3
_MANY_UNCONFIRMED = 24  # beyond this, each reason gets two examples


def tests(answer: Tests, depth: int) -> ResultListing:
    count = plural(answer.total, "test file") if answer.total else "no test found"
    if not answer.total and answer.notes:
        count = "no test through resolved uses"
    said = f": {count} within {plural(depth, 'step')}"
    notes = notes_of(answer)
    if answer.may_load_total:
        said += f", and {answer.may_load_total:,}{' more' if answer.total else ''} that may load it"
    elif answer.may_load_total is None:
        notes.append(
            "Other tests may load it. In a repository of this size, only "
            "`revgraph impact --format tests` works that out, for a change."
        )
    elif answer.total:
        notes.append("No other test loads or runs it.")
    elif not answer.notes:
        said = ": no test loads or runs it"
    rows = list(_test_rows(answer.tests, answer.repo, _USES_SHOWN))
    if len(answer.tests) == answer.total:
        rows += _possible_test_rows(answer.may_load, answer.repo)
    title = (*symbol_label(answer.target, answer.repo), (said, ""))
    return ResultListing(title, rows, answer.total + (answer.may_load_total or 0), notes, tree=True)


def similar(answer: Similar) -> ResultListing:
    count = plural(answer.total, "similar function") if answer.total else "nothing similar found"
    rows = []
    for each in answer.similar:
        row = symbol_row(each.symbol, answer.repo, with_end=False)
        parts = f" (structure {each.structure}, callees {each.callees}, names {each.names})"
        label = ((f"{each.score}% ", "yellow"), *row.label, (parts, "dim"))
        rows.append(row._replace(label=label))
    title = (*symbol_label(answer.target, answer.repo), (f": {count}", ""))
    return ResultListing(title, rows, answer.total, notes_of(answer), tree=True)


def sections(impact: Impact, home: str) -> list[ResultListing]:
    """The sections that have rows. `home` is the repository whose name is left out of places."""
    is_cut = not impact.complete
    found = [
        _section("Breaks", _breakage_rows(impact, home)),
        _unconfirmed(impact, home),
        _section("Not analysed", _unanalysed_rows(impact)),
        _section("Changed symbols", _changed_rows(impact, home)),
        _section("Dependents", _dependent_rows(impact, home), is_cut),
        _section("Test files that reach the change", _test_rows(impact.tests, home, 0), is_cut),
        _section("Test files that may load it", _possible_test_rows(impact.may_load or (), home)),
        _section(
            "No test is seen to reach",
            (symbol_row(s, home)._replace(code="") for s in impact.untested),
        ),
        _section("Left without a use", _left_unused_rows(impact, home)),
        _section("New import cycles", _cycle_rows(impact)),
        _section("Near-copies", _copy_rows(impact, home)),
        _section("Usually changed too", _companion_rows(impact)),
    ]
    return [section for section in found if section.rows]


def _section(title: str, rows: Iterator[ListingRow], is_cut: bool = False) -> ResultListing:
    listed = list(rows)
    total = sum(not row.depth for row in listed)
    least = "at least " if is_cut else ""
    return ResultListing(((title, "bold"), (f" ({least}{total:,})", "dim")), listed, total)


def _breakage_rows(impact: Impact, home: str) -> Iterator[ListingRow]:
    for each in impact.breakages:
        before = [(" (before)", "dim")] if each.side == "old" else []
        place = place_label(RowLocation(home, each.path, each.line), home)
        yield ListingRow(((one_line(each.title) + " ", "red"), *place, *before))
        yield from use_rows(each.uses[: 2 * _USES_SHOWN], home, 1)
        if (more := len(each.uses) - 2 * _USES_SHOWN) > 0:
            yield ListingRow(((f"and {plural(more, 'more use')}", "dim"),), depth=1)


def _unconfirmed(impact: Impact, home: str) -> ResultListing:
    rows: list[ListingRow] = []
    causes = by_cause(impact.unconfirmed)
    shown = 2 * _USES_SHOWN if len(impact.unconfirmed) <= _MANY_UNCONFIRMED else 2
    for (symbol, reason), uses in causes.items():
        rows.append(ListingRow(((one_line(explained(symbol, reason)), "yellow"),)))
        for use in uses[:shown]:
            place = RowLocation(use.repo, use.path, use.line)
            rows.append(ListingRow(place_label(place, home), use.text, place, 1))
        if (more := len(uses) - shown) > 0:
            rows.append(ListingRow(((f"and {more:,} more", "dim"),), depth=1))
    count = (f" ({plural(len(impact.unconfirmed), 'use')} that may be broken)", "dim")
    return ResultListing((("Unconfirmed", "bold"), count), rows, len(causes))


def _unanalysed_rows(impact: Impact) -> Iterator[ListingRow]:
    for each in impact.unanalysed:
        yield ListingRow(((one_line(each.path), "cyan"), (f" ({one_line(each.reason)})", "dim")))


def _changed_rows(impact: Impact, home: str) -> Iterator[ListingRow]:
    for each in by_risk(impact.symbols):
        label = [(f"{each.change:<9} ", _STYLES[each.change]), *symbol_label(each.symbol, home)]
        if uses := uses_outside(each):
            label.append((f", {uses}", ""))
        yield ListingRow(tuple(label))


def _dependent_rows(impact: Impact, home: str) -> Iterator[ListingRow]:
    for each in impact.dependents:
        row = next(use_rows([each.use], home))
        steps = f", {each.distance} steps away" if each.distance > 1 else ""
        how: Span = (f" uses {one_line(each.through.symbol)}{steps}", "dim")
        yield row._replace(label=(*row.label, how))


def _test_rows(files: Sequence[TestFile], home: str, uses: int) -> Iterator[ListingRow]:
    for each in files:
        how = {0: "changed", 1: "directly"}.get(each.distance, f"{each.distance} steps away")
        yield ListingRow(
            (*place_label(RowLocation(each.repo, each.path, 0), home), (f" ({how})", "dim"))
        )
        yield from use_rows(each.uses[:uses], home, 1)


def _possible_test_rows(files: Sequence[PossibleTest], home: str) -> Iterator[ListingRow]:
    for each in files:
        why = f" (may load it: {one_line(each.reason)})"
        yield ListingRow((*place_label(RowLocation(home, each.path, 0), home), (why, "dim")))


def _left_unused_rows(impact: Impact, home: str) -> Iterator[ListingRow]:
    for each in impact.left_unused:
        yield ListingRow(
            (*symbol_label(each.symbol, home), (f". {each.reason}".rstrip(". "), "dim"))
        )


def _cycle_rows(impact: Impact) -> Iterator[ListingRow]:
    for each in impact.cycles:
        first, *rest = map(one_line, each.paths)
        yield ListingRow(
            ((first, "cyan"), (f":{each.line}", "green"), (" → ".join(["", *rest, first]), ""))
        )


def _copy_rows(impact: Impact, home: str) -> Iterator[ListingRow]:
    for each in impact.copies:
        like = (f" is {each.score}% like ", "yellow")
        yield ListingRow(
            (*symbol_label(each.symbol, home), like, *symbol_label(each.original, home))
        )


def _companion_rows(impact: Impact) -> Iterator[ListingRow]:
    for each in impact.companions:
        why = f" in {each.together} of {each.commits} commits to {one_line(each.changes_with)}"
        yield ListingRow(((one_line(each.path), "cyan"), (why, "dim")))


def first_rows(section: ResultListing, limit: int | None) -> list[ListingRow]:
    """That many of its top rows with those below them, and a count of the rest."""
    tops = [at for at, row in enumerate(section.rows) if not row.depth]
    if limit is None or len(tops) <= limit:
        return list(section.rows)
    return [*section.rows[: tops[limit]], ListingRow(((f"and {len(tops) - limit:,} more", "dim"),))]
