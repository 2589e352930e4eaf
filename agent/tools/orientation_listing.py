"""The answers of `search`, `overview` and `unused` as rows, for the terminal and for models."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ...graph.answers import EntryPoint, Folder, Overview, Search, SearchResult, Unused
from ...indexer.base.text import one_line, plural, some_of
from .listing import (
    ListingRow,
    ResultListing,
    RowLocation,
    Span,
    line_row,
    notes_of,
    place_label,
    symbol_label,
    symbol_row,
)

_PARTS_SHOWN, _ROUTES_SHOWN, _ENTRY_POINTS_SHOWN = 14, 4, 3


def search(answer: Search) -> ResultListing:
    """The ranked definitions stand together, and what uses them follows."""
    rows = [row for result in answer.results for row in _result_rows(result, answer.repo)]
    if connections := [row for result in answer.results for row in _connection_rows(result)]:
        rows += [ListingRow((("How they connect", "bold"),)), *connections]
    if answer.test:
        rows.append(ListingRow((("A test with these words", "bold"),)))
        for each in answer.test.lines:
            place = RowLocation(answer.repo, answer.test.path, each.line)
            rows.append(line_row(place, each.text)._replace(depth=1))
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


def overview(answer: Overview) -> ResultListing:
    """Each list is cut so that all of it fits on two screens. JSON has the whole lists."""
    sections = {
        "Parts, and the parts that each uses": _cut(_part_rows(answer), _PARTS_SHOWN),
        "Entry points": list(_entry_rows(answer)),
        "Central definitions": list(_central_rows(answer)),
        "Tests": [_row((_counted(answer.tests, 4), ""))] if answer.tests else [],
    }
    rows = [
        row
        for title, inside in sections.items()
        if inside
        for row in (ListingRow(((title, "bold"),)), *inside)
    ]
    languages = some_of([f"{count:,} {name}" for name, count in answer.languages.items()], 5)
    counts = f": {plural(answer.files, 'file')}" + (f" ({languages})" if languages else "")
    title = ((one_line(answer.folder or answer.repo), "bold"), (one_line(counts), ""))
    return ResultListing(title, rows, sum(not row.depth for row in rows), notes_of(answer))


def _row(*label: Span) -> ListingRow:
    return ListingRow(tuple([(one_line(text), style) for text, style in label]), depth=1)


def _cut(rows: Iterable[ListingRow], most: int) -> list[ListingRow]:
    listed = list(rows)
    if len(listed) <= most:
        return listed
    return [*listed[: most - 1], _row((f"and {len(listed) - most + 1:,} more", "dim"))]


def _counted(folders: list[Folder], most: int) -> str:
    return some_of([f"{each.path} ({plural(each.files, 'file')})" for each in folders], most)


def _part_rows(answer: Overview) -> Iterator[ListingRow]:
    main_language = next(iter(answer.languages), "")
    for part in answer.parts:
        language = f", {part.language}" if part.language != main_language else ""
        size = f" ({plural(part.files, 'file')}{language})" if part.path[-1] in "/*" else ""
        used = some_of([_beside(part.path, other) for other in part.uses], 4)
        yield _row((part.path, "cyan"), (size, "dim"), (f" → {used}" if used else "", ""))


def _beside(path: str, other: str) -> str:
    """A sibling is named without the folder that both are in."""
    parent = path.rstrip("/").rpartition("/")[0] + "/"
    return other.removeprefix(parent) if other != parent + "*" else other


def _entry_rows(answer: Overview) -> Iterator[ListingRow]:
    by_file: dict[str, list[str]] = {}
    for route in answer.routes:
        by_file.setdefault(route.handler.path, []).append(route.label)
    if by_file:
        yield _row((plural(len(answer.routes), "route"), "bold"), (", which `routes` lists", "dim"))
    for path, labels in sorted(by_file.items(), key=lambda pair: -len(pair[1]))[:_ROUTES_SHOWN]:
        yield _row((path, "cyan"), (f" {some_of(labels, 1)}", ""))._replace(depth=2)
    yield from _entry_point_rows("command", answer.commands)
    yield from _entry_point_rows("job or listener", answer.jobs, "jobs and listeners")
    packages = [
        _row(
            (f"public API of {each.name} ", "bold"),
            (each.path, "cyan"),
            (f" {some_of(each.exports, 5)}".rstrip(), ""),
        )
        for each in answer.packages
    ]
    yield from _cut(packages, 3)


def _entry_point_rows(noun: str, found: list[EntryPoint], nouns: str = "") -> Iterator[ListingRow]:
    if found:
        yield _row((plural(len(found), noun, nouns), "bold"))
    for each in found[:_ENTRY_POINTS_SHOWN]:
        place = place_label(RowLocation("", each.path, each.line), "")
        yield _row((f"{each.name} ", ""), *place)._replace(depth=2)


def _central_rows(answer: Overview) -> Iterator[ListingRow]:
    for each in answer.central:
        users = (f", used in {plural(each.files, 'file')}", "dim")
        yield _row(*symbol_label(each.symbol, answer.repo), users)


def unused(answer: Unused, possible: bool, how: str) -> ResultListing:
    """With `possible`, list the unconfirmed ones. `how` is the option that asks for them."""
    notes = notes_of(answer)
    if possible:
        rows = []
        for each in answer.unconfirmed:
            row = symbol_row(each.symbol, answer.repo, with_end=False)
            rows.append(ListingRow((*row.label, (f" {one_line(each.reason)}", "yellow"))))
        count = plural(answer.unconfirmed_total, "definition")
        title = ((f"{count} that no code names, but that may be in use", ""),)
        return ResultListing(title, rows, answer.unconfirmed_total, notes)
    rows = [symbol_row(each, answer.repo)._replace(code="") for each in answer.unused]
    if len(rows) == answer.total:
        for each in answer.only_in_tests:
            row = symbol_row(each, answer.repo)
            rows.append(ListingRow((*row.label, (" only tests reach it", "yellow"))))
    if answer.unconfirmed_total:
        notes.append(
            f"No code names {plural(answer.unconfirmed_total, 'more definition')}, which a "
            f"library's users, a framework or a string may still use. List with {how}."
        )
    count = plural(answer.total, "unused definition") if answer.total else "No unused definition"
    if not answer.judged:
        count = "Nothing was judged"
    if answer.only_in_tests_total:
        count += f", and {answer.only_in_tests_total:,} that only tests reach"
    where = f" in {one_line(answer.folder)}" if answer.folder else ""
    total = answer.total + answer.only_in_tests_total
    return ResultListing(((count + where, ""),), rows, total, notes)
