"""What the JVM's languages and C# share: projects that see each other, boxing, and extensions."""

import posixpath
from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, TypeVar

from ....indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    DECLARATION,
    EXTENDS,
    PRIVATE,
    PROPERTY,
    TOP,
    Term,
)
from ...paths import shared_depth
from ...resolve import calls, flow, names, overloads
from ...resolve.files import File, Node
from ...resolve.rules import CallRules, MemberRules, ModuleRules, NameRules, Rules, TypeRules
from ...resolve.values import External, Named, Namespace, Value, nodes_of

GAP = r"(?:\s|//.*\n|/\*[^*]*\*/)*"  # between two words
_UNREACHED = 1 << 20


class ClassBasedModuleRules(ModuleRules, ABC):
    manifests: ClassVar[tuple[str, ...]]  # endings of the files that make a folder a project

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._reach: dict[str, dict[str, int]] = {}
        self._projects_of: dict[str, str] = {}

    @cached_property
    def projects(self) -> dict[str, list[str]]:
        """The folder of each project, with its manifests."""
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path.endswith(self.manifests):
                found.setdefault(posixpath.dirname(path), []).append(path)
        return found

    def project_of(self, folder: str) -> str:
        if not folder or folder in self.projects:
            return folder
        if folder not in self._projects_of:
            self._projects_of[folder] = self.project_of(posixpath.dirname(folder))
        return self._projects_of[folder]

    @abstractmethod
    def required(self, project: str) -> list[str]:
        """The projects that one's manifests name as its dependencies."""

    def distance(self, file: File, other: File) -> int:
        """How far down the dependencies of one file's project the other stands."""
        start, end = self.project_of(file.folder), self.project_of(other.folder)
        if start == end:
            return 0
        if start not in self._reach:
            order = [start]
            for project in order:  # grows
                order += [found for found in self.required(project) if found not in order]
            self._reach[start] = {project: at for at, project in enumerate(order)}
        return self._reach[start].get(end, _UNREACHED)

    def reaches(self, file: File, other: File) -> bool:
        return self.distance(file, other) < _UNREACHED

    def implementation(self, node: Node) -> Node:
        return node


def in_one_project(one: File, other: File) -> bool:
    modules = one.rules.modules
    assert isinstance(modules, ClassBasedModuleRules)
    return one.rules is other.rules and modules.distance(one, other) == 0


Projects = TypeVar("Projects", bound=ClassBasedModuleRules)


class ClassBasedNameRules(NameRules[Projects]):
    implicit_self = True

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """One of each signature: the overloads of a function may stand in several projects."""
        if len({node.file for node in nodes}) < 2:
            return nodes
        ranks = {node: self._rank(file, node) for node in nodes}
        reached = [node for node in nodes if ranks[node][0] < _UNREACHED] or nodes
        best: dict[object, Node] = {}
        for node in sorted(reached, key=ranks.__getitem__):
            best.setdefault(_shape(node), node)
        return list(best.values())

    def _rank(self, file: File, node: Node) -> tuple[int, ...]:
        other = node.file
        depth = shared_depth(file.path, other.path)
        # Source sets such as jvmMain and jvmTest are of one platform.
        ours, theirs = [_platform(path.split("/")[depth]) for path in (file.path, other.path)]
        return (
            self.modules.distance(file, other),
            other.is_test and not file.is_test,
            -depth,
            ours != theirs,
            not node.flags & DECLARATION,
            len(other.path),
        )

    def may_guess(self, file: File, node: Node) -> bool:
        return node.file is file or not node.flags & PRIVATE


class ClassBasedTypeRules(TypeRules[Projects]):
    root_type = "Object"
    array_type = "_Array"


class ClassBasedMemberRules(MemberRules[Projects]):
    def missing(self, file: File, index: int, receiver: Value) -> Value:
        """Outside types have the root's methods too, whose results tell overloads apart."""
        if type(receiver) in (External, Namespace) and file.term(index).role == CALL:
            root = self.rules.library.children(TOP, self.rules.types.root_type)[0]
            return names.admitted(root.children(file.names[index]), CALL, receiver)
        return None


class ClassBasedCallRules(CallRules[Projects]):
    overloads = True
    widenings: ClassVar[dict[str, str]]  # a primitive type -> those it converts to, nearest first

    def widening(self, argument: str, parameter: str) -> int:
        wider = self.widenings[argument].split()
        return wider.index(parameter) + 1 if parameter in wider else -1


def _platform(folder: str) -> str:
    return folder.removesuffix("Main").removesuffix("Test")


def _shape(node: Node) -> object:
    file, definition = node.file, node.definition
    if node.kind not in CALLABLE_KINDS:
        return node.kind in ("variable", "constant"), len(definition.generics)
    types = [file.term(parameter.type) for parameter in definition.parameters]
    return tuple(
        (file.names[parameter.type] or file.names[written.target], written.op)
        for parameter, written in zip(definition.parameters, types, strict=True)
    )


def takes(term: Term, found: Value) -> bool:
    """Whether the term can mean these definitions, by the number and names of its arguments."""
    if type(found) is not Named or term.role != CALL:
        return bool(nodes_of(found))
    return any(_takes(term, node, found.receiver) for node in found.nodes)


def _takes(term: Term, node: Node, receiver: Value) -> bool:
    if node.kind in CALLABLE_KINDS:
        return not overloads.misfit(term, calls.of_node(node, receiver).parameters)
    held = calls.signatures(Named((node,), receiver)) if node.kind == "field" else []
    return not held or not all(overloads.misfit(term, each.parameters) for each in held)


def extending(file: File, term: Term, receiver: Value, candidates: list[Node]) -> Named | None:
    """The extensions that can be applied to the receiver, that of its nearest type first."""
    costs: dict[Node, int] = {}
    for node in candidates:
        is_read = bool(node.flags & PROPERTY)
        if not node.flags & EXTENDS or (term.role == CALL and is_read):
            continue
        extended = flow.evaluate(node.file, node.definition.parameters[0].type)
        cost = overloads.passing_cost(file, receiver, extended)
        if cost is not None and takes(term, Named((node,), receiver)):
            costs[node] = cost
    if not costs:
        return None
    least = min(costs.values())
    return Named(tuple([node for node, cost in costs.items() if cost == least]), receiver)
