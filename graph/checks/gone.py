"""Whether a name that resolved in base, and does not in head, is truly gone."""

import re

from ...indexer.facts import (
    CALLABLE_KINDS,
    EXTENDS,
    GUARDED,
    IMPORT,
    INHERIT,
    MEMBER,
    NAME,
    OVERRIDE,
    PRIVATE,
    TOP,
)
from ..queries.implementations import subtypes
from ..resolve import flow, generics, members
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import External, Foreign, Module, Namespace
from ..source import COMMENT, line_of
from . import absence, outside
from .comparison import Comparison, Edit
from .damage import may_hide
from .dialects import dialect_of

Located = tuple[File, int]  # a site

_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc|rdoc|html|po|api)$|(^|/)(docs?/|[A-Z]{4,}[^/]*$)")
_SHARED_IMPORT = re.compile(r"\s*(#\s*include|global using|import|require)\b")
_MIXES_IN = re.compile(r"(\.|send[ (]:)(include|prepend|extend)[ (,]")
_OF_EVERY_OBJECT = ("equals", "hashCode", "toString", "Equals", "GetHashCode", "ToString")


def is_gone(change: Comparison, new: Located, old: Located, target: Node | None) -> bool:
    """`target` is the definition that the site meant in base, if it meant one."""
    file, index = new
    is_bare = file.term(index).op == NAME
    if is_bare and target and _is_stand_in(target, file):
        return False
    lacks = _scope_lacks if is_bare else _receiver_lacks
    is_missing = _left_behind(change, new, old, target) or lacks(change, new, old, target)
    name = file.names[index]
    return is_missing and not (may_be_made(change, name, file) or _may_be_mixed_in(file, name))


def _may_be_mixed_in(user: File, name: str) -> bool:
    """Whether a Ruby module has the name, and code gives it to a class from outside its body."""
    rules = user.rules
    holders = [node.parent for node in rules.defined(name)] if rules.family == "ruby" else []
    return any(
        _MIXES_IN.search(line_of(file, file.term(at).line))
        for module in holders
        if module and module.kind == "trait"
        for file in rules.codebase.mentioning(module.name, rules.owns)
        for at in file.sites(module.name)
    )


def _left_behind(change: Comparison, new: Located, old: Located, member: Node | None) -> bool:
    """Whoever renames a member still needs it, so no unknown base or generator has its old name."""
    if not member or not (member.is_member or member.flags & EXTENDS):
        return False
    file, term, name = new[0], new[0].term(new[1]), member.name
    if not change.is_renamed(member) or not outside.overrode_nothing(change, member):
        return False
    if change.is_added(file, term.line) or change.named(name, "added") or change.adds_dependency:
        return False
    if _wildcard_lines(file) - _wildcard_lines(old[0]) or (TOP, name) in file.imports:
        return False
    if term.op == NAME:
        around = absence.types_around(file, term.owner)
        return all(_supplies_none(change, holder, member) for holder in around)
    receiver, before = receiver_of(*new), receiver_of(*old)
    if holder := type_of(receiver):
        is_same = change.old_node(holder) is type_of(before)
        return is_same and _supplies_none(change, holder, member)
    is_same = generics.type_name(receiver) == generics.type_name(before)
    return is_same and bool(member.flags & EXTENDS)


def _supplies_none(change: Comparison, holder: Node, member: Node) -> bool:
    """Whether nothing takes the place of a renamed member."""
    name = member.name
    hooks = dialect_of(holder.file).catch_alls
    if not _keeps_bases(change, holder) or name.startswith("__") or any(map(change.named, hooks)):
        return False
    if absence.has_catch_all(holder) and not member.flags & PRIVATE:
        return False
    is_data = member.kind not in CALLABLE_KINDS
    if is_data and (holder.kind == "object" or absence.is_set(holder, name)):
        return False
    heirs = subtypes(holder, change.codebases) if dialect_of(holder.file).dynamic else []
    inner = {above for heir in heirs for above in members.lineage(heir).types[1:]}
    return not heirs or not all(absence.has_member(h, name) for h in heirs if h not in inner)


def _receiver_lacks(change: Comparison, new: Located, old: Located, target: Node | None) -> bool:
    file, name = new[0], new[0].names[new[1]]
    if absence.is_found(now := flow.referent(*new)):
        return False
    receiver, before = receiver_of(*new), receiver_of(*old)
    if type(receiver) is Module:
        if now:  # it now passes on something from outside
            return False
        is_submodule = target is None and type(flow.referent(*old)) is Module
        if type(before) is not Module or (is_submodule and absence.may_be_built(file, name)):
            return False
        is_closed = absence.closed_files(receiver, name) is not None
        return is_closed or (is_submodule and not receiver.files)
    if type(receiver) is Namespace:
        same = type(before) is Namespace and before.names == receiver.names
        # An outside type may have a member like the extension that was deleted.
        is_ours = target is not None and not target.flags & EXTENDS
        return same and is_ours and not change.adds_dependency
    holder = type_of(receiver)
    if holder is None or target is None or change.old_node(holder) is not type_of(before):
        return False
    if absence.is_exported_literal(holder):
        return not absence.is_set(holder, name)
    return _member_is_gone(change, holder, target)


