"""A symbol, export or module was removed, renamed, moved or made private, and is still used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import (
    CALLABLE_KINDS,
    EXPORTED,
    EXTENDS,
    GUARDED,
    IMPORT,
    MEMBER,
    MODULE,
    NAME,
    OVERRIDE,
    PRIVATE,
    READ,
    TOP,
    WRITE,
)
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.values import (
    External,
    Foreign,
    Instance,
    Module,
    Named,
    Namespace,
    nodes_of,
)
from . import absence, outside
from .comparison import Comparison, Edit
from .damage import is_conditional, may_hide
from .dialects import dialect_of
from .faults import Fault, Place, at
from .pairing import is_reported
from .source import COMMENT, source_lines

_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc|rdoc|html|po|api)$|(^|/)(docs?/|[A-Z]{4,}[^/]*$)")
_SHARED_IMPORT = re.compile(r"\s*(#\s*include|global using|import|require)\b")
_DEFAULT = re.compile(r"export default\b")
_MAY_BE_DEFAULT = re.compile(r"\bexport (default\b|=)|\bexports\b|\bas default\b")
_FIX = "Update these uses, or keep the old name as an alias."


class _Loss(NamedTuple):
    """How a name went."""

    symbol: str
    title: str
    place: Place
    old: Node | None = None


def removed(change: Comparison) -> Iterator[Fault]:
    for file, name in _suspects(change):
        for index in file.sites(name):
            if file.term(index).op != MODULE and (loss := _lost_name(change, file, index)):
                yield _fault(loss, Site(file, index, file.term(index).role, "exact"))
    for edit in change.edits.values():
        if edit.old and edit.diff.status in ("deleted", "renamed"):
            yield from _lost_module(change, edit, edit.old)
        elif edit.old and edit.new:
            yield from _lost_default(change, edit.old, edit.new)


def _fault(loss: _Loss, site: Site) -> Fault:
    why = "It was there before this change, and nothing of that name can be reached from here now."
    check = "private" if "private" in loss.title.rpartition("`")[2] else "removed"
    return Fault(check, loss.symbol, loss.title, why, _FIX, loss.place, site)


def _suspects(change: Comparison) -> list[tuple[File, str]]:
    """Each name that may have gone, with the files of head in which to look for it."""
    names: dict[tuple[str, str], File] = {}
    found: list[tuple[File, str]] = []
    for pair in change.pairs:
        old, new = pair.old, pair.new
        if old and new and pair.change == "signature":
            ours = [t for t in members.lineage(old).types[1:] if not t.file.in_library]
            kept = {change.old_node(t) for t in members.lineage(new).types}
            lost = [n for t in ours if t not in kept for n in t.all_children()]
            lost += [old] if new.flags & ~old.flags & PRIVATE else []
        else:
            lost = [old] if old and not new else []
        for node in lost:
            if node.flags & PRIVATE and node.file.rules.hides_private:
                found += [(file, node.name) for file in _head_files(change, node.file)]
            elif node.name and (old is not node or _may_be_missed(change, node)):
                names[node.name, node.file.rules.family] = node.file
    for edit in change.edits.values():
        if not (old := edit.old):
            continue
        if edit.diff.status == "renamed":
            names |= {(n.name, old.rules.family): old for n in old.nodes() if _is_top(n)}
        for name, exported in _lost_imports(edit, old):
            found += [(edit.new, name)] if edit.new else []
            if exported and not old.is_test:
                names[name, old.rules.family] = old
    for (name, _), home in names.items():
        for codebase in change.codebases:
            found += [(file, name) for file in codebase.mentioning(name, home.rules.owns)]
    return list(dict.fromkeys(found))


def _may_be_missed(change: Comparison, old: Node) -> bool:
    """Not a member that went with its type, or that its type still has from elsewhere."""
    holder = members.holder(old)
    if not holder or not holder.name:
        return True
    if not (now := change.new_node(holder)):
        return False
    is_hidden = change.new_node(old) is not None
    if not outside.has_known_bases(now, old.name) and not outside.overrode_nothing(change, old):
        return False
    return is_hidden or not nodes_of(members.member(Instance(now), old.name, READ))


def _is_top(node: Node) -> bool:
    return is_reported(node) and node.namespace is not None


def _head_files(change: Comparison, old: File) -> list[File]:
    return [edit.new for edit in change.edits.values() if edit.old is old and edit.new]


def _lost_imports(edit: Edit, old: File) -> Iterator[tuple[str, bool]]:
    """The names that the file no longer imports, and whether others could take them from it."""
    new = edit.new
    kept = {(i.alias, i.flags & EXPORTED) for i in new.facts.imports} if new else set()
    for imported in old.facts.imports:
        exported = bool(imported.flags & EXPORTED)
        if imported.alias == "*":
            source = flow.evaluate(old, imported.term)
            still = [new.names[i.term] for i in new.facts.imports if i.alias == "*"] if new else []
            if type(source) is Module and old.names[imported.term] not in still:
                nodes = [node for file in source.files for node in file.nodes()]
                yield from [(node.name, exported) for node in nodes if _is_top(node)]
        elif imported.alias and (imported.alias, imported.flags & EXPORTED) not in kept:
            # Few take a name from a module that only imported it for its own use.
            used = any(old.term(i).role != IMPORT for i in old.sites(imported.alias))
            ours = absence.is_found(flow.referent(old, imported.term))
            yield imported.alias, exported and (ours or not used)


def _lost_name(change: Comparison, file: File, index: int) -> _Loss | None:
    term, name = file.term(index), file.names[index]
    now = flow.referent(file, index)
    # An import that is broken is the fault; the uses of its name are listed with it.
    imports = [i.term for i in file.facts.imports if i.alias == name and i.term != index]
    imports = [at for at in imports if file.term(at).op != NAME]
    if imports and term.op != MEMBER and not nodes_of(now):
        sound = [
            i for i in imports if file.term(i).op == MEMBER and not file.term(i).flags & GUARDED
        ]
        return _lost_name(change, file, sound[0]) if sound and sound == imports else None
    if absence.is_found(now) or term.op not in (NAME, MEMBER):
        return None
    if term.role == WRITE and dialect_of(file).dynamic:
        return None
    for old, before in change.old_sites(file, index):
        was = flow.referent(old, before)
        nodes = [node for node in nodes_of(was) if not node.file.in_library]
        from_module = type(absence.receiver_of(old, before)) is Module and type(was) is not Foreign
        is_exact = (type(was) is Named and nodes) or type(was) is Module or (from_module and was)
        if not is_exact or old.term(before).op != term.op:
            continue
        if any(is_conditional(node) and not change.is_renamed(node) for node in nodes):
            continue
        if may_hide(old, name) or any(_may_be_misread(change, node) for node in nodes):
            continue
        target = sites.entity(nodes[0]) if nodes else None
        lacks = _scope_lacks if term.op == NAME else _receiver_lacks
        if lacks(change, (file, index), (old, before), target) and not _is_made(change, name, file):
            return _loss(change, (old, before), target)
    return None


def _may_be_misread(change: Comparison, old: Node) -> bool:
    """Damage can drop a definition that is still there, or move it to another scope."""
    edit = next((edit for edit in change.edits.values() if edit.old is old.file), None)
    if not (edit and edit.new and (old.file.facts.problem or edit.new.facts.problem)):
        return may_hide(old.file, old.name)
    is_left = old.definition.line in edit.old_line.values() or edit.new.defined(old.name)
    is_written = any(re.search(rf"\b{re.escape(old.name)}\b", text) for text in edit.added.values())
    return bool(is_left) or is_written or may_hide(edit.new, old.name)


Located = tuple[File, int]


def _receiver_lacks(change: Comparison, new: Located, old: Located, target: Node | None) -> bool:
    file, name = new[0], new[0].names[new[1]]
    receiver, before = absence.receiver_of(*new), absence.receiver_of(*old)
    if type(receiver) is Module:
        if flow.referent(*new):  # it now passes on something from outside
            return False
        is_submodule = target is None and type(flow.referent(*old)) is Module
        if type(before) is not Module or (is_submodule and absence.may_be_built(file, name)):
            return False
        return (is_submodule and not receiver.files) or absence.closed_files(
            receiver, name
        ) is not None
    if type(receiver) is Namespace:
        same = type(before) is Namespace and before.names == receiver.names
        return same and target is not None and not change.adds_dependency
    holder = absence.type_of(receiver)
    if holder is None or target is None or change.old_node(holder) is not absence.type_of(before):
        return False
    return absence.is_exported_literal(holder) or _member_is_gone(change, holder, target)


def _member_is_gone(change: Comparison, holder: Node, target: Node) -> bool:
    parent = target.parent
    if target.flags & (OVERRIDE | EXTENDS) or not parent or members.holder(target) is None:
        return False
    if target.name in ("equals", "hashCode", "toString", "Equals", "GetHashCode", "ToString"):
        return False
    # One that moved to a subclass or an extension may be reached in a way that the types hide.
    moved = [p.node for p in change.pairs if p.change == "added" and p.node.name == target.name]
    if any(node.is_member or node.flags & EXTENDS for node in moved):
        return False
    was_own = outside.overrode_nothing(change, target) and _keeps_bases(change, holder)
    renamed = was_own and change.is_renamed(target)
    is_known = was_own or outside.has_known_bases(holder, target.name)
    return is_known and absence.type_lacks(holder, target.name, change.codebases, renamed)


def _keeps_bases(change: Comparison, holder: Node) -> bool:
    ancestors = members.lineage(holder).types
    return not any(pair.new in ancestors and pair.change != "body" for pair in change.pairs)


def _scope_lacks(change: Comparison, new: Located, old: Located, target: Node | None) -> bool:
    (file, index), name = new, new[0].names[new[1]]
    term, dialect = file.term(index), dialect_of(file)
    if type(flow.referent(*new)) not in (External, Namespace) or not absence.is_whole(file, name):
        return False
    # A name in a list of exports is no import of it.
    if any(i.alias == name and i.term != index for i in file.facts.imports):
        return False
    if term.role == IMPORT and any(file.children(TOP, hook) for hook in dialect.catch_alls):
        return False
    if _wildcard_lines(file) - _wildcard_lines(old[0]):
        return False
    if dialect.shared_imports and not (target and target.is_member) and _imports_more(change, file):
        return False
    if file.rules.implicit_self:
        around = absence.types_around(file, term.owner)
        if target and target.is_member and target.kind in CALLABLE_KINDS | {"field"}:
            return bool(around) and all(_member_is_gone(change, t, target) for t in around)
        if dialect.dynamic and not all(map(absence.is_plain, around)):
            return False
    if file.facts.package and (change.adds_dependency or (target and _is_stand_in(target))):
        return False
    return not re.fullmatch(dialect.system_names, name)


def _is_stand_in(old: Node) -> bool:
    """An alias for an outside type of the same name, which may need no import."""
    return old.kind == "type" and old.file.names[old.definition.type] == old.name


def _imports_more(change: Comparison, user: File) -> bool:
    """Whether the change brings in outside code, as when a library replaces a home-made one."""
    return any(
        _SHARED_IMPORT.match(text) and not _is_ours(file, line)
        for edit in change.edits.values()
        if (file := edit.new) and file.rules.family == user.rules.family
        for line, text in edit.added.items()
    )


def _is_ours(file: File, line: int) -> bool:
    here = [at for at in file.sites() if file.term(at).line == line]
    return any(absence.is_found(flow.referent(file, at)) for at in here)


def _wildcard_lines(file: File) -> set[str]:
    """The imports that could bring any name from outside."""
    lines = source_lines(file)
    return {
        lines[file.term(imported.term).line - 1].strip()
        for imported in file.facts.imports
        if imported.alias == "*"
        and absence.closed_files(flow.evaluate(file, imported.term)) is None
    }


def _is_made(change: Comparison, name: str, user: File) -> bool:
    """Whether the change hands the name to something that may define it: a macro, a generator."""
    word = re.escape(name)
    added = [pair.node.name for pair in change.pairs if pair.change == "added"]
    if dialect_of(user).ignores_case and any(
        n != name and n.lower() == name.lower() for n in added
    ):
        return True
    for path, edit in change.edits.items():
        file = edit.new
        if _PROSE.search(path) or (file and file.rules.family != user.rules.family):
            continue
        anywhere = file is None or file.facts.problem or dialect_of(file).macros
        pattern = re.compile(rf"\b{word}\b" if anywhere else rf"""(["']){word}\1""")
        for line, text in edit.added.items():
            found = name in text and pattern.search(text) and not COMMENT.match(text)
            if found and (file is None or not _is_explained(file, name, line)):
                return True
    return False


def _is_explained(file: File, name: str, line: int) -> bool:
    terms = [term for term in map(file.term, file.sites(name)) if term.line == line]
    defined = any(node.definition.line == line for node in file.defined(name))
    if dialect_of(file).macros:  # An argument of a macro is read as a plain use of its name.
        terms = [term for term in terms if term.role in flow.CALLS or term.op == MEMBER]
    return defined or any(not term.flags & GUARDED for term in terms)


def _loss(change: Comparison, old: Located, target: Node | None) -> _Loss | None:
    file, name = old[0], old[0].names[old[1]]
    if target and change.of(target) == "removed":
        return _Loss(target.qualified, _how_it_went(change, target), at(target, "old"))
    now = target and change.new_node(target)
    if target and now and now.flags & ~target.flags & PRIVATE:
        return _Loss(
            now.qualified, f"`{now.qualified}` was made private and is still used", at(now)
        )
    receiver = absence.receiver_of(*old)
    homes = [file, *(receiver.files if type(receiver) is Module else ())]
    edits = sorted(change.edits.values(), key=lambda edit: edit.old not in homes)
    for edit in edits:
        lost = dict(_lost_imports(edit, edit.old)) if edit.old else {}
        if edit.old and name in lost:
            imports = [i for i in edit.old.facts.imports if i.alias in (name, "*")]
            first = min(imports, key=lambda imported: imported.alias == "*")
            place = Place(edit.old, edit.old.term(first.term).line or 1, "old")
            verb = "imported" if edit.old is file and receiver is None else "exported"
            return _Loss(name, f"`{name}` is no longer {verb} and is still used", place)
    if target and now and target.file.path != now.file.path:
        return _Loss(now.qualified, _moved(now), at(now))
    holder = absence.type_of(receiver) or next(
        iter(absence.types_around(file, file.term(old[1]).owner)), None
    )
    for ancestor in members.lineage(holder).types if holder else ():
        heir = change.new_node(ancestor)
        if heir and any(p.new is heir and p.change == "signature" for p in change.pairs):
            title = f"`{heir.qualified}` no longer inherits `{name}`, which is still used"
            return _Loss(f"{heir.qualified}.{name}", title, at(heir))
    return None


def _how_it_went(change: Comparison, old: Node) -> str:
    if (new := change.successor(old)) is None:
        return f"`{old.qualified}` was removed and is still used"
    if new.name == old.name:
        return _moved(new)
    return f"`{old.qualified}` was renamed to `{new.name}` and is still used"


def _moved(new: Node) -> str:
    return f"`{new.qualified}` moved to {new.file.path} and is still used from its old place"


def _importers(change: Comparison, old: File) -> list[File]:
    """The files of head that may import it."""
    keys = old.rules.module_keys(old)
    words = [*["/" + key for key in keys], *keys]
    found = [f for c in change.codebases for w in words for f in c.mentioning(w, old.rules.owns)]
    return list(dict.fromkeys(found))


def _lost_default(change: Comparison, old: File, new: File) -> Iterator[Fault]:
    """The resolver lets a module without a default export stand for it, as CommonJS does."""
    exports = [line for line, text in enumerate(source_lines(old), 1) if _DEFAULT.match(text)]
    if not exports or (TOP, "default") not in old.imports or new.facts.problem:
        return
    if (TOP, "default") in new.imports or _MAY_BE_DEFAULT.search("\n".join(source_lines(new))):
        return
    title = f"{new.path} has no default export now, and it is still imported"
    loss = _Loss(new.path, title, Place(old, exports[0], "old"))
    for file in _importers(change, old):
        for index in file.sites("default"):
            receiver = absence.receiver_of(file, index)
            if type(receiver) is Module and receiver.files == (new,):
                yield _fault(loss, Site(file, index, IMPORT, "exact"))


def _lost_module(change: Comparison, edit: Edit, old: File) -> Iterator[Fault]:
    went = f"moved to {edit.diff.path}" if edit.diff.status == "renamed" else "was removed"
    loss = _Loss(old.path, f"{old.path} {went} and is still imported", Place(old, 1, "old"))
    for file in _importers(change, old):
        for index in file.sites():
            term = file.term(index)
            if term.role != IMPORT or absence.is_found(now := flow.referent(file, index)):
                continue
            before = [flow.referent(*site) for site in change.old_sites(file, index)]
            if not any(type(was) is Module and old in absence.files_of(was) for was in before):
                continue
            if term.op == MEMBER and absence.closed_files(absence.receiver_of(file, index)) is None:
                continue
            if now and (change.adds_dependency or "vendor" in old.path):
                continue
            if not absence.may_be_built(file, file.names[index]):
                yield _fault(loss, Site(file, index, IMPORT, "exact"))
