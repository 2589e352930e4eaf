"""A signature no longer fits a call: by the number, the names or the types of its arguments."""

from collections.abc import Iterator
from itertools import chain

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    IMPORT,
    MEMBER,
    OPTIONAL,
    OVERRIDE,
    PROPERTY,
    REST,
    REST_KEYWORDS,
    STATIC,
    TYPE_KINDS,
    Term,
)
from ..languages import checks_for
from ..queries.implementations import subtypes
from ..queries.uses import Site, uses
from ..resolve import calls, flow, members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of
from ..resolve.values import FOREIGN, ClassOf, Named, nodes_of
from . import exemptions
from .broken_uses import BrokenUse, EditPlace, Problem, place_of, site_at
from .call_arity import arity_problem, fields_of, fits_no_signature, signatures_of
from .call_exemptions import exempt_call, names_a_type
from .changed_arguments import Mismatch, mismatch_of
from .comparison import Comparison
from .pairing import DefinitionChange, term_text
from .parse_errors import may_hide
from .possible_uses import possible_uses

_FUNCTIONS = ("function", "method")
_CALLS = (CALL, CONSTRUCT)


def signatures(change: Comparison) -> Iterator[BrokenUse]:
    narrowed = {pair: _narrowed(change, pair) for pair in change.pairs}
    users = {node: _uses(change, node) for node in dict.fromkeys(chain(*narrowed.values()))}
    edited = {(site.file, site.term): None for found in users.values() for site in found}
    for file, index in dict.fromkeys([*change.added_sites, *edited]):
        if file.term(index).role in _CALLS:
            found = _misfit_of(change, file, index)
            if not found and (file, index) in edited:
                found = mismatch_of(change, file, index)
            if found:
                exemption = found.exemption or exempt_call(change, file, index, found.callee)
                site = site_at(file, index)
                are_new = change.of(found.callee) == "added" and change.is_added(file, site.line)
                cause = None if are_new and exemption else _cause(change, found.callee)
                yield BrokenUse(_problem(site, found.callee, found.reason, cause), site, exemption)
    for old, new, _ in filter(narrowed.get, change.pairs):
        if old and new and new in users:
            yield from _uncertain_calls(change, old, new, users[new])
            yield from _other_access(change, old, new, users[new])
            if _is_only_edit(change, old, new):
                yield from _all_left_behind(change, old, new)


def _uses(change: Comparison, node: Node) -> list[Site]:
    found = uses(node, change.codebases, guess=False)
    if node.kind == "constructor" and (holder := members.holder(node)):
        found += change.exact_uses(holder)
    return [site for site in found if site.confidence != "possible"]


def _problem(site: Site, callee: Node, reason: str, edit: EditPlace | None) -> Problem:
    shown = callee.qualified
    if edit:
        title = f"The new signature of `{shown}` no longer fits its callers"
        fix = "Update these calls, or keep the old way to call it, as with a default."
    else:
        title = f"This call does not fit the signature of `{shown}`"
        fix = f"Pass what {callee.file.path}:{callee.definition.line} takes."
    why = f"The call of `{site.file.names[site.term]}` at {site.file.path}:{site.line} {reason}."
    cause = f"`{shown}` has a new signature" + (f", and this call {reason}" if reason else "")
    return Problem("signature", shown, title, why, fix, edit, cause)


def _narrowed(change: Comparison, pair: DefinitionChange) -> list[Node]:
    """The definitions in head whose unchanged calls may no longer fit."""
    old, new = pair.old, pair.new
    if pair.node.kind == "field" and (holder := members.holder(pair.node)):
        holder = holder if new else change.new_node(holder)
        return [holder, *subtypes(holder, change.codebases)] if holder and fields_of(holder) else []
    if pair.change in ("body", "annotation") or pair.node.kind not in CALLABLE_KINDS | TYPE_KINDS:
        return []
    if old and new:
        if _takes_old_calls(old, new):
            return []
        # A call that it no longer takes is resolved to one of its overloads.
        overloads = new.file.children(new.definition.parent, new.name)
        return [new, *[node for node in overloads if node.kind in CALLABLE_KINDS]]
    if new:  # a first constructor takes the place of the implicit one
        holder = members.holder(new)
        return [new] if new.kind == "constructor" and holder and change.old_node(holder) else []
    others = pair.node.file.children(pair.node.definition.parent, pair.node.name)
    return [node for node in map(change.new_node, others) if node and node.kind in CALLABLE_KINDS]


def _takes_old_calls(old: Node, new: Node) -> bool:
    """Whether it only gained optional parameters."""
    before, after = (
        [(p.name, p.flags, term_text(n.file, p.type)) for p in n.file.rules.calls.parameters(n)]
        for n in (old, new)
    )
    gained = new.file.rules.calls.parameters(new)[len(before) :]
    are_optional = all(p.flags & (OPTIONAL | REST | REST_KEYWORDS) for p in gained)
    results = {term_text(node.file, node.definition.type) for node in (old, new)}
    is_kept = before == after[: len(before)] and old.flags == new.flags
    return is_kept and are_optional and (len(results) == 1 or "" in results)


