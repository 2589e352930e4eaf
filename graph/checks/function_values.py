"""A function must be called in another way now, and untouched code passes it on as a value."""

import re
from collections.abc import Iterator

from ...indexer.facts import ASYNC, BOUND, MEMBER, PROPERTY, READ, REFER
from ..languages import checks_for
from ..queries.uses import Site, uses
from ..resolve import flow
from ..resolve.files import Node
from ..resolve.values import nodes_of
from ..source import words_of
from . import async_results
from .broken_uses import BrokenUse, Problem, place_of
from .call_arity import argument_counts
from .comparison import Comparison
from .exemptions import PASSED_AS_VALUE
from .pairing import term_text

_TYPED = ("type", "newtype", "field", "struct")  # what can declare the type of a callback
_FUNCTIONS = {"function", "method"}


def passed_as_value(change: Comparison) -> Iterator[BrokenUse]:
    for old, new, how in change.pairs:
        if not (old and new) or how != "signature" or (old.flags | new.flags) & PROPERTY:
            continue
        if {old.kind, new.kind} <= _FUNCTIONS and (what := _difference(old, new)):
            if _has_matching_type(change, new):
                continue
            cause = f"`{new.qualified}` {what}"
            problem = Problem("signature", new.qualified, cause, "", "", place_of(new), cause)
            for site in uses(new, change.codebases, guess=False):
                if _is_passed_on(change, site):
                    yield BrokenUse(problem, site, PASSED_AS_VALUE)


def _difference(old: Node, new: Node) -> str:
    """What the unseen code that calls it would notice; "" if nothing."""
    if new.flags & ~old.flags & ASYNC and not async_results.declares_awaitable(old):
        return "is now async"
    if old.flags & ~new.flags & ASYNC and not async_results.declares_awaitable(new):
        return "is no longer async"
    return "" if _takes_the_same(old, new) else "has a new signature"


def _takes_the_same(old: Node, new: Node) -> bool:
    language = checks_for(new.file)
    before, after = (node.file.rules.calls.parameters(node) for node in (old, new))
    (needed, most), (needs, takes) = argument_counts(before), argument_counts(after)
    if language.compiled:  # Its type must stay as it is.
        return _types(old) == _types(new)
    if needs > needed:
        return False
    if language.checks_types and not language.dynamic:
        kept = zip(_types(old)[:-1], _types(new)[:-1], strict=False)
        if any(one and other and one != other for one, other in kept):
            return False
    if language.arity != "exact":  # Surplus arguments are dropped.
        return True
    return takes >= most and [p.name for p in before] == [p.name for p in after[: len(before)]]


def _types(node: Node) -> list[str]:
    terms = [*[parameter.type for parameter in node.definition.parameters], node.definition.type]
    return [term_text(node.file, term) for term in terms]


def _has_matching_type(change: Comparison, function: Node) -> bool:
    """Whether the change also edits a function type, or a field's, to name the same types."""
    wanted = set(re.findall(r"\b[^\W\d_]\w*", " ".join(_types(function)[:-1])))
    edited = [new for old, new, _ in change.pairs if old and new and new.kind in _TYPED]
    return bool(wanted) and any(wanted <= set(words_of(node)) for node in edited)


def _is_list_of_exports(node: Node) -> bool:
    """As in `module.exports = { rate }`."""
    around, names = list(node.outwards()), node.file.rules.modules.default_exports
    return around[-1].name in names and all(each.kind not in _FUNCTIONS for each in around)


def _is_passed_on(change: Comparison, site: Site) -> bool:
    """Not if it is only exported, or if what takes it was changed to match."""
    file = site.file
    if site.role not in (READ, REFER) or site.confidence != "exact" or site.via:
        return False
    if change.is_added(file, site.line) or any(i.term == site.term for i in file.facts.imports):
        return False
    owner = file.node_or_none(site.owner)
    if owner and _is_list_of_exports(owner):
        return False
    for index in file.sites():
        term = file.term(index)
        if term.op == MEMBER and term.target == site.term and term.role not in flow.CALLS:
            return False  # as in `handler.__name__`
        if term.op == BOUND and term.target == site.term and term.role in flow.CALLS:
            return False  # It is called under a local name, and that call is checked.
        if site.term in term.arguments:
            takers = nodes_of(flow.referent(file, index))
            return not any(change.of(node) in ("signature", "annotation") for node in takers)
    return True
