"""Go's names, and the interfaces that a type satisfies without saying so."""

import posixpath
import re
from functools import lru_cache
from pathlib import Path

from ....indexer.facts import MEMBER, PRIVATE, TOP, TYPE_KINDS, WRITE
from ...resolve import flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.rules import CallRules, LanguageRules, MemberRules, NameRules, TypeRules
from ...resolve.values import External, Instance, Module, Value, Variable
from .packages import GoModuleRules

_SYSTEMS = (
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1"
    "|windows|zos"
)
_MACHINES = (
    "386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm"
)
_BUILT_IN = (
    "any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32 int64 rune "
    "string uint uint8 uint16 uint32 uint64 uintptr true false iota nil append cap clear close "
    "complex copy delete imag len make max min new panic print println real recover"
)
_PREDECLARED = frozenset(_BUILT_IN.split())
_PLATFORM = re.compile(rf"(?:_({_SYSTEMS}))?(?:_({_MACHINES}))?(?:_test)?\.go$")


class GoNameRules(NameRules[GoModuleRules]):
    inner_scopes = False

    def _package_files(self, file: File, name: str) -> list[File]:
        """The files that define a name and can be built into one package with this one."""
        package, in_test = file.facts.package, file.path.endswith("_test.go")
        return [
            other
            for other in self.rules.defining_in(file.folder, name)
            if other is file
            or (
                other.facts.package == package
                and (in_test or not other.path.endswith("_test.go"))
                and other.facts.condition != "ignore"
                and _same_platform(file.path, other.path)
            )
        ]

    def without_import(self, file: File, name: str, role: int) -> Value:
        if name in ("_slice", "_map", "_channel"):
            return None
        nodes = [
            node for other in self._package_files(file, name) for node in other.children(TOP, name)
        ]
        return names.admitted(nodes, role)

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A package whose name is not the last word of its path."""
        packages = None if name in _PREDECLARED else _imported_packages(file)
        return (packages or {}).get(name) or External(name, instance=True)

    def fits_role(self, node: Node, role: int) -> bool:
        return True


class GoTypeRules(TypeRules[GoModuleRules]):
    nearest_base_wins = True
    foreign_is_external = True

    def extensions(self, node: Node) -> list[Node]:
        if node.file.in_library or node.definition.parent != TOP:
            return []
        files = self.rules.defining_in(node.file.folder, node.name)
        return [n for file in files for n in file.defined(node.name) if n.kind == "extension"]

    def bounds_declared_by(self, node: Node, position: int) -> Node:
        """A receiver names its type's parameters again, without their constraints."""
        declared = members.extended(node) if node.kind == "extension" else None
        return declared if declared and position < len(declared.definition.generics) else node

    def implicit_bases(self, node: Node, member: str) -> list[Node]:
        codebases = dict.fromkeys(
            [self.codebase, *[rules.codebase for _, rules in self.rules.providers()]]
        )
        files = [
            file
            for found in codebases
            for file in found.files(
                found.snapshot.those_mentioning(
                    "/" + member, found.snapshot.defining(member, self.rules.owns)
                )
            )
        ]
        holders = [found.parent for file in files for found in file.defined(member)]
        interfaces = [found for found in holders if found and found.kind in ("interface", "object")]
        return [found for found in interfaces if found is not node and _satisfies(node, found)]

    def satisfies(self, node: Node, interface: Node) -> bool:
        has_methods = (_methods(interface) or {}).keys() <= (_methods(node) or {}).keys()
        return interface.kind == "interface" and has_methods and _satisfies(node, interface)

    def implicit_subtypes(self, node: Node) -> list[Node]:
        wanted = _methods(node) if node.kind == "interface" else None
        if not wanted:
            return []
        # Whoever has the methods gets each from a type that declares it, or that embeds one.
        codebases = [self.codebase, *self.codebase.linked_repos.consumers(self.codebase.repo)]
        name = max(wanted, key=len)
        namesakes = [n for codebase in codebases for n in codebase.defined(name, self.rules.owns)]
        found = dict.fromkeys(filter(None, map(members.holder, namesakes)))
        waiting = list(found)
        for holder in waiting:
            for field in holder.file.rules.defined(holder.name) if holder.name else ():
                embedder = field.parent
                embeds = embedder and embedder.kind in TYPE_KINDS and embedder not in found
                if embedder and embeds and holder in members.lineage(embedder).types:
                    found[embedder] = None
                    waiting.append(embedder)
        return [n for n in found if n.kind != "interface" and n.name and _satisfies(n, node)]


class GoMemberRules(MemberRules[GoModuleRules]):
    def missing(self, file: File, index: int, receiver: Value) -> Value:
        """In the literal of a named map or slice type, a key is a value and not a field."""
        term = file.term(index)
        is_collection = type(receiver) is Instance and receiver.node.kind == "newtype"
        if term.op == MEMBER and term.role == WRITE and is_collection:
            return names.lookup(file, term.owner, file.names[index], WRITE)
        return None

    def is_virtual(self, node: Node) -> bool:
        return node.parent is not None and node.parent.kind in ("interface", "object")


class GoCallRules(CallRules[GoModuleRules]):
    calls_convert = True


def _same_platform(one: str, other: str) -> bool:
    pairs = zip(_platform(one), _platform(other), strict=False)
    return all(a is None or b is None or a == b for a, b in pairs)


@lru_cache(maxsize=4096)
def _platform(path: str) -> tuple[str | None, ...]:
    found = _PLATFORM.search(path.rpartition("/")[2])
    return found.groups() if found else ()


@remembered_once
def _imported_packages(file: File) -> dict[str, Module]:
    modules = [flow.evaluate(file, imported.term) for imported in file.facts.imports[::-1]]
    return {_package_name(module): module for module in modules if type(module) is Module}


def _package_name(module: Module) -> str:
    codebase = module.rules.codebase
    for path in codebase.snapshot.under(module.path):
        direct = posixpath.dirname(path) == module.path and not path.endswith("_test.go")
        file = codebase.file(path) if direct and path.endswith(".go") else None
        if file and file.facts.package != "main":
            return file.facts.package
    return ""


@remembered_once
def _methods(node: Node) -> dict[str, Node]:
    """The method set: its own, and those of what it embeds."""
    return {
        child.name: child
        for holder in members.lineage(node).types[::-1]
        for part in members.parts(holder)
        for child in part.all_children()
        if child.kind == "method" and child.name != "()"
    }


def _satisfies(node: Node, interface: Node) -> bool:
    ours, wanted = _methods(node) or {}, _methods(interface) or {}
    from_outside = bool(members.lineage(node).externals)
    for name, method in wanted.items():
        if name not in ours and not from_outside:
            return False
        if method.flags & PRIVATE and node.file.folder != interface.file.folder:
            return False
    return all(_same_signature(ours[name], wanted[name]) for name in wanted.keys() & ours.keys())


def _same_signature(one: Node, other: Node) -> bool:
    def types(method: Node) -> list[Value]:
        written = [parameter.type for parameter in method.definition.parameters]
        return [flow.evaluate(method.file, term) for term in (*written, method.definition.type)]

    ours, theirs = types(one), types(other)
    return len(ours) == len(theirs) and all(
        Variable in (type(a), type(b)) or generics.type_name(a) == generics.type_name(b)
        for a, b in zip(ours, theirs, strict=True)
    )


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.go.txt"),
    ecosystem="go",
    modules=GoModuleRules,
    names=GoNameRules,
    types=GoTypeRules,
    members=GoMemberRules,
    calls=GoCallRules,
)
