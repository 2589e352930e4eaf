"""The uses that match a changed definition by name alone, and are worth a look."""

from collections.abc import Callable, Iterator

from ...indexer.facts import CALLABLE_KINDS, EXTENDS, LOCAL, MEMBER, NAME, PROPERTY, WRITE, Term
from ..languages import checks_for
from ..languages.common.exemptions import Exemption
from ..paths import is_migration
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from .comparison import Comparison
from .exemptions import COMMON_NAME, UNKNOWN_RECEIVER


def possible_uses(
    change: Comparison, old: Node, is_affected: Callable[[File, Term], bool] = lambda *_: True
) -> Iterator[tuple[Site, Exemption]]:
    """The untouched sites of head that may have meant a member of base."""
    if not (old.is_member or old.flags & EXTENDS) or old.kind == "constructor":
        return
    for codebase in change.codebases:
        for file in codebase.mentioning(old.name, old.file.rules.owns):
            for index in _unresolved(change, file, old):
                term = file.term(index)
                site = Site(file, index, term.role, "possible")
                if is_affected(file, term) and (
                    exemption := exempt_possible_use(change, site, old)
                ):
                    yield site, exemption


def exempt_possible_use(change: Comparison, site: Site, old: Node) -> Exemption | None:
    """None if a match by name is not worth a look.

    Where other definitions have the name too, only files that name the member's type count.
    """
    file, holder = site.file, members.holder(old)
    if (old.file.is_test and not file.is_test) or is_history(file.path, old):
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
