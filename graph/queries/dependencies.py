"""What a definition or a file uses."""

from operator import itemgetter
from typing import NamedTuple

from ...indexer.facts import IMPORT, MEMBER, MODULE, NAME, TOP, TYPE_KINDS
from ..answers import Confidence
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.values import Module
from .uses import Site


class Used(NamedTuple):
    definitions: list[tuple[Site, Node]]  # with every confidence, at the first use of each
    modules: list[tuple[Site, Module]]
    external: list[str]
    unresolved: list[str]  # modules that are neither found nor known to be external


def sites_in(node: Node) -> list[tuple[File, int]]:
    """The sites inside a definition, or inside all the parts of a type."""
    found = []
    for part in members.parts(node) if node.kind in TYPE_KINDS else (node,):
        file, inside = part.file, {part.index}
        for index in range(part.index + 1, len(file.definitions)):
            if file.definitions[index].parent in inside:
                inside.add(index)
        found += [(file, index) for index in file.sites() if file.term(index).owner in inside]
    return found


def used_by(node: Node) -> Used:
    used = _used(sites_in(node), guess=True)
    own = [pair for pair in used.definitions if node not in list(pair[1].outwards())[1:]]
    return used._replace(definitions=own, modules=[])


def imported_by(file: File) -> Used:
    imports = [(file, index) for index in file.sites() if file.term(index).role == IMPORT]
    used = _used(imports, guess=False)
    return used._replace(definitions=[p for p in used.definitions if p[1].file is not file])


def _used(places: list[tuple[File, int]], guess: bool) -> Used:
    definitions: dict[tuple[Node, bool, bool], tuple[Site, Node]] = {}
    modules: dict[Module, Site] = {}
    external: dict[str, None] = {}
    unresolved: dict[str, None] = {}
    for file, index in sorted(places, key=lambda place: place[0].term(place[1]).line):
        term, name = file.term(index), file.names[index]
        certainty, targets = sites.resolve(file, index)
        calling = term.role in flow.CALLS
        if certainty == "external":
            if calling or term.op in (NAME, MODULE) or (term.role == IMPORT and guess):
                external[name] = None
            continue
        if certainty == "possible" and guess and calling:
            namesakes = [sites.entity(n) for n in file.rules.defined(name) if n.kind != "extension"]
            namesakes = [n for n in namesakes if n.is_member or term.op != MEMBER]
            targets = [node for node in namesakes if sites.could_mean(file.rules, term, node)]
        elif not targets and type(found := flow.referent(file, index)) is Module:
            ours = found.scope == TOP and not any(held.in_library for held in found.files)
            if ours:
                modules.setdefault(found, Site(file, index, IMPORT, "exact"))
        elif not targets and term.op == MODULE:
            unresolved[name] = None
        for node in targets:
            role = sites.role_of(file, index, node)
            key = (node, role in flow.CALLS, certainty == "possible")
            definitions.setdefault(key, (Site(file, index, role, certainty), node))
    imported = [(site, module) for module, site in modules.items()]
    return Used(list(definitions.values()), imported, list(external), list(unresolved))


def calls_in(file: File) -> list[tuple[int, str, str, int, Confidence]]:
    """The fields of each CallEdge after its path."""
    rows: dict[tuple[int, str, str, int, str], None] = {}
    for index in file.sites():
        term = file.term(index)
        if term.role not in flow.CALLS:
            continue
        certainty, targets = sites.resolve(file, index)
        for node in targets:
            is_call = node.kind != "macro" and sites.role_of(file, index, node) == term.role
            if is_call and node.file.rules.codebase is file.rules.codebase:
                place = (node.file.path, node.definition.line)
                rows[term.line, file.names[index], *place, certainty] = None
    return sorted(rows, key=itemgetter(0))
