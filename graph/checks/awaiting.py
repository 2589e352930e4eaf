"""A function became async, or stopped being so, and a caller was not updated."""

import re
from collections.abc import Iterator

from ...indexer.facts import ASYNC, AWAITED, CALL, CALLABLE_KINDS, DISCARDED, MEMBER, PROPERTY, Term
from ..languages import checks_for
from ..languages.common.checks import SuspectUse
from ..languages.common.exemptions import Exemption, Risk
from ..queries.uses import Site, uses
from ..resolve.files import Codebase, File, Node
from . import async_results, exemptions
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .parse_errors import exempt_definition
from .possible_uses import possible_uses

_AWAITED = Exemption("awaited", "this call awaits it", Risk.NONE)
_LINES_AFTER_A_CALL = 20  # outside any function, in which its result may be dealt with


def awaiting(change: Comparison) -> Iterator[BrokenUse]:
    for old, new, _ in change.pairs:
        if not (old and new and (old.flags ^ new.flags) & ASYNC) or new.flags & PROPERTY:
            continue
        if {old.kind, new.kind} <= CALLABLE_KINDS:  # a variable may hold any function
            check = _became_async if new.flags & ASYNC else _no_longer_async
            yield from check(change, old, new)


def _calls(node: Node, codebases: list[Codebase]) -> list[Site]:
    found = uses(node, codebases, guess=False)
    return [s for s in found if s.role == CALL and s.confidence == "exact" and s.via is None]


def _all_calls(change: Comparison, old: Node, new: Node) -> list[tuple[Site, Exemption | None]]:
    """Each with the reason, if any, why it is not sure to run the function as it is written."""

    def is_call(file: File, term: Term) -> bool:
        return term.role == CALL

    uncertainty = exempt_definition(old) or exempt_definition(new)
    found: list[tuple[Site, Exemption | None]] = []
    for site in uses(new, change.codebases, guess=False):
        if site.role == CALL and site.confidence != "possible":
            is_sure = site.confidence == "exact" and site.via is None
            found.append((site, uncertainty if is_sure else exemptions.INFERRED_USE))
    return [*found, *possible_uses(change, old, is_call)]


