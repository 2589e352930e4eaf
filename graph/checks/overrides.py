"""An override overrides nothing now, or cannot take its base's arguments."""

from collections.abc import Iterator

from ...indexer.facts import CALLABLE_KINDS, OVERRIDE, PROPERTY, STATIC
from ..languages import checks_for
from ..languages.common.exemptions import OUTSIDE_BASE, Exemption
from ..queries.implementations import implementations
from ..resolve import calls, flow, members
from ..resolve.files import Node
from ..resolve.values import FOREIGN
from .argument_types import cannot_fit
from .broken_uses import BrokenUse, Problem, place_of
from .call_arity import argument_counts
from .comparison import Comparison
from .outside_bases import has_known_bases
from .parse_errors import exempt_definition
from .type_members import is_fully_known

_FIX = "Change the base and its overrides together."


def mismatched_overrides(change: Comparison) -> Iterator[BrokenUse]:
    for old, new, how in change.pairs:
        if not old or how == "body" or not _may_break_overrides(old, new):
            continue
        was = [(below, old) for below in implementations(old, change.base.codebases())]
        was += [(old, above) for above in members.overridden(old)]
        for below, above in was:
            lower, upper = change.new_node(below), change.new_node(above)
            if not lower or not _matches(below, above):
                continue
            if not (found := _mismatch(lower, upper, above)):
                continue
            why, doubt = found
            name, place = above.qualified, place_of(new) if new else place_of(old, "old")
            title = f"An override of `{name}` no longer matches it"
            problem = Problem("override", name, title, why, _FIX, place, title)
            exemption = exempt_definition(lower) or exempt_definition(upper or above)
            yield BrokenUse(problem, lower, exemption or doubt)


def _may_break_overrides(old: Node, new: Node | None) -> bool:
    language = checks_for(old.file)
    if old.kind not in ("method", "function") or not old.is_member or old.flags & STATIC:
        return False
    # Only a language that checks `override` minds a base that is gone, or differs in its types.
    if language.dynamic:
        return new is not None and _counts(old) != _counts(new)
    return language.implements != "used"


def _mismatch(lower: Node, upper: Node | None, was: Node) -> tuple[str, Exemption | None] | None:
    """Why they no longer match, with the exemption if that is not certain."""
    if not (holder := members.holder(lower)):
        return None
    ancestors = members.lineage(holder).types[1:]
    above = [n for each in ancestors for n in members.declared_in(each, lower.name)]
    is_still_below = any(t.name == (was.parent or was).name for t in ancestors)
    if lower.flags & OVERRIDE and is_still_below and not any(implements(lower, n) for n in above):
        why = f"`{lower.qualified}` is declared as an override, and now overrides nothing."
        in_block = checks_for(lower.file).implements == "in blocks"
        is_known = in_block and not lower.file.rules.library.defined(lower.name)
        is_sure = is_known or _has_no_other_base(holder, lower.name)
        return why, None if is_sure else OUTSIDE_BASE
    if (
        upper in above
        and upper
        and not lower.file.rules.calls.overloads
        and not _matches(lower, upper)
    ):
        return f"`{lower.qualified}` cannot take the arguments that its base takes.", None
    return None


def implements(given: Node, wanted: Node) -> bool:
    """Among overloads of one name, only one with as many parameters of like types does."""
    both = {given.kind, wanted.kind} <= CALLABLE_KINDS and not given.flags & PROPERTY
    if not (both and given.file.rules.calls.overloads):
        return True
    ours, theirs = given.definition.parameters, wanted.definition.parameters
    if len(ours) != len(theirs):
        return False
    for one, other in zip(ours, theirs, strict=True):
        own, above = flow.evaluate(given.file, one.type), flow.evaluate(wanted.file, other.type)
        if cannot_fit(given.file, own, above) or cannot_fit(given.file, above, own):
            return False
    return True


def _has_no_other_base(holder: Node, name: str) -> bool:
    """An interface from outside brings no code, but may have a method to override."""
    is_standard = holder.file.rules.library.defined(name) and not is_fully_known(holder)
    is_named = set(members.lineage(holder).externals) <= checks_for(holder.file).marker_bases
    return is_named and not is_standard and has_known_bases(holder, name)


def _matches(lower: Node, upper: Node) -> bool:
    """Whether some call that suits a form of the base also suits a form of the override."""
    if not {lower.kind, upper.kind} <= CALLABLE_KINDS or (lower.flags | upper.flags) & PROPERTY:
        return True
    if checks_for(lower.file).arity == "any":
        return True
    for least, most in map(_counts, _forms(lower)):
        for fewest, furthest in map(_counts, _forms(upper)):
            # Where a function may ignore arguments, it can only ask for too many.
            if least <= furthest and (most >= fewest or not lower.file.rules.calls.strict_arity):
                return True
    return False


def _forms(method: Node) -> list[Node]:
    """Where a method cannot be overloaded, all the signatures of its name are its own."""
    if method.file.rules.calls.overloads:
        return [method]
    return method.file.children(method.definition.parent, method.name) or [method]


def _counts(node: Node) -> tuple[int, float]:
    return argument_counts(calls.of_node(node, FOREIGN).parameters)
