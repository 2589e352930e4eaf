"""What stands below a type or member: subtypes, implementations and overrides."""

from ...indexer.facts import INHERIT, TYPE_KINDS
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.sites import entity
from .symbols import twins
from .uses import direct_uses, heir_at


def implementations(target: Node, codebases: list[Codebase]) -> list[Node]:
    if any(twin.kind in TYPE_KINDS for twin in twins(target)):
        return subtypes(target, codebases)
    # Going up from each definition of the name is far cheaper than walking all subtypes down.
    rules = target.file.rules
    namesakes = [n for codebase in codebases for n in codebase.defined(target.name, rules.owns)]
    below = [node for node in namesakes if target in map(entity, members.overridden(node))]
    return list(dict.fromkeys(map(entity, below)))


def subtypes(target: Node, codebases: list[Codebase]) -> list[Node]:
    found = {target: None} | dict.fromkeys(target.file.rules.implicit_subtypes(target))
    waiting = [target]
    for base in waiting:  # grows with the heirs
        for site in direct_uses(dict.fromkeys(twins(base)), codebases):
            heir = heir_at(site) if site.role == INHERIT else None
            if heir and heir not in found:
                found[heir] = None
                if heir.name and heir.kind != "extension":
                    waiting.append(heir)
    return list(found)[1:]
