"""What a definition or a file uses."""

from typing import NamedTuple

from ...indexer.facts import IMPORT, MEMBER, MODULE, NAME, TOP, TYPE_KINDS, Term
from ..answers import Confidence, Use
from ..resolve import flow, members, sites
from ..resolve.files import File, Node
from ..resolve.values import Module
from . import keys
from .presenter import Presenter
from .trees import Branch, Level
from .uses import Site


class UsedDefinition(NamedTuple):
    site: Site  # its first use
    node: Node


class Used(NamedTuple):
    definitions: list[UsedDefinition]  # of every confidence
    modules: list[tuple[Site, Module]]
    external: list[str]
    unresolved: list[str]  # modules that are neither found nor known to be external

    def files(self) -> list[File]:
        """The file of each module and definition that is surely or probably used."""
        modules = [module.files[0] for _, module in self.modules if len(module.files) == 1]
        return modules + [n.file for site, n in self.definitions if site.confidence != "possible"]


class Call(NamedTuple):
    """A CallEdge without the path of the calling file."""

    line: int
    name: str
    def_path: str
    def_line: int
    confidence: Confidence


def level_of(used: Used, present: Presenter, limit: int | None) -> Level:
    branches: list[Branch] = []
    for site, module in used.modules:
        path = module.files[0].path if len(module.files) == 1 else module.path
        repo = module.rules.codebase.repo
        use = Use(repo, path, 1, symbol="", kind="import", confidence="exact", at=site.line)
        branches.append(Branch(use, None))
    certain = [each for each in used.definitions if each.site.confidence != "possible"]
    for site, node in certain[:limit]:
        branches.append(Branch(present.dependency(site, node), node))
    return Level(len(used.modules) + len(certain), branches[:limit])


def sites_in(node: Node) -> list[tuple[File, int]]:
    """The sites inside a definition, or inside all the parts of a type."""
    if node.is_key:
        file, lines = node.file, range(node.definition.start, node.definition.end + 1)
        return [(file, index) for index in file.sites_where(lambda term: term.line in lines)]
    found = []
    for part in members.parts(node) if node.kind in TYPE_KINDS else (node,):
        found += [(part.file, index) for index in _sites_in_part(part)]
    return found


def _sites_in_part(part: Node) -> list[int]:
    file, inside = part.file, {part.index}
    for index in range(part.index + 1, len(file.definitions)):
        if file.definitions[index].parent in inside:
            inside.add(index)
    return file.sites_where(lambda term: term.owner in inside)


def used_by(node: Node, with_keys: bool = True) -> Used:
    """Without the definitions inside it."""
    used = _used(sites_in(node), in_definition=True)
    outside = [
        each for each in used.definitions if each.node is node or node not in each.node.outwards()
    ]
    consumed = keys.used_inside(node) if with_keys else []
    by_key = {(key, site.confidence): site for site, key in consumed[::-1]}
    outside += [UsedDefinition(site, key) for (key, _), site in by_key.items()]
    outside.sort(key=lambda each: each.site.line)
    return used._replace(definitions=outside, modules=[])


def imported_by(file: File) -> Used:
    imports = [(file, index) for index in file.sites_where(lambda term: term.role == IMPORT)]
    used = _used(imports, in_definition=False)
    outside = [each for each in used.definitions if each.node.file is not file]
    return used._replace(definitions=outside)


def _used(places: list[tuple[File, int]], in_definition: bool) -> Used:
    """A definition is listed once for its calls and once for its other uses, certain or not."""
    definitions: dict[tuple[Node, bool, bool], UsedDefinition] = {}
    modules: dict[Module, Site] = {}
    external: dict[str, None] = {}
    unresolved: dict[str, None] = {}
    for file, index in sorted(places, key=_line_of):
        term, name = file.term(index), file.names[index]
        certainty, targets = sites.resolve(file, index)
        if certainty == "external":
            if _is_worth_naming(term, in_definition):
                external[name] = None
            continue
        if certainty == "possible" and in_definition and term.role in flow.CALLS:
            targets = _possible_callees(file, index)
        elif not targets and type(module := flow.referent(file, index)) is Module:
            if _is_own_module(module):
                modules.setdefault(module, Site(file, index, IMPORT, "exact"))
        elif not targets and term.op == MODULE:
            unresolved[name] = None
        for node in targets:
            role = sites.role_of(file, index, node)
            key = (node, role in flow.CALLS, certainty == "possible")
            definitions.setdefault(key, UsedDefinition(Site(file, index, role, certainty), node))
    imported = [(site, module) for module, site in modules.items()]
    return Used(list(definitions.values()), imported, list(external), list(unresolved))


def _line_of(place: tuple[File, int]) -> int:
    file, index = place
    return file.term(index).line


def _is_worth_naming(external: Term, in_definition: bool) -> bool:
    """Reading an attribute of an outside value is not. For a file, only its modules are."""
    if external.role in flow.CALLS or external.op in (NAME, MODULE):
        return True
    return in_definition and external.role == IMPORT


def _is_own_module(module: Module) -> bool:
    return module.scope == TOP and not any(file.in_library for file in module.files)


def _possible_callees(file: File, index: int) -> list[Node]:
    """The definitions that fit an unresolved call by its name and its arguments."""
    term, named = file.term(index), file.rules.defined(file.names[index])
    candidates = [sites.entity(node) for node in named if node.kind != "extension"]
    if term.op == MEMBER:
        candidates = [node for node in candidates if node.is_member]
    return [node for node in candidates if sites.could_mean(file.rules, term, node)]


def calls_in(file: File) -> list[Call]:
    """The exact and inferred calls of definitions in the same repository, by line."""
    calls: dict[Call, None] = {}
    for index in file.sites():
        term = file.term(index)
        if term.role not in flow.CALLS:
            continue
        certainty, targets = sites.resolve(file, index)
        if certainty == "external":
            continue
        for node in targets:
            is_call = node.kind != "macro" and sites.role_of(file, index, node) == term.role
            if is_call and node.file.rules.codebase is file.rules.codebase:
                name, line = file.names[index], node.definition.line
                calls[Call(term.line, name, node.file.path, line, certainty)] = None
    return sorted(calls, key=lambda call: call.line)
