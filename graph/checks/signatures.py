"""A signature no longer fits a call: too many arguments, an unknown keyword, or a missing one."""

from collections.abc import Iterator

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    EXTENDS,
    NAME,
    OPTIONAL,
    OVERRIDE,
    PROPERTY,
    REST,
    REST_KEYWORDS,
    SPREAD,
    TYPE_KINDS,
    Parameter,
    Term,
)
from ..queries.implementations import implementations
from ..queries.uses import Site, direct_uses, uses
from ..resolve import calls, flow, members, overloads, sites
from ..resolve.files import File, Node
from ..resolve.values import FOREIGN, Named
from . import absence
from .comparison import Comparison, Pair
from .dialects import dialect_of
from .faults import Fault, at, is_as_written

_ANY_MORE = Parameter("", flags=REST)


def signatures(change: Comparison) -> Iterator[Fault]:
    suspects = dict.fromkeys(change.added_sites())
    for pair in change.pairs:
        for node in _narrowed(change, pair):
            found = uses(node, change.codebases, guess=False)
            if node.kind == "constructor" and (holder := members.holder(node)):
                found += direct_uses({holder: None}, change.codebases, guess=False)
            suspects |= dict.fromkeys(
                [(s.file, s.term) for s in found if s.confidence != "possible"]
            )
    for file, index in suspects:
        if file.term(index).role in (CALL, CONSTRUCT) and (misfit := _misfit(file, index)):
            yield from _if_new(change, file, index, *misfit)


def _narrowed(change: Comparison, pair: Pair) -> list[Node]:
    """The definitions in head whose unchanged calls may no longer fit."""
    old, new = pair.old, pair.new
    if pair.change == "body" or pair.node.kind not in CALLABLE_KINDS | TYPE_KINDS:
        return []
    if old and new:
        before, after = old.definition.parameters, new.definition.parameters
        kept = [(p.name, p.flags) for p in before] == [
            (p.name, p.flags) for p in after[: len(before)]
        ]
        optional = all(p.flags & (OPTIONAL | REST | REST_KEYWORDS) for p in after[len(before) :])
        return [] if kept and optional and old.flags == new.flags else [new]
    if new:  # a first constructor takes the place of the implicit one
        holder = members.holder(new)
        return [new] if new.kind == "constructor" and holder and change.old_node(holder) else []
    others = pair.node.file.children(pair.node.definition.parent, pair.node.name)
    return [node for node in map(change.new_node, others) if node and node.kind in CALLABLE_KINDS]


def _misfit(file: File, index: int) -> tuple[Node, str] | None:
    """The callee and why the call fits none of its forms, if that is certain."""
    term, callee = file.term(index), flow.referent(file, index)
    if type(callee) is not Named or dialect_of(file).arity == "any":
        return None
    nodes = [node for node in callee.nodes if node.kind not in ("module", "interface")]
    if not nodes or any(n.kind not in (CALLABLE_KINDS | TYPE_KINDS) - {"macro"} for n in nodes):
        return None
    if sites.role_of(file, index, nodes[0]) != term.role or nodes[0].flags & PROPERTY:
        return None
    forms = calls.signatures(callee, term.role)
    reasons = [_reason(file, term, form.parameters) for form in forms]
    if not reasons or not all(reasons):
        return None
    if dialect_of(file).copies and _may_copy(nodes[0], term):
        return None
    written = [form.node or nodes[0] for form in forms]
    for node in {*nodes, *written}:
        if node.file.in_library or not is_as_written(node) or dialect_of(node.file).arity == "any":
            return None
    if any(not form.node and not form.parameters for form in forms):
        return None
    if nodes[0].kind in TYPE_KINDS and not _is_built_as_written(nodes[0], written[0]):
        return None
    return written[0], reasons[0]


def _may_copy(callee: Node, term: Term) -> bool:
    return callee.kind in (*TYPE_KINDS, "constructor") and len(term.arguments) <= 1


def _reason(file: File, term: Term, parameters: tuple[Parameter, ...]) -> str:
    if term.flags & SPREAD:  # only the keywords are known
        known = len(term.keywords)
        term = Term(term.op, arguments=(0,) * known, flags=SPREAD, keywords=term.keywords)
    more = (_ANY_MORE,) if dialect_of(file).arity == "at least" else ()
    return overloads.misfit(term, parameters + more)


