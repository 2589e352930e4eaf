"""A definition was made less visible, and is still used from where it cannot be seen."""

from collections.abc import Iterator

from ...indexer.facts import DECLARATION, PRIVATE
from ..languages import checks_for
from ..languages.common.exemptions import CONDITIONAL_BUILD, Exemption
from ..queries.uses import Site, uses
from ..resolve import members, sites
from ..resolve.files import Node
from ..source import line_of
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .exemptions import (
    INFERRED_USE,
    LINKED_ELSEWHERE,
    OTHER_MODULE,
    OTHER_OVERLOAD,
    PARTLY_PARSED_FILE,
)
from .pairing import heading
from .parse_errors import exempt_definition
from .possible_uses import possible_uses
from .type_members import declarations, types_around

_NARROWINGS = (("public", "protected"), ("public", "package"), ("protected", "package"))
_FIX = "Keep it visible, or move these uses to something that is."


def made_private(change: Comparison) -> Iterator[BrokenUse]:
    """Where the name still resolves, so that it is not simply missing."""
    for old, new, _ in change.pairs:
        if not (old and new) or old.flags & PRIVATE:
            continue
        if new.flags & PRIVATE:
            yield from _private_uses(change, old, new)
            yield from _unlinked_uses(change, old, new)
        elif heading(old) != heading(new):
            yield from _restricted_uses(change, old, new)
            yield from _uses_outside_module(change, old, new)


def _problem(new: Node, how: str, why: str) -> Problem:
    cause = f"`{new.qualified}` {how}"
    return Problem(
        "private", new.qualified, f"{cause} and is still used", why, _FIX, place_of(new), cause
    )


def _private_uses(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    if new.file.rules.modules.hides_private and not new.is_member:  # it resolves through an export
        return
    language, holder = checks_for(new.file), members.holder(new)
    homes = {new.file, *[part.file for part in (members.parts(holder) if holder else ())]}
    why = "These uses stand where a private definition cannot be seen."
    problem = _problem(new, "was made private", why)
    exemption = CONDITIONAL_BUILD if language.is_conditional(new) else None
    exact = [(site, exemption) for site in change.exact_uses(new)]
    for site, exemption in [*exact, *possible_uses(change, old)]:
        if site.file not in homes and not language.can_see_private(new, site.file, site.term):
            yield BrokenUse(problem, site, exemption)


def _unlinked_uses(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    """Other files still see the prototype of a function that is `static` now, but not its body."""
    if new.is_member or new.flags & DECLARATION:
        return
    problem = _problem(new, "was made private", "Other files can no longer be linked with it.")
    for before in uses(old, [change.base.codebase], guess=False):
        site = change.new_site(before) if before.confidence != "possible" else None
        if site and site.file is not new.file:
            targets = sites.resolve(site.file, site.term, guess=False).targets
            if targets and all(node.flags & DECLARATION for node in targets):
                yield BrokenUse(problem, site, LINKED_ELSEWHERE)


def _uses_outside_module(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    language = checks_for(new.file)
    if language.visibility(new) != "module" or not _has_other_access(old, new):
        return
    why = "These uses stand in other modules, which cannot see it."
    problem = _problem(new, "is now visible only in its own module", why)
    resolved = [s for s in uses(new, change.codebases, guess=False) if s.confidence != "possible"]
    found = [(site, None if site.confidence == "exact" else INFERRED_USE) for site in resolved]
    for site, exemption in [*found, *possible_uses(change, old)]:
        is_inside = True if site.via else language.shares_module(new, site.file)
        if is_inside is None:
            yield BrokenUse(problem, site, exemption or OTHER_MODULE)
        elif not is_inside:
            yield BrokenUse(problem, site, exemption or _exempt_hidden(new))


def _exempt_hidden(node: Node) -> Exemption | None:
    holder = members.holder(node)
    has_namesake = holder and len(declarations(holder, node.name)) > 1
    return OTHER_OVERLOAD if has_namesake and node.kind == "method" else exempt_definition(node)


def _has_other_access(old: Node, new: Node) -> bool:
    """`pub(crate)` and `pub(super)` differ only in the text before the name."""
    if checks_for(old.file).visibility(old) != "module":
        return True
    before, after = (line_of(n.file, n.definition.line).partition(n.name)[0] for n in (old, new))
    return before.split() != after.split()


def _restricted_uses(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    language = checks_for(new.file)
    visibility = language.visibility(new)
    if (language.visibility(old), visibility) not in _NARROWINGS:
        return
    whom = "other packages" if visibility == "package" else "code outside its subtypes"
    problem = _problem(
        new, "is no longer public", f"These uses stand in {whom}, which cannot see it."
    )
    exemption = PARTLY_PARSED_FILE if new.file.facts.problem else None
    for site in change.exact_uses(new):
        if checks_for(site.file).dynamic or site.file is new.file:
            continue
        if language.shares_package(new, site.file):
            continue
        if visibility == "package" or not _is_in_subtype(site, new):
            yield BrokenUse(problem, site, exemption)


def _is_in_subtype(site: Site, member: Node) -> bool:
    """Or in a base. A trait, or a type whose bases are not all known, may be part of either."""
    if (holder := members.holder(member)) is None:
        return True
    for around in types_around(site.file, site.owner):
        lineage = members.lineage(around)
        if around.kind == "trait" or not lineage.complete:
            return True
        if holder in lineage.types or around in members.lineage(holder).types:
            return True
    return False
