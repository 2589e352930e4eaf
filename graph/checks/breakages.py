"""Run every check, and gather the broken uses into findings."""

from ..queries.uses import Site
from ..resolve.files import File
from .awaiting import awaiting
from .comparison import Comparison
from .contracts import mismatched, unimplemented
from .excuses import is_excused
from .faults import Fault
from .private import made_private
from .removed import removed
from .signatures import signatures
from .undefined import undefined

# A use that several checks find belongs to the first, which names the cause best.
_CHECKS = (removed, made_private, signatures, awaiting, mismatched, unimplemented, undefined)


def findings(change: Comparison) -> list[list[Fault]]:
    """Each finding as its faults, in the order of their places."""
    grouped: dict[object, list[Fault]] = {}
    claimed: set[tuple[File, int, str]] = set()
    for check in _CHECKS:
        for fault in check(change):
            use = fault.use
            name = use.file.names[use.term] if isinstance(use, Site) else fault.symbol
            spot = (use.file, fault.line, name)
            if spot not in claimed and not is_excused(change, fault):
                claimed.add(spot)
                key = (fault.check, fault.symbol, fault.place or use.file)
                grouped.setdefault(key, []).append(fault)
    return [sorted(faults, key=lambda f: (f.use.file.path, f.line)) for faults in grouped.values()]
