"""C#: namespaces that any file may add to, within the projects that a .csproj refers to."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path, PurePosixPath

from ....indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONDITIONAL,
    CONSTRUCT,
    DECLARATION,
    DECORATE,
    EXPORTED,
    EXTENDS,
    GENERIC,
    GUARDED,
    IMPORT,
    INHERIT,
    MEMBER,
    NAME,
    OVERRIDE,
    PARTIAL,
    PRIVATE,
    READ,
    STATIC,
    TOP,
    TYPE,
    TYPE_KINDS,
    Parameter,
    Term,
)
from ...paths import folders_upwards, joined
from ...resolve import flow, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.rules import LanguageRules, Rules
from ...resolve.values import (
    FOREIGN,
    ClassOf,
    External,
    Foreign,
    Function,
    Instance,
    Named,
    Namespace,
    Value,
    nodes_of,
)
from ..common.class_based import (
    GAP,
    ClassBasedCallRules,
    ClassBasedMemberRules,
    ClassBasedModuleRules,
    ClassBasedNameRules,
    ClassBasedTypeRules,
    extending,
    takes,
)
from . import nullables

_TYPES = TYPE_KINDS | {"type"}
_TYPE = r"(?:class|struct|interface|enum|record|delegate\b[^;{]{0,400}?)" + GAP + "%s"
_EXTENSION = r"%s[^;{]{0,400}?\bthis\s|\bextension\s*[(<]"
_SHARED = ("Directory.Build.props", "Directory.Build.targets")  # by the projects below them
_BOXING = 41  # just dearer than passing a reference as `object`
_UNLIKELY = 50  # It would need a conversion operator.
_FROM_LONG = "_float _double _decimal"
_WIDENINGS = {
    **dict.fromkeys(("_bool", "_double", "_decimal"), ""),
    "_sbyte": f"_short _int _long {_FROM_LONG}",
    "_byte": f"_short _ushort _int _uint _long _ulong {_FROM_LONG}",
    "_short": f"_int _long {_FROM_LONG}",
    "_ushort": f"_int _uint _long _ulong {_FROM_LONG}",
    "_char": f"_ushort _int _uint _long _ulong {_FROM_LONG}",
    "_int": f"_long _uint _ulong _short _ushort _byte {_FROM_LONG}",  # a constant may narrow
    "_uint": f"_long _ulong {_FROM_LONG}",
    "_long": _FROM_LONG,
    "_ulong": _FROM_LONG,
    "_float": "_double",
}


class CSharpModuleRules(ClassBasedModuleRules):
    manifests = (".csproj",)

    def required(self, project: str) -> list[str]:
        from ....indexer.manifests.nuget import parse_project

        return [
            posixpath.dirname(joined(project, path))
            for manifest in self.projects.get(project, ())
            for path in parse_project(self.snapshot.read_manifest(manifest)).projects
        ]

    def implementation(self, node: Node) -> Node:
        """A partial method's body may stand in another part of its type."""
        holder = members.holder(node) if node.flags & DECLARATION else None
        twins = members.declared_in(holder, node.name) if holder else ()
        bodies = [t for t in twins if not t.flags & DECLARATION and members.overrides(t, node)]
        return bodies[0] if bodies else node


