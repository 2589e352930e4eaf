"""Why a name that resolved in base, and does not in head, may still be there."""

import re

from ...indexer.facts import CALLABLE_KINDS, EXTENDS, IMPORT, NAME, OVERRIDE, PRIVATE, TOP
from ..languages import checks_for
from ..languages.common.exemptions import OUTSIDE_BASE, Exemption
from ..queries.implementations import subtypes
from ..queries.made_up import is_ruled_out
from ..resolve import flow, generics, members
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import External, Foreign, Module, Namespace
from . import exemptions, module_names, outside_bases, type_members
from .added_names import adds_import, exempt_added_name
from .comparison import Comparison, SiteRef
from .pairing import term_text
from .parse_errors import may_hide


def exempt_lost_name(
    change: Comparison, new: SiteRef, old: SiteRef, target: Node | None
) -> Exemption | None:
    """`target` is the definition that the site meant in base, if it meant one."""
    file, index = new
    name, is_bare = file.names[index], file.term(index).op == NAME
    if is_bare and target and _is_stand_in(target, file):
        return exemptions.NAMESAKE_TYPE
    if not _left_behind(change, new, old, target):
        exempt = _exempt_bare_name if is_bare else _exempt_member_use
        if found := exempt(change, new, old, target):
            return found
    found = checks_for(file).exempt_lost_name(file, name, target)
    return found or exempt_added_name(change, name, file, target)


def _left_behind(change: Comparison, new: SiteRef, old: SiteRef, member: Node | None) -> bool:
    """Whoever renames a member still needs it, so no unknown base or generator has its old name."""
    if not member or not (member.is_member or member.flags & EXTENDS):
        return False
    file, term, name = new[0], new[0].term(new[1]), member.name
    if not change.is_renamed(member) or not outside_bases.overrode_nothing(change, member):
        return False
    if change.is_added(file, term.line) or change.named(name, "added"):
        return False
    if change.adds_dependency(file) or _adds_wildcard(old[0], file) or (TOP, name) in file.imports:
        return False
    if term.op == NAME:
        around = type_members.types_around(file, term.owner)
        return all(_supplies_none(change, holder, member) for holder in around)
    receiver, before = receiver_of(*new), receiver_of(*old)
    if holder := type_of(receiver):
        is_same = change.old_node(holder) is type_of(before)
        return is_same and _supplies_none(change, holder, member)
    is_same = generics.type_name(receiver) == generics.type_name(before)
    return is_same and bool(member.flags & EXTENDS)


def _supplies_none(change: Comparison, holder: Node, member: Node) -> bool:
    """Whether nothing takes the place of a renamed member."""
    name, language = member.name, checks_for(holder.file)
    if not _keeps_bases(change, holder) or name.startswith("__"):
        return False
    if any(map(change.named, language.catch_alls)):
        return False
    if type_members.has_catch_all(holder) and not member.flags & PRIVATE:
        return False
    is_data = member.kind not in CALLABLE_KINDS
    if is_data and (holder.kind == "object" or type_members.is_assigned(holder, name)):
        return False
    below = subtypes(holder, change.codebases) if language.dynamic else []
    inner = {above for subtype in below for above in members.lineage(subtype).types[1:]}
    return not below or not all(type_members.has_member(h, name) for h in below if h not in inner)


def _keeps_bases(change: Comparison, holder: Node) -> bool:
    return all(change.of(t) in (None, "body") for t in members.lineage(holder).types)


# After a dot


def _exempt_member_use(
    change: Comparison, new: SiteRef, old: SiteRef, target: Node | None
) -> Exemption | None:
    file = new[0]
    receiver, before = receiver_of(*new), receiver_of(*old)
    if type(receiver) is Module:
        return _exempt_module_member(new, old, receiver, target)
    if type(before) is Module and (receiver is None or type(receiver) is External):
        return exemptions.BROKEN_IMPORT
    if type(receiver) is Namespace:
        if type(before) is not Namespace or before.names != receiver.names or target is None:
            return exemptions.OUTSIDE_IMPORT
        if not target.flags & EXTENDS:
            return exemptions.NEW_DEPENDENCY if change.adds_dependency(file) else None
    if target and target.flags & EXTENDS:
        return exemptions.OUTSIDE_MEMBER
    return _exempt_type_member(change, new, old, target)


