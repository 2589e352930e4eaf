"""An impact as compact text for a model."""

from ...indexer.base.text import one_line, plural
from ..answers import Symbol, Use
from .model import ChangedSymbol, Impact

_ORDER = ("removed", "signature", "body", "added")
_CALLERS_SHOWN = (5, 3, 1, 0)
_LONGEST_CODE = 160
_NAMED = 6


def by_risk(symbols: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Those with uses outside the diff first, and among them the changes that can break one."""
    return sorted(
        symbols, key=lambda s: (not s.total_callers, _ORDER.index(s.change), -s.total_callers)
    )


def uses_outside(each: ChangedSymbol) -> str:
    if each.total_callers:
        return (
            f"{'at least ' * each.more_callers}{plural(each.total_callers, 'use')} outside the diff"
        )
    if each.change == "added":
        return ""
    return f"no use found {'nearby' if each.more_callers else 'outside the diff'}"


def summarise(impact: Impact, budget: int = 4000) -> str:
    """At most `budget` characters. Callers are dropped before symbols are."""
    remarks = _fitting(_remarks(impact), budget // 3)
    room = budget - sum(len(line) + 1 for line in remarks)
    symbols, lines = by_risk(impact.symbols), []
    for shown in _CALLERS_SHOWN:
        lines = [line for each in symbols for line in _symbol_lines(each, shown)]
        if _fitting(lines, room) == lines:
            break
    else:  # Too many to name them all, so the first keep a caller each.
        lines = _fitting([line for each in symbols for line in _symbol_lines(each, 1)], room - 40)
        left = len(symbols) - sum(not line.startswith(" ") for line in lines)
        lines += _fitting([f"and {plural(left, 'more changed symbol')}"], room)
    return "\n".join([*lines, *remarks])


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            return lines[:count]
    return lines


def _symbol_lines(each: ChangedSymbol, shown: int) -> list[str]:
    symbol, count = each.symbol, uses_outside(each)
    head = f"{each.change}: {symbol.kind} {_named(symbol)}" + (f", {count}" if count else "")
    return [head, *[_use_line(use, symbol.repo) for use in each.callers[:shown]]]


def _use_line(use: Use, home: str) -> str:
    repo = f"[{use.repo}] " if use.repo != home else ""
    remark = f" ({use.confidence})" if use.confidence != "exact" else ""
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
        "No test reaches": [symbol.symbol for symbol in impact.untested],
        "Tests that reach the change": [each.path for each in impact.tests],
        "Usually changed with these files, but not now": [c.path for c in impact.companions],
        "Further dependents": [_named(d.symbol) for d in impact.dependents if d.distance > 1],
    }
    for title, names in lists.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        lines += [f"{title}: {', '.join(names[:_NAMED])}{more}"] if names else []
    lines += [f"{each.repo}: {each.note}" for each in impact.linked if each.note]
    return list(map(one_line, lines))
