"""An abstract member lacks an implementation, or an override no longer matches its base."""

import re
from collections.abc import Iterator

from ...indexer.facts import (
    ABSTRACT,
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    KEYWORD_ONLY,
    OPTIONAL,
    OVERRIDE,
    PROPERTY,
    REST,
    REST_KEYWORDS,
    STATIC,
    TYPE_KINDS,
)
from ..queries.implementations import implementations, subtypes
from ..queries.uses import Site
from ..resolve import calls, flow, members
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import FOREIGN, Instance, Tuple
from ..source import header_of, line_of, lines_of, text_of, word
from . import absence, outside
from .comparison import Comparison
from .damage import is_as_written, is_conditional, is_wrapped
from .dialects import dialect_of
from .faults import Fault, at

_CONTRACTS = ("interface", "trait")
_NEED_NOT_IMPLEMENT = re.compile(r"\b(abstract|declare|expect|by)\b")


def unimplemented(change: Comparison) -> Iterator[Fault]:
    for heir in _suspects(change):
        old = change.old_node(heir)
        lacked = {member.name for member in _lacking(old)} if old else set()
        for member in _lacking(heir):
            if member.name not in lacked:
                yield from _unimplemented(change, heir, member, _evidence(change, heir))
    for pair in change.pairs:
        old, new, how = pair
        if how == "body" or dialect_of(pair.node.file).implements != "used":
            continue
        if new and new.flags & ABSTRACT:
            wanted = [new]
        else:
            wanted = [change.new_node(above) for above in members.overridden(old)] if old else []
        for method in filter(None, wanted):
            if holder := members.holder(method):
                yield from _no_longer_satisfied(change, holder, method)


def _suspects(change: Comparison) -> list[Node]:
    found: list[Node] = []
    for pair in change.pairs:
        node, (old, new, how) = pair.node, pair
        if how == "body" or dialect_of(node.file).implements in ("used", "never"):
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


def _lacking(heir: Node) -> list[Node]:
    """The abstract members of its ancestors that a type is shown not to implement."""
    if heir.kind in _CONTRACTS or heir.flags & ABSTRACT:
        return []
    declared = [child for part in absence.own_parts(heir) for child in part.all_children()]
    given: dict[str, list[Node]] = {}
    for node in declared:
        given.setdefault(node.name, []).extend([] if node.flags & ABSTRACT else [node])
    lacking = [
        node
        for node in declared
        if node.flags & ABSTRACT
        and node.name.isidentifier()
        and node.kind not in TYPE_KINDS
        and not is_conditional(node)
        and not any(_fills(other, node) for other in given[node.name])
    ]
    if not lacking or any(members.holder(node) is heir for node in lacking):
        return []
    if dialect_of(heir.file).implements == "in blocks":
        return [node for node in lacking if _has_block(heir, node)]
    if not _must_implement(heir):
        return []
    if heir.kind == "enum":  # each of its constants may have a body
        lacking = [
            n
            for n in lacking
            if not word(n.name).search(text_of(heir)) and not outside.is_standard(n.name)
        ]
    # An associated type can be inferred.
    return [n for n in lacking if n.kind != "type" and outside.has_known_bases(heir, n.name)]


def _must_implement(heir: Node) -> bool:
    """Not a type that is abstract without the flag, delegates, or has members generated."""
    if heir.kind == "extension":  # of an outside type, whose members are not known
        return False
    language = heir.file.language
    if (heir.kind == "enum" or not heir.name) and language not in ("java", "kotlin"):
        return False
    data = [node for node in heir.all_children() if node.kind not in CALLABLE_KINDS]
    if any(map(is_wrapped, [heir, *data])):
        return False
    header = header_of(heir)
    if _NEED_NOT_IMPLEMENT.search(header) or (language == "kotlin" and "sealed " in header):
        return False
    return language != "python" or _is_enforced(heir)