def _member_is_gone(change: Comparison, holder: Node, target: Node) -> bool:
    name = target.name
    if target.flags & (OVERRIDE | EXTENDS) or members.holder(target) is None:
        return False
    if holder.file.rules.root_type and name in _OF_EVERY_OBJECT:
        return False
    # One that moved to a subclass or an extension may be reached in a way that the types hide.
    if any(p.node.is_member or p.node.flags & EXTENDS for p in change.named(name, "added")):
        return False
    # A class inside the one that had the member may always have meant that of its own base.
    before = change.old_node(holder)
    had_it = before is not None and target in absence.declarations(before, name)
    was_own = had_it and outside.overrode_nothing(change, target) and _keeps_bases(change, holder)
    return (
        (was_own or outside.has_known_bases(holder, name))
        and absence.type_lacks(holder, name)
        and absence.heirs_lack(holder, name, change.codebases)
    )


def _keeps_bases(change: Comparison, holder: Node) -> bool:
    return all(change.of(t) in (None, "body") for t in members.lineage(holder).types)


def _scope_lacks(change: Comparison, new: Located, old: Located, target: Node | None) -> bool:
    (file, index), name = new, new[0].names[new[1]]
    term, dialect = file.term(index), dialect_of(file)
    now = type(flow.referent(*new))
    if target and not target.is_member and change.is_renamed(target):
        is_missing = now in (External, Namespace, Foreign) and not may_hide(file, name)
    else:
        is_missing = now in (External, Namespace) and absence.is_whole(file, name)
    if not is_missing:
        return False
    # A name in a list of exports is no import of it.
    if any(i.alias == name and i.term != index for i in file.facts.imports):
        return False
    if term.role == IMPORT and any(file.children(TOP, hook) for hook in dialect.catch_alls):
        return False
    if _wildcard_lines(file) - _wildcard_lines(old[0]):
        return False
    is_namespace = file.rules.family == "c" and any(
        node.kind == "namespace" for node in file.rules.defined(name)
    )
    if is_namespace or _is_passed_on(file, name):
        return False
    may_be_imported = dialect.shared_imports and not (target and target.is_member)
    if may_be_imported and _imports_more(change, file.rules.family):
        return False
    is_member = target and target.is_member and target.kind in CALLABLE_KINDS | {"field"}
    if target and is_member and file.rules.implicit_self:
        around = absence.types_around(file, term.owner)
        return bool(around) and all(_member_is_gone(change, t, target) for t in around)
    if _needs_no_import(file) and change.adds_dependency:
        return False
    return not re.fullmatch(dialect.system_names, name)


def _is_passed_on(file: File, name: str) -> bool:
    """Whether a wildcard's module still imports the name. If anything is broken, that line is."""
    sources = [flow.evaluate(file, each.term) for each in file.imports.get((TOP, "*"), ())]
    files = [each for source in sources if type(source) is Module for each in source.files]
    return any(
        flow.referent(f, i.term) is None for f in files for i in f.imports.get((TOP, name), ())
    )


def _needs_no_import(file: File) -> bool:
    return bool(file.facts.package) or dialect_of(file).shared_imports


def _is_stand_in(old: Node, user: File) -> bool:
    """An alias or a field that bears the name of its type, which the bare name means now."""
    is_namesake = old.kind in ("type", "field") and old.file.names[old.definition.type] == old.name
    return is_namesake and _needs_no_import(user)


@remembered
def _imports_more(change: Comparison, family: str) -> bool:
    """Whether the change brings in outside code, as when a library replaces a home-made one."""
    return any(
        _SHARED_IMPORT.match(text) and not _is_ours(file, line)
        for edit in change.edits.values()
        if (file := edit.new) and file.rules.family == family
        for line, text in edit.added.items()
    )


def _is_ours(file: File, line: int) -> bool:
    here = [at for at in file.sites() if file.term(at).line == line]
    return any(absence.is_found(flow.referent(file, at)) for at in here)


def _wildcard_lines(file: File) -> set[str]:
    """The imports that could bring any name from outside."""
    return {
        line_of(file, file.term(imported.term).line).strip()
        for imported in file.facts.imports
        if imported.alias == "*"
        and absence.closed_files(flow.evaluate(file, imported.term)) is None
    }


def may_be_made(change: Comparison, name: str, user: File) -> bool:
    """Whether the change hands the name to something that may define it: a macro, a generator."""
    added = change.pairs if dialect_of(user).ignores_case else []
    others = {pair.node.name for pair in added if pair.change == "added"} - {name}
    if name.lower() in map(str.lower, others):
        return True
    edits = change.edits.values() if user.rules.family == "rust" else ()
    if any(_derives_more(edit) for edit in edits):
        return True
    for edit, line in change.added_with(name):
        file, text = edit.new, edit.added[line]
        if _PROSE.search(edit.diff.path) or COMMENT.match(text):
            continue
        if file is None:
            return True
        is_quoted = f'"{name}"' in text or f"'{name}'" in text
        may_define = is_quoted or file.facts.problem or dialect_of(file).macros
        is_related = file.rules.family == user.rules.family
        if may_define and is_related and not _is_explained(file, name, line):
            return True
    return False


def _derives_more(edit: Edit) -> bool:
    before, after = (absence.unknown_derives(file) if file else 0 for file in (edit.old, edit.new))
    return (after or 0) > (before or 0)


def _is_explained(file: File, name: str, line: int) -> bool:
    terms = [term for term in map(file.term, file.sites(name)) if term.line == line]
    defined = any(node.definition.line == line for node in file.defined(name))
    if dialect_of(file).macros:  # An argument of a macro is read as a plain use of its name.
        terms = [term for term in terms if term.role in (*flow.CALLS, INHERIT) or term.op == MEMBER]
    return defined or any(not term.flags & GUARDED for term in terms)