class CSharpNameRules(ClassBasedNameRules[CSharpModuleRules]):
    type_keywords = ("this", "base")

    def __init__(self, rules: Rules, modules: CSharpModuleRules) -> None:
        super().__init__(rules, modules)
        self._types: dict[str, dict[str | None, list[Node]]] = {}
        self._globals: dict[str, tuple[list[File], list[str]]] = {}

    def _global_usings(self, file: File) -> tuple[list[File], list[str]]:
        """The files of its project that have a `global using`, and the manifest's namespaces."""
        project = self.modules.project_of(file.folder)
        if project not in self._globals:
            files = self.codebase.mentioning(
                "/global",
                lambda path: (
                    self.rules.owns(path)
                    and self.modules.project_of(posixpath.dirname(path)) == project
                ),
            )
            namespaces: list[str] = []
            shared = [joined(f, name) for f in folders_upwards(project) for name in _SHARED]
            for manifest in [*self.modules.projects.get(project, ()), *shared]:
                if b"<Using" in (data := self.snapshot.read_manifest(manifest)):
                    from ....indexer.manifests.nuget import parse_project

                    namespaces += parse_project(data).usings
            self._globals[project] = files, namespaces
        return self._globals[project]

    def _razor_imports(self, file: File) -> list[File]:
        """A Razor file has the `@using` lines of such a file in each folder above it."""
        if file.language != "razor":
            return []
        name = "_Imports.razor" if file.path.endswith(".razor") else "_ViewImports.cshtml"
        return self.codebase.files([str(each / name) for each in PurePosixPath(file.path).parents])

    def _used_everywhere(self, file: File, alias: str) -> list[Value]:
        files, namespaces = self._global_usings(file)
        found = [
            flow.evaluate(other, using.term)
            for other in [*files, *self._razor_imports(file)]
            for using in other.imports.get((TOP, alias), ())
            if using.flags & EXPORTED or other.language == "razor"
        ]
        return found + [Namespace(self.rules, (name,)) for name in namespaces if alias == "*"]

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        if name not in self._types:
            homes = self._types[name] = {}
            for node in self.rules.defined(name, _TYPE) if name not in _WIDENINGS else ():
                if node.kind in _TYPES:
                    homes.setdefault(node.namespace, []).append(node)
        found = self._types[name].get(namespace, [])
        is_standard = not found and namespace.partition(".")[0] == "System"
        return self.rules.library.children(TOP, name) if is_standard else found

    def without_import(self, file: File, name: str, role: int) -> Value:
        """A type of a namespace around the file's own, or else what a `global using` brings."""
        for namespace in _around(file) if role != CALL else ():
            if found := names.admitted(
                self.visible_in_namespace(file, namespace, name, role), role
            ):
                return found
        if aliased := self._used_everywhere(file, name):
            return aliased[0]
        for used in self._used_everywhere(file, "*"):
            found = members.member(flow.value_of(used), name, role, file)
            if any(not node.file.in_library for node in nodes_of(found)):
                return found
        return None

    def unbound(self, file: File, name: str, role: int) -> Value:
        """It may be a namespace inside any around the file's own."""
        if role in flow.CALLS:
            return External(name)
        return Namespace(self.rules, tuple([f"{o}.{name}".lstrip(".") for o in _around(file)]))

    def fits_role(self, node: Node, role: int) -> bool:
        if role in (TYPE, INHERIT, CONSTRUCT, DECORATE):
            return node.kind in _TYPES
        if node.kind in ("constructor", "namespace") or (role == CALL and node.kind in _TYPES):
            return False
        # An explicit implementation is reached only through its interface.
        return not (node.flags & OVERRIDE and node.flags & PRIVATE)

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        term = file.term(index)
        if term.role == DECORATE and not nodes_of(found):
            name = file.names[index] + "Attribute"
            if term.op == NAME:
                return names.lookup(file, term.owner, name, DECORATE)
            return members.member(flow.evaluate(file, term.target), name, DECORATE, file)
        if term.op == NAME and term.role == READ and type(found) is Named:
            found = _type_behind_member(file, index, found) or found
        if type(found) is Named and term.role != IMPORT:
            found = self._with_arity(file, index, found)
        elif type(found) is Namespace and term.type_arguments:
            found = External(file.names[index])  # unlike other outside types, it may hold ours
        return found if term.role != CALL or file.in_library else self._callee(file, index, found)

    def _callee(self, file: File, index: int, found: Value) -> Value:
        term = file.term(index)
        if type(found) is Named and found.nodes[0].flags & EXTENDS:
            return Named(found.nodes)  # named through its class, so that nothing is its receiver
        if term.op == MEMBER and not takes(term, found):
            return self._extension(file, index) or found
        if type(found) is Named and len(found.nodes) > 1:
            nodes = _callable_from(file, term.owner, found.nodes)
            return Named(tuple(_inferable(term, nodes)), found.receiver)
        return found

    def _with_arity(self, file: File, index: int, found: Named) -> Value:
        """`Task` and `Task<T>` are different types."""
        term, first = file.term(index), found.nodes[0]
        count = len(term.type_arguments)
        if not term.line or not (first.kind in _TYPES or (count and first.kind in CALLABLE_KINDS)):
            return found
        nodes = [node for node in found.nodes if len(node.definition.generics) == count]
        if not nodes and first.kind in _TYPES and first.name == file.names[index]:
            # One with other type parameters hid it: look in all the namespaces in sight.
            seen = [
                n
                for space in self._in_sight(file)
                for n in self.visible_in_namespace(file, space, first.name, term.role)
            ]
            nodes = [node for node in seen if len(node.definition.generics) == count]
            nodes = self.closest(file, nodes)[:1]
            return Named(tuple(nodes)) if nodes else External(first.name)
        return Named(tuple(nodes), found.receiver) if nodes else found

    def _in_sight(self, file: File) -> Iterator[str]:
        yield from _around(file)
        stars = [found for found in file.facts.imports if found.alias == "*"]
        used = [flow.evaluate(file, star.term) for star in stars] + self._used_everywhere(file, "*")
        yield from [value.names[0] for value in used if type(value) is Namespace]

    def _extension(self, file: File, index: int) -> Value:
        term, name = file.term(index), file.names[index]
        receiver = flow.value_of(flow.evaluate(file, term.target))
        if (
            receiver is None
            or type(receiver) in (ClassOf, Foreign)
            or _is_outside_class(file, term.target)
        ):
            return None
        homes = (
            dict.fromkeys([self.rules, *[rules for _, rules in self.rules.providers()]])
            if term.line
            else ()
        )
        candidates = [
            n for rules in homes for n in rules.defined(name, _EXTENSION) if n.flags & EXTENDS
        ]
        if candidates:
            in_sight = set(self._in_sight(file))
            candidates = [n for n in candidates if n.parent and n.parent.namespace in in_sight]
        if count := len(term.type_arguments):
            candidates = [n for n in candidates if len(n.definition.generics) == count]
        standard = self.rules.library.defined(name)
        ours = _inferable(term, self.closest(file, candidates))
        if ours and _are_polyfills(term, ours):
            return extending(file, term, receiver, standard) or FOREIGN
        return extending(file, term, receiver, [*ours, *standard])

    def other_names(self, node: Node) -> list[str]:
        short = node.name.removesuffix("Attribute")
        return [short] if node.kind == "class" and short not in ("", node.name) else []