def _is_built_as_written(built: Node, constructor: Node) -> bool:
    """Whether nothing can come between a call of the class and that constructor."""
    ancestors = members.lineage(built).types
    ours = [t for t in ancestors if not t.file.in_library]
    if any(members.declared_in(t, "__new__") or not is_as_written(t) for t in ours):
        return False
    own = constructor is built or members.holder(constructor) is built
    return absence.is_plain(built) or (own and not _has_further_constructors(built))


def _has_further_constructors(built: Node) -> bool:
    return built.file.rules.family == "swift"  # it inherits them, and protocols add more


def _if_new(
    change: Comparison, file: File, index: int, callee: Node, reason: str
) -> Iterator[Fault]:
    term, name = file.term(index), file.names[index]
    before = change.old_sites(file, index)
    if any(_misfit(*site) for site in before) or _may_run_another(change, file, index, callee):
        return
    was_exact = any(type(flow.referent(*site)) is Named for site in before)
    if not was_exact and not change.is_added(file, term.line):
        return
    old = change.old_node(callee)
    # Calls that did not fit in base either show that the signature is not the whole story.
    earlier = uses(old, [change.base.codebase], guess=False) if old else []
    if any(s.role in (CALL, CONSTRUCT) and _misfit(s.file, s.term) for s in earlier):
        return
    site, shown = Site(file, index, term.role, "exact"), callee.qualified
    changed = [p for p in change.pairs if p.change != "body" and p.node.qualified == shown]
    if pair := next((p for p in changed if p.new is callee or not p.new), None):
        title = f"The new signature of `{shown}` no longer fits its callers"
        fix = "Update these calls, or keep the old way to call it, as with a default."
        place = at(pair.node, "new" if pair.new else "old")
    else:
        title, place = f"This call does not fit the signature of `{shown}`", None
        fix = f"Pass what {callee.file.path}:{callee.definition.line} takes."
    why = f"The call of `{name}` at {file.path}:{term.line} {reason}."
    yield Fault("signature", shown, title, why, fix, place, site)


def _may_run_another(change: Comparison, file: File, index: int, callee: Node) -> bool:
    """An override, an extension or an overload from outside may take these arguments."""
    rules, term, holder = file.rules, file.term(index), members.holder(callee)
    if callee.kind == "constructor" or callee.kind in TYPE_KINDS:
        others = rules.defined(file.names[index]) if rules.overloads else []
        return any(
            other is not callee
            and other is not holder
            and other.kind != "constructor"
            and other.kind != "extension"
            for other in others
        )
    if dialect_of(file).dynamic:
        others = implementations(callee, change.codebases) if holder else []
    elif rules.overloads:
        receiver = absence.type_of(absence.receiver_of(file, index))
        around = [receiver] if receiver else absence.types_around(file, term.owner)
        if callee.flags & EXTENDS or not all(
            map(absence.is_plain, [*around, *filter(None, [holder])])
        ):
            return (
                _is_standard(file, callee.name)
                or not change.old_sites(file, index)
                or _is_retargeted(change, file, index)
            )
        # An override takes its defaults from its base, and an import can hide a member.
        if callee.flags & OVERRIDE or (
            holder and term.op == NAME and _may_import(file, callee.name)
        ):
            return True
        seen = (callee.namespace, file.facts.package)
        others = [n for n in rules.defined(callee.name) if n.flags & EXTENDS or n.namespace in seen]
        others = [n for n in others if n.flags & EXTENDS or not n.is_member]
        if _is_standard(file, callee.name) and not holder:
            return True
    else:
        others = []
    forms = [calls.of_node(other, FOREIGN).parameters for other in others]
    return any(not _reason(file, term, parameters) for parameters in forms)


def _may_import(file: File, name: str) -> bool:
    return file.path.endswith(".kt") and any(
        i.alias in (name, "*") and file.term(i.term).line for i in file.facts.imports
    )


def _is_standard(file: File, name: str) -> bool:
    return bool(file.rules.library.defined(name))


def _is_retargeted(change: Comparison, file: File, index: int) -> bool:
    """An edited call, or one whose overload was dropped, may now mean an inherited one."""
    name = file.names[index]
    dropped = any(p.change == "removed" and p.node.name == name for p in change.pairs)
    return dropped or change.is_added(file, file.term(index).line)
