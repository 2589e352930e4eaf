"""When a type is shown to lack a member: all of it was read, and nothing in it makes members."""

from ...indexer.facts import READ, TOP, TYPE_KINDS, WRITE
from ..languages import checks_for
from ..languages.common.exemptions import DECORATED, DYNAMIC_NAMES, OUTSIDE_BASE, Exemption
from ..queries.implementations import subtypes
from ..resolve import members
from ..resolve.files import Codebase, File, Node
from ..resolve.receivers import type_of
from ..resolve.values import Instance, nodes_of
from .exemptions import (
    ASSIGNED_ELSEWHERE,
    CATCH_ALL,
    INHERITED,
    OUTSIDE_MEMBER,
    PARTLY_PARSED_FILE,
)
from .parse_errors import may_hide


def own_parts(node: Node) -> list[Node]:
    """All that the repository defines of a type and its ancestors."""
    return [part for each in members.lineage(node).own_types for part in members.parts(each)]


def declarations(node: Node, name: str) -> list[Node]:
    """The members of that name in a type and in all its ancestors, hidden or not."""
    return [n for each in members.lineage(node).types for n in members.declared_in(each, name)]


def has_member(node: Node, name: str) -> bool:
    return bool(nodes_of(members.member(Instance(node), name, READ)))


def unread_part(node: Node, name: str = "") -> Exemption | None:
    """Why some of what the repository gives a type may not have been read."""
    if not members.lineage(node).complete:
        return OUTSIDE_BASE
    for part in own_parts(node):
        if may_hide(part.file, name):
            return PARTLY_PARSED_FILE
        if found := checks_for(part.file).unseen_part(part):
            return found
    return None


def is_fully_known(node: Node, name: str = "") -> bool:
    """Whether every ancestor of a type is in the repository, and was read whole."""
    lineage = members.lineage(node)
    outside = {*lineage.externals, *[t.name for t in lineage.types if t.file.in_library]}
    harmless = checks_for(node.file).marker_bases | {node.file.rules.types.root_type}
    return outside <= harmless and not unread_part(node, name)


def inherits_no_outside_code(node: Node, name: str = "") -> bool:
    """The same, but it may promise to implement interfaces from outside."""
    if is_fully_known(node, name):
        return True
    if unread_part(node, name) or checks_for(node.file).dynamic:
        return False
    bases = [base for each in members.lineage(node).own_types for base in members.bases(each)]
    return all(type_of(b.found) or checks_for(b.part.file).is_interface(b) for b in bases)


def exempt_member(node: Node, name: str) -> Exemption | None:
    """Why something in the repository may give a type the member that the resolver missed."""
    if found := unread_part(node, name):
        return found
    if node.kind == "extension":
        return OUTSIDE_MEMBER
    if name.startswith("__") or declarations(node, name):
        return INHERITED
    if has_catch_all(node):
        return CATCH_ALL
    for part in own_parts(node):
        if checks_for(part.file).is_wrapped(part):
            return DECORATED
        if _makes_members(part):
            return DYNAMIC_NAMES
    if is_assigned(node, name):
        return ASSIGNED_ELSEWHERE
    language = checks_for(node.file)
    is_open = language.dynamic and (node.kind == "object" or language.changes_bases(node.file))
    return DYNAMIC_NAMES if is_open else None


def _makes_members(part: Node) -> bool:
    """What a type inside it makes is that type's own."""
    file, language = part.file, checks_for(part.file)
    for index in [at for name in language.member_makers for at in file.sites(name)]:
        around = [n for n in _around(file, file.term(index).owner) if n.kind != "object"]
        if around and around[0].name in language.member_holders and around[0].parent is part:
            return True
        if around and around[0] is part:
            return True
    return False


def has_catch_all(node: Node) -> bool:
    hooks = checks_for(node.file).catch_alls
    return any(part.children(hook) for part in own_parts(node) for hook in hooks)


def is_assigned(node: Node, name: str) -> bool:
    """Whether any code writes to that name, where writing makes a member."""
    rules, language = node.file.rules, checks_for(node.file)
    if not (language.dynamic or language.open_fields):
        return False
    writers = rules.codebase.mentioning(name, rules.owns)
    return any(file.term(at).role == WRITE for file in writers for at in file.sites(name))


def no_subtype_has(node: Node, name: str, codebases: list[Codebase]) -> bool:
    """Where no compiler checks a call against its receiver's type, a subtype may supply it."""
    below = subtypes(node, codebases) if checks_for(node.file).dynamic else []
    return all(is_fully_known(subtype, name) and not has_member(subtype, name) for subtype in below)


def _around(file: File, owner: int) -> list[Node]:
    around = file.node(owner).outwards() if owner != TOP else ()
    return [node for node in around if node.kind in TYPE_KINDS]


def types_around(file: File, owner: int) -> list[Node]:
    """The innermost first. An extension stands for the type that it extends."""
    return [members.extended(n) or n if n.kind == "extension" else n for n in _around(file, owner)]