class CSharpTypeRules(ClassBasedTypeRules[CSharpModuleRules]):
    awaitables = ("Task", "ValueTask")

    def parts(self, node: Node) -> list[Node]:
        """Those of a partial type, in its own project."""
        if not node.flags & PARTIAL or node.kind not in TYPE_KINDS:
            return [node]
        project = self.modules.project_of(node.file.folder)
        return [
            other
            for other in self.rules.defined(node.name, _TYPE)
            if other.flags & PARTIAL
            and other.kind in TYPE_KINDS
            and (other.qualified, len(other.definition.generics))
            == (node.qualified, len(node.definition.generics))
            and self.modules.project_of(other.file.folder) == project
        ]


class CSharpMemberRules(ClassBasedMemberRules[CSharpModuleRules]):
    def missing(self, file: File, index: int, receiver: Value) -> Value:
        """A delegate's `Invoke` is the delegate, and a nullable's `Value` is its value."""
        name = file.names[index]
        is_value = type(receiver) is Instance and receiver.node.kind in ("struct", "enum")
        if (name == "Value" and is_value) or (name == "Invoke" and type(receiver) is Function):
            return receiver
        return super().missing(file, index, receiver)


class CSharpCallRules(ClassBasedCallRules[CSharpModuleRules]):
    call_method = "Invoke"
    widenings = _WIDENINGS

    def spelling_cost(self, file: File, argument: int, home: File, parameter: Parameter) -> int:
        if not nullables.is_value_type(home, parameter.type):
            return 0
        takes_null = nullables.is_nullable(home, parameter.type)
        if nullables.is_nullable(file, argument) == takes_null:
            return 0
        return 1 if takes_null else _UNLIKELY

    def are_spelled_alike(self, lower: Node, upper: Node) -> bool:
        return nullables.nullable_parameters(lower) == nullables.nullable_parameters(upper)

    def conversion_cost(self, argument: str, parameter: str) -> int | None:
        is_plain = parameter in self.widenings
        if argument == "_Null":
            return 1  # `spelling_cost` tells `int` from `int?`
        if argument in self.widenings:
            if is_plain:
                return self.widening(argument, parameter)
            return _BOXING if parameter == "Object" else None
        return _UNLIKELY if is_plain and not self.rules.library.defined(argument) else None


