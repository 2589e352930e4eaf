"""Which exempt uses a reader should look at, and in which order."""

from collections import Counter
from collections.abc import Iterable

from ..resolve.files import File
from .broken_uses import BrokenUse
from .exemptions import BROKEN_IMPORT, NAME_ONLY, RECEIVER_CHANGED
from .run import CheckResults

# In a file that has a finding, these only repeat it: its import or its type is what is missing.
_CONSEQUENCES = (BROKEN_IMPORT, RECEIVER_CHANGED)
_MOST_BY_NAME_ONLY = 3  # for each symbol; a name such as `get` stands on all kinds of values


def unconfirmed(results: CheckResults, more: Iterable[BrokenUse] = ()) -> list[BrokenUse]:
    """The uses that an edit elsewhere may have broken, one for each line and symbol.

    The riskiest come first. Among equals, product code precedes tests, and each symbol has one
    entry before any has a second.
    """
    seen = {_spot(fault) for faults in results.findings for fault in faults}
    reported = {file for file, _, _ in seen}
    listed: list[BrokenUse] = []
    for fault in [*results.exempt, *more]:
        if fault.exemption in _CONSEQUENCES and fault.use.file in reported:
            continue
        if _spot(fault) not in seen and fault.problem.place and _risk(fault):
            listed.append(fault)
        seen.add(_spot(fault))
    listed.sort(key=lambda f: (-_risk(f), f.use.file.is_test, f.use.file.path, f.line))
    listed = _with_few_by_name_only(listed)
    met = Counter[str]()
    ranked: list[tuple[tuple[int, bool, int], BrokenUse]] = []
    for fault in listed:
        ranked.append(((-_risk(fault), fault.use.file.is_test, met[fault.problem.symbol]), fault))
        met[fault.problem.symbol] += 1
    return [fault for _, fault in sorted(ranked, key=lambda pair: pair[0])]


def _with_few_by_name_only(listed: list[BrokenUse]) -> list[BrokenUse]:
    """The reason of those that stay counts them all."""
    by_symbol: dict[str, list[BrokenUse]] = {}
    kept: list[BrokenUse] = []
    for fault in listed:
        if fault.exemption is NAME_ONLY:
            by_symbol.setdefault(fault.problem.symbol, []).append(fault)
        else:
            kept.append(fault)
    for faults in by_symbol.values():
        exemption = NAME_ONLY
        if len(faults) > _MOST_BY_NAME_ONLY:
            count = f" ({_MOST_BY_NAME_ONLY} of {len(faults):,} such lines are listed)"
            exemption = NAME_ONLY._replace(reason=NAME_ONLY.reason + count)
        kept += [fault._replace(exemption=exemption) for fault in faults[:_MOST_BY_NAME_ONLY]]
    return kept


def reason_for(fault: BrokenUse) -> str:
    assert fault.exemption
    return f"{fault.problem.cause}; {fault.exemption.reason}."


def _risk(fault: BrokenUse) -> int:
    return fault.exemption.risk if fault.exemption else 0


def _spot(fault: BrokenUse) -> tuple[File, int, str]:
    return fault.use.file, fault.line, fault.problem.symbol
