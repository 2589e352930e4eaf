"""Rust's names: its separate namespaces, macros, and the methods that traits add to any type."""

from pathlib import Path

from ....indexer.facts import (
    CALL,
    CONDITIONAL,
    CONSTRUCT,
    DECORATE,
    IMPORT,
    INHERIT,
    LOCAL,
    MODULE,
    OVERRIDE,
    PRIVATE,
    READ,
    TOP,
    TYPE,
    TYPE_KINDS,
    WRITE,
)
from ....indexer.manifests.cargo import USE
from ...resolve import calls, flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered, remembered_once
from ...resolve.rules import CallRules, LanguageRules, MemberRules, NameRules, TypeRules
from ...resolve.values import (
    ClassOf,
    External,
    Instance,
    Module,
    Named,
    Value,
    Variable,
    nodes_of,
    options,
)
from .crates import RustModuleRules, generated_item

_TYPES = TYPE_KINDS | {"type", "module", "variant"}
_VALUES = frozenset({"function", "method", "struct", "variant", "constant", "variable"})
_ADMITTED = {
    CALL: _VALUES,
    READ: _VALUES | {"field"},
    WRITE: {"field", "variable"},
    CONSTRUCT: {"struct", "variant", "type"},
    TYPE: _TYPES,
    INHERIT: {"trait"},
    DECORATE: {"macro"},
}
_DEEPEST_DEREF = 4


class RustNameRules(NameRules[RustModuleRules]):
    modules_see_outside = False
    type_keywords = ("Self",)

    def fits_role(self, node: Node, role: int) -> bool:
        if node.kind == "struct" and role in (CALL, READ):
            return not any(parameter.name for parameter in node.definition.parameters)
        return role == IMPORT or node.kind in _ADMITTED[role]

    def before_lookup(self, file: File, index: int) -> Value:
        """In edition 2015, the path of a `use` starts at the crate's root."""
        term = file.term(index)
        if term.keywords != (USE,) or not self.modules.package(file.folder).manifest.is_2015:
            return None
        root, name = self.modules.root(file), file.names[index]
        if root.files[0] is file and term.owner == TOP:
            return None
        return names.in_module(root, name, term.role) or self.modules.crate(file, name)

    def without_import(self, file: File, name: str, role: int) -> Value:
        return self.modules.crate(file, name) if role == TYPE and name == "std" else None

    def unbound(self, file: File, name: str, role: int) -> Value:
        if role == DECORATE:
            return self._macro(file, name) or External(name)
        if role in (TYPE, IMPORT) and name[:1].islower():
            # `extern crate` at the root holds everywhere, and so do its modules in edition 2015.
            found = self.modules.crate(file, name) or names.in_module(
                self.modules.root(file), name, TYPE
            )
            return found or External(name)
        return generated_item(file, name, role) or External(name)

    def _macro(self, file: File, name: str) -> Value:
        """`macro_rules!` reaches by the order of the text and `#[macro_use]`, not by paths."""
        macros = [n for n in self.rules.defined(name) if n.kind == "macro" and not n.flags & LOCAL]
        root = self.modules.root(file)
        own = [node for node in macros if self.modules.root(node.file) == root]
        exported = [
            n for n in macros if not n.flags & PRIVATE and self.modules.reaches(file, n.file)
        ]
        return Named(tuple(own or exported)) if own or exported else None

    def may_guess(self, file: File, node: Node) -> bool:
        if node.flags & PRIVATE and node.file is not file:
            home = node.file.path.removesuffix(".rs").removesuffix("/mod")
            if self.modules.is_root(node.file.path):
                home = node.file.folder
            return not home or file.path.startswith(home + "/")
        return self.modules.reaches(file, node.file)


