"""What stands below a type or member: subtypes, implementations and overrides."""

from ...indexer.facts import INHERIT, READ, TYPE_KINDS
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.sites import entity
from .symbols import enclosing, twins
from .uses import Site, direct_uses, heir_at


def implementations(target: Node, codebases: list[Codebase]) -> list[Node]:
    if any(twin.kind in TYPE_KINDS for twin in twins(target)):
        return subtypes(target, codebases)
    # Going up from each definition of the name is far cheaper than walking all subtypes down.
    rules = target.file.rules
    namesakes = [n for codebase in codebases for n in codebase.defined(target.name, rules.owns)]
    below = [node for node in namesakes if target in map(entity, members.overridden(node))]
    return list(dict.fromkeys(map(entity, below)))


def possible_below(target: Node, codebases: list[Codebase]) -> list[Node]:
    """The types whose list of bases may lead to the target; for a member, their overrides."""
    base = target if target.kind in TYPE_KINDS else members.holder(target)
    if base is None:
        return []
    found = direct_uses(dict.fromkeys(twins(base)), codebases)
    heirs = [heir for site in found if (heir := _possible_heir(site)) and heir is not base]
    if base is target:
        return heirs
    return [entity(node) for heir in heirs for node in heir.children(target.name)]


def _possible_heir(site: Site) -> Node | None:
    """Its base fits by name alone, or is made from the type, as in `class B(mixed(A))`."""
    if site.role == INHERIT and site.confidence == "possible":
        return site.file.node_or_none(site.owner)
    heir = enclosing(site.file, site.line) if site.role == READ else None
    return heir if heir and heir.kind in TYPE_KINDS and heir.definition.line == site.line else None


def subtypes(target: Node, codebases: list[Codebase]) -> list[Node]:
    found = {target: None} | dict.fromkeys(target.file.rules.types.implicit_subtypes(target))
    waiting = [target]
    for base in waiting:  # grows with the heirs
        for site in direct_uses(dict.fromkeys(twins(base)), codebases):
            heir = heir_at(site) if site.role == INHERIT else None
            if heir and heir not in found:
                found[heir] = None
                if heir.name and heir.kind != "extension":
                    waiting.append(heir)
    return list(found)[1:]
