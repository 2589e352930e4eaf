"""A symbol, export or module was removed, renamed, moved or made private, and is still used."""

import re
from collections.abc import Iterable, Iterator

from ...indexer.facts import EXPORTED, GUARDED, IMPORT, MARKUP, MEMBER, MODULE, NAME, PRIVATE, WRITE
from ..languages import checks_for
from ..languages.common.checks import Check
from ..languages.common.exemptions import CONDITIONAL_BUILD, Exemption
from ..paths import is_copy
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import Foreign, Module, Named, Value, nodes_of
from ..source import lines_with
from . import exemptions, module_names, outside_bases, type_members
from .broken_uses import BrokenUse, EditPlace, Problem, place_of, site_at
from .comparison import Comparison, FilePair, SiteRef
from .outside_names import outside_uses
from .pairing import is_reported
from .parse_errors import may_hide
from .possible_uses import exempt_possible_use, possible_uses
from .removal_exemptions import exempt_lost_name

_WHY = "It was there before this change, and nothing of that name can be reached from here now."
_FIX = "Update these uses, or keep the old name as an alias."
# On a new line, these show that the name is meant for something else than the old use was.
_OTHER_MEANINGS = (exemptions.BROKEN_IMPORT, exemptions.RECEIVER_CHANGED, exemptions.INFERRED_USE)


def removed(change: Comparison) -> Iterator[BrokenUse]:
    for file, name in _suspects(change):
        for index in file.sites(name):
            if file.term(index).op != MODULE and (fault := _lost_name(change, file, index)):
                yield fault._replace(use=site_at(file, index))
    for edit in change.edits.values():
        if edit.old and edit.diff.status in ("deleted", "renamed"):
            yield from _lost_module(change, edit, edit.old)
        elif edit.old and edit.new:
            yield from _lost_default(change, edit.old, edit.new)
    for old in [pair.node for pair in change.pairs if pair.change == "removed"]:
        if old.name and _may_be_missed(change, old):
            for site, exemption in possible_uses(change, old):
                yield BrokenUse(_removal(change, old), site, exemption)
            for site in outside_uses(change, old):
                yield BrokenUse(_removal(change, old), site, exemptions.SEEMS_OUTSIDE)


def unresolved_uses(
    change: Comparison, old: Node, remaining: Iterable[Site]
) -> Iterator[BrokenUse]:
    """Of the uses that a removed definition had, those that lead to no other now.

    `removed` does not search for a member that went with its type, or that only overrode one.
    """
    has_successor = any(pair.node.is_member for pair in change.named(old.name, "added"))
    for site in [site for site in remaining if not site.by_key]:
        if has_successor and site.confidence != "exact":
            continue  # The same guess would now lead to that one.
        certainty, targets = sites.resolve(site.file, site.term)
        if certainty == "exact" or any(change.of(node) == "added" for node in targets):
            continue
        if site.confidence == "possible":
            if exemption := exempt_possible_use(change, site, old):
                yield BrokenUse(_removal(change, old), site, exemption)
        elif (fault := _lost_name(change, site.file, site.term)) and fault.exemption:
            yield BrokenUse(_removal(change, old), site, fault.exemption)
        elif site.confidence != "exact":
            yield BrokenUse(_removal(change, old), site, exemptions.INFERRED_USE)
        elif not old.is_member:
            yield BrokenUse(_removal(change, old), site, exemptions.OUTSIDE_IMPORT)
        elif old.qualified != old.name:  # A nameless type goes with any edit around it.
            yield BrokenUse(_removal(change, old), site, exemptions.RECEIVER_CHANGED)


def _problem(
    symbol: str,
    cause: str,
    place: EditPlace,
    rest: str = " and is still used",
    check: Check = "removed",
) -> Problem:
    return Problem(check, symbol, cause + rest, _WHY, _FIX, place, cause)


def _suspects(change: Comparison) -> list[tuple[File, str]]:
    """Each name that may have gone, with the files of head in which to look for it."""
    names: dict[tuple[str, str], File] = {}
    found: list[tuple[File, str]] = []
    for node in _lost_definitions(change):
        if node.flags & PRIVATE and node.file.rules.modules.hides_private:
            edit = change.edit_of(node.file)
            found += [(edit.new, node.name)] if edit and edit.new else []
        else:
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


def _lost_definitions(change: Comparison) -> Iterator[Node]:
    """Those of base that went, that were made private, or that a type no longer inherits."""
    for old, new, how in change.pairs:
        if old and new and how == "signature":
            kept = {change.old_node(t) for t in members.lineage(new).types}
            lost_bases = [t for t in members.lineage(old).own_types[1:] if t not in kept]
            yield from [n for base in lost_bases for n in base.all_children() if n.name]
        is_hidden = old and new and new.flags & ~old.flags & PRIVATE
        if old and old.name and (is_hidden or not new) and _may_be_missed(change, old):
            yield old


