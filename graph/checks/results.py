"""A function's result or a field's type changed, and what a use does with it no longer fits."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...indexer.facts import ASYNC, AWAIT, CALL, MEMBER, PROPERTY, READ, STATIC, TYPE, UNKNOWN
from ..languages import checks_for, type_checks_for
from ..languages.common.exemptions import DECORATED
from ..languages.common.type_checks import around, expression_at, last_name, parts
from ..queries.uses import Site
from ..resolve import calls, flow, generics
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import Instance, Value, nodes_of
from ..source import syntax_of
from .argument_types import cannot_fit, is_widened, surely_fits, type_names
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .pairing import term_text
from .type_members import exempt_member, is_fully_known

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_FUNCTIONS = ("function", "method")
_PLAIN_TYPE = re.compile(r"(?:: ?)?[&*]?[\w.:]+\??")


def changed_results(change: Comparison) -> Iterator[BrokenUse]:
    for old, new, how in change.pairs:
        if not old or not new or old.kind != new.kind or (old.flags ^ new.flags) & ASYNC:
            continue
        if new.kind in _FUNCTIONS and not new.flags & PROPERTY:
            if how == "signature" or checks_for(new.file).dynamic:
                yield from _miscounted(change, old, new)
                yield from _now_a_tuple(change, old, new)
        elif new.kind not in (*_FUNCTIONS, "field") or new.flags & STATIC:  # constants convert
            continue
        written = {term_text(node.file, node.definition.type) for node in (old, new)}
        if len(written) == 2 and checks_for(new.file).checks_types:
            yield from _retyped(change, new)


def _problem(site: Site, node: Node, cause: str, reason: str) -> Problem:
    title = f"The new type of `{node.qualified}` no longer fits its uses"
    why = f"{cause}, and {site.file.path}:{site.line} {reason}."
    fix = "Update these uses, or keep the old type."
    return Problem("type", node.qualified, title, why, fix, place_of(node), cause)


def _means_only(site: Site, node: Node) -> bool:
    """Not if another build or an overload has a definition of its own."""
    meant = nodes_of(flow.referent(site.file, site.term))
    choice = calls.chosen(site.file, site.term) if len(meant) > 1 and site.role == CALL else None
    if choice and site.file.rules.calls.overloads:
        return [signature.node for signature in choice.signatures] == [node]
    return meant == [node]


def _miscounted(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    language = type_checks_for(new.file)
    after = language.result_count(new)
    before = None if after is None else language.result_count(old)
    if before is None or after is None or before == after:
        return
    exemption = DECORATED if checks_for(new.file).is_wrapped(new) else None
    cause = f"`{new.qualified}` now returns {_values(after)}"
    for site in change.exact_uses(new):
        call = expression_at(site.file, site.term) if site.role == CALL else None
        taken = type_checks_for(site.file).values_taken(call) if call else None
        if taken == before and _means_only(site, new):
            yield BrokenUse(_problem(site, new, cause, f"takes {_values(before)}"), site, exemption)


def _now_a_tuple(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    """It returned an object, and a use still reads a member of that."""
    language = type_checks_for(new.file)
    if not language.tuple_members or not language.result_count(new) or language.result_count(old):
        return
    exemption = DECORATED if checks_for(new.file).is_wrapped(new) else None
    cause = f"`{new.qualified}` now returns a tuple"
    for site in [each for each in change.exact_uses(new) if each.role == CALL]:
        file = site.file
        result = _awaiting(file, site.term) if new.flags & ASYNC else site.term
        reads = [at for at in file.sites() if result and file.term(at).op == MEMBER]
        names = [file.names[at] for at in reads if file.term(at).target == result]
        names = [n for n in names if n not in language.tuple_members and not n.startswith("__")]
        if names and _means_only(site, new):
            reason = f"uses `{names[0]}` of it, which it lacks"
            yield BrokenUse(_problem(site, new, cause, reason), site, exemption)


def _values(count: int) -> str:
    return {0: "no value", 1: "one value"}.get(count, f"{count} values")


def _retyped(change: Comparison, node: Node) -> Iterator[BrokenUse]:
    role = CALL if node.kind in _FUNCTIONS and not node.flags & PROPERTY else READ
    for site in change.exact_uses(node):
        file = site.file
        if site.role != role or change.is_added(file, site.line) or not _means_only(site, node):
            continue
        old_site, value = change.old_site(file, site.term), expression_at(file, site.term)
        if not old_site or not value or not checks_for(file).checks_types:
            continue
        index = site.term
        if value.parent and value.parent.type == "await_expression":
            value, index = value.parent, _awaiting(file, index)
            old_site = old_site[0], _awaiting(*old_site)
        before, after = flow.evaluate(*old_site), flow.evaluate(file, index)
        if not _is_other_type(change, before, after):
            continue
        reason = _wrong_place(file, index, value, before, after)
        if reason := reason or _lost_member(file, index, value, before, after):
            cause = f"`{node.qualified}` now gives `{_shown(after)}`"
            yield BrokenUse(_problem(site, node, cause, reason), site)


def _is_other_type(change: Comparison, before: Value, after: Value) -> bool:
    """Not if the old type went itself, since its other uses are then the ones to report."""
    if not before or not after or type_names(before) == type_names(after):
        return False
    return not ((was := type_of(before)) and change.of(was) == "removed")


def _shown(value: Value) -> str:
    return generics.type_name(value).lstrip("_")


def _awaiting(file: File, index: int) -> int:
    """The AWAIT term of a call, or UNKNOWN."""
    terms = enumerate(file.terms()[index:], index)
    return next((at for at, term in terms if term.op == AWAIT and term.target == index), UNKNOWN)


def _wrong_place(file: File, index: int, value: "SyntaxNode", before: Value, after: Value) -> str:
    for wanted in _wanted_types(file, index, value):
        did_fit = is_widened(before, wanted) or surely_fits(file, before, wanted, is_literal=False)
        if wanted and did_fit and cannot_fit(file, after, wanted, is_literal=False):
            return f"needs `{_shown(wanted)}`"
    return ""


def _wanted_types(file: File, index: int, value: "SyntaxNode") -> Iterator[Value]:
    """What a value must be, by the variable, the `return` or the calls that get it."""
    language, tree = type_checks_for(file), syntax_of(file)
    if (holder := language.holder(value)) is None:
        return
    if language.is_returned(holder):
        owner = file.node_or_none(file.term(index).owner)
        is_plain = owner and owner.kind in _FUNCTIONS and not any(around(holder, language.lambdas))
        if owner and is_plain and not owner.flags & ASYNC:
            yield flow.evaluate(file, owner.definition.type)
    elif holder.type in language.arguments:
        yield from _parameter_types(file, index, tree.text(value))
    elif holder.type in language.declarations:
        name, written = language.declared(holder)
        if written and tree.text(written) != "var":
            yield _written_type(file, written)
        elif name:
            yield from _parameter_types(file, index, tree.text(name))


def _written_type(file: File, written: "SyntaxNode") -> Value:
    if not _PLAIN_TYPE.fullmatch(syntax_of(file).text(written)):
        return None
    name, line = last_name(file, written).strip(":&*? "), written.start_point[0] + 1
    spellings = (name, "_" + name, name.capitalize())  # a built-in has the name of its stub
    for index in [at for each in spellings for at in file.terms_named(each)]:
        if (term := file.term(index)).role == TYPE and term.line in (0, line):
            return flow.evaluate(file, index)
    return None


def _parameter_types(file: File, index: int, text: str) -> Iterator[Value]:
    """Of the parameters that get a term, where the argument is written as just that text."""
    for at in file.sites():
        term = file.term(at)
        if term.role not in flow.CALLS or index not in term.arguments:
            continue
        forms = calls.signatures(flow.referent(file, at), term.role)
        if len(forms) != 1 or not forms[0].node or forms[0].file.in_library:
            continue
        if checks_for(file).may_have_rivals(file, is_new=False) and not _is_closed(forms[0].node):
            continue
        passed = _argument_texts(file, at)
        for position, parameter in calls.matched(term, forms[0].parameters):
            is_that = term.arguments[position] == index and passed[position:][:1] == [text]
            if is_that and not parameter.flags:
                yield flow.evaluate(forms[0].file, parameter.type)


def _is_closed(function: Node) -> bool:
    """Whether no base from outside can add an overload."""
    holder = function.parent if function.is_member else None
    return holder is None or is_fully_known(holder)


def _argument_texts(file: File, call: int) -> list[str]:
    lists = parts(expression_at(file, call))[-1:]
    while lists and lists[0].type == "call_suffix":
        lists = parts(lists[0])
    return [syntax_of(file).text(each) for each in parts(lists[0])] if lists else []


def _lost_member(file: File, index: int, value: "SyntaxNode", before: Value, after: Value) -> str:
    """A member of the old type that is used on the value, and that the new type lacks."""
    was, now = type_of(before), type_of(after)
    if not was or not now or type(after) is not Instance or now.kind not in ("class", "struct"):
        return ""
    holder = type_checks_for(file).holder(value)
    is_named = holder is not None and holder.type in type_checks_for(file).declarations
    if not is_named and not (value.parent and value.parent.children[0] == value):
        return ""
    for at in file.sites():
        term, name = file.term(at), file.names[at]
        if term.op != MEMBER or term.target != index or not was.children(name):
            continue
        is_missing = not flow.referent(file, at) and is_fully_known(now, name)
        if is_missing and not exempt_member(now, name):
            return f"uses `{name}` of it, which it lacks"
    return ""
