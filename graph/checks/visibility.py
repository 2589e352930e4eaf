"""A definition was made less visible, and is still used from where it cannot be seen."""

from collections.abc import Iterator

from ...indexer.facts import PRIVATE
from ..languages import checks_for
from ..languages.common.exemptions import CONDITIONAL_BUILD
from ..queries.uses import Site
from ..resolve import members
from ..resolve.files import Node
from ..source import lines_of
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .exemptions import PARTLY_PARSED_FILE
from .possible_uses import possible_uses
from .type_members import types_around

_FIX = "Keep it visible, or move these uses to something that is."


def made_private(change: Comparison) -> Iterator[BrokenUse]:
    """Where the name still resolves, so that it is not simply missing."""
    for old, new, _ in change.pairs:
        if not (old and new) or old.flags & PRIVATE:
            continue
        if new.flags & PRIVATE:
            yield from _private_uses(change, old, new)
        elif _heading(old) != _heading(new):
            yield from _restricted_uses(change, old, new)


def _heading(node: Node) -> list[str]:
    return lines_of(node)[: node.definition.line - node.definition.start + 1]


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


def _restricted_uses(change: Comparison, old: Node, new: Node) -> Iterator[BrokenUse]:
    language = checks_for(new.file)
    visibility = language.visibility(new)
    if visibility not in ("protected", "package") or language.visibility(old) != "public":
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