def _may_be_missed(change: Comparison, old: Node) -> bool:
    """Not a member that went with its type, or that its type still has from elsewhere."""
    holder = members.holder(old)
    if not holder or not holder.name:
        return True
    if not (now := change.new_node(holder)):
        return False
    if not outside_bases.has_known_bases(now, old.name) and outside_bases.is_override(old):
        return False
    is_hidden = change.new_node(old) is not None
    return is_hidden or not type_members.has_member(now, old.name)


def _is_top(node: Node) -> bool:
    return is_reported(node) and node.namespace is not None


def _lost_imports(edit: FilePair, old: File) -> Iterator[tuple[str, bool]]:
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
            ours = module_names.is_found(flow.referent(old, imported.term))
            yield imported.alias, exported and (ours or not used)


def _lost_name(change: Comparison, file: File, index: int) -> BrokenUse | None:
    term, name = file.term(index), file.names[index]
    now = flow.referent(file, index)
    # An import that is broken is the fault; the uses of its name are listed with it.
    imports = [i.term for i in file.facts.imports if i.alias == name and i.term != index]
    imports = [at for at in imports if file.term(at).op != NAME]
    if imports and term.op != MEMBER and not nodes_of(now):
        are_sound = all(
            file.term(at).op == MEMBER and not file.term(at).flags & GUARDED for at in imports
        )
        return _lost_name(change, file, imports[0]) if are_sound else None
    if module_names.is_found(now) and type(now) is not Foreign:
        return None
    if term.op not in (NAME, MEMBER) or (term.role == WRITE and checks_for(file).dynamic):
        return None
    faults = [_compare_sites(change, (file, index), old) for old in change.old_sites(file, index)]
    return min(filter(None, faults), key=lambda fault: bool(fault.exemption), default=None)


def _compare_sites(change: Comparison, new: SiteRef, old: SiteRef) -> BrokenUse | None:
    """A site of head that does not resolve, beside the one that it was in base."""
    if old[0].term(old[1]).flags & MARKUP:  # `markup.py` judges it
        return None
    was = flow.referent(*old)
    nodes = [node for node in nodes_of(was) if not node.file.in_library]
    from_module = _is_own_module(receiver_of(*old)) and was and type(was) is not Foreign
    if not (nodes or type(was) is Module or from_module):
        return None
    target = sites.entity(nodes[0]) if nodes else None
    is_same_form = old[0].term(old[1]).op == new[0].term(new[1]).op
    if not is_same_form or not (problem := _loss(change, old, target)):
        return None
    if nodes and type(was) is not Named and not from_module:
        exemption = exemptions.INFERRED_USE
    else:
        exemption = _exempt_old_use(change, old, nodes) or exempt_lost_name(
            change, new, old, target
        )
    is_new_line = change.is_added(new[0], new[0].term(new[1]).line)
    if is_new_line and exemption in _OTHER_MEANINGS:
        return None
    return BrokenUse(problem, site_at(*new), exemption)


def _is_own_module(value: Value) -> bool:
    return type(value) is Module and not any(file.in_library for file in value.files)


def _exempt_old_use(change: Comparison, old: SiteRef, meant: list[Node]) -> Exemption | None:
    """Why what a site meant in base may have been misread, or be there in other builds."""
    file, name = old[0], old[0].names[old[1]]
    if may_hide(file, name) or any(_may_be_misread(change, node) for node in meant):
        return exemptions.PARTLY_PARSED_FILE
    if any(_may_be_backport(change, node) for node in meant):
        return exemptions.BACKPORT
    return CONDITIONAL_BUILD if any(_may_be_stand_in(change, node) for node in meant) else None


def _may_be_backport(change: Comparison, old: Node) -> bool:
    """What a project adds to a namespace of the platform goes once the platform has it."""
    is_gone = change.of(old) == "removed" and not change.successor(old)
    pattern = checks_for(old.file).system_namespaces
    return is_gone and bool(old.namespace and re.fullmatch(pattern, old.namespace))


def _may_be_stand_in(change: Comparison, old: Node) -> bool:
    """What only some builds define, others get from the system, or else from another file."""
    is_conditional = checks_for(old.file).is_conditional(old) and not old.file.facts.condition
    return is_conditional and not change.is_renamed(old)


def _may_be_misread(change: Comparison, old: Node) -> bool:
    """A parse error can drop a definition that is still there, or move it to another scope."""
    edit = change.edit_of(old.file)
    if not (edit and edit.new and (old.file.facts.problem or edit.new.facts.problem)):
        return may_hide(old.file, old.name)
    is_left = old.definition.line in edit.old_line.values() or edit.new.defined(old.name)
    is_written = not lines_with(edit.new, old.name).isdisjoint(edit.added)
    return bool(is_left) or is_written or may_hide(edit.new, old.name)


