"""Names that are used and not there."""

from collections.abc import Iterator

from ...indexer.facts import GUARDED, IMPORT, MEMBER
from ..queries.uses import Site
from ..resolve import flow
from ..resolve.values import Module, nodes_of
from .comparison import Comparison
from .faults import Fault, Place


def removed(change: Comparison) -> Iterator[Fault]:
    for pair in change.pairs:
        if pair.change != "removed":
            continue
        old = pair.node
        for codebase in change.codebases:
            for file in codebase.mentioning(old.name, old.file.rules.owns):
                for index in file.sites(old.name):
                    term = file.term(index)
                    if term.op != MEMBER or term.flags & GUARDED or flow.referent(file, index):
                        continue
                    if term.role != IMPORT and type(flow.evaluate(file, term.target)) is not Module:
                        continue
                    before = change.old_sites(file, index)
                    if any(old in nodes_of(flow.referent(*site)) for site in before):
                        yield Fault(
                            "removed",
                            old.qualified,
                            f"`{old.qualified}` was removed and is still used",
                            "Its uses no longer resolve.",
                            "Update the uses, or keep the name.",
                            Place(old.file, old.definition.line, "old"),
                            Site(file, index, term.role, "exact"),
                        )
