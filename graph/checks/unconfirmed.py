"""Which exempt uses a reader should look at, and in which order."""

from collections import Counter
from collections.abc import Iterable

from ..resolve.files import File
from .broken_uses import BrokenUse
from .exemptions import BROKEN_IMPORT, RECEIVER_CHANGED
from .run import CheckResults

# In a file that has a finding, these only repeat it: its import or its type is what is missing.
_CONSEQUENCES = (BROKEN_IMPORT, RECEIVER_CHANGED)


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
    met, turns = Counter[str](), list[tuple[int, bool, int, int]]()
    for position, fault in enumerate(listed):
        turns.append((-_risk(fault), fault.use.file.is_test, met[fault.problem.symbol], position))
        met[fault.problem.symbol] += 1
    return [listed[turn[-1]] for turn in sorted(turns)]


def reason_for(fault: BrokenUse) -> str:
    assert fault.exemption
    return f"{fault.problem.cause}; {fault.exemption.reason}."


def _risk(fault: BrokenUse) -> int:
    return fault.exemption.risk if fault.exemption else 0


def _spot(fault: BrokenUse) -> tuple[File, int, str]:
    return fault.use.file, fault.line, fault.problem.symbol
