"""The uses that match a changed definition by name alone, and are worth a look."""

from collections.abc import Callable, Iterator

from ...indexer.facts import (
    CALLABLE_KINDS,
    EXTENDS,
    LOCAL,
    MEMBER,
    NAME,
    PRIVATE,
    PROPERTY,
    WRITE,
    Term,
)
from ..languages import checks_for
from ..languages.common.exemptions import Exemption
from ..paths import is_migration
from ..queries.outside_values import is_named_after, may_hold
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import External
from .comparison import Comparison
from .exemptions import COMMON_NAME, NAME_ONLY, UNKNOWN_RECEIVER
from .type_members import has_catch_all, is_fully_known

_ONLY_SHAPES = ("object", "interface")  # Their few field names are those of all plain data.


def possible_uses(
    change: Comparison, old: Node, is_affected: Callable[[File, Term], bool] = lambda *_: True
) -> Iterator[tuple[Site, Exemption]]:
    """The sites of head that may mean a member of base, though nothing resolves them to it."""
    if not (old.is_member or old.flags & EXTENDS) or old.kind == "constructor":
        return
    for codebase in change.codebases:
        for file in codebase.mentioning(old.name, old.file.rules.owns):
            for index in () if _is_out_of_reach(file, old) else _unresolved(change, file, old):
                term = file.term(index)
                site = Site(file, index, term.role, "possible")
                if is_affected(file, term) and (exemption := _exempt(change, site, old)):
                    yield site, exemption


def _exempt(change: Comparison, site: Site, old: Node) -> Exemption | None:
    """The less speaks for a use, the lower it ranks. None if something speaks against it."""
    file, index, holder = site.file, site.term, _holder(change, old)
    is_new = change.is_added(file, site.line)
    if is_new and _has_rival(change, file, file.term(index), old):
        return None
    if holder and is_named_after(file, index, holder):
        return UNKNOWN_RECEIVER
    found = exempt_possible_use(change, site, old)
    is_outside = type(flow.referent(file, index)) is External
    if found is UNKNOWN_RECEIVER or (found and not is_outside and not is_new):
        return found
    return NAME_ONLY if holder and _may_be_any_object(file, index, old, holder) else None


def _may_be_any_object(file: File, index: int, old: Node, holder: Node) -> bool:
    """Not if the receiver is named after another type that has such a member."""
    is_hidden = old.flags & PRIVATE and file.path != old.file.path
    if file.term(index).op != MEMBER or holder.kind in _ONLY_SHAPES or is_hidden:
        return False
    is_local = file.term(file.term(index).target).op != MEMBER and not receiver_of(file, index)
    if is_local and file.rules.library.defined(old.name):
        return False  # An untyped parameter with `append` is a list far more often than not.
    others = filter(None, map(members.holder, file.rules.defined(old.name)))
    return not any(is_named_after(file, index, other) for other in others)


def _holder(change: Comparison, old: Node) -> Node | None:
    """The member's type, as head has it."""
    holder = members.holder(old)
    return holder and (change.new_node(holder) or holder)


def _is_out_of_reach(file: File, old: Node) -> bool:
    return (old.file.is_test and not file.is_test) or is_history(file.path, old)


def exempt_possible_use(change: Comparison, site: Site, old: Node) -> Exemption | None:
    """None if a match by name is not worth a look.

    Where other definitions have the name too, only files that name the member's type count.
    """
    file, holder = site.file, members.holder(old)
    if _is_out_of_reach(file, old):
        return None
    if not _has_rival(change, file, file.term(site.term), old):
        if _is_compound(old.name):
            return UNKNOWN_RECEIVER
        if old.kind in CALLABLE_KINDS and not old.flags & PROPERTY:
            return COMMON_NAME
    if not holder or not holder.name:
        return None
    if holder.name in file.rules.modules.default_exports:  # Each module may have such a name.
        return COMMON_NAME if file.path == old.file.path else None
    return COMMON_NAME if _names(file, holder.name) else None


def is_history(path: str, old: Node) -> bool:
    """Whether it is a migration, which rightly keeps the old names of tables and columns."""
    is_data = old.kind == "field" or path.endswith(".sql")
    return is_data and is_migration(path) and not is_migration(old.file.path)


def _names(file: File, name: str) -> bool:
    return bool(file.sites(name) or file.defined(name))


def _unresolved(change: Comparison, file: File, old: Node) -> Iterator[int]:
    is_dynamic, holder = checks_for(file).dynamic, _holder(change, old)
    for index in file.sites(old.name):
        term = file.term(index)
        if term.op != MEMBER and not (term.op == NAME and is_dynamic):
            continue
        if term.role == WRITE and is_dynamic:
            continue
        if _is_open(file, index, holder) and sites.could_mean(file.rules, term, old):
            before = [flow.referent(*site) for site in change.old_sites(file, index)]
            if all(value == flow.referent(file, index) for value in before):
                yield index


def _is_open(file: File, index: int, holder: Node | None) -> bool:
    """Whether the receiver's type is not known, or may stand for the type that had the member."""
    certainty = sites.resolve(file, index, guess=False).certainty
    if certainty not in ("possible", "external"):
        return False
    own = type_of(receiver_of(file, index))
    if certainty == "possible" and (not own or own.kind == "trait" or has_catch_all(own)):
        return True
    if own and is_fully_known(own):  # It gets the name from nowhere.
        return False
    return holder is not None and may_hold(file, index, holder)


def _is_compound(name: str) -> bool:
    """Outside code and plain data have the same few one-word names everywhere."""
    return "_" in name.strip("_") or name[1:] != name[1:].lower()


def _has_rival(change: Comparison, file: File, term: Term, old: Node) -> bool:
    rules, kept = file.rules, change.new_node(old)
    if rules.library.defined(old.name) or old.name.startswith("__"):
        return True
    return any(
        node is not kept
        and not node.flags & LOCAL
        and bool(node.is_member or node.flags & EXTENDS) == (term.op == MEMBER or old.is_member)
        and (file.is_test or not node.file.is_test)
        and sites.could_mean(rules, term, node)
        for node in rules.defined(old.name)
    )
