"""Swift's modules: each SwiftPM target is one, and its files share their names without imports.

Files outside any package, as in an Xcode project, count as one module where the nearest name wins.
"""

import posixpath
from functools import cached_property
from pathlib import Path

from ....indexer.facts import (
    CALLBACK,
    CLASS_OF,
    EXPORTED,
    KEYWORD_ONLY,
    LOCAL,
    MEMBER,
    PRIVATE,
    READ,
    STATIC,
    TOP,
    TYPE_KINDS,
    WRITE,
)
from ....indexer.manifests.packages import Package
from ....indexer.manifests.swiftpm import parse_targets
from ...paths import joined, nearest_to, shared_depth
from ...resolve import flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.rules import (
    CallRules,
    LanguageRules,
    MemberRules,
    ModuleRules,
    NameRules,
    Rules,
    TypeRules,
)
from ...resolve.values import ClassOf, External, Instance, Module, Value, Variable, nodes_of

_LITERALS = ("String", "Array", "Bool")


class SwiftModuleRules(ModuleRules):
    hides_private = True

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._homes: dict[str, str | None] = {}
        self._seen: dict[File, set[str | None]] = {}

    @cached_property
    def _targets(self) -> dict[str, str]:
        """The name of the module in each target's folder."""
        found: dict[str, str] = {}
        for path in self.snapshot.paths:
            if path == "Package.swift" or path.endswith("/Package.swift"):
                for target in parse_targets(self.snapshot.read_manifest(path)):
                    for written in target.folders:
                        folder = joined(posixpath.dirname(path), written)
                        if self.snapshot.under(folder):
                            found[folder] = target.module
        return found

    def home(self, folder: str) -> str | None:
        """The folder of the target around this one."""
        if folder not in self._homes:
            above = self.home(posixpath.dirname(folder)) if folder else None
            self._homes[folder] = folder if folder in self._targets else above
        return self._homes[folder]

    def find(self, file: File, specifier: str) -> Value:
        folders = [folder for folder, name in self._targets.items() if name == specifier]
        if not folders:
            return External(specifier)
        return Module(self.rules, (), max(folders, key=lambda f: shared_depth(file.path, f + "/")))

    def find_published(self, package: Package, specifier: str) -> Value:
        inside = package.folder + "/" if package.folder else ""
        for folder, name in self._targets.items():
            if name == specifier and folder.startswith(inside):
                return Module(self.rules, (), folder)
        return None

    def linked_top_level(self, file: File, name: str) -> list[Node]:
        """What the modules of other repositories that this file imports define under a name."""
        imported = [flow.evaluate(file, found.term) for found in file.facts.imports]
        linked = [m for m in imported if type(m) is Module and m.rules is not self.rules]
        return [node for m in linked for node in nodes_of(m.rules.modules.submodule(m, name))]

    def import_keys(self, file: File) -> set[str]:
        home = self.home(file.folder)
        return set() if home is None else {self._targets[home]}

    def _imported(self, file: File, flags: int = 0) -> list[str]:
        terms = [found.term for found in file.facts.imports if found.flags & flags == flags]
        modules = [self.find(file, file.names[term]) for term in terms]
        return [module.path for module in modules if type(module) is Module]

    @cached_property
    def _reexports(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for file in self.codebase.mentioning("/_exported", self.rules.owns):
            found.setdefault(self.home(file.folder), []).extend(self._imported(file, EXPORTED))
        return found

    def sees(self, file: File) -> set[str | None]:
        if file not in self._seen:
            homes = [self.home(file.folder), *self._imported(file)]
            for home in homes:  # grows with what they re-export
                homes.extend([more for more in self._reexports.get(home, ()) if more not in homes])
            self._seen[file] = set(homes)
        return self._seen[file]

    def top_level(self, name: str, homes: set[str | None]) -> list[Node]:
        nodes = self.codebase.defined(
            name, lambda path: self.rules.owns(path) and self.home(posixpath.dirname(path)) in homes
        )
        return [n for n in nodes if n.definition.parent == TOP and not n.flags & LOCAL]

    def submodule(self, module: Module, name: str) -> Value:
        return names.admitted(_public(self.top_level(name, {module.path})), READ)

    def linked_definitions(self, file: File, node: Node) -> list[Node]:
        """What an extension adds is not there for a file that cannot see it."""
        holder = members.holder(node)
        if holder is None or (node.parent is holder and holder.kind != "extension"):
            return [node]
        if node.flags & PRIVATE and node.file is not file:
            namesakes = members.declared_in(holder, node.name)
            return [own for own in namesakes if own.file is file and members.overrides(own, node)]
        home = self.home(node.file.folder)
        # Extensions leak in from what other files import, but never from tests or from an app.
        leaks = home is not None and not node.file.is_test
        return [node] if leaks or (file.rules is self.rules and home in self.sees(file)) else []


class SwiftNameRules(NameRules[SwiftModuleRules]):
    implicit_self = True

    def without_import(self, file: File, name: str, role: int) -> Value:
        home = self.modules.home(file.folder)
        nodes = _public(self.modules.top_level(name, self.modules.sees(file)))
        own = [node for node in nodes if self.modules.home(node.file.folder) == home]
        if own and any(node.kind != "function" for node in own):
            nodes = nearest_to(file.path, own, lambda node: node.file.path)
        return names.admitted(nodes or self.modules.linked_top_level(file, name), role)

    def unbound(self, file: File, name: str, role: int) -> Value:
        """An outside type that the repository extends is stood for by its first extension."""
        if name[:1].isupper():
            for node in self.rules.defined(name):
                if node.kind == "extension" and not node.file.term(node.definition.type).target:
                    return ClassOf(Instance(node))
        found = self.modules.find(file, name)
        return (self.rules.linked_module(name) if type(found) is External else None) or found

    def fits_role(self, node: Node, role: int) -> bool:
        """A property is read ahead of a method of its name."""
        if role in (READ, WRITE) and node.kind == "method" and (holder := members.holder(node)):
            return all(n.kind == "method" for n in members.declared_in(holder, node.name))
        return super().fits_role(node, role)

    def may_guess(self, file: File, node: Node) -> bool:
        holder = members.holder(node)
        is_ours = holder is None or (holder.kind != "extension" and not holder.file.in_library)
        has_labels = any(p.flags & KEYWORD_ONLY for p in node.definition.parameters)
        return (is_ours or has_labels) and self.modules.home(node.file.folder) in self.modules.sees(
            file
        )


class SwiftTypeRules(TypeRules[SwiftModuleRules]):
    def extensions(self, node: Node) -> list[Node]:
        consumers = (
            [] if node.file.in_library else self.codebase.linked_repos.consumers(self.codebase.repo)
        )
        homes = [self.rules, *[codebase.rules(self.rules.family) for codebase in consumers]]
        return [n for rules in homes for n in rules.defined(node.name) if n.kind == "extension"]

    def implicit_bases(self, node: Node, member: str) -> list[Node]:
        """A protocol's extension implements the protocol's own requirements."""
        return [node] if node.kind == "interface" else []


class SwiftMemberRules(MemberRules[SwiftModuleRules]):
    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> list[Node]:
        """Static members by the receiver, and a requirement over its default."""
        found = list(nodes)
        if type(receiver) is not Variable:  # a bare name in a static method has `self` too
            is_static = type(receiver) is ClassOf
            found = [n for n in found if _is_static(n) == is_static or n.name == "init"] or found
        required = [node for node in found if node.parent and node.parent.kind == "interface"]
        return [
            node
            for node in found
            if node in required
            or not _is_default(node)
            or not any(
                node.kind == other.kind and members.overrides(node, other) for other in required
            )
        ]

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        if term.arguments and name.isdecimal():
            return _payload(file, index)
        if type(receiver) is ClassOf and name == "init":
            return receiver  # its memberwise or inherited initialiser
        if receiver and name in ("map", "flatMap"):
            [optional] = self.rules.library.children(TOP, "Optional")
            return members.member(Instance(optional, (receiver,)), name, term.role)
        value = receiver.instance if type(receiver) is ClassOf else receiver
        value = generics.bound_of(value) if type(value) is Variable else value
        return (
            External(name) if type(value) is Instance and value.node.kind == "extension" else None
        )

    def is_virtual(self, node: Node) -> bool:
        return not _is_default(node)


class SwiftCallRules(CallRules[SwiftModuleRules]):
    call_method = "callAsFunction"
    construct_method = "callAsFunction"
    overloads = True
    labelled_calls = True

    def has_outside_namesakes(self, node: Node) -> bool:
        if node.file.in_library:
            return False
        holder = members.holder(node)
        if holder is None or node.kind == "constructor":
            return bool(node.kind == "constructor" or self.rules.library.children(TOP, node.name))
        is_ours = holder.kind != "extension" and not holder.file.in_library
        return not is_ours or bool(members.lineage(holder).externals)

    def is_typed_by_parameter(self, file: File, argument: int) -> bool:
        return bool(_implicit_member(file, argument))

    def passed_as(self, file: File, argument: int, wanted: Value) -> Value:
        """`.name` is of the parameter's type if that has such a member, and else cannot fit."""
        name = _implicit_member(file, argument)
        found = members.member(ClassOf(wanted), name, READ)
        if name == "init" or any(map(_is_static, nodes_of(found))):
            return wanted
        is_known = type(wanted) is Instance and wanted.node.kind != "extension"
        return Instance(self.rules.library.children(TOP, "Common")[0]) if is_known else None

    def conversion_cost(self, argument: str, parameter: str) -> int | None:
        """A literal can be of any type that says so."""
        return (
            35 if argument in _LITERALS or parameter in ("Any", "AnyObject", "Sendable") else None
        )


def _public(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.kind != "extension" and not node.flags & PRIVATE]


def _is_static(node: Node) -> bool:
    return bool(node.flags & STATIC) or node.kind in TYPE_KINDS or node.kind in ("variant", "type")


def _is_default(node: Node) -> bool:
    """Whether it stands in an extension of a protocol."""
    holder = members.holder(node)
    return holder is not None and holder.kind == "interface" and holder is not node.parent


def _implicit_member(file: File, index: int) -> str:
    """The first name of an argument such as `.red.darker()`."""
    while (term := file.term(index)).op == MEMBER:
        holder = file.term(term.target)
        if holder.op == CLASS_OF and file.term(holder.target).op == CALLBACK:
            return file.names[index]
        index = term.target
    return ""


def _payload(file: File, index: int) -> Value:
    """An associated value in a pattern. The term's argument is what is being matched."""
    term, position = file.term(index), int(file.names[index])
    for case in nodes_of(flow.referent(file, term.target)):
        if position < len(parameters := case.definition.parameters):
            bindings = generics.of_receiver(case, flow.evaluate(file, term.arguments[0]))
            return generics.substitute(
                flow.evaluate(case.file, parameters[position].type), bindings
            )
    return None


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.swift.txt"),
    ecosystem="swiftpm",
    modules=SwiftModuleRules,
    names=SwiftNameRules,
    types=SwiftTypeRules,
    members=SwiftMemberRules,
    calls=SwiftCallRules,
)
