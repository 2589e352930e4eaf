"""A type lacks a member that its abstract base or its interface requires."""

from collections.abc import Iterator

from ...indexer.facts import ABSTRACT, CALL, CALLABLE_KINDS, CONSTRUCT, TYPE_KINDS
from ..languages import checks_for
from ..languages.common.exemptions import CONDITIONAL_BUILD, DECORATED, OUTSIDE_BASE, Exemption
from ..queries.implementations import subtypes
from ..queries.uses import Site
from ..resolve import calls, flow, members
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import Instance, Tuple
from ..source import words_of
from . import exemptions
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .outside_bases import has_known_bases, is_standard
from .overrides import implements
from .parse_errors import exempt_definition
from .type_members import declarations, own_parts, unread_part

_CONTRACTS = ("interface", "trait")


def unimplemented(change: Comparison) -> Iterator[BrokenUse]:
    for subtype in _suspects(change):
        old = change.old_node(subtype)
        lacked = {member.name for member in _lacking(old)} if old else set()
        for member in _lacking(subtype):
            if member.name in lacked:
                continue
            exemption = _exempt_subtype(subtype, member)
            if not _is_left_to_outside_base(change, subtype, member, exemption):
                yield from _faults(change, subtype, member, exemption)
    for pair in change.pairs:
        old, new, how = pair
        if how == "body" or checks_for(pair.node.file).implements != "used":
            continue
        if new and new.flags & ABSTRACT:
            wanted = [new]
        else:
            wanted = [change.new_node(above) for above in members.overridden(old)] if old else []
        for method in filter(None, wanted):
            if holder := members.holder(method):
                yield from _no_longer_satisfied(change, holder, method)


def _is_left_to_outside_base(
    change: Comparison, subtype: Node, member: Node, exemption: Exemption | None
) -> bool:
    """The author of a new type, or of new bases, chose an outside base that has the member."""
    old = change.old_node(subtype)
    is_untouched = change.of(member) is None and not (old and old.children(member.name))
    return exemption is OUTSIDE_BASE and is_untouched


def _suspects(change: Comparison) -> list[Node]:
    found: list[Node] = []
    for pair in change.pairs:
        node, (old, new, how) = pair.node, pair
        if how == "body" or checks_for(node.file).implements in ("used", "never"):
            continue
        if new and new.kind in TYPE_KINDS:
            found.append(new)
        elif holder := members.holder(node):
            holder = holder if new else change.new_node(holder)
            if holder and new and new.flags & ABSTRACT:
                found += subtypes(holder, change.codebases)
            elif holder and old:
                found.append(holder)
    return list(dict.fromkeys(found))


def _lacking(subtype: Node) -> list[Node]:
    """The abstract members of its ancestors that a type must implement, and is not seen to."""
    if subtype.kind in _CONTRACTS or subtype.flags & ABSTRACT:
        return []
    lacking = _unfilled(subtype)
    if not lacking or any(members.holder(node) is subtype for node in lacking):
        return []
    language = checks_for(subtype.file)
    if language.implements == "in blocks":
        return [node for node in lacking if _blocks(subtype, node)]
    if (subtype.kind == "enum" or not subtype.name) and not language.checks_every_type:
        return []
    if not language.enforces_abstract(subtype):
        return []
    if subtype.kind == "enum":  # each of its constants may have a body
        words = words_of(subtype)
        lacking = [n for n in lacking if n.name not in words and not is_standard(subtype, n.name)]
    return [node for node in lacking if node.kind != "type"]  # an associated type can be inferred


def _unfilled(subtype: Node) -> list[Node]:
    """The abstract members of a type and its ancestors that none of them implements."""
    declared = [child for part in own_parts(subtype) for child in part.all_children()]
    given: dict[str, list[Node]] = {}
    for node in declared:
        if not node.flags & ABSTRACT:
            given.setdefault(node.name, []).append(node)
    return [
        node
        for node in declared
        if node.flags & ABSTRACT and node.name.isidentifier() and node.kind not in TYPE_KINDS
        if not any(implements(other, node) for other in given.get(node.name, ()))
    ]


def _blocks(subtype: Node, member: Node) -> list[Node]:
    """Those in which a type implements the member's contract."""
    return [
        base.part
        for base in members.bases(subtype)
        if type(base.found) is Instance and base.found.node is member.parent
        if base.part.kind == "extension"
    ]