def _exempt_type_member(
    change: Comparison, new: SiteRef, old: SiteRef, target: Node | None
) -> Exemption | None:
    receiver, before = receiver_of(*new), receiver_of(*old)
    name, holder = new[0].names[new[1]], type_of(receiver)
    if holder is None or target is None or change.old_node(holder) is not type_of(before):
        type_name = generics.type_name(receiver)
        is_same = holder is None and bool(type_name) and type_name == generics.type_name(before)
        home = target and members.holder(target)
        successor = change.new_node(home) if is_same and home else None
        if successor and target and _is_ruled_out(change, successor, target):
            return None  # a scope, called on a query
        return exemptions.OUTSIDE_MEMBER if is_same else exemptions.RECEIVER_CHANGED
    if module_names.is_export_list(holder):
        return exemptions.ASSIGNED_ELSEWHERE if type_members.is_assigned(holder, name) else None
    found = _exempt_member(change, holder, target)
    if not found and module_names.is_found(flow.referent(*new)):
        if target and _is_ruled_out(change, holder, target):
            return None
        return OUTSIDE_BASE
    return found


def _exempt_module_member(
    new: SiteRef, old: SiteRef, module: Module, target: Node | None
) -> Exemption | None:
    file, name = new[0], new[0].names[new[1]]
    if flow.referent(*new):
        is_named = any((module.scope, name) in each.imports for each in module.files)
        return exemptions.OUTSIDE_IMPORT if is_named else exemptions.WILDCARD_IMPORT
    if type(receiver_of(*old)) is not Module:
        return exemptions.RECEIVER_CHANGED
    was = flow.referent(*old)
    if target is None and type(was) is Module:  # a submodule
        paths = [each.path for each in was.files] or [was.path]
        if any(module_names.may_be_rebuilt(file, path) for path in paths):
            return exemptions.BUILT_MODULE
        if not module.files:
            return None
    return module_names.exempt_module(module, name)


def _exempt_member(change: Comparison, holder: Node, target: Node) -> Exemption | None:
    name = target.name
    if target.flags & EXTENDS or members.holder(target) is None:
        return exemptions.OUTSIDE_MEMBER
    if target.flags & OVERRIDE or name in checks_for(holder.file).root_members:
        return exemptions.INHERITED
    # One that moved to a subclass or an extension may be reached in a way that the types hide.
    if any(p.node.is_member or p.node.flags & EXTENDS for p in change.named(name, "added")):
        return exemptions.MOVED_MEMBER
    if _is_ruled_out(change, holder, target):
        found = type_members.exempt_member(holder, name)
        # Whatever still assigns the old name of a column was left behind too.
        is_left_behind = found is exemptions.ASSIGNED_ELSEWHERE and change.is_renamed(target)
        return None if is_left_behind and not change.added_with(name) else found
    if not outside_bases.has_known_bases(holder, name) and not _was_own(change, holder, target):
        if outside_bases.is_override(target):
            return exemptions.INHERITED
        return type_members.unread_part(holder, name) or OUTSIDE_BASE
    if found := type_members.exempt_member(holder, name):
        return found
    return (
        None if type_members.no_subtype_has(holder, name, change.codebases) else exemptions.SUBCLASS
    )


def _is_ruled_out(change: Comparison, holder: Node, target: Node) -> bool:
    is_own = _keeps_bases(change, holder) and not outside_bases.is_override(target)
    return is_own and not change.adds_dependency(holder.file) and is_ruled_out(holder, target)