class RustTypeRules(TypeRules[RustModuleRules]):
    root_type = "EveryType"
    awaitables = ("Future", "BoxFuture", "LocalBoxFuture")

    def extensions(self, node: Node) -> list[Node]:
        """Those in the type's own package. A trait's impls elsewhere are `_trait_method`'s."""
        if node.file.in_library or node.flags & LOCAL:
            return super().extensions(node)
        found = self.codebase.defined(node.name, self.modules.package(node.file.folder).holds)
        return [other for other in found if other.kind == "extension"]

    def item(self, whole: Instance, position: int) -> Value:
        for _ in range(_DEEPEST_DEREF):
            if held := _payload(whole.node, position, whole):
                return held
            inner = calls.implied(whole, self.rules.members.forwarding_method)
            if type(inner) is not Instance:
                break
            whole = inner
        return super().item(whole, position) if whole.node.file.in_library else None

    def implicit_bases(self, node: Node, member: str) -> list[Node]:
        """The traits that are implemented for it outside its package, or for a standard type."""
        return [
            trait
            for trait in _declaring_traits(self.rules.library, member) or ()
            if any(members.extended(impl) is node for impl in _impls(trait) or ())
        ]


class RustMemberRules(MemberRules[RustModuleRules]):
    forwarding_method = "deref"

    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> list[Node]:
        """A dot reads a field and `::` never does. A type's own method hides a trait's."""
        fields = [node for node in nodes if node.kind == "field"]
        if fields and type(receiver) is not ClassOf:
            return fields
        others = [node for node in nodes if node.kind != "field"]
        others = [node for node in others if _suits(node.parent, receiver)] or others
        return [node for node in others if not node.flags & OVERRIDE] or others

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        if term.arguments and term.role in (READ, WRITE):
            return _part(file, index, receiver)
        if type(receiver) is Module:
            is_macro = term.role in (IMPORT, DECORATE) and term.line
            is_unknown = is_macro and not names.in_module(receiver, name, term.role)
            found = is_unknown and receiver.rules.names.unbound(receiver.files[0], name, DECORATE)
            return found if type(found) is Named else None
        if type(receiver) is External and _is_module_path(file, term.target):
            return names.library(file, name, term.role)  # `std::rc::Rc`, `anyhow::Result`
        own = generics.bound_of(receiver) if type(receiver) is Variable else None
        if type(own) is Instance and own.node.kind == "extension":  # of a type that is not ours
            receiver = flow.declared(own.node)
        found = None
        if term.line and (term.role == CALL or type(receiver) is ClassOf):
            found = self._trait_method(file, term.owner, name, receiver)
            found = found or self._fallible(receiver, name)
        return found or (External(name) if own and type(receiver) is External else None)

    def _fallible(self, receiver: Value, name: str) -> Value:
        """The methods that the usual error crates add to Option and Result."""
        for option in options(receiver):
            if type(option) is Instance and option.node.name in ("Option", "Result"):
                [stub] = self.rules.library.children(TOP, "Fallible")
                return names.admitted(stub.children(name), CALL, Instance(stub, option.arguments))
        return None

    def _trait_method(self, file: File, owner: int, name: str, receiver: Value) -> Value:
        """A method of a trait in scope: that of the impl for the receiver, or else the trait's."""
        traits = _declaring_traits(self.rules.library, name) or ()
        traits = [trait for trait in traits if _in_scope(file, owner, trait)]
        if not traits or receiver is None:
            return None
        types = self._types_of(receiver.instance if type(receiver) is ClassOf else receiver)
        blanket: list[Node] = []
        for trait in traits:
            for impl in _impls(trait) or ():
                subject = members.head(impl.file, impl.definition.type)
                methods = impl.children(name) or trait.children(name)
                if _identity(subject) in types:
                    return Named(tuple(methods), receiver)
                if type(subject) is Variable:
                    blanket += methods
        if len(set(blanket)) == 1:
            return Named((blanket[0],), receiver)
        is_unnamed = not types and len(traits) == 1 and not self.rules.library.defined(name)
        return Named(tuple(traits[0].children(name)), receiver) if is_unnamed else None

    def _types_of(self, value: Value) -> set[object]:
        """The types and traits whose methods a value has."""
        found: set[object] = set()
        for _ in range(_DEEPEST_DEREF):
            for option in options(generics.bound_of(value) if type(value) is Variable else value):
                found.add(_identity(option))
                found.update(members.lineage(option.node).types if type(option) is Instance else ())
            value = calls.implied(value, self.forwarding_method)
        return found - {None}

    def is_virtual(self, node: Node) -> bool:
        return node.parent is not None and node.parent.kind == "trait"


