"""Dart: a bare name is looked for in its class, then in its library, and only then in the bases."""

from pathlib import Path

from ....indexer.facts import BOUND, DEFINITION, NAME, PROPERTY, STATIC, TOP, TYPE_KINDS, WRITE
from ...resolve import flow, members, names
from ...resolve.files import File, Node
from ...resolve.rules import CallRules, LanguageRules, MemberRules, NameRules, TypeRules
from ...resolve.values import (
    OWN,
    ClassOf,
    External,
    Foreign,
    Instance,
    Module,
    Named,
    Value,
    Variable,
    each,
    nodes_of,
)
from . import extensions
from .libraries import DartModuleRules


def _type_around(file: File, index: int) -> Node | None:
    owner = file.node_or_none(file.term(index).owner)
    around = owner.outwards() if owner else ()
    return next((node for node in around if node.kind in TYPE_KINDS), None)


def _own_members(holder: Node, name: str) -> list[Node]:
    """A constructor is named after its class, and is no member by that name."""
    return [node for node in holder.children(name) if node.kind != "constructor"]


def _is_named_constructor(node: Node) -> bool:
    """It is a static method whose result leads to its class's definition, and to no name."""
    term = node.file.term(node.definition.type)
    while term.op == BOUND and term.target:
        term = node.file.term(term.target)
    return node.kind == "method" and term.op == DEFINITION


class DartNameRules(NameRules[DartModuleRules]):
    inner_scopes = False
    implicit_self = True
    type_keywords = ("super", "this")

    def before_lookup(self, file: File, index: int) -> Value:
        if (holder := _type_around(file, index)) is None:
            return None
        nodes = [n for n in _own_members(holder, file.names[index]) if not _is_named_constructor(n)]
        return names.admitted(nodes, file.term(index).role, Variable(file, holder.index, OWN))

    def without_import(self, file: File, name: str, role: int) -> Value:
        """The files of a library share their names, and the imports of its main file."""
        if (library := self.modules.library_of(file)) is not file:
            return names.lookup(library, TOP, name, role)
        parts = self.modules.with_parts(file)[1:]
        return names.admitted([node for part in parts for node in part.children(TOP, name)], role)

    def unbound(self, file: File, name: str, role: int) -> Value:
        """An extension's own name is used for its static members, and to choose it."""
        if name.lstrip("_")[:1].isupper():
            for node in extensions.visible(file, name):
                if node.kind == "extension":
                    return ClassOf(Instance(node))
        return External(name)

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        term = file.term(index)
        if type(found) is External and term.op == NAME:
            found = self._inherited(file, index, found)
        elif type(found) is External and not file.in_library and _may_be_extension(file, index):
            return None
        return each(found, lambda option: _accessor(option, term.role))

    def _inherited(self, file: File, index: int, otherwise: External) -> Value:
        """A name that nothing else defines stands for `this.name`."""
        holder, name = _type_around(file, index), file.names[index]
        if holder is None or name[:1].isupper() or (TOP, name) in file.imports:
            return otherwise
        own = Variable(file, holder.index, OWN)
        found = members.member(own, name, file.term(index).role)
        if nodes_of(found):
            return found
        return self.rules.members.missing(file, index, own) or otherwise

    def may_guess(self, file: File, node: Node) -> bool:
        if node.parent and node.parent.kind == "extension":
            return node in extensions.members_named(file, node.name)
        return True


def _may_be_extension(file: File, index: int) -> bool:
    """The bases of an outside type are not known, so an extension of another may apply to it."""
    receiver = flow.evaluate(file, file.term(index).target)
    if type(receiver) is Instance:
        is_open = bool(members.lineage(receiver.node).externals)
    else:
        is_open = type(receiver) is External
    return is_open and bool(extensions.members_named(file, file.names[index]))


def _accessor(found: Value, role: int) -> Value:
    """A getter and a setter share their name."""
    if type(found) is not Named or len(found.nodes) < 2:
        return found
    setters = [n for n in found.nodes if n.flags & PROPERTY and n.definition.parameters]
    chosen = setters if role == WRITE else [n for n in found.nodes if n not in setters]
    return Named(tuple(chosen), found.receiver) if chosen else found


class DartTypeRules(TypeRules[DartModuleRules]):
    root_type = "Object"
    awaitables = ("Future",)

    def extensions(self, node: Node) -> list[Node]:
        return []  # They are no part of the type. See `DartMemberRules.missing`.


class DartMemberRules(MemberRules[DartModuleRules]):
    separate_statics = True

    def find(self, node: Node, name: str, receiver: Value, inherited: bool) -> Value:
        """Static members and constructors are not inherited."""
        lineage, is_static = members.lineage(node), type(receiver) is ClassOf
        holders = [node] if is_static else lineage.types[1 if inherited else 0 :]
        for holder in holders:
            nodes = [n for n in _own_members(holder, name) if bool(n.flags & STATIC) == is_static]
            if nodes:
                return Named(tuple(nodes), receiver)
        if is_static and (node.kind, name) == ("enum", "values"):
            return Instance(self.rules.library.children(TOP, "List")[0], (Instance(node),))
        stubs = [each for each in holders if each.file.in_library and each.name != "Object"]
        is_outside = stubs or (lineage.externals and not is_static)
        return External(name) if is_outside and lineage.complete else None

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        if type(receiver) is Module:  # Several imports may share one prefix.
            imports = file.imports.get((TOP, file.names[term.target]), [])[1:]
            found = [members.member(flow.evaluate(file, i.term), name, term.role) for i in imports]
            return next(filter(None, found), None)
        if receiver is None or type(receiver) in (ClassOf, Foreign) or file.in_library:
            return None
        if not (candidates := extensions.members_named(file, name)):
            return None

        def extending(value: Value) -> Value:
            nodes = extensions.most_specific(candidates, value)
            is_one = len({node.parent for node in nodes}) == 1
            return Named(tuple(nodes), value) if is_one else None

        return each(receiver, extending)

    def is_virtual(self, node: Node) -> bool:
        return not node.flags & STATIC


class DartCallRules(CallRules[DartModuleRules]):
    call_method = "call"

    def constructs(self, file: File, index: int) -> bool:
        """`new` is optional, and types are capitalised."""
        return file.names[index][:1].isupper()


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.dart.txt"),
    ecosystem="pub",
    modules=DartModuleRules,
    names=DartNameRules,
    types=DartTypeRules,
    members=DartMemberRules,
    calls=DartCallRules,
)
