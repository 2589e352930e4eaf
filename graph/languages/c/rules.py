"""C and C++: a name means what its file includes, and a declaration leads on to its body."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ....indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONST_METHOD,
    CONSTRUCT,
    DECLARATION,
    DEFINES,
    ELEMENT,
    HIDDEN,
    IMPORT,
    INHERIT,
    LOCAL,
    OPTIONAL,
    POINTEE,
    SUBSCRIPT,
    TYPE,
    TYPE_KINDS,
    VIRTUAL,
    WRAPPED,
    WRITE,
    Import,
    Parameter,
)
from ...resolve import calls, flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered
from ...resolve.rules import (
    CallRules,
    LanguageRules,
    MemberRules,
    ModuleRules,
    NameRules,
    Rules,
    TypeRules,
)
from ...resolve.values import (
    FOREIGN,
    External,
    Instance,
    Module,
    Named,
    Namespace,
    Value,
    Variable,
    nodes_of,
)
from . import linking
from .constness import by_constness
from .includes import Includes

_NUMBER = re.compile(r"bool|char|short|int|long|(un)?signed|float|double|s?size_t|u?int\w+_t")
_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++")
_TYPES = TYPE_KINDS | {"type"}


class CModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.includes = Includes(self.rules)
        self._bodies: dict[Node, list[Node]] = {}

    def find(self, file: File, specifier: str) -> Value:
        paths = self.includes.find(file.folder, specifier)
        if not paths:
            return External(specifier.strip("<>"))
        return Module(self.rules, tuple(self.codebase.files(paths)), paths[0])

    def visible(self, file: File, name: str) -> list[Node]:
        """The definitions of a name, at any depth, in the file and what it includes."""
        if file.in_library:
            return []
        seen = self.includes.seen_by(file)
        if self.snapshot.is_complete and len(everywhere := self.rules.defined(name)) < len(seen):
            return [node for node in everywhere if node.file.path in seen]
        return [node for path in sorted(seen) for node in seen[path].defined(name)]

    def implementation(self, node: Node) -> Node:
        return self._bodies_of(node.file, node)[0] if node.flags & DECLARATION else node

    def _bodies_of(self, file: File, node: Node) -> list[Node]:
        if (found := self._bodies.get(node)) is None:
            is_own = linking.is_internal(node) and node.file.path.endswith(_UNITS)
            namesakes = (
                self.visible(node.file, node.name) if is_own else self.rules.defined(node.name)
            )
            found = self._bodies[node] = linking.bodies(node, namesakes)
        own = [body for body in found if body.file is node.file]
        if own and (len(own) == len(found) or not any(map(linking.is_stand_in, own))):
            return own
        others = [body for body in found if body not in own]
        return own + linking.nearest(self.includes, file, others, node.file) or [node]

    def linked_definitions(self, file: File, node: Node) -> list[Node]:
        if file.rules is not self.rules:
            return [self.implementation(node)]
        found = self._bodies_of(file, node) if node.flags & DECLARATION else [node]
        return [variant for body in found for variant in linking.variants(body)]


class CNameRules(NameRules[CModuleRules]):
    implicit_self = True
    shares_top = True

    def __init__(self, rules: Rules, modules: CModuleRules) -> None:
        super().__init__(rules, modules)
        self._declared: dict[File, dict[str, list[tuple[File, Import]]]] = {}

    def introduced(self, file: File, name: str) -> list[tuple[File, Import]]:
        """The forward declarations and `using` lines of a name that the file sees."""
        if (by_name := self._declared.get(file)) is None:
            by_name = self._declared[file] = {}
            for seen in self.modules.includes.seen_by(file).values():
                for imported in seen.facts.imports:
                    if imported.alias:
                        by_name.setdefault(imported.alias, []).append((seen, imported))
        return by_name.get(name, [])

    def without_import(self, file: File, name: str, role: int) -> Value:
        return names.admitted(self.visible_in_namespace(file, "", name, role), role)

    def visible_in_namespace(
        self, asker: File | None, dotted: str, name: str, role: int
    ) -> list[Node]:
        if asker is None:
            return self.in_namespace(dotted, name)
        return _in_namespace(asker, (dotted, name, role)) or []

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A header may count on what its includer has, and a function may go undeclared."""
        if _NUMBER.fullmatch(name) or name in ("void", "_text"):
            return External(name)
        is_header = not file.path.endswith(_UNITS)
        in_classes = [_scope_name(*pair) for pair in self.introduced(file, name)]
        if in_classes or (is_header and role in (TYPE, INHERIT)):
            if found := self.unseen_types(file, name, in_classes):
                return Named(tuple(found))
        elif role == CALL or is_header:
            free = [n for n in self.rules.defined(name) if n.namespace is not None]
            if any(self.fits_role(node, role) and self.may_guess(file, node) for node in free):
                return None
        return External(name)

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        if type(found) is Named and len(found.nodes) > 1 and file.term(index).role == CALL:
            return Named(by_constness(file, index, found.nodes), found.receiver)
        return found

    def unseen_types(self, file: File, name: str, homes: list[str]) -> list[Node]:
        """Types that the file does not include: in one of these scopes, if any are given."""
        types = [
            node
            for node in self.rules.defined(name)
            if node.kind in _TYPES
            and not node.flags & LOCAL
            and (_home(node) in homes if homes else node.namespace is not None)
        ]
        return linking.nearest(self.modules.includes, file, types, file)

    def may_guess(self, file: File, node: Node) -> bool:
        seen = self.modules.includes.seen_by
        if node.file.path in seen(file) or file.path in seen(node.file):
            return True
        if node.is_member:
            holder = members.holder(node)
            return holder is not None and holder.file.path in seen(file)
        if node.kind == "macro":
            return not file.path.endswith(_UNITS) and not node.file.path.endswith(_UNITS)
        return not linking.is_internal(node)

    def fits_role(self, node: Node, role: int) -> bool:
        if node.kind == "constructor":  # reached through its class
            return False
        if node.flags & WRAPPED and node.kind == "function" and not _has_written_name(node):
            return False
        if role == CONSTRUCT:
            return node.kind in _TYPES or node.kind == "macro"
        return node.kind == "macro" or super().fits_role(node, role)