def _type_behind_member(file: File, index: int, found: Named) -> Value:
    """Beside the property `Color Color`, the `Color` of `Color.Red` is the type."""
    holder = found.nodes[0]
    if holder.kind in _TYPES or holder.file.names[holder.definition.type] != holder.name:
        return None
    accesses = (
        at for at, term in enumerate(file.terms()) if term.op == MEMBER and term.target == index
    )
    declared, access = flow.declared(holder), next(accesses, None)
    if access is None or type(declared) is not Instance:
        return None
    meant = nodes_of(members.member(declared, file.names[access], file.term(access).role))
    is_static = meant and all(n.flags & STATIC or n.kind in (*_TYPES, "variant") for n in meant)
    return Named((declared.node,)) if is_static else None


def _is_outside_class(file: File, index: int) -> bool:
    """The class itself, which has the same value as its instances."""
    term = file.term(index)
    is_named = term.op in (NAME, MEMBER) and term.role == READ
    return is_named and type(flow.referent(file, index)) is Namespace


def _are_polyfills(call: Term, extensions: list[Node]) -> bool:
    """Every build makes the call, and only some have these: the others get it from the platform."""
    if call.flags & GUARDED or not all(node.flags & CONDITIONAL for node in extensions):
        return False
    return not any(members.overrides(*pair) for pair in combinations(extensions, 2))  # no `#else`


def _inferable(call: Term, overloads: Sequence[Node]) -> list[Node]:
    """Without written type arguments, each must follow from the type of some parameter."""

    def is_inferable(node: Node) -> bool:
        waiting, seen = [each.type for each in node.definition.parameters], set[int]()
        for term in map(node.file.term, waiting):  # It grows with the type arguments.
            if term.op != GENERIC:
                waiting += term.arguments
            elif term.target == node.index:
                seen.add(term.arguments[0])
        return len(seen) == len(node.definition.generics)

    if call.type_arguments or len(overloads) < 2:
        return list(overloads)
    return list(filter(is_inferable, overloads)) or list(overloads)


def _callable_from(file: File, owner: int, overloads: tuple[Node, ...]) -> tuple[Node, ...]:
    """Without another type's private ones, or those of a stub that a class implements itself."""
    around = {node.qualified for node in file.node(owner).outwards()} if owner != TOP else ()
    homes = {node: node.parent or node for node in overloads}
    seen = [n for n in overloads if not n.flags & PRIVATE or homes[n].qualified in around]
    if any(homes[node].kind != "interface" and not node.file.in_library for node in seen):
        seen = [n for n in seen if homes[n].kind != "interface" or not n.file.in_library]
    return tuple(seen) or overloads


def _around(file: File) -> list[str]:
    return _namespaces_around(file) or [""]


@remembered_once
def _namespaces_around(file: File) -> list[str]:
    """Those that the file declares and all that hold them, the innermost first."""
    declared = [node.qualified.split(".") for node in file.nodes() if node.kind == "namespace"]
    found = {".".join(words[:end]) for words in declared for end in range(len(words) + 1)}
    return sorted(found, key=lambda name: (-len(name), name))


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.cs.txt"),
    ecosystem="nuget",
    modules=CSharpModuleRules,
    names=CSharpNameRules,
    types=CSharpTypeRules,
    members=CSharpMemberRules,
    calls=CSharpCallRules,
)
