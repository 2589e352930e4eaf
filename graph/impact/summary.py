"""An impact as compact text for a model."""

from ...indexer.base.text import one_line, plural
from ..answers import Symbol, Use
from ..paths import is_test
from .model import ChangedSymbol, Impact

_ORDER = ("removed", "signature", "body", "annotation", "added")
_CALLERS_SHOWN = (5, 3, 1, 0)
_LONGEST_CODE = 160
_NAMED = 6


def by_risk(symbols: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Those with uses outside the diff first, and among them the changes that can break one."""
    return sorted(
        symbols, key=lambda s: (not s.total_callers, _ORDER.index(s.change), -s.total_callers)
    )


def uses_outside(each: ChangedSymbol) -> str:
    """Never says that there is none where one may have been missed."""
    parts = [f"now {_named(each.moved_to)}"] if each.moved_to else []
    if each.total_callers:
        least = "at least " * each.more_callers
        parts.append(f"{least}{plural(each.total_callers, 'use')} outside the diff")
    if each.total_possible:
        parts.append(f"{plural(each.total_possible, 'possible use')} by name")
    if not each.total_callers and each.more_callers:
        parts.append("its name is too common to search everywhere")
    elif not parts and each.change != "added":
        parts.append("no resolved use outside the diff")
    return ", ".join(parts)


def summarise(impact: Impact, budget: int = 4000) -> str:
    """At most `budget` characters. Callers are dropped before symbols are."""
    remarks = _fitting(_remarks(impact), budget // 3)
    room = budget - sum(len(line) + 1 for line in remarks)
    symbols, lines = by_risk(impact.symbols), []
    for shown in _CALLERS_SHOWN:
        lines = _symbol_lines(symbols, shown)
        if _fitting(lines, room) == lines:
            break
    else:  # Too many to name them all, so the first keep a caller each.
        lines = _fitting(_symbol_lines(symbols, 1), room - 40)
        left = len(symbols) - sum(not line.startswith(" ") for line in lines)
        lines += _fitting([f"and {plural(left, 'more changed symbol')}"], room)
    return "\n".join([*lines, *remarks])


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            return lines[:count]
    return lines


def _symbol_lines(symbols: list[ChangedSymbol], most: int) -> list[str]:
    """Each use once, and of a symbol's tests only the first."""
    lines: list[str] = []
    seen: set[str] = set()
    for each in symbols:
        symbol, count = each.symbol, uses_outside(each)
        lines.append(
            f"{each.change}: {symbol.kind} {_named(symbol)}" + (f", {count}" if count else "")
        )
        tests = [use for use in each.callers if is_test(use.path)]
        uses = [use for use in each.callers if use not in tests] + tests[:1]
        rows = [_use_line(use, symbol.repo) for use in [*uses, *each.possible[:2]]]
        lines += (fresh := [row for row in rows if row not in seen][:most])
        seen.update(fresh)
    return lines


def _use_line(use: Use, home: str) -> str:
    repo = f"[{use.repo}] " if use.repo != home else ""
    remarks = [use.confidence] * (use.confidence != "exact")
    remarks += [f"via {use.via}, so it may run another"] * bool(use.via)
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
    lines += [f"New import cycle: {' -> '.join([*c.paths, c.paths[0]])}" for c in impact.cycles]
    lists = {
        "No resolved call leads from a test to": [symbol.symbol for symbol in impact.untested],
        "Tests that reach the change": [each.path for each in impact.tests],
    }
    for title, names in lists.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        lines += [f"{title}: {', '.join(names[:_NAMED])}{more}"] if names else []
    lines += [f"{each.repo}: {each.note}" for each in impact.linked if each.note]
    return list(map(one_line, lines))
