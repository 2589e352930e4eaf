"""Answers as rows of text, worded once for the terminal and for models.

The terminal imports this module, so it stays light.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from textwrap import dedent
from typing import NamedTuple

from ...graph.answers import (
    Answer,
    Callers,
    Dependencies,
    FoundSymbols,
    Implementations,
    Mention,
    Outline,
    Route,
    Routes,
    Symbol,
    Use,
)
from ...graph.paths import is_test
from ...indexer.base.text import one_line, plural, some_of

Span = tuple[str, str]  # text, and its style in a terminal

_EXTERNAL_SHOWN = 20
_MENTIONS_SHOWN = 10
_NAMES_SHOWN = 6
_FILES_NAMED = 12


class RowLocation(NamedTuple):
    repo: str
    path: str
    line: int


class ListingRow(NamedTuple):
    label: tuple[Span, ...]
    code: str = ""  # the source line at `place`
    place: RowLocation | None = None
    depth: int = 0  # a row below the top belongs to the one above it


class ResultListing(NamedTuple):
    title: tuple[Span, ...]
    rows: Sequence[ListingRow]
    total: int  # of the rows at the top, listed or not
    notes: Sequence[str] = ()
    tree: bool = False  # its rows are edges that lead from what the title names


def plain(spans: Iterable[Span]) -> str:
    return "".join(text for text, _ in spans)


def found(answer: FoundSymbols, query: str) -> ResultListing:
    title = ((f"{plural(answer.total, 'definition')} for ", ""), (one_line(query), "bold"))
    rows: list[ListingRow] = []
    for symbol, source in zip_longest(answer.symbols, answer.sources):
        row = symbol_row(symbol, answer.repo)
        rows += [row._replace(code=""), *_source_rows(symbol, source)] if source else [row]
    return ResultListing(title, rows, answer.total, notes_of(answer), tree=not answer.sources)


def _source_rows(symbol: Symbol, source: str) -> Iterator[ListingRow]:
    for number, line in enumerate(dedent(source).expandtabs(4).split("\n"), symbol.start):
        yield ListingRow(((str(number), "green"), (f" {one_line(line)}".rstrip(), "")), depth=1)


def outline(answer: Outline) -> ResultListing:
    if answer.folders or answer.files:
        return _folder_outline(answer)
    count = f": {plural(len(answer.symbols), 'definition')}"
    if not answer.symbols and answer.notes:
        count = ": no outline"
    served: dict[int, list[Route]] = {}
    for route in answer.routes:
        served.setdefault(route.handler.line, []).append(route)
    rows = [
        ListingRow(
            ((_lines(symbol), "green"), (f" {symbol.kind} ", "dim"), (symbol.name, "bold")),
            symbol.text + _route_comment(served.pop(symbol.line, [])),
            RowLocation(symbol.repo, symbol.path, symbol.line),
            symbol.depth,
        )
        for symbol in answer.symbols
    ]
    for line, nameless in sorted(served.items()):
        label = ((str(line), "green"), (" route", "dim"), ("", ""))
        text = ", ".join([route.label for route in nameless])
        rows.append(ListingRow(label, text, RowLocation(answer.repo, answer.path, line)))
    total = sum(not row.depth for row in rows)
    return ResultListing(
        ((one_line(answer.path), "cyan"), (count, "")), rows, total, notes_of(answer)
    )


def _folder_outline(answer: Outline) -> ResultListing:
    names: dict[str, list[str]] = {path: [] for path in answer.files}
    for symbol in sorted(answer.symbols, key=lambda symbol: symbol.start - symbol.end):
        names[symbol.path].append(symbol.name)  # The longest definitions say most about a file.
    said = {each.path: plural(each.files, "file") for each in answer.folders}
    said |= {path: some_of(list(dict.fromkeys(each)), _NAMES_SHOWN) for path, each in names.items()}
    rows = [
        ListingRow(((one_line(path), "cyan"), (one_line(f"  {text}".rstrip()), "dim")))
        for path, text in said.items()
    ]
    counts = f": {plural(len(answer.folders), 'folder')}, {plural(len(answer.files), 'file')}"
    title = ((one_line(answer.path), "cyan"), (counts, ""))
    return ResultListing(title, rows, len(rows), notes_of(answer))


def _route_comment(served: list[Route]) -> str:
    return f"  [{some_of([route.label for route in served], 3)}]" if served else ""


def routes(answer: Routes) -> ResultListing:
    rows = [
        ListingRow(
            (
                (f"{one_line(route.label)} ", "bold"),
                *place_label(
                    RowLocation(answer.repo, route.handler.path, route.handler.line), answer.repo
                ),
                (f" {route.handler.symbol}".rstrip(), ""),
            )
        )
        for route in answer.routes
    ]
    title = ((plural(answer.total, "route"), ""),)
    return ResultListing(title, rows, answer.total, notes_of(answer))


def callers(answer: Callers, possible: bool, how: str) -> ResultListing:
    """With `possible`, list the possible uses instead. `how` is the option that asks for them."""
    if possible:
        return _possible_callers(answer)
    counts = [plural(answer.total, "use") if answer.total else "no resolved use"]
    rows, notes = list(use_rows(answer.callers, answer.repo)), notes_of(answer)
    if answer.unlisted:
        notes.append(_unlisted_note(answer.unlisted))
    if answer.possible_total:
        why = "the name fits, but the receiver is not known"
        if answer.target.kind in ("route", "key"):
            why = "the text fits, but it may mean something else"
        some = plural(answer.possible_total, "possible use")
        notes.append(f"{some} besides: {why}. List with {how}.")
    if shown := _mentions_shown(answer):
        counts.append(_mention_count(answer))
        rows.append(ListingRow((("Mentions, in text that the graph does not resolve", "yellow"),)))
        rows += _mention_rows(shown, answer.repo, 1)
    if len(shown) < answer.mentions_total:
        count = _mention_count(answer).capitalize()
        notes.append(f"{count} in text that the graph does not resolve. List with {how}.")
    if not (answer.total or answer.possible_total or answer.mentions):
        if not answer.notes:
            counts = ["no callers found"]
        notes.append("It may still be reached by reflection, a framework or other projects.")
    title = (*symbol_label(answer.target, answer.repo), (f": {', '.join(counts)}", ""))
    return ResultListing(title, rows, answer.total, notes, tree=True)


def _unlisted_note(unlisted: dict[str, int]) -> str:
    """It tells whether the rest is worth asking for."""
    product = [one_line(path) for path in unlisted if not is_test(path)]
    if not product:
        return "The uses that are not listed are all in tests."
    tests = len(unlisted) - len(product)
    besides = f", and in {plural(tests, 'test file')}" if tests else ""
    return f"The uses that are not listed are in {some_of(product, _FILES_NAMED)}{besides}."


def _mentions_shown(answer: Callers) -> list[Mention]:
    """If there are resolved uses, only the mentions that are likely to be uses are listed."""
    if not answer.total:
        return answer.mentions[:_MENTIONS_SHOWN]
    if len(answer.callers) < answer.total:
        return []
    return [each for each in answer.mentions if each.likely][:_MENTIONS_SHOWN]


def _possible_callers(answer: Callers) -> ResultListing:
    count = _count(answer.possible_total, "possible use")
    rows, notes = list(use_rows(answer.possible, answer.repo)), notes_of(answer)
    if answer.mentions:
        count += f", {_mention_count(answer)}"
    if len(answer.possible) == answer.possible_total:
        rows += _mention_rows(answer.mentions, answer.repo, 0)
    title = (*symbol_label(answer.target, answer.repo), (f": {count}", ""))
    return ResultListing(
        title, rows, answer.possible_total + answer.mentions_total, notes, tree=True
    )


def _mention_count(answer: Callers) -> str:
    count = plural(answer.mentions_total, "mention")
    return f"at least {count}" if answer.more_mentions else count


def _mention_rows(mentions: list[Mention], home: str, depth: int) -> Iterator[ListingRow]:
    for each in mentions:
        place = RowLocation(each.repo, each.path, each.line)
        label = (*place_label(place, home), (f" ({each.reason})", "yellow"))
        yield ListingRow(label, each.text, place, depth)


def dependencies(answer: Dependencies, possible: bool, how: str) -> ResultListing:
    notes = notes_of(answer)
    if possible:
        uses, total = answer.possible, answer.possible_total
        count = _count(total, "possible dependency", "possible dependencies")
    else:
        uses, total = answer.dependencies, answer.total
        count = _count(total, "dependency", "dependencies") + " in indexed code"
        if not total and (answer.notes or answer.possible_total):
            count = "no resolved dependency"
        if answer.external:
            notes.append(f"External: {some_of(answer.external, _EXTERNAL_SHOWN)}")
        if answer.possible_total:
            some = plural(answer.possible_total, "possible dependency", "possible dependencies")
            notes.append(
                f"{some} besides: the name fits, but the receiver is not known. List with {how}."
            )
    subject = (
        symbol_label(answer.target, answer.repo)
        if answer.target
        else ((one_line(answer.path), "cyan"),)
    )
    rows = list(use_rows(uses, answer.repo))
    return ResultListing((*subject, (f": {count}", "")), rows, total, notes, tree=True)


def implementations(answer: Implementations) -> ResultListing:
    count = _count(answer.total, "implementation")
    if not answer.total and answer.notes:
        count = "no resolved implementation"
    rows = [symbol_row(symbol, answer.repo) for symbol in answer.implementations]
    title = (*symbol_label(answer.target, answer.repo), (f": {count}", ""))
    return ResultListing(title, rows, answer.total, notes_of(answer), tree=True)


def line_row(place: RowLocation, code: str) -> ListingRow:
    return ListingRow(place_label(place, place.repo), code, place)


def symbol_row(symbol: Symbol, home: str, with_end: bool = True) -> ListingRow:
    place = RowLocation(symbol.repo, symbol.path, symbol.line)
    name = ((f" {symbol.kind} ", "dim"), (one_line(symbol.symbol), "bold"))
    length = [(f" (to line {symbol.end})", "dim")] if with_end and symbol.end > symbol.line else []
    return ListingRow((*place_label(place, home), *name, *length), symbol.text, place)


def use_rows(uses: Iterable[Use], home: str, depth: int = 0) -> Iterator[ListingRow]:
    for use in uses:
        place = RowLocation(use.repo, use.path, use.line)
        label = list(place_label(place, home))
        if use.symbol:
            label.append((f" {one_line(use.symbol)}", "bold"))
        remarks = [
            use.kind if use.kind != "call" else "",
            use.confidence if use.confidence != "exact" else "",
            f"via {one_line(use.via)}" if use.via else "",
            f"used on line {use.at}" if use.at else "",
        ]
        if any(remarks):
            style = "dim" if use.confidence == "exact" else "yellow"
            label.append((f" ({', '.join(filter(None, remarks))})", style))
        yield ListingRow(tuple(label), use.text, place, depth)
        yield from use_rows(use.children, home, depth + 1)
        if (hidden := use.total - len(use.children)) > 0:
            yield ListingRow(((f"{hidden:,} more from here, not listed", "dim"),), depth=depth + 1)


def _count(total: int, noun: str, several: str = "") -> str:
    return plural(total, noun, several) if total else f"no {several or noun + 's'} found"


def _lines(symbol: Symbol) -> str:
    return f"{symbol.line}-{symbol.end}" if symbol.end > symbol.line else str(symbol.line)


def symbol_label(symbol: Symbol, home: str) -> tuple[Span, ...]:
    place = place_label(RowLocation(symbol.repo, symbol.path, symbol.line), home)
    return ((f"{symbol.kind} ", "dim"), (one_line(symbol.symbol), "bold"), (" at ", "dim"), *place)


def place_label(place: RowLocation, home: str) -> tuple[Span, ...]:
    repo = ((f"[{place.repo}] ", "magenta"),) if place.repo != home else ()
    line = ((f":{place.line}", "green"),) if place.line else ()
    return (*repo, (one_line(place.path), "cyan"), *line)


def notes_of(answer: Answer) -> list[str]:
    linked = [
        f"Also from {other.repo} at {other.commit[:10]}." + (f" {other.note}" if other.note else "")
        for other in answer.linked
    ]
    return [*answer.notes, *linked]
