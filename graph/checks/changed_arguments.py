"""What else can be wrong with an untouched call that has the right number of arguments."""

from typing import NamedTuple

from ...indexer.facts import ASYNC, DISCARDED, REST, SPREAD, Term
from ..languages.common.exemptions import Exemption
from ..resolve import calls, flow, generics, overloads
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import Tuple, Value, options
from ..source import arguments_of
from . import exemptions
from .argument_types import cannot_fit, is_widened, surely_fits, takes_anything, type_names
from .call_arity import argument_counts, arity_problem, signatures_of
from .comparison import Comparison


class Mismatch(NamedTuple):
    callee: Node
    reason: str = ""  # what the call does wrong, if that is shown
    exemption: Exemption | None = None


def mismatch_of(change: Comparison, file: File, index: int) -> Mismatch | None:
    """Compares the form that the call meant in base with each that it fits in head."""
    term = file.term(index)
    if change.is_added(file, term.line) or not (old_site := change.old_site(file, index)):
        return None
    choice = calls.chosen(*old_site)
    if not choice or len(choice.signatures) != 1:
        return None
    was = choice.signatures[0]
    if not was.node or change.of(was.node) not in ("signature", "removed"):
        return None
    fitting = [
        f
        for f in signatures_of(file, index)
        if f.node and not arity_problem(file, term, f.parameters)
    ]
    found = [_compare(change, (file, index), old_site, was, form) for form in fitting]
    if not found or None in found:
        return None
    kept = change.new_node(was.node)
    return min(filter(None, found), key=lambda each: (not each.exemption, each.callee is not kept))


def _compare(
    change: Comparison,
    site: tuple[File, int],
    old_site: tuple[File, int],
    was: calls.Signature,
    form: calls.Signature,
) -> Mismatch | None:
    assert form.node and was.node
    file, term = site[0], site[0].term(site[1])
    if term.flags & SPREAD:
        (least, most), (needed, room) = (argument_counts(f.parameters) for f in (was, form))
        if needed > least or room < most:
            return Mismatch(form.node, exemption=exemptions.SPREAD_ARGUMENTS)
        return None
    old_term, exemption = old_site[0].term(old_site[1]), None
    before = dict(calls.matched(old_term, was.parameters))
    for position, parameter in calls.matched(term, form.parameters):
        if position not in before:
            continue
        is_positional = position < len(term.arguments) - len(term.keywords)
        if is_positional and _has_moved(before[position].name, parameter.name, was, form):
            exemption = exemptions.PARAMETER_MOVED
        old_type = flow.evaluate(was.file, before[position].type)
        wanted = flow.evaluate(form.file, parameter.type)
        given = overloads.argument_value(file, term.arguments[position], wanted)
        if _is_retyped(change, old_type, wanted):
            is_literal = _may_be_constant(file, site[1], term.arguments[position])
            if surely_fits(file, given, wanted, is_literal):
                continue
            had = overloads.argument_value(old_site[0], old_term.arguments[position], old_type)
            # An array may be passed whole where a parameter takes the rest.
            is_sure = _did_fit(old_site[0], had, old_type, given) and not parameter.flags & REST
            if is_sure and cannot_fit(file, given, wanted, is_literal):
                names = [generics.type_name(value).lstrip("_") for value in (given, wanted)]
                return Mismatch(form.node, f"passes `{names[0]}` where `{names[1]}` is wanted")
            exemption = exemption or exemptions.PARAMETER_RETYPED
    if not exemption and _gets_other_result(change, term, was.node, form.node):
        exemption = exemptions.RESULT_RETYPED
    return Mismatch(form.node, exemption=exemption) if exemption else None


def _is_retyped(change: Comparison, old: Value, new: Value) -> bool:
    """Not if the old type went itself: then the values that had it changed too."""
    if takes_anything(old) or "" in type_names(old) | type_names(new) or is_widened(old, new):
        return False
    ours = [node for option in options(old) if (node := type_of(option))]
    return not any(change.of(node) == "removed" for node in ours)


def _may_be_constant(file: File, call: int, argument: int) -> bool:
    """Anything but a parameter of the function around the call, whose value is its written type."""
    owner = file.node_or_none(file.term(call).owner)
    words = [token.text for token in arguments_of(file, call)]
    parameters = owner.definition.parameters if owner else ()
    has_number = any(word[0].isdigit() for word in words)
    return has_number or not any(p.type == argument and p.name in words for p in parameters)


def _did_fit(file: File, had: Value, old_type: Value, given: Value) -> bool:
    """That base compiled shows that the graph has the argument's type right."""
    return type_names(had) == type_names(given) and surely_fits(file, had, old_type)


def _has_moved(old_name: str, name: str, was: calls.Signature, form: calls.Signature) -> bool:
    """A parameter that only has a new name is in its old place."""
    if not old_name.strip("_") or not name.strip("_") or old_name == name:
        return False
    is_elsewhere = any(p.name == old_name for p in form.parameters)
    return is_elsewhere or any(p.name == name for p in was.parameters)


def _gets_other_result(change: Comparison, call: Term, old: Node, new: Node) -> bool:
    if call.flags & DISCARDED or (old.flags ^ new.flags) & ASYNC:
        return False
    before, after = (flow.evaluate(node.file, node.definition.type) for node in (old, new))
    if before is None or after is None:
        return False
    if type(before) is Tuple or type(after) is Tuple:
        sizes = {len(value.items) if type(value) is Tuple else 1 for value in (before, after)}
        return len(sizes) > 1
    is_narrowed = is_widened(after, before) or surely_fits(
        new.file, after, before, is_literal=False
    )
    return _is_retyped(change, before, after) and not is_narrowed
