"""The symbols that finish what was typed in a shell. Never waits for a large index."""

import re

from ..resolve import members
from ..resolve.files import Codebase
from .symbols import is_listed, known_names

_MOST_CHECKED = 300
_PLAIN = re.compile(r"[\w.]+")  # Shells insert a completion without quoting it.


def completions(codebase: Codebase, typed: str) -> list[str]:
    snapshot = codebase.snapshot
    outer, dot, start = typed.rpartition(".")
    if dot:
        holders = codebase.defined(outer.rpartition(".")[2])
        inside = [n for h in holders for part in members.parts(h) for n in part.all_children()]
        names = sorted({n.name for n in inside if is_listed(n) and n.name.startswith(start)})
    else:
        names = [name for name in known_names(snapshot) if name.startswith(start)]
        if snapshot.is_complete and len(names) <= _MOST_CHECKED:  # Some are of other commits.
            names = [name for name in names if snapshot.defining(name)]
    return [whole for name in names if _PLAIN.fullmatch(whole := outer + dot + name)]
