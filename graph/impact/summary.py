"""An impact as compact text for a model."""

import re
from collections.abc import Container, Sequence

from ...indexer.base.text import one_line, plural, some_of
from ..answers import Symbol, Unread, Use
from ..paths import is_test
from ..queries.gaps import unread_notes
from ..queries.mentions import Line, is_distinctive
from .model import RISKIEST_FIRST, ChangedSymbol, Impact, Unanalysed, Unconfirmed

_CALLERS_SHOWN = (5, 3, 1, 0)
_OF_A_NEW_BODY = 2  # callers that are listed where only the body changed
_LONGEST_CODE = 160
_NAMED = 6
_BARREL = re.compile(r"(^|/)index\.[cm]?[jt]sx?$")


def by_risk(symbols: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Those with uses outside the diff first, and among them the changes that can break one."""
    return sorted(
        symbols,
        key=lambda s: (not s.total_callers, RISKIEST_FIRST.index(s.change), -s.total_callers),
    )


def by_cause(uses: Sequence[Unconfirmed]) -> dict[tuple[str, str], list[Unconfirmed]]:
    """By symbol and reason, in the order given."""
    causes: dict[tuple[str, str], list[Unconfirmed]] = {}
    for use in uses:
        causes.setdefault((use.symbol, use.reason), []).append(use)
    return causes


def explained(symbol: str, reason: str) -> str:
    """The reason, led by the symbol unless it names that itself."""
    return reason if f"`{symbol}`" in reason else f"`{symbol}`: {reason}"


def not_known(
    unconfirmed: Sequence[Unconfirmed], unanalysed: Sequence[Unanalysed], unread: Sequence[Unread]
) -> str:
    """What stands between a change and "no broken use", as in "2 uses unconfirmed"."""
    counts = [
        (len(unconfirmed), "use", "unconfirmed"),
        (len(unanalysed), "file", "not analysed"),
        (len(unread), "path", "not read"),
    ]
    return ", ".join([f"{plural(count, noun)} {state}" for count, noun, state in counts if count])


def uses_outside(each: ChangedSymbol, where: str = "outside the diff") -> str:
    """Never says that there is none where one may have been missed."""
    parts = [f"now {_named(each.moved_to)}"] if each.moved_to else []
    if each.total_callers:
        least = "at least " if each.more_callers else ""
        parts.append(f"{least}{plural(each.total_callers, 'use')} {where}")
    if each.total_possible:
        parts.append(f"{plural(each.total_possible, 'possible use')} by name")
    if not each.total_callers and each.more_callers:
        parts.append("no use found, but not all files were searched")
    elif not parts and each.change != "added":
        parts.append(f"no resolved use {where}")
    return ", ".join(parts)


def summarise(
    impact: Impact, budget: int = 4000, home: str = "", shown_already: Container[Line] = ()
) -> str:
    """At most `budget` characters. What is not known comes first, and callers are dropped first.

    Uses on the lines in `shown_already` are counted, and not listed.
    """
    unknown = _unknown_lines(impact, budget // 2, home)
    room = budget - sum(len(line) + 1 for line in unknown)
    remarks = _fitting(_remarks(impact), room // 3)
    room -= sum(len(line) + 1 for line in remarks)
    symbols, lines = by_risk([*filter(_says_more_than_the_diff, impact.symbols)]), []
    for shown in _CALLERS_SHOWN:
        lines = _symbol_lines(symbols, shown, shown_already)
        if _fitting(lines, room) == lines:
            break
    else:  # Too many to name them all, so the first keep a caller each.
        lines = _fitting(_symbol_lines(symbols, 1, shown_already), room - 40)
        left = len(symbols) - sum(not line.startswith(" ") for line in lines)
        lines += _fitting([f"and {plural(left, 'more changed symbol')}"], room)
    return "\n".join([*unknown, *lines, *remarks])


def _unknown_lines(impact: Impact, room: int, home: str) -> list[str]:
    files = unread_notes(impact.unread)
    if paths := [one_line(each.path) for each in impact.unanalysed]:
        files.insert(0, f"Not analysed, so their users are not listed: {some_of(paths, _NAMED)}")
    files = _fitting(files, room // 2 if impact.unconfirmed else room)
    room -= sum(len(line) + 1 for line in files)
    lines: list[str] = []
    for shown in _CALLERS_SHOWN[:-1]:
        lines = _unconfirmed_lines(impact.unconfirmed, shown, home)
        if _fitting(lines, room) == lines:
            return [*lines, *files]
    total = f"{plural(len(impact.unconfirmed), 'use')} unconfirmed in all"
    return [*_fitting([total, *lines], room), *files]


def _unconfirmed_lines(unconfirmed: list[Unconfirmed], most: int, home: str) -> list[str]:
    lines: list[str] = []
    for (symbol, reason), uses in by_cause(unconfirmed).items():
        lines.append(one_line(f"unconfirmed ({len(uses):,}): {explained(symbol, reason)}"))
        for use in uses[:most]:
            repo = f"[{use.repo}] " if home and use.repo != home else ""
            code = f": {use.text}" if len(use.text) <= _LONGEST_CODE else ""
            lines.append(one_line(f"  {repo}{use.path}:{use.line}") + code)
    return lines


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            return lines[:count]
    return lines


def _says_more_than_the_diff(each: ChangedSymbol) -> bool:
    """That a definition is new, or that a test was edited, shows in the diff."""
    is_plain = each.change == "added" or is_test(each.symbol.path)
    return bool(not is_plain or each.total_callers or _telling_matches(each))


def _telling_matches(each: ChangedSymbol) -> list[Use]:
    """A match by name alone says nothing if the name is a plain word, or is matched all over."""
    is_rare = is_distinctive(each.symbol.name) and each.total_possible <= len(each.possible)
    is_at_risk = each.change in ("removed", "signature")
    return each.possible[:2] if is_rare or (is_at_risk and not each.total_callers) else []


def _symbol_lines(symbols: list[ChangedSymbol], most: int, shown: Container[Line]) -> list[str]:
    """Each use once. A test is listed only where the change can break its call."""
    lines: list[str] = []
    seen: set[str] = set()
    for each in symbols:
        symbol, count = each.symbol, uses_outside(each, "on unchanged lines")
        lines.append(
            f"{each.change}: {symbol.kind} {_named(symbol)}" + (f", {count}" if count else "")
        )
        is_inside = each.change in ("body", "annotation")
        tests = [use for use in each.callers if is_test(use.path)]
        uses = [use for use in each.callers if use not in tests] + ([] if is_inside else tests[:1])
        uses = [
            u for u in [*uses, *_telling_matches(each)] if (u.repo, u.path, u.line) not in shown
        ]
        rows = [row for use in uses if (row := _use_line(use, symbol.repo)) not in seen]
        rows = rows[: min(most, _OF_A_NEW_BODY) if is_inside else most]
        lines += rows
        seen.update(rows)
    return lines


def _use_line(use: Use, home: str) -> str:
    repo = f"[{use.repo}] " if use.repo != home else ""
    remarks = [] if use.confidence == "exact" else [use.confidence]
    if use.via:
        remarks.append(f"via {use.via}, so it may run another")
    remark = f" ({', '.join(remarks)})" if remarks else ""
    code = f": {use.text}" if len(use.text) <= _LONGEST_CODE else ""
    return one_line(f"  {repo}{use.path}:{use.line} {use.symbol}{remark}".rstrip()) + code


def _named(symbol: Symbol) -> str:
    return one_line(f"{symbol.symbol} ({symbol.address})")


def _remarks(impact: Impact) -> list[str]:
    shown = {each.symbol for each in impact.symbols}
    lines = [
        f"Near-copy: {_named(each.symbol)} of {_named(each.original)}"
        for each in impact.copies
        if each.symbol in shown
    ]
    # Where files import each other through an index of re-exports, nearly every import closes one.
    cycles = [each for each in impact.cycles if not any(map(_BARREL.search, each.paths))]
    lines += [f"New import cycle: {' -> '.join([*c.paths, c.paths[0]])}" for c in cycles]
    lists = {
        "No resolved call leads from a test to": [symbol.symbol for symbol in impact.untested],
        "Tests that reach the change": [each.path for each in impact.tests if each.distance == 1],
    }
    lines += [f"{title}: {some_of(names, _NAMED)}" for title, names in lists.items() if names]
    lines += [f"{each.repo}: {each.note}" for each in impact.linked if each.note]
    return list(map(one_line, lines))