class RustCallRules(CallRules[RustModuleRules]):
    def are_overloads(self, nodes: list[Node]) -> bool:
        """Impls such as `From<A>` and `From<B>`; under `cfg`, each is right for some build."""
        in_impls = all(node.parent and node.parent.kind == "extension" for node in nodes)
        return in_impls and not all(node.flags & CONDITIONAL for node in nodes)


def _is_module_path(file: File, index: int) -> bool:
    term = file.term(index)
    return term.op == MODULE or (term.role == TYPE and file.names[index][:1].islower())


def _identity(value: Value) -> object:
    return value.node if type(value) is Instance else generics.type_name(value) or None


def _suits(impl: Node | None, receiver: Value) -> bool:
    """Whether an impl for `Type<A>` can be meant on this receiver, which may be a `Type<B>`."""
    given = receiver.instance if type(receiver) is ClassOf else receiver
    given = generics.bound_of(given) if type(given) is Variable else given
    wanted = flow.declared(impl) if impl and impl.kind == "extension" else None
    if type(wanted) is not Instance or type(given) is not Instance or wanted.node is not given.node:
        return True
    pairs = zip(map(_identity, wanted.arguments), map(_identity, given.arguments), strict=False)
    return all(one is None or other is None or one == other for one, other in pairs)


def _payload(shape: Node, position: int, whole: Value) -> Value:
    parameters = shape.definition.parameters
    if position >= len(parameters) or parameters[position].name:
        return None
    holder = shape.parent if shape.kind == "variant" else shape
    seen = holder and generics.as_ancestor(whole, holder)
    variables = shape.file.rules.types.type_parameters(holder) if holder else []
    bindings = {v: a for v, a in zip(variables, seen.arguments if seen else (), strict=False) if a}
    return generics.substitute(flow.evaluate(shape.file, parameters[position].type), {**bindings})


def _part(file: File, index: int, receiver: Value) -> Value:
    """A variant's field, or a numbered one, in a pattern or a literal."""
    term, name = file.term(index), file.names[index]
    whole = flow.evaluate(file, term.arguments[0])
    receiver = generics.bound_of(receiver) if type(receiver) is Variable else receiver
    shapes = [n for n in nodes_of(flow.referent(file, term.target)) if n.kind == "variant"]
    if not shapes and type(receiver) is Instance:
        shapes = [receiver.node]
    if not shapes:
        return None
    if name.isdecimal():
        return _payload(shapes[0], int(name), whole)
    return names.admitted(shapes[0].children(name), term.role)


@remembered
def _declaring_traits(library: File, name: str) -> list[Node]:
    holders = [node.parent for node in library.rules.defined(name) if node.kind == "method"]
    return [holder for holder in holders if holder and holder.kind == "trait"]


@remembered_once
def _impls(trait: Node) -> list[Node]:
    return [
        impl
        for file in trait.file.rules.codebase.mentioning(trait.name, trait.file.rules.owns)
        for index in file.sites(trait.name)
        if (term := file.term(index)).role == INHERIT
        and (impl := file.node(term.owner)).kind == "extension"
        and trait in nodes_of(flow.referent(file, index))
    ]


def _in_scope(file: File, owner: int, trait: Node) -> bool:
    around = list(file.node(owner).outwards()) if owner != TOP else []
    if any(node is trait or node in (_impls(trait) or ()) for node in around):
        return True
    owners = {TOP, *[node.index for node in around]}
    imported = [
        flow.referent(file, found.term)
        for found in file.facts.imports
        if file.names[found.term] == trait.name and found.owner in owners
    ]
    named = [names.lookup(file, owner, name, TYPE) for name in (trait.name, "_" + trait.name)]
    return any(trait in nodes_of(value) for value in imported + named)


RULES = LanguageRules(
    ecosystem="cargo",
    stubs=Path(__file__).with_name("stubs.rs.txt"),
    modules=RustModuleRules,
    names=RustNameRules,
    types=RustTypeRules,
    members=RustMemberRules,
    calls=RustCallRules,
)
