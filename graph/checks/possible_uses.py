"""The uses that match a changed definition by name alone, and are worth a look."""

from collections.abc import Callable, Iterator

from ...indexer.facts import CALLABLE_KINDS, EXTENDS, LOCAL, MEMBER, NAME, WRITE, Term
from ..languages import checks_for
from ..languages.exemptions import Exemption
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from .comparison import Comparison
from .exemptions import COMMON_NAME, UNKNOWN_RECEIVER


def possible_uses(
    change: Comparison, old: Node, is_affected: Callable[[File, Term], bool] = lambda *_: True
) -> Iterator[tuple[Site, Exemption]]:
    """The untouched sites of head that may have meant a member of base, through an unknown value.

    Where other definitions have the name too, only files that name the member's type count.
    """
    holder = members.holder(old)
    if not (old.is_member or old.flags & EXTENDS) or old.kind == "constructor":
        return
    for codebase in change.codebases:
        for file in codebase.mentioning(old.name, old.file.rules.owns):
            if old.file.is_test and not file.is_test:
                continue
            is_related = bool(holder and holder.name and _names(file, holder.name))
            for index in _unresolved(change, file, old):
                term = file.term(index)
                if not is_affected(file, term):
                    continue
                site = Site(file, index, term.role, "possible")
                if _is_distinctive(old) and not _has_rival(change, file, term, old):
                    yield site, UNKNOWN_RECEIVER
                elif is_related:
                    yield site, COMMON_NAME


def _names(file: File, name: str) -> bool:
    return bool(file.sites(name) or file.defined(name))


def _unresolved(change: Comparison, file: File, old: Node) -> Iterator[int]:
    for index in file.sites(old.name):
        term = file.term(index)
        if term.op not in (MEMBER, NAME) or change.is_added(file, term.line):
            continue
        if term.role == WRITE and checks_for(file).dynamic:
            continue
        if (term.op == NAME and not checks_for(file).dynamic) or _has_own_type(file, index):
            continue
        is_unknown = sites.resolve(file, index, guess=False).certainty == "possible"
        if is_unknown and sites.could_mean(file.rules, term, old):
            before = [flow.referent(*site) for site in change.old_sites(file, index)]
            if all(value == flow.referent(file, index) for value in before):
                yield index


def _has_own_type(file: File, index: int) -> bool:
    """A known type that lacks the name gets it from its own bases."""
    holder = type_of(receiver_of(file, index))
    return holder is not None and holder.kind != "trait"


def _is_distinctive(old: Node) -> bool:
    """Outside code and plain data have the same few one-word names everywhere."""
    name = old.name.strip("_")
    is_compound = "_" in name or name[1:] != name[1:].lower()
    return not old.name.startswith("__") and (is_compound or old.kind in CALLABLE_KINDS)


def _has_rival(change: Comparison, file: File, term: Term, old: Node) -> bool:
    rules, kept = file.rules, change.new_node(old)
    if rules.library.defined(old.name):
        return True
    return any(
        node is not kept
        and not node.flags & LOCAL
        and (node.is_member or node.flags & EXTENDS)
        and (file.is_test or not node.file.is_test)
        and sites.could_mean(rules, term, node)
        for node in rules.defined(old.name)
    )
