"""A symbol, export or module was removed, renamed, moved or made private, and is still used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import EXPORTED, GUARDED, IMPORT, MEMBER, MODULE, NAME, PRIVATE, TOP, WRITE
from ..paths import only_declares
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import Foreign, Module, Named, nodes_of
from ..source import line_of, source_lines, word
from . import absence, outside
from .comparison import Comparison, Edit
from .damage import is_conditional, may_hide
from .dialects import dialect_of
from .faults import Check, Fault, Place, at
from .gone import Located, is_gone
from .pairing import is_reported

_DEFAULT = re.compile(r"export default\b")
_MAY_BE_DEFAULT = re.compile(r"\bexport (default\b|=)|\bexports\b|\bas default\b")
_SYSTEM_INCLUDE = re.compile(r"\s*#\s*include\s*<(sys/)?[^/]*>")
_FIX = "Update these uses, or keep the old name as an alias."


class _Loss(NamedTuple):
    """How a name went."""

    symbol: str
    title: str
    place: Place
    check: Check = "removed"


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
    return Fault(loss.check, loss.symbol, loss.title, why, _FIX, loss.place, site)


def _suspects(change: Comparison) -> list[tuple[File, str]]:
    """Each name that may have gone, with the files of head in which to look for it."""
    names: dict[tuple[str, str], File] = {}
    found: list[tuple[File, str]] = []
    for pair in change.pairs:
        old, new = pair.old, pair.new
        if old and new and pair.change == "signature":
            ours = absence.own_types(old)[1:]
            kept = {change.old_node(t) for t in members.lineage(new).types}
            lost = [n for t in ours if t not in kept for n in t.all_children()]
            lost += [old] if new.flags & ~old.flags & PRIVATE else []
        else:
            lost = [old] if old and not new else []
        for node in lost:
            if node.flags & PRIVATE and node.file.rules.hides_private:
                edit = change.edit_of(node.file)
                found += [(edit.new, node.name)] if edit and edit.new else []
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
    return is_hidden or not absence.has_member(now, old.name)


def _is_top(node: Node) -> bool:
    return is_reported(node) and node.namespace is not None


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
    if (absence.is_found(now) and type(now) is not Foreign) or term.op not in (NAME, MEMBER):
        return None
    if term.role == WRITE and dialect_of(file).dynamic:
        return None
    for old, before in change.old_sites(file, index):
        was = flow.referent(old, before)
        nodes = [node for node in nodes_of(was) if not node.file.in_library]
        from_module = type(receiver_of(old, before)) is Module and type(was) is not Foreign
        is_exact = (type(was) is Named and nodes) or type(was) is Module or (from_module and was)
        if not is_exact or old.term(before).op != term.op:
            continue
        if any(_may_be_stand_in(change, node) or _only_describes(node, file) for node in nodes):
            continue
        if may_hide(old, name) or any(_may_be_misread(change, node) for node in nodes):
            continue
        target = sites.entity(nodes[0]) if nodes else None
        if is_gone(change, (file, index), (old, before), target):
            return _loss(change, (old, before), target)
    return None


def _may_be_stand_in(change: Comparison, old: Node) -> bool:
    """What only some builds define, others get from the system. Go's come from other files."""
    if old.file.rules.family == "typescript" and any(n.name == "global" for n in old.outwards()):
        return True
    return is_conditional(old) and not old.file.facts.condition and not change.is_renamed(old)


def _only_describes(old: Node, user: File) -> bool:
    """Untyped code gets what an object has, whatever a declaration or an interface says."""
    is_shape = old.parent is not None and old.parent.kind in ("interface", "type")
    return dialect_of(user).dynamic and (is_shape or only_declares(old.file.path))


def _may_be_misread(change: Comparison, old: Node) -> bool:
    """Damage can drop a definition that is still there, or move it to another scope."""
    edit = change.edit_of(old.file)
    if not (edit and edit.new and (old.file.facts.problem or edit.new.facts.problem)):
        return may_hide(old.file, old.name)
    is_left = old.definition.line in edit.old_line.values() or edit.new.defined(old.name)
    is_written = any(map(word(old.name).search, edit.added.values()))
    return bool(is_left) or is_written or may_hide(edit.new, old.name)


def _loss(change: Comparison, old: Located, target: Node | None) -> _Loss | None:
    file, name = old[0], old[0].names[old[1]]
    if target and change.of(target) == "removed":
        return _Loss(target.qualified, _how_it_went(change, target), at(target, "old"))
    now = target and change.new_node(target)
    if target and now and now.flags & ~target.flags & PRIVATE:
        title = f"`{now.qualified}` was made private and is still used"
        return _Loss(now.qualified, title, at(now), "private")
    receiver = receiver_of(*old)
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
    holder = type_of(receiver) or next(
        iter(absence.types_around(file, file.term(old[1]).owner)), None
    )
    for ancestor in members.lineage(holder).types if holder else ():
        heir = change.new_node(ancestor)
        if heir and change.of(heir) == "signature":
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
            receiver = receiver_of(file, index)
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
            if term.op == MEMBER and absence.closed_files(receiver_of(file, index)) is None:
                continue
            if _SYSTEM_INCLUDE.match(line_of(file, term.line)):
                continue
            if now and (change.adds_dependency or "vendor" in old.path):
                continue
            if not absence.may_be_built(file, file.names[index]):
                yield _fault(loss, Site(file, index, IMPORT, "exact"))