def _misfit_of(change: Comparison, file: File, index: int) -> Mismatch | None:
    """If the call fits no form of its callee, and did in base or is new."""
    term, callee = file.term(index), flow.referent(file, index)
    is_new = change.is_added(file, term.line)
    if type(callee) is not Named or (is_new and checks_for(file).arity == "any"):
        return None
    nodes = [node for node in callee.nodes if node.kind not in ("module", "interface")]
    if not nodes or any(n.kind not in (CALLABLE_KINDS | TYPE_KINDS) - {"macro"} for n in nodes):
        return None
    if sites.role_of(file, index, nodes[0]) != term.role or nodes[0].flags & PROPERTY:
        return None
    if not fits_no_signature(file, index):
        return None
    before = change.old_sites(file, index)
    if any(fits_no_signature(*site) for site in before):
        return None
    if not is_new and not any(type(flow.referent(*site)) is Named for site in before):
        return None
    form = signatures_of(file, index)[0]
    return Mismatch(form.node or nodes[0], arity_problem(file, term, form.parameters))


def _cause(change: Comparison, callee: Node) -> EditPlace | None:
    """The edit to what it takes: to itself, to an overload, or to a field that it is built from."""
    changed = [
        pair
        for pair in change.named(callee.name)
        if pair.change != "body" and pair.node.qualified == callee.qualified
        if pair.new is callee or pair.old
    ]
    changed.sort(key=lambda pair: pair.new is not callee)
    if fields_of(callee):
        holders = members.lineage(callee).types
        sides = (*holders, *filter(None, map(change.old_node, holders)))
        changed += [p for p in change.pairs if p.node.kind == "field" and p.node.parent in sides]
    return next((place_of(pair.node, "new" if pair.new else "old") for pair in changed), None)


def _uncertain_calls(
    change: Comparison, old: Node, new: Node, found: list[Site]
) -> Iterator[BrokenUse]:
    """Calls that may mean the function, and would no longer fit it."""
    if new.kind not in _FUNCTIONS:
        return
    rivals = [n for n in new.file.children(new.definition.parent, new.name) if n.kind in _FUNCTIONS]

    def reason(file: File, call: Term, node: Node) -> str:
        return arity_problem(
            file, call, calls.of_node(node, FOREIGN if node.is_member else None).parameters
        )

    def stops_fitting(file: File, call: Term) -> bool:
        did_fit = call.role in _CALLS and not reason(file, call, old)
        return did_fit and all(reason(file, call, node) for node in (new, *rivals))

    among_several = [
        (site, exemptions.INFERRED_USE)
        for site in found
        if type(flow.referent(site.file, site.term)) is not Named and not site.via
        if stops_fitting(site.file, site.file.term(site.term))
    ]
    for site, exemption in [*among_several, *possible_uses(change, old, stops_fitting)]:
        why = reason(site.file, site.file.term(site.term), new)
        yield BrokenUse(_problem(site, new, why, place_of(new)), site, exemption)


def _other_access(
    change: Comparison, old: Node, new: Node, found: list[Site]
) -> Iterator[BrokenUse]:
    """Untouched uses of a method that became a property or lost `static`, or the reverse."""
    is_property_now = old.kind == new.kind and bool((old.flags ^ new.flags) & PROPERTY)
    if not is_property_now and not old.flags & ~new.flags & STATIC:
        return
    possible = [site for site, _ in possible_uses(change, old)] if is_property_now else []
    for site in [*found, *possible]:
        if site.file.term(site.term).op != MEMBER or change.is_added(site.file, site.line):
            continue
        if is_property_now or type(receiver_of(site.file, site.term)) is ClassOf:
            yield BrokenUse(_problem(site, new, "", place_of(new)), site, exemptions.ACCESS_CHANGED)


def _is_only_edit(change: Comparison, old: Node, new: Node) -> bool:
    """Whether a function that may have rivals was edited, and no call of its name was."""
    rules, name, language = new.file.rules, new.name, checks_for(new.file)
    if language.dynamic or not (rules.calls.overloads or language.is_conditional(new)):
        return False
    if new.kind not in _FUNCTIONS or new.flags != old.flags or new.flags & OVERRIDE:
        return False
    if language.is_wrapped(new) or may_hide(new.file, name) or rules.library.defined(name):
        return False
    if names_a_type(new) or any(pair.change != "signature" for pair in change.named(name)):
        return False
    lines = [(edit.new, line) for edit, line in change.added_with(name) if edit.new]
    return not any(file.term(at).line == line for file, line in lines for at in file.sites(name))


def _all_left_behind(change: Comparison, old: Node, new: Node) -> list[BrokenUse]:
    """An unknown overload, or another build's variant, could take a call that no longer fits.

    It cannot be meant to take them all: then nothing would call the definition that was edited.
    """
    broken, edited = list[BrokenUse](), [pair.node for pair in change.named(new.name)]
    for before in uses(old, [change.base.codebase], guess=False):
        if before.role == IMPORT or before.via:
            continue
        site = change.new_site(before) if before.confidence == "exact" else None
        was = flow.referent(before.file, before.term)
        if not site or site.role != CALL or type(was) is not Named:
            return []
        meant = nodes_of(flow.referent(site.file, site.term))
        in_all_builds = [node for node in meant if not checks_for(node.file).is_conditional(node)]
        forms = [calls.of_node(n, was.receiver).parameters for n in (new, *edited, *in_all_builds)]
        reasons = [arity_problem(site.file, site.file.term(site.term), form) for form in forms]
        is_sure = all(reasons) and all(node.kind in _FUNCTIONS for node in meant)
        if not is_sure or fits_no_signature(before.file, before.term):
            return []
        broken.append(BrokenUse(_problem(site, new, reasons[0], place_of(new)), site))
    return broken
