"""Run every check, and sort what they find into findings and exempt uses."""

from collections.abc import Iterable
from typing import NamedTuple

from ...indexer.languages import is_basic
from ..frameworks import binds_keys
from ..languages.common.exemptions import OUTSIDE_BASE
from ..queries.uses import Site
from ..resolve.files import File
from .abstract_members import unimplemented
from .attached_members import attached_members
from .awaiting import awaiting
from .broken_uses import BrokenUse
from .comparison import Comparison
from .exemptions import INFERRED_USE
from .function_values import passed_as_value
from .lost_choices import lost_choices
from .new_errors import new_errors
from .outside_names import outside_calls
from .overrides import mismatched_overrides
from .removed import removed
from .required_fields import missing_fields
from .results import changed_results
from .signatures import signatures
from .undefined import undefined
from .use_exemptions import exempt_use
from .variants import unmatched_variants
from .visibility import made_private
from .wire_format import wire_breaks


def _lost_keys(change: Comparison) -> Iterable[BrokenUse]:
    if not binds_keys(change.base.codebase):
        return ()
    from .lost_keys import lost_keys
    from .markup import lost_markup_names

    return [*lost_keys(change), *lost_markup_names(change)]


# A use that several checks find belongs to the first, which names the cause best.
_CHECKS = (
    removed,
    _lost_keys,
    made_private,
    signatures,
    changed_results,
    missing_fields,
    unmatched_variants,
    lost_choices,
    wire_breaks,
    awaiting,
    new_errors,
    passed_as_value,
    outside_calls,
    attached_members,
    mismatched_overrides,
    unimplemented,
    undefined,
)


class CheckResults(NamedTuple):
    findings: list[list[BrokenUse]]  # each as its faults, in the order of their places
    exempt: list[BrokenUse]


def run_checks(change: Comparison) -> CheckResults:
    by_spot: dict[tuple[File, int, str], BrokenUse] = {}
    for check in _CHECKS:
        for fault in check(change):
            if is_basic(fault.use.file.language):
                if not fault.exemption:
                    continue  # A use that is matched only by its name proves nothing.
                if fault.exemption is OUTSIDE_BASE:  # A basic graph knows no type's bases in full.
                    fault = fault._replace(exemption=INFERRED_USE)
            name = fault.name if isinstance(fault.use, Site) else fault.problem.symbol
            spot = (fault.use.file, fault.line, name)
            earlier = by_spot.get(spot)
            if earlier and not earlier.exemption:
                continue
            fault = fault._replace(exemption=fault.exemption or exempt_use(change, fault))
            if not earlier or not fault.exemption or _is_harmless(earlier):
                by_spot[spot] = fault
    grouped: dict[object, list[BrokenUse]] = {}
    for fault in by_spot.values():
        if not fault.exemption:
            check, symbol, place = fault.problem.check, fault.problem.symbol, fault.problem.place
            grouped.setdefault((check, symbol, place or fault.use.file), []).append(fault)
    return CheckResults(
        [sorted(faults, key=lambda f: (f.use.file.path, f.line)) for faults in grouped.values()],
        [fault for fault in by_spot.values() if fault.exemption],
    )


def _is_harmless(fault: BrokenUse) -> bool:
    return fault.exemption is not None and not fault.exemption.risk
