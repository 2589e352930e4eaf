"""A member that only an assignment gave to an outside value is gone, and is still used.

Such a member has no definition: `schema.methods.follow = ...` is called as `req.user.follow()`.
"""

from collections.abc import Iterator

from ...indexer.facts import CALL, MEMBER, WRITE
from ..languages import checks_for
from ..paths import is_copy
from ..queries.uses import Site
from ..resolve import sites
from ..resolve.files import File
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import Comparison, FilePair
from .exemptions import NAME_ONLY


def attached_members(change: Comparison) -> Iterator[BrokenUse]:
    for edit in change.edits.values():
        old = edit.old
        if not old or old.is_test or is_copy(old.path) or checks_for(old).compiled:
            continue
        for index in _attaching(old, edit.removed_sites):
            name = old.names[index]
            cause = f"`{name}` is no longer assigned in {old.path}"
            place = EditPlace(old, old.term(index).line, "old")
            problem = Problem("removed", name, cause, "", "", place, cause)
            for site in _remaining(change, old, index):
                # A library may set a property itself, so only a rename speaks against reading it.
                if site.role == CALL or _is_renamed(edit, old, index):
                    yield BrokenUse(problem, site, NAME_ONLY)


def _attaching(file: File, among: list[int]) -> list[int]:
    writes = [at for at in among if (file.term(at).op, file.term(at).role) == (MEMBER, WRITE)]
    return [at for at in writes if _is_unresolved(file, at)]


def _is_unresolved(file: File, index: int) -> bool:
    return sites.resolve(file, index, guess=False).certainty in ("possible", "external")


def _remaining(change: Comparison, old: File, index: int) -> list[Site]:
    """Empty if the member only moved, is still assigned there, or is one that the language has."""
    name, rules = old.names[index], change.head.codebase.rules(old.rules.family)
    added = [pair.node for pair in change.named(name, "added") if not pair.node.file.is_test]
    if rules.library.defined(name) or any(node.is_member for node in added):
        return []
    found = [
        Site(file, at, file.term(at).role, "possible")
        for file in rules.codebase.mentioning(name, rules.owns)
        for at in file.sites(name)
        if file.term(at).op == MEMBER
    ]
    for site in [site for site in found if site.role == WRITE and not site.file.is_test]:
        if change.is_added(site.file, site.line) or change.old_file(site.file) is old:
            return []
    return [site for site in found if site.role != WRITE and _is_unresolved(site.file, site.term)]


def _is_renamed(edit: FilePair, old: File, index: int) -> bool:
    """Whether the same receiver is given a member that the file never named."""
    receiver = old.names[old.term(index).target]
    return (new := edit.new) is not None and any(
        new.names[new.term(at).target] == receiver and not old.sites(new.names[at])
        for at in _attaching(new, edit.added_sites)
    )
