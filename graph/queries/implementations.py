"""The subtypes of a type, and the implementations and overrides of a member."""

from ...indexer.facts import INHERIT, READ, TYPE_KINDS
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.sites import entity
from .symbols import declarations, enclosing
from .uses import Site, direct_uses, subtype_at


def implementations(target: Node, codebases: list[Codebase]) -> list[Node]:
    if any(each.kind in TYPE_KINDS for each in declarations(target)):
        return subtypes(target, codebases)
    # Going up from each definition of the name is far cheaper than walking all subtypes down.
    rules = target.file.rules
    namesakes = [n for codebase in codebases for n in codebase.defined(target.name, rules.owns)]
    below = [node for node in namesakes if target in map(entity, members.overridden(node))]
    return list(dict.fromkeys(map(entity, below)))


def possible_implementations(target: Node, codebases: list[Codebase]) -> list[Node]:
    """The types whose list of bases may lead to the target; for a member, their overrides."""
    base = target if target.kind in TYPE_KINDS else members.holder(target)
    if base is None:
        return []
    found = direct_uses(dict.fromkeys(declarations(base)), codebases)
    candidates = [
        subtype for site in found if (subtype := _possible_subtype(site)) and subtype is not base
    ]
    if base is target:
        return candidates
    return [entity(node) for subtype in candidates for node in subtype.children(target.name)]


def _possible_subtype(site: Site) -> Node | None:
    """A type whose base fits by name alone, or is computed, as in `class B(mixed(A))`."""
    if site.role == INHERIT and site.confidence == "possible":
        return site.file.node_or_none(site.owner)
    subtype = enclosing(site.file, site.line) if site.role == READ else None
    if subtype and subtype.kind in TYPE_KINDS and subtype.definition.line == site.line:
        return subtype
    return None


def subtypes(target: Node, codebases: list[Codebase]) -> list[Node]:
    found = {target: None} | dict.fromkeys(target.file.rules.types.implicit_subtypes(target))
    waiting = [target]
    for base in waiting:  # It grows with the subtypes.
        for site in direct_uses(dict.fromkeys(declarations(base)), codebases):
            subtype = subtype_at(site) if site.role == INHERIT else None
            if subtype and subtype not in found:
                found[subtype] = None
                if subtype.name and subtype.kind != "extension":
                    waiting.append(subtype)
    return list(found)[1:]