def _has_block(heir: Node, member: Node) -> bool:
    """Whether the type has a block for the member's contract, with no macro in it."""
    blocks = [
        base.part
        for base in members.bases(heir)
        if type(base.found) is Instance and base.found.node is member.parent
    ]
    return bool(blocks) and all(
        block.kind == "extension"
        and is_as_written(block)
        and not any(re.match(r"\s{0,4}\w+! *[({]", text) for text in lines_of(block))
        for block in blocks
    )


def _is_enforced(heir: Node) -> bool:
    """Python minds abstract methods only under ABCMeta."""
    lines = [line_of(each.file, each.definition.line) for each in absence.own_types(heir)]
    return any(re.search(r"\b(ABC|ABCMeta|Protocol)\b", line) for line in lines)


def _fills(given: Node, wanted: Node) -> bool:
    """Among overloads of one name, only one with as many parameters does."""
    both = {given.kind, wanted.kind} <= CALLABLE_KINDS and not given.flags & PROPERTY
    counts = len(given.definition.parameters), len(wanted.definition.parameters)
    return not (both and given.file.rules.overloads) or counts[0] == counts[1]


def _evidence(change: Comparison, heir: Node) -> list[Site | Node]:
    if dialect_of(heir.file).implements != "constructed":
        return [heir]
    built = [site for site in change.exact_uses(heir) if site.role in (CALL, CONSTRUCT)]
    return [site for site in built if not _initialises_base(site, heir)]


def _initialises_base(site: Site, base: Node) -> bool:
    """A constructor that hands on to its base's, or to another of its own, builds no such value."""
    owner = site.file.node_or_none(site.owner)
    holder = members.holder(owner) if owner and owner.kind == "constructor" else None
    return holder is not None and base in members.lineage(holder).types


def _unimplemented(
    change: Comparison, heir: Node, member: Node, evidence: list[Site | Node]
) -> Iterator[Fault]:
    name = member.qualified
    if change.of(member) not in (None, "body"):
        title, place = f"`{name}` is not implemented by every type that must", at(member)
    else:
        title, place = f"`{heir.qualified}` does not implement `{name}`", at(heir)
    lacker = f"`{heir.qualified}`" if heir.name else "An anonymous class"
    why = f"{lacker} has no `{member.name}` that matches it."
    fix = f"Implement `{member.name}` there, or give it a default."
    for use in evidence:
        yield Fault("abstract", name, title, why, fix, place, use)


def _no_longer_satisfied(change: Comparison, interface: Node, method: Node) -> Iterator[Fault]:
    """Where nothing declares an interface, only a value that is used as one can break."""
    old = change.old_node(interface)
    before = old.file.rules.implicit_subtypes(old) if old else []
    for heir in filter(None, map(change.new_node, before)):
        if not outside.has_known_bases(heir, method.name):
            continue
        own = absence.declarations(heir, method.name)
        if not any(len(n.definition.parameters) == len(method.definition.parameters) for n in own):
            yield from _unimplemented(change, heir, method, _used_as(change, heir, interface))


def _used_as(change: Comparison, heir: Node, interface: Node) -> list[Site | Node]:
    """The places that assign, pass or return the type as the interface."""
    found: list[Site | Node] = []
    for site in change.exact_uses(interface):
        if not (owner := site.file.node_or_none(site.owner)):
            continue
        file, definition = owner.file, owner.definition
        declared = flow.evaluate(file, definition.type)
        declared = declared.items[0] if type(declared) is Tuple and declared.items else declared
        if type_of(declared) is interface and _gives(owner, heir):
            found += [site]
        taking = [p for p in definition.parameters if _type_at(file, p.type) is interface]
        for call in change.exact_uses(owner) if taking else ():
            term = call.file.term(call.term)
            passed = [at for at, p in calls.matched(term, definition.parameters) if p in taking]
            if any(_type_at(call.file, term.arguments[at]) is heir for at in passed):
                found.append(call)
    return found


def _type_at(file: File, term: int) -> Node | None:
    return type_of(flow.evaluate(file, term))


