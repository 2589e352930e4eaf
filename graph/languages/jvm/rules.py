"""Java and Kotlin, which share packages. Kotlin's own lookup of calls is in kotlin_scopes.py."""

import posixpath
from functools import cached_property
from pathlib import Path

from ....indexer.base.text import upper_first
from ....indexer.facts import (
    ABSTRACT,
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    DECORATE,
    INHERIT,
    MEMBER,
    PRIVATE,
    PROPERTY,
    READ,
    REFER,
    TOP,
    TYPE,
    TYPE_KINDS,
    WRITE,
)
from ...resolve import flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.rules import LanguageRules, Rules
from ...resolve.values import External, Instance, Named, Namespace, Value, nodes_of
from ..common.class_based import (
    GAP,
    ClassBasedCallRules,
    ClassBasedMemberRules,
    ClassBasedNameRules,
    ClassBasedTypeRules,
)
from . import kotlin_scopes, lombok
from .accessors import (
    ACCESSOR,
    accessors_of_property,
    has_accessors,
    properties_of_accessor,
    property_names,
)
from .kotlin_scopes import is_kotlin
from .projects import JvmModuleRules

_BOXES = {
    **{name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")},
    "int": "Integer",
    "char": "Character",
}
_UNBOXED = {box: name for name, box in _BOXES.items()}
_BOXING = 100  # dearer than any conversion without it
_KOTLIN_DEFINITION = (
    r"(?:class|interface|object|typealias|(?:fun|val|var)\b(?:[^={}]{0,400}[.>])?)" + GAP + "%s"
)
_TYPES = TYPE_KINDS | {"type"}


class JvmNameRules(ClassBasedNameRules[JvmModuleRules]):
    type_keywords = ("this", "super")

    def __init__(self, rules: Rules, modules: JvmModuleRules) -> None:
        super().__init__(rules, modules)
        self._members: dict[tuple[str, str], list[Node]] = {}

    @cached_property
    def _java_files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path.endswith(".java"):
                found.setdefault(posixpath.basename(path).removesuffix(".java"), []).append(path)
        return found

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        """A public Java class is in the file of its name. Kotlin may put anything anywhere."""
        if (nodes := self._members.get((namespace, name))) is None:
            paths = self._java_files.get(name, [])
            if self.modules.has_kotlin:
                paths = paths + self.snapshot.defining(name, is_kotlin, _KOTLIN_DEFINITION)
            files = [file for file in self.codebase.files(paths) if file.facts.package == namespace]
            nodes = [n for file in files for n in file.children(TOP, name) if not n.flags & PRIVATE]
            if not nodes and namespace.startswith(("java.", "kotlin.")):
                library = (
                    self.rules.library
                    if namespace.startswith("java.")
                    else kotlin_scopes.library(self.rules)
                )
                nodes = library.children(TOP, name)
            self._members[namespace, name] = nodes
        return nodes

    def visible_in_namespace(
        self, asker: File | None, dotted: str, name: str, role: int
    ) -> list[Node]:
        """A module that this one does not depend on cannot hide a standard class."""
        nodes = super().visible_in_namespace(asker, dotted, name, role)
        if asker and dotted == asker.facts.package and self.rules.library.children(TOP, name):
            return [node for node in nodes if self.modules.reaches(asker, node.file)]
        return nodes

    def without_import(self, file: File, name: str, role: int) -> Value:
        nodes = self.visible_in_namespace(file, file.facts.package, name, role)
        may_be_hidden = not nodes and role != CALL and name[:1].isupper() and not name.isupper()
        if may_be_hidden and not self.rules.library.defined(name):
            # A class that is not public can share the file of another.
            beside = self.rules.defining_in(file.folder, name)
            beside = [other for other in beside if other.facts.package == file.facts.package]
            nodes = [n for other in beside for n in other.children(TOP, name)]
            nodes = [node for node in nodes if not node.flags & PRIVATE]
        return names.admitted(self.closest(file, nodes), role)

    def unbound(self, file: File, name: str, role: int) -> Value:
        standard = (
            kotlin_scopes.library(self.rules).children(TOP, name) if is_kotlin(file.path) else []
        )
        if found := names.admitted(standard, role):
            return found
        return Namespace(self.rules, (name,)) if name.islower() and role != CALL else External(name)

    def fits_role(self, node: Node, role: int) -> bool:
        kind = node.kind
        if role in (TYPE, INHERIT, CONSTRUCT, DECORATE):
            return kind in _TYPES
        if kind == "constructor":
            return False
        is_function = kind in CALLABLE_KINDS and not node.flags & PROPERTY
        if role == CALL:  # Kotlin constructs without `new`, and calls properties
            return is_function or kind in _TYPES or is_kotlin(node.file.path)
        if role == REFER:
            return is_function or is_kotlin(node.file.path)
        return not is_function

    def before_lookup(self, file: File, index: int) -> Value:
        term = file.term(index)
        if is_kotlin(file.path):
            is_value = term.role in kotlin_scopes.ROLES and not file.in_library
            return kotlin_scopes.bare_name(file, index) if is_value else None
        if not term.target:
            return None
        constant = members.member(flow.evaluate(file, term.target), file.names[index], READ)
        return constant if nodes_of(constant) else None  # it is a `case` label

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        term = file.term(index)
        if term.role not in kotlin_scopes.ROLES or not is_kotlin(file.path):
            return found
        if term.op == MEMBER:
            return kotlin_scopes.after_dot(file, index, found)
        return kotlin_scopes.bare_name(file, index) or kotlin_scopes.unmatched_bare_name(
            file, index, found
        )

    def other_names(self, node: Node) -> list[str]:
        if has_accessors(node):
            stem = node.name[2:] if ACCESSOR.fullmatch(node.name) else node.name
            accessors = [verb + upper_first(stem) for verb in ("get", "is", "set")]
            return accessors if is_kotlin(node.file.path) else [*accessors, stem.removesuffix("s")]
        is_java_method = node.kind == "method" and not is_kotlin(node.file.path)
        if is_java_method and self.modules.has_kotlin:
            return property_names(node.name)
        return []

    def may_guess(self, file: File, node: Node) -> bool:
        is_standard = is_kotlin(file.path) and kotlin_scopes.library(self.rules).defined(node.name)
        return not is_standard and super().may_guess(file, node)


class JvmMemberRules(ClassBasedMemberRules[JvmModuleRules]):
    def missing(self, file: File, index: int, receiver: Value) -> Value:
        name, role = file.names[index], file.term(index).role
        if self.modules.has_kotlin and (
            found := kotlin_scopes.static_member(file, receiver, name, role)
        ):
            return found
        if role == CALL and (found := lombok.builder_member(self.rules, receiver, name)):
            return found
        if found := super().missing(file, index, receiver):
            return found
        if type(receiver) is Namespace and generics.type_name(receiver)[:1].isupper():
            return None if name[:1].isupper() and not name.isupper() else External(name)
        nodes: list[Node] = []
        if is_kotlin(file.path) and role in (READ, WRITE):
            nodes = accessors_of_property(receiver, name, is_written=role == WRITE)
        elif role in (CALL, REFER):
            nodes = properties_of_accessor(receiver, name)
        return Named((nodes[0],), receiver, accessor=True) if nodes else None

    def field_value(self, field: Node, held: Value, receiver: Value) -> Value:
        return receiver if lombok.is_builder(receiver) else held


class JvmCallRules(ClassBasedCallRules[JvmModuleRules]):
    call_method = "invoke"
    widenings = {  # noqa: RUF012
        "boolean": "",
        "byte": "short int long float double",
        "short": "int long float double",
        "char": "int long float double",
        "int": "long float double",
        "long": "float double",
        "float": "double",
        "double": "",
    }

    def constructs(self, file: File, index: int) -> bool:
        return file.term(index).role == CONSTRUCT or file.names[index][:1].isupper()

    def callable_member(self, instance: Instance) -> str:
        return _only_abstract_method(instance.node) or self.call_method

    def conversion_cost(self, argument: str, parameter: str) -> int | None:
        """Kotlin's `Long` is Java's box by name, and converts as that does."""
        if argument == "_Null":
            return -1 if parameter in _BOXES else 1
        if argument in _BOXES:
            if parameter in _BOXES:
                return self.widening(argument, parameter)
            above = (_BOXES[argument], "Number", "Comparable", "Serializable", "Object")
            return _BOXING + above.index(parameter) if parameter in above else -1
        if parameter in _BOXES:
            if (plain := _UNBOXED.get(argument)) is None:
                return -1
            steps = 0 if plain == parameter else self.widening(plain, parameter)
            return _BOXING + steps if steps >= 0 else -1
        return -1 if parameter.startswith("_") or parameter in ("String", *_UNBOXED) else None


@remembered_once
def _only_abstract_method(node: Node) -> str:
    """What makes an interface functional."""
    if node.kind != "interface" or not node.definition.parameters:
        return ""
    is_abstract: dict[str, bool] = {}
    for holder in members.lineage(node).types[::-1]:
        methods = [child for child in holder.all_children() if child.kind == "method"]
        for method in sorted(methods, key=lambda method: method.flags & ABSTRACT):
            is_abstract[method.name] = bool(method.flags & ABSTRACT)
    of_object = ("equals", "hashCode", "toString")
    found = [name for name, abstract in is_abstract.items() if abstract and name not in of_object]
    return found[0] if len(found) == 1 else ""


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.java.txt"),
    ecosystem="maven",
    modules=JvmModuleRules,
    names=JvmNameRules,
    types=ClassBasedTypeRules,
    members=JvmMemberRules,
    calls=JvmCallRules,
)