class CTypeRules(TypeRules[CModuleRules]):
    def extensions(self, node: Node) -> list[Node]:
        """Those in the files named like the class's. Members are found by their declarations."""
        if node.file.in_library or linking.is_c(node):
            return []
        files = self.codebase.files(self.modules.includes.named_like(node.file.path))
        return [n for file in files for n in file.defined(node.name) if n.kind == "extension"]

    def item(self, whole: Instance, position: int) -> Value:
        """Without the operator, the value was a pointer to the type."""
        if position == ELEMENT:
            start = calls.implied(whole, "begin")
            return self.item(start, POINTEE) if type(start) is Instance else start
        if position not in (POINTEE, SUBSCRIPT):
            return super().item(whole, position)
        for name in ("operator->", "operator*") if position == POINTEE else ("operator[]",):
            if not linking.is_c(whole.node) and nodes_of(
                found := members.member(whole, name, CALL)
            ):
                return calls.returned(found)
        return whole


class CMemberRules(MemberRules[CModuleRules]):
    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> Sequence[Node]:
        return linking.forms(nodes)

    def is_virtual(self, node: Node) -> bool:
        """An override need not repeat `virtual`."""
        holder = members.holder(node)
        ancestry = members.lineage(holder).types if holder else ()
        above = [found for ancestor in ancestry for found in ancestor.children(node.name)]
        return any(found.flags & VIRTUAL and members.overrides(node, found) for found in above)

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        """An enum's constants stand beside it. In a list of initialisers, a base is a member."""
        name, role = file.names[index], file.term(index).role
        if type(receiver) is Instance and (enum := receiver.node).kind == "enum":
            return names.admitted(enum.file.children(enum.definition.parent, name), IMPORT)
        if type(receiver) in (Namespace, External):
            return FOREIGN if self._may_be_misplaced(file, index, receiver) else None
        if type(receiver) is not Variable or role not in (CONSTRUCT, WRITE):
            return None
        own = generics.bound_of(receiver)
        ancestry = members.lineage(own.node).types if type(own) is Instance else ()
        bases = [node for node in ancestry if node.name == name]
        if role == CONSTRUCT:
            return Named((bases[0],)) if bases else receiver
        return receiver if bases else None

    def _may_be_misplaced(self, file: File, index: int, scope: Value) -> bool:
        """A namespace that a macro opens is not seen, so `lib::f()` may still be one of ours."""
        if type(scope) is Namespace and scope.names[0].partition(".")[0] in ("", "std"):
            return False
        term = file.term(index)
        is_qualified = term.role in flow.CALLS and file.term(term.target).role == TYPE
        namesakes = self.modules.visible(file, file.names[index]) if is_qualified else ()
        return any(node.kind == "function" for node in namesakes)


