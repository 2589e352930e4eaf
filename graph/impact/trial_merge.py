"""Run the graph checks on the change as it would be merged, if its target branch has moved on.

The target may have gained a caller of what the change removes, or lost what the change calls.

Invariant: this only adds to what the checks find between the merge base and the head.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from ...indexer.base.text import one_line
from ...indexer.git.merging import LEAST_VERSION
from ...indexer.git.repository import Revision
from ...indexer.languages import language_of
from ..answers import Unread
from ..graph import Graph
from ..queries.gaps import unread_notes
from .analysis import analyse
from .model import Breakage, Impact, MergeTarget, Unconfirmed


class TrialMerge(NamedTuple):
    """What only the merge shows. Its line numbers are those of `graphs`."""

    breakages: list[Breakage]
    unconfirmed: list[Unconfirmed]
    unread: list[Unread]
    graphs: tuple[Graph, Graph] | None = None  # the target before and after the merge

    def added_to(self, impact: Impact) -> Impact:
        return replace(
            impact,
            breakages=[*impact.breakages, *self.breakages],
            unconfirmed=[*impact.unconfirmed, *self.unconfirmed],
            unread=[*impact.unread, *self.unread],
            notes=[*impact.notes, *unread_notes(self.unread)],
        )


@contextmanager
def trial_merge(target: MergeTarget | None, head: Graph, known: Impact) -> Iterator[TrialMerge]:
    """`known` is the impact between the merge base and `head`."""
    if target is None or target.base_tree in (target.tree, target.head_tree):
        yield TrialMerge([], [], [])
        return
    name, repository = one_line(target.name), head.repository
    merged = repository.merged(target.base_tree, target.tree, target.head_tree)
    if merged is None:
        reason = f"its later commits need git {LEAST_VERSION} to be checked, or a rebase"
        yield TrialMerge([], [], [Unread(name, reason)])
        return
    reason = f"conflicts with {name}, whose edits to it are not checked"
    unread = [Unread(path, reason) for path in merged.conflicts if language_of(path)]
    revisions = [Revision(target.commit, tree, True) for tree in (merged.before, merged.after)]
    repository.keep(revisions[1])
    audience = head.linked_repos.audience
    kind = type(head)  # If `head` withholds files from models, these must too.
    before, after = (kind(repository, each, head.config, audience=audience) for each in revisions)
    with closing(before), closing(after):
        found = analyse(before, after, repository.diff(before.revision, after.revision))
        yield TrialMerge(
            _new_breakages(found, known, name),
            _new_unconfirmed(found, known, name),
            unread,
            (before, after),
        )


def _new_breakages(found: Impact, known: Impact, target: str) -> list[Breakage]:
    reported = {(each.check, each.symbol) for each in known.breakages}
    remark = f"This shows once the change is merged with {target}, and the lines are the merge's."
    return [
        replace(each, why=f"{each.why} {remark}")
        for each in found.breakages
        if (each.check, each.symbol) not in reported
    ]


def _new_unconfirmed(found: Impact, known: Impact, target: str) -> list[Unconfirmed]:
    listed = {(use.symbol, use.repo, use.path, use.text) for use in known.unconfirmed}
    return [
        replace(use, reason=f"{use.reason.rstrip('.')} (after a merge with {target}).")
        for use in found.unconfirmed
        if (use.symbol, use.repo, use.path, use.text) not in listed
    ]
