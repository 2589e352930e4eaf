"""A schema changed so that programs built before and after the change misread each other."""

from collections.abc import Iterator

from ...indexer.facts import PARTLY_PARSED
from ..languages import type_checks_for
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison

_WHY = "Programs that are still deployed, and messages that were stored, use the old form."
_FIX = "Keep the old definition, or reserve its number and add a new one."


def wire_breaks(change: Comparison) -> Iterator[BrokenUse]:
    """The use is the definition itself, since those who break are not in the repository."""
    for edit in change.edits.values():
        old, new = edit.old, edit.new
        if not old or not new or {old.facts.problem, new.facts.problem} - {"", PARTLY_PARSED}:
            continue
        for node, cause, exemption in type_checks_for(new).incompatibilities(old, new):
            title = f"{cause}, which breaks the wire format"
            problem = Problem("wire", node.qualified, title, _WHY, _FIX, place_of(node), cause)
            yield BrokenUse(problem, node, exemption)