class CCallRules(CallRules[CModuleRules]):
    call_method = "operator()"
    overloads = True
    exact_generics = True

    def are_spelled_alike(self, lower: Node, upper: Node) -> bool:
        return not (lower.flags ^ upper.flags) & CONST_METHOD

    def converts(self, target: Node) -> bool:
        if target.kind == "struct":
            return not members.constructors(target)
        return target.kind in ("type", "enum")

    def are_overloads(self, nodes: list[Node]) -> bool:
        return all(node.kind != "macro" for node in nodes)

    def parameters(self, node: Node) -> tuple[Parameter, ...]:
        """A body has the default arguments of its declaration."""
        own = node.definition.parameters
        if node.flags & DECLARATION or not own or linking.is_c(node):
            return own
        for declared in self.modules.visible(node.file, node.name):
            theirs = declared.definition.parameters
            has_defaults = declared.flags & DECLARATION and any(p.flags & OPTIONAL for p in theirs)
            if has_defaults and node in linking.bodies(declared, node.file.defined(node.name)):
                return tuple([replace(p, flags=q.flags) for p, q in zip(own, theirs, strict=False)])
        return own

    def conversion_cost(self, argument: str, parameter: str) -> int | None:
        """A constructor may convert anything; one that nothing else fits is taken to."""
        if parameter == "va_list":
            return -1
        if _NUMBER.fullmatch(parameter):
            is_whole = {argument, parameter}.isdisjoint({"float", "double", "bool", "char"})
            if _NUMBER.fullmatch(argument):
                return 2 if is_whole else 5
            return 20 if parameter == "bool" or argument == "_array" else 28
        if argument == "_text":
            return 10 if parameter in ("string", "string_view") else 22
        if parameter == "_text" and argument != "_array":
            return -1 if argument == "string" else 28
        return 26 if _NUMBER.fullmatch(argument) else 24


def _scope_name(file: File, imported: Import) -> str:
    return owner.qualified if (owner := file.node_or_none(imported.owner)) else ""


def _home(node: Node) -> str:
    return node.parent.qualified if node.parent else ""


@remembered
def _in_namespace(file: File, question: tuple[str, str, int]) -> list[Node]:
    dotted, name, role = question
    rules = file.rules.names
    if not isinstance(rules, CNameRules):
        return []
    standard = file.rules.library.defined(name) if dotted else []
    nodes = [
        node
        for node in rules.modules.visible(file, name) + standard
        if node.namespace == dotted
        and node.kind != "extension"
        and not node.flags & LOCAL
        and rules.fits_role(node, role)
    ]
    if not nodes:
        return _through_using_or_forward(rules, file, question)
    return nodes if len(nodes) == 1 else _among_namesakes(file, nodes, role)


def _among_namesakes(file: File, nodes: list[Node], role: int) -> list[Node]:
    # A macro beside a function stands in for it on other platforms. A tag is no value.
    nodes = [node for node in nodes if node.kind != "macro"] or nodes
    if role not in (TYPE, INHERIT, IMPORT, CONSTRUCT):
        nodes = [node for node in nodes if node.kind not in TYPE_KINDS] or nodes
    if nodes[0].kind == "namespace":
        return nodes[:1]
    if nodes[0].kind == "macro" or nodes[0].kind not in CALLABLE_KINDS:
        return [node for node in nodes if node.file is file] or nodes
    overloads = linking.forms(sorted(nodes, key=lambda node: node.file is not file))
    return overloads[:1] if file.path.endswith(".c") else overloads


def _through_using_or_forward(
    rules: CNameRules, file: File, question: tuple[str, str, int]
) -> list[Node]:
    dotted, name, role = question
    for home, imported in [*rules.introduced(file, name), *rules.introduced(file, "*")]:
        if _scope_name(home, imported) != dotted:
            continue
        if imported.flags & HIDDEN:
            found = rules.unseen_types(file, name, [dotted]) if imported.alias == name else []
        elif imported.alias == name:
            found = nodes_of(flow.referent(home, imported.term))
        elif type(used := flow.evaluate(home, imported.term)) is Namespace:
            found = rules.visible_in_namespace(file, used.names[0], name, role)
        else:
            continue
        if found:
            return found
    return []


def _has_written_name(function: Node) -> bool:
    """False for `COMMAND(halt) {...}`, unless that macro defines `halt` and not `cmd_halt`."""
    if not function.definition.value:
        return True
    macros = function.file.rules.defined(function.file.names[function.definition.value])
    return any(macro.flags & DEFINES for macro in macros)


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.hpp.txt"),
    modules=CModuleRules,
    names=CNameRules,
    types=CTypeRules,
    members=CMemberRules,
    calls=CCallRules,
)