def _exempt_subtype(subtype: Node, member: Node) -> Exemption | None:
    language = checks_for(subtype.file)
    if checks_for(member.file).is_conditional(member):
        return CONDITIONAL_BUILD
    if language.implements == "in blocks":
        for block in _blocks(subtype, member):
            if found := exempt_definition(block):
                return found
            if not language.block_is_complete(block):
                return DECORATED
        return None
    if subtype.kind == "extension":  # of an outside type, whose members are not known
        return exemptions.OUTSIDE_MEMBER
    data = [node for node in subtype.all_children() if node.kind not in CALLABLE_KINDS]
    if any(map(language.is_wrapped, [subtype, *data])):
        return DECORATED
    return _exempt_by_bases(subtype, member.name)


def _exempt_by_bases(subtype: Node, name: str) -> Exemption | None:
    if has_known_bases(subtype, name):
        return None
    return unread_part(subtype, name) or OUTSIDE_BASE


def _faults(
    change: Comparison, subtype: Node, member: Node, exemption: Exemption | None
) -> list[BrokenUse]:
    problem = _problem(change, subtype, member)
    if checks_for(subtype.file).implements != "constructed":
        return [BrokenUse(problem, subtype, exemption)]
    built = [site for site in change.exact_uses(subtype) if site.role in (CALL, CONSTRUCT)]
    if built := [site for site in built if not _initialises_base(site, subtype)]:
        return [BrokenUse(problem, site, exemption) for site in built]
    # A class with subclasses, or one that lacks others too, may be meant to be abstract.
    old = change.old_node(subtype)
    was_complete = old is not None and not _lacking(old) and not subtypes(subtype, change.codebases)
    return [BrokenUse(problem, subtype, exemptions.NOT_CONSTRUCTED)] if was_complete else []


def _initialises_base(site: Site, base: Node) -> bool:
    """A constructor that hands on to its base's, or to another of its own, builds no such value."""
    owner = site.file.node_or_none(site.owner)
    holder = members.holder(owner) if owner and owner.kind == "constructor" else None
    return holder is not None and base in members.lineage(holder).types


def _problem(change: Comparison, subtype: Node, member: Node) -> Problem:
    name = member.qualified
    lacker = f"`{subtype.qualified}`" if subtype.name else "An anonymous class"
    cause = f"{lacker} does not implement `{name}`"
    if change.of(member) not in (None, "body"):
        title, place = f"`{name}` is not implemented by every type that must", place_of(member)
    else:
        title, place = cause, place_of(subtype)
    why = f"{lacker} has no `{member.name}` that matches it."
    fix = f"Implement `{member.name}` there, or give it a default."
    return Problem("abstract", name, title, why, fix, place, cause)


def _no_longer_satisfied(change: Comparison, interface: Node, method: Node) -> Iterator[BrokenUse]:
    """Where nothing declares an interface, only a value that is used as one can break."""
    old = change.old_node(interface)
    before = old.file.rules.types.implicit_subtypes(old) if old else []
    count = len(method.definition.parameters)
    for subtype in filter(None, map(change.new_node, before)):
        if any(len(n.definition.parameters) == count for n in declarations(subtype, method.name)):
            continue
        problem, exemption = (
            _problem(change, subtype, method),
            _exempt_by_bases(subtype, method.name),
        )
        if used := _used_as(change, subtype, interface):
            yield from [BrokenUse(problem, site, exemption) for site in used]
        elif subtype.kind != "interface":
            yield BrokenUse(problem, subtype, exemptions.NOT_USED_AS)


def _used_as(change: Comparison, subtype: Node, interface: Node) -> list[Site]:
    """The places that assign, pass or return the type as the interface."""
    found: list[Site] = []
    for site in change.exact_uses(interface):
        if not (owner := site.file.node_or_none(site.owner)):
            continue
        file, definition = owner.file, owner.definition
        declared = flow.evaluate(file, definition.type)
        declared = declared.items[0] if type(declared) is Tuple and declared.items else declared
        if type_of(declared) is interface and _gives(owner, subtype):
            found += [site]
        taking = [p for p in definition.parameters if _type_at(file, p.type) is interface]
        for call in change.exact_uses(owner) if taking else ():
            term = call.file.term(call.term)
            passed = [at for at, p in calls.matched(term, definition.parameters) if p in taking]
            if any(_type_at(call.file, term.arguments[at]) is subtype for at in passed):
                found.append(call)
    return found


def _type_at(file: File, term: int) -> Node | None:
    return type_of(flow.evaluate(file, term))


def _gives(owner: Node, subtype: Node) -> bool:
    """Whether a variable holds, or a function returns, a value that is written as that type."""
    file = owner.file
    if owner.kind == "variable":
        return _type_at(file, owner.definition.value) is subtype
    inside = [at for at in file.sites(subtype.name) if file.term(at).owner == owner.index]
    is_named = any(_type_at(file, at) is subtype for at in inside)
    return is_named and checks_for(file).returns_literal(owner, subtype.name)