def _gives(owner: Node, heir: Node) -> bool:
    """Whether a variable holds, or a function returns, a value that is written as that type."""
    file, found = owner.file, owner.definition
    if owner.kind == "variable":
        return _type_at(file, found.value) is heir
    inside = [at for at in file.sites(heir.name) if file.term(at).owner == owner.index]
    literal = rf"&?(?:\w+\.)?{heir.name}{{"
    returned = re.search(
        rf"(?s)\n\treturn {literal}|(\w+) := {literal}.*\n\treturn &?\1[,\n]", text_of(owner)
    )
    return returned is not None and any(_type_at(file, at) is heir for at in inside)


def mismatched(change: Comparison) -> Iterator[Fault]:
    for old, new, how in change.pairs:
        if not old or how == "body" or old.kind not in ("method", "function") or not old.is_member:
            continue
        if dialect_of(old.file).implements == "used" or old.flags & STATIC:
            continue
        # Only a language that checks `override` minds a base that is gone, or differs in its types.
        is_checked = not dialect_of(old.file).dynamic
        if not is_checked and (new is None or _counts(old) == _counts(new)):
            continue
        was = [(below, old) for below in implementations(old, change.base.codebases())]
        was += [(old, above) for above in members.overridden(old)]
        for below, above in was:
            lower, upper = change.new_node(below), change.new_node(above)
            if lower and _matches(below, above) and (why := _mismatch(lower, upper, above)):
                name = above.qualified
                title = f"An override of `{name}` no longer matches it"
                fix = "Change the base and its overrides together."
                place = at(new) if new else at(old, "old")
                yield Fault("override", name, title, why, fix, place, lower)


def _mismatch(lower: Node, upper: Node | None, was: Node) -> str:
    holder = members.holder(lower)
    if not holder or not is_as_written(lower) or not is_as_written(upper or was):
        return ""
    ancestors = members.lineage(holder).types[1:]
    above = [n for each in ancestors for n in members.declared_in(each, lower.name)]
    if lower.flags & OVERRIDE and not any(_fills(lower, other) for other in above):
        in_block = dialect_of(lower.file).implements == "in blocks"
        is_known = in_block and not lower.file.rules.library.defined(lower.name)
        still_below = any(t.name == (was.parent or was).name for t in ancestors)
        if still_below and (is_known or _has_no_other_base(holder, lower.name)):
            return f"`{lower.qualified}` is declared as an override, and now overrides nothing."
    if upper and upper in above and not lower.file.rules.overloads and not _matches(lower, upper):
        return f"`{lower.qualified}` cannot take the arguments that its base takes."
    return ""


def _has_no_other_base(holder: Node, name: str) -> bool:
    """An interface from outside brings no code, but may have a method to override."""
    is_standard = holder.file.rules.library.defined(name) and not absence.is_plain(holder)
    is_named = set(members.lineage(holder).externals) <= absence.MARKERS
    return is_named and not is_standard and outside.has_known_bases(holder, name)


def _matches(lower: Node, upper: Node) -> bool:
    """Whether some call that suits the base also suits the override."""
    dialect = dialect_of(lower.file)
    if not {lower.kind, upper.kind} <= CALLABLE_KINDS or (lower.flags | upper.flags) & PROPERTY:
        return True
    (least, most), (fewest, furthest) = _counts(lower), _counts(upper)
    # Where a function may ignore arguments, it can only ask for too many.
    enough = most >= fewest or not lower.file.rules.strict_arity
    return dialect.arity == "any" or (least <= furthest and enough)


def _counts(node: Node) -> tuple[int, float]:
    parameters = calls.of_node(node, FOREIGN).parameters
    named = [p for p in parameters if not p.flags & (REST | REST_KEYWORDS)]
    needed = sum(not p.flags & (OPTIONAL | KEYWORD_ONLY) for p in named)
    return needed, len(named) if len(named) == len(parameters) else float("inf")
