"""What the checks cannot judge: changed files without a graph, and code that was not read.

Invariant: prose and images are never listed, so that the lists inform and are no disclaimer.
"""

import stat

from ...indexer.facts import PARTLY_PARSED
from ...indexer.file_kinds import INERT, format_of
from ...indexer.git.diff import FileDiff
from ...indexer.git.mirror import SUBMODULE
from ..answers import Unread
from ..checks.comparison import Comparison
from ..queries import gaps
from .model import Unanalysed
from .remaining_mentions import can_break_a_use

_BY_FORMAT = {"template": "a template", "config": "configuration", "data": "data or a lock file"}


def unanalysed(change: Comparison) -> list[Unanalysed]:
    """Sources first, since a reader takes it for granted that they were checked."""
    found = [Unanalysed(d.path, why) for d in change.diffs if (why := _not_understood(change, d))]
    return sorted(found, key=lambda each: change.head.snapshot.language(each.path) is None)


def _not_understood(change: Comparison, diff: FileDiff) -> str:
    if SUBMODULE in (diff.old_mode, diff.new_mode):
        return gaps.SUBMODULE
    kinds = [format_of(path) for path in (diff.path, diff.old_path)]
    is_inert = INERT.issuperset(kinds)
    if stat.S_ISLNK(diff.old_mode) or stat.S_ISLNK(diff.new_mode):
        return "" if is_inert else "a symbolic link"
    base, head = change.base.snapshot, change.head.snapshot
    if not base.language(diff.old_path) and not head.language(diff.path):
        return "" if is_inert else _BY_FORMAT.get(kinds[0], "no check reads this type of file")
    before = gaps.missing_graph(base, diff.old_path) if diff.old_mode else ""
    after = gaps.missing_graph(head, diff.path) if diff.new_mode else ""
    if after == PARTLY_PARSED and before != PARTLY_PARSED:
        return "it has a syntax error now, or syntax that is newer than the grammar"
    return next((reason for reason in (after, before) if reason not in ("", PARTLY_PARSED)), "")


def unread(change: Comparison) -> list[Unread]:
    """A submodule matters only if the change can break a use in it."""
    base, head = change.base, change.head
    found = gaps.unread_manifests(head.snapshot)
    found += [each for each in gaps.unread_manifests(base.snapshot) if each not in found]
    if any(can_break_a_use(pair) for pair in change.pairs):
        found += gaps.unread_code(head.snapshot, head.revision)
    return found