def _was_own(change: Comparison, holder: Node, target: Node) -> bool:
    """A class inside the one that had the member may always have meant that of its own base."""
    before = change.old_node(holder)
    if before is None or target not in type_members.declarations(before, target.name):
        return False
    return outside_bases.overrode_nothing(change, target) and _keeps_bases(change, holder)


# A bare name


def _exempt_bare_name(
    change: Comparison, new: SiteRef, old: SiteRef, target: Node | None
) -> Exemption | None:
    (file, index), name = new, new[0].names[new[1]]
    language = checks_for(file)
    if found := _exempt_scope(change, new, target) or _exempt_imports(change, new, old, target):
        return found
    is_member = target and target.is_member and target.kind in CALLABLE_KINDS | {"field"}
    if target and is_member and file.rules.names.implicit_self:
        around = type_members.types_around(file, file.term(index).owner)
        found = [_exempt_member(change, holder, target) for holder in around]
        return next(filter(None, found), None) if around else exemptions.OUTSIDE_MEMBER
    if _needs_no_import(file) and not language.lists_names and change.adds_dependency(file):
        return exemptions.NEW_DEPENDENCY
    return exemptions.BUILT_IN if re.fullmatch(language.system_names, name) else None


def _exempt_scope(change: Comparison, new: SiteRef, target: Node | None) -> Exemption | None:
    file, name = new[0], new[0].names[new[1]]
    now = type(flow.referent(*new))
    if target and not target.is_member and change.is_renamed(target) and now is not type(None):
        return exemptions.PARTLY_PARSED_FILE if may_hide(file, name) else None
    if now in (External, Namespace):
        return module_names.exempt_file(file, name)
    if target and target.is_member:
        return exemptions.INHERITED if outside_bases.is_override(target) else OUTSIDE_BASE
    return exemptions.WILDCARD_IMPORT if now is Foreign else exemptions.INFERRED_USE


def _exempt_imports(
    change: Comparison, new: SiteRef, old: SiteRef, target: Node | None
) -> Exemption | None:
    (file, index), name = new, new[0].names[new[1]]
    language = checks_for(file)
    # A name in a list of exports is no import of it.
    if any(i.alias == name and i.term != index for i in file.facts.imports):
        return exemptions.OUTSIDE_IMPORT
    is_export = file.term(index).role == IMPORT
    if is_export and any(file.children(TOP, hook) for hook in language.catch_alls):
        return exemptions.CATCH_ALL
    if _adds_wildcard(old[0], file):
        return exemptions.WILDCARD_IMPORT
    if _is_passed_on(file, name):
        return exemptions.BROKEN_IMPORT
    may_be_imported = language.shared_imports and not (target and target.is_member)
    return exemptions.NEW_IMPORT if may_be_imported and adds_import(change, file) else None


def _is_passed_on(file: File, name: str) -> bool:
    """Whether a wildcard's module still imports the name. If anything is broken, that line is."""
    sources = [flow.evaluate(file, each.term) for each in file.imports.get((TOP, "*"), ())]
    files = [each for source in sources if type(source) is Module for each in source.files]
    return any(
        flow.referent(f, i.term) is None for f in files for i in f.imports.get((TOP, name), ())
    )


def _needs_no_import(file: File) -> bool:
    return bool(file.facts.package) or checks_for(file).shared_imports


def _is_stand_in(old: Node, user: File) -> bool:
    """An alias or a field that bears the name of its type, which the bare name means now."""
    is_namesake = old.kind in ("type", "field") and old.file.names[old.definition.type] == old.name
    return is_namesake and _needs_no_import(user)


def _adds_wildcard(old: File, new: File) -> bool:
    return bool(_open_wildcards(new) - _open_wildcards(old))


def _open_wildcards(file: File) -> set[str]:
    """The imports that could bring any name from outside."""
    return {
        term_text(file, imported.term)
        for imported in file.facts.imports
        if imported.alias == "*" and module_names.exempt_module(flow.evaluate(file, imported.term))
    }