def _became_async(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    name = new.qualified
    title = f"`{name}` is now async, and is still called as if it were not"
    why = "These calls get something to await in place of the result."
    problem = Problem(
        "async", name, title, why, "Await these calls.", place_of(new), f"`{name}` is now async"
    )
    before = _exempt_by_old_result(change, old, new)
    for site, uncertainty in _all_calls(change, old, new):
        if before is exemptions.ALREADY_AWAITABLE:
            yield BrokenUse(problem, site, before)
        elif (exemption := _exempt_call(change, site, new)) is not _AWAITED:
            # Code that computes with the result shows that it was a plain one.
            is_shown = not exemption and _needs_value(site) and not _is_touched(change, site, new)
            yield BrokenUse(
                problem, site, uncertainty or exemption or (None if is_shown else before)
            )


def _exempt_by_old_result(change: Comparison, old: Node, new: Node) -> Exemption | None:
    """A function that was not async may have given something to await already."""
    if checks_for(old.file).awaiting in ("always", "implied"):  # then the call itself is an error
        return None
    if async_results.declares_awaitable(old):
        return exemptions.ALREADY_AWAITABLE
    if any(map(_is_awaited, _calls(old, [change.base.codebase]))):
        is_proof = not checks_for(old.file).awaits_anything
        return exemptions.ALREADY_AWAITABLE if is_proof else exemptions.UNKNOWN_RESULT
    was_generator = async_results.is_generator(old)
    if was_generator != async_results.is_generator(new):
        return exemptions.UNKNOWN_RESULT
    if (
        was_generator
        or async_results.returns_the_same(old, new)
        or async_results.returns_plain_value(old)
    ):
        return None
    return exemptions.UNKNOWN_RESULT


def _members_read(site: Site) -> list[str]:
    """The names after a dot on the call's result, directly or through a local."""
    file = site.file
    reads = [at for at in file.sites() if file.term(at).target == site.term]
    return [file.names[at] for at in reads if file.term(at).op == MEMBER]


def _is_awaited(site: Site) -> bool:
    return bool(site.file.term(site.term).flags & AWAITED) or "then" in _members_read(site)


def _needs_value(site: Site) -> bool:
    if read := _members_read(site):
        return not any(re.fullmatch(checks_for(site.file).awaitable_members, n) for n in read)
    return async_results.result_use(site.file, site.term) == "value"


def _exempt_call(change: Comparison, site: Site, callee: Node) -> Exemption | None:
    file, index, language = site.file, site.term, checks_for(site.file)
    use = SuspectUse(file, site.line, file.names[index], "async", index, is_new=False)
    if file.term(index).flags & AWAITED or language.is_awaited(use):
        return _AWAITED
    if language.awaiting == "implied":
        if (may_suspend := language.may_suspend(file, index)) is None:
            return exemptions.SUSPENDING_LAMBDA
        return _AWAITED if may_suspend else None
    if async_results.is_generator(callee):  # it is iterated, not awaited
        if (is_plain := async_results.is_iterated_plainly(file, index)) is None:
            return exemptions.RESULT_PASSED_ON
        return None if is_plain else _AWAITED
    if language.awaiting == "always":
        is_dropped = file.term(index).flags & DISCARDED
        return (
            exemptions.EDITED_CALLER
            if _is_touched(change, site, callee) and not is_dropped
            else None
        )
    return _exempt_by_result_use(change, site, callee)


def _exempt_by_result_use(change: Comparison, site: Site, callee: Node) -> Exemption | None:
    language = checks_for(site.file)
    how = async_results.result_use(site.file, site.term)
    if how == "awaited":
        return _AWAITED
    if _needs_value(site):
        return None
    if _members_read(site):
        return _AWAITED
    if how == "dropped" or site.file.term(site.term).flags & DISCARDED:
        # To start work and not wait for it is often meant.
        if language.awaiting == "to run":
            return None
        return _AWAITED if change.is_added(site.file, site.line) else exemptions.RESULT_DROPPED
    owner = site.file.node_or_none(site.owner)
    if how == "returned" and owner and _hands_on_awaitable(owner):
        return _AWAITED
    # Code that nobody touched cannot have learnt to deal with the new result.
    if _is_touched(change, site, callee):
        return exemptions.EDITED_CALLER
    if language.awaiting == "for the result" and not async_results.results_of(callee):
        return exemptions.RESULT_DROPPED
    if how == "returned by lambda":
        return exemptions.RESULT_PASSED_ON
    return _exempt_return(change, owner, callee) if how == "returned" and owner else None


def _hands_on_awaitable(function: Node) -> bool:
    """Whether what it returns is awaited along with the function's own result."""
    if function.flags & ASYNC:
        return checks_for(function.file).awaits_anything
    return async_results.declares_awaitable(function)


def _exempt_return(change: Comparison, owner: Node, callee: Node) -> Exemption | None:
    """A function that returns the call is broken if its type or its own callers show that."""
    if owner.flags & ASYNC or (owner.definition.type and async_results.returns_plain_value(owner)):
        return None
    further = _calls(owner, change.codebases)
    if further and all(map(_is_awaited, further)):
        return _AWAITED
    if further and not any(_is_awaited(s) or _is_touched(change, s, callee) for s in further):
        return None
    return exemptions.RESULT_PASSED_ON


def _is_touched(change: Comparison, site: Site, callee: Node) -> bool:
    """Whether the change edits the definition around a call."""
    owner, found = site.file.node_or_none(site.owner), callee.definition
    first, last = 1, site.line + _LINES_AFTER_A_CALL
    if owner:
        first, last = owner.definition.start, owner.definition.end
    own = range(found.start, found.end + 1) if callee.file is site.file else ()
    return any(change.is_added(site.file, n) for n in range(first, last + 1) if n not in own)


def _no_longer_async(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    if async_results.declares_awaitable(new):
        return
    name, cause = new.qualified, f"`{new.qualified}` is no longer async"
    why = "It now gives its result directly, and that cannot be awaited."
    title = f"{cause}, and is still awaited"
    problem = Problem("async", name, title, why, "Use the result as it is.", place_of(new), cause)
    unknown = None if async_results.returns_plain_value(new) else exemptions.UNKNOWN_RESULT
    for site, uncertainty in _all_calls(change, old, new):
        if _still_awaits(site):
            yield BrokenUse(problem, site, uncertainty or unknown)


def _still_awaits(site: Site) -> bool:
    is_awaited = bool(site.file.term(site.term).flags & AWAITED)
    if checks_for(site.file).awaits_anything:
        return not is_awaited and "then" in _members_read(site)
    return is_awaited