def _loss(change: Comparison, old: SiteRef, target: Node | None) -> Problem | None:
    """How the name went."""
    file, name = old[0], old[0].names[old[1]]
    if target and change.of(target) == "removed":
        return _removal(change, target)
    now = target and change.new_node(target)
    if target and now and now.flags & ~target.flags & PRIVATE:
        cause = f"`{now.qualified}` was made private"
        return _problem(now.qualified, cause, place_of(now), check="private")
    if lost_import := _lost_import(change, old):
        return lost_import
    if target and now and target.file.path != now.file.path:
        return _move(now, place_of(now))
    around = type_members.types_around(file, file.term(old[1]).owner)
    holder = type_of(receiver_of(*old)) or next(iter(around), None)
    for ancestor in members.lineage(holder).types if holder else ():
        subtype = change.new_node(ancestor)
        if subtype and change.of(subtype) == "signature" and target and target.is_member:
            cause = f"`{subtype.qualified}` no longer inherits `{name}`"
            return _problem(
                f"{subtype.qualified}.{name}", cause, place_of(subtype), ", which is still used"
            )
    return None


def _lost_import(change: Comparison, old: SiteRef) -> Problem | None:
    file, name, receiver = old[0], old[0].names[old[1]], receiver_of(*old)
    homes = [file, *(receiver.files if type(receiver) is Module else ())]
    for edit in sorted(change.edits.values(), key=lambda edit: edit.old not in homes):
        if edit.old and name in dict(_lost_imports(edit, edit.old)):
            imports = [i for i in edit.old.facts.imports if i.alias in (name, "*")]
            first = min(imports, key=lambda imported: imported.alias == "*")
            place = EditPlace(edit.old, edit.old.term(first.term).line or 1, "old")
            verb = "imported" if edit.old is file and receiver is None else "exported"
            return _problem(name, f"`{name}` is no longer {verb}", place)
    return None


def _removal(change: Comparison, old: Node) -> Problem:
    new, place = change.successor(old), place_of(old, "old")
    if new and new.name == old.name:
        return _move(new, place)
    how = f"was renamed to `{new.name}`" if new else "was removed"
    return _problem(old.qualified, f"`{old.qualified}` {how}", place)


def _move(new: Node, place: EditPlace) -> Problem:
    cause = f"`{new.qualified}` moved to {new.file.path}"
    return _problem(new.qualified, cause, place, " and is still used from its old place")


def _importers(change: Comparison, old: File) -> list[File]:
    """The files of head that may import it."""
    keys = old.rules.modules.import_keys(old)
    words = [*["/" + key for key in keys], *keys]
    found = [f for c in change.codebases for w in words for f in c.mentioning(w, old.rules.owns)]
    return list(dict.fromkeys(found))


def _lost_default(change: Comparison, old: File, new: File) -> Iterator[BrokenUse]:
    if not (line := checks_for(new).lost_default_export(old, new)):
        return
    cause = f"{new.path} has no default export now"
    problem = _problem(new.path, cause, EditPlace(old, line, "old"), ", and it is still imported")
    for file in _importers(change, old):
        for index in file.sites("default"):
            receiver = receiver_of(file, index)
            if type(receiver) is Module and receiver.files == (new,):
                yield BrokenUse(problem, Site(file, index, IMPORT, "exact"))


def _lost_module(change: Comparison, edit: FilePair, old: File) -> Iterator[BrokenUse]:
    went = f"moved to {edit.diff.path}" if edit.diff.status == "renamed" else "was removed"
    place = EditPlace(old, 1, "old")
    problem = _problem(old.path, f"{old.path} {went}", place, " and is still imported")
    for file in _importers(change, old):
        for index in file.sites():
            if file.term(index).role != IMPORT or module_names.is_found(flow.referent(file, index)):
                continue
            before = [flow.referent(*site) for site in change.old_sites(file, index)]
            if any(type(was) is Module and old in module_names.files_of(was) for was in before):
                exemption = _exempt_import(change, file, index, old)
                yield BrokenUse(problem, site_at(file, index), exemption)


def _exempt_import(change: Comparison, file: File, index: int, old: File) -> Exemption | None:
    if file.term(index).op == MEMBER:
        if found := module_names.exempt_module(receiver_of(file, index)):
            return found
    elif found := checks_for(file).exempt_lost_module(file, index):
        return found
    if flow.referent(file, index) and (_is_new_package(change, file, index) or is_copy(old.path)):
        return exemptions.NEW_DEPENDENCY
    return exemptions.BUILT_MODULE if module_names.may_be_rebuilt(file, old.path) else None


def _is_new_package(change: Comparison, file: File, index: int) -> bool:
    """Whether a line that a manifest gains has the word with which the import begins."""
    added = " ".join(change.added_dependencies(file)).lower().replace("-", "_")
    if file.term(index).op != MODULE:
        return bool(added)
    first = re.split(r"[/.]", file.names[index])[0].lower().replace("-", "_")
    return bool(added) and first in added
