"""Java and Kotlin, which share packages. Kotlin's own lookup of calls is in kotlin_scopes."""

import posixpath
import re
from functools import cached_property
from pathlib import Path

from ....indexer.facts import (
    ABSTRACT,
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    DECLARATION,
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
    WRAPPED,
    WRITE,
)
from ...paths import shared_depth
from ...resolve import flow, generics, members, names
from ...resolve.files import Codebase, File, Node
from ...resolve.memo import remembered_once
from ...resolve.values import External, Instance, Named, Namespace, Value, nodes_of
from ..class_based import GAP, ClassBasedRules
from ..kotlin import scopes as kotlin_scopes
from ..kotlin.scopes import is_kotlin

_BOXES = {
    **{name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")},
    "int": "Integer",
    "char": "Character",
}
_UNBOXED = {box: name for name, box in _BOXES.items()}
_BOXING = 100  # dearer than any conversion without it
_ACCESSOR = re.compile(r"(?:get|is|set)([A-Z]\w*)")
_KOTLIN_DEFINITION = (
    r"(?:class|interface|object|typealias|(?:fun|val|var)\b(?:[^={}]{0,400}[.>])?)" + GAP + "%s"
)
_TYPES = TYPE_KINDS | {"type"}


class JvmRules(ClassBasedRules):
    stubs = Path(__file__).parents[1] / "java/stubs.java.txt"
    ecosystem = "maven"
    call_method = "invoke"
    stand_ins = ("this", "super")
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts")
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

    def __init__(self, codebase: Codebase, family: str) -> None:
        super().__init__(codebase, family)
        self._members: dict[tuple[str, str], list[Node]] = {}

    # Packages

    @cached_property
    def _java_files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path.endswith(".java"):
                found.setdefault(path[path.rfind("/") + 1 : -5], []).append(path)
        return found

    @cached_property
    def _has_kotlin(self) -> bool:
        return any(map(is_kotlin, self.snapshot.paths))

    @cached_property
    def kotlin_library(self) -> File:
        return self.stub_file(Path(__file__).parents[1] / "kotlin/stubs.kt.txt")

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        """A public Java class is in the file of its name. Kotlin may put anything anywhere."""
        if (nodes := self._members.get((namespace, name))) is None:
            paths = self._java_files.get(name, [])
            if self._has_kotlin:
                paths = paths + self.snapshot.defining(name, is_kotlin, _KOTLIN_DEFINITION)
            files = [file for file in self.codebase.files(paths) if file.facts.package == namespace]
            nodes = [n for file in files for n in file.children(TOP, name) if not n.flags & PRIVATE]
            if not nodes and namespace.startswith(("java.", "kotlin.")):
                library = self.library if namespace[0] == "j" else self.kotlin_library
                nodes = library.children(TOP, name)
            self._members[namespace, name] = nodes
        return nodes

    def seen_in_namespace(
        self, asker: File | None, dotted: str, name: str, role: int
    ) -> list[Node]:
        """A module that this one does not depend on cannot hide a standard class."""
        nodes = super().seen_in_namespace(asker, dotted, name, role)
        if asker and dotted == asker.facts.package and self.library.children(TOP, name):
            return [node for node in nodes if self.reaches(asker, node.file)]
        return nodes

    def sibling(self, file: File, name: str, role: int) -> Value:
        nodes = self.seen_in_namespace(file, file.facts.package, name, role)
        may_be_hidden = not nodes and role != CALL and name[:1].isupper() and not name.isupper()
        if may_be_hidden and not self.library.defined(name):
            # A class that is not public can share the file of another.
            beside = self.defining_in(file.folder, name)
            beside = [other for other in beside if other.facts.package == file.facts.package]
            nodes = [n for other in beside for n in other.children(TOP, name)]
            nodes = [node for node in nodes if not node.flags & PRIVATE]
        return names.admitted(self.closest(file, nodes), role)

    def unbound(self, file: File, name: str, role: int) -> Value:
        standard = self.kotlin_library.children(TOP, name) if is_kotlin(file.path) else []
        if found := names.admitted(standard, role):
            return found
        return Namespace(self, (name,)) if name.islower() and role != CALL else External(name)

    def admits(self, node: Node, role: int) -> bool:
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

    # Modules

    def required(self, project: str) -> list[str]:
        from ....indexer.manifests import gradle

        found: list[str] = []
        for path in self.projects.get(project, ()):
            if path.endswith("pom.xml"):
                wanted = self._poms[0].get(project, ())
                found += [folder for key in wanted for folder in self._poms[1].get(key, ())[:1]]
            else:
                named = gradle.parse_build(self.snapshot.read_manifest(path)).projects
                found += [folder for name in named for folder in self._gradle_folder(path, name)]
        return found

    @cached_property
    def _poms(self) -> tuple[dict[str, list[tuple[str, str]]], dict[tuple[str, str], list[str]]]:
        """What each Maven module depends on, its parent included, and where each artifact is."""
        from ....indexer.manifests.maven import parse_pom

        needs: dict[str, list[tuple[str, str]]] = {}
        homes: dict[tuple[str, str], list[str]] = {}
        for folder in self.projects:
            if data := self.snapshot.read_manifest(posixpath.join(folder, "pom.xml")):
                pom = parse_pom(data)
                needs[folder] = [used[:2] for used in (*pom.dependencies, pom.parent)]
                homes.setdefault(pom.artifact[:2], []).append(folder)
        return needs, homes

    def _gradle_folder(self, script: str, project: str) -> list[str]:
        """Where the settings put a project; else the nearest folder that ends most like it."""
        if moved := [folder for name, folder in self._moved if name == _words(project)]:
            return [max(moved, key=lambda folder: shared_depth(script, folder + "/"))]
        wanted = _words(project)
        for length in (len(wanted), 1):
            alike = [f for f in self.projects if _words(f)[-length:] == wanted[-length:]]
            if alike:
                return [max(alike, key=lambda f: (shared_depth(script, f + "/"), -len(f)))]
        return []

    @cached_property
    def _moved(self) -> list[tuple[list[str], str]]:
        from ....indexer.manifests.gradle import project_folders

        return [
            (_words(name), posixpath.normpath(posixpath.join(posixpath.dirname(path), folder)))
            for path in self.snapshot.paths
            if path.endswith(("settings.gradle", "settings.gradle.kts"))
            for name, folder in project_folders(self.snapshot.read_manifest(path)).items()
        ]

    def announcements(self, node: Node) -> list[Node]:
        """The `expect` declarations that a Kotlin `actual` one fulfils."""
        if not is_kotlin(node.file.path) or node.flags & DECLARATION:
            return []
        return [
            other
            for other in self.codebase.defined(node.name, is_kotlin)
            if other.flags & DECLARATION
            and (other.qualified, other.file.facts.package)
            == (node.qualified, node.file.facts.package)
            and members.overrides(node, other)
        ]

    # Members

    def scoped(self, file: File, index: int) -> Value:
        term = file.term(index)
        if is_kotlin(file.path):
            is_value = term.role in kotlin_scopes.ROLES and not file.in_library
            return kotlin_scopes.bare(file, (self, index)) if is_value else None
        if not term.target:
            return None
        constant = members.member(flow.evaluate(file, term.target), file.names[index], READ)
        return constant if nodes_of(constant) else None  # it is a `case` label

    def meaning(self, file: File, index: int, found: Value) -> Value:
        term = file.term(index)
        if term.role not in kotlin_scopes.ROLES or not is_kotlin(file.path):
            return found
        if term.op == MEMBER:
            return kotlin_scopes.after_dot(self, file, index, found)
        return kotlin_scopes.bare(file, (self, index)) or kotlin_scopes.otherwise(
            file, index, found
        )

    def missing_member(self, file: File, index: int, receiver: Value) -> Value:
        name, role = file.names[index], file.term(index).role
        if self._has_kotlin and (found := kotlin_scopes.static(self, file, receiver, name, role)):
            return found
        if found := super().missing_member(file, index, receiver):
            return found
        if type(receiver) is Namespace and generics.type_name(receiver)[:1].isupper():
            return None if name[:1].isupper() and not name.isupper() else External(name)
        if is_kotlin(file.path) and role in (READ, WRITE):
            stem = name[2:] if name.startswith("is") else name[:1].upper() + name[1:]
            spelt = [f"set{stem}"] if role == WRITE else [f"get{stem}", f"is{stem}"]
            found = [members.member(receiver, method, CALL) for method in spelt]
            nodes = [n for value in found for n in nodes_of(value) if not is_kotlin(n.file.path)]
            nodes = [n for n in nodes if len(n.definition.parameters) == (role == WRITE)]
        elif role in (CALL, REFER) and (match := _ACCESSOR.fullmatch(name)):
            spelt = [match[1][0].lower() + match[1][1:], f"is{match[1]}"]
            found = [members.member(receiver, field, READ) for field in spelt]
            nodes = [n for value in found for n in nodes_of(value) if _has_accessors(n)]
        else:
            return None
        return Named((nodes[0],), receiver, accessor=True) if nodes else None

    def spellings(self, node: Node) -> list[str]:
        if _has_accessors(node):
            stem = node.name[2:] if _ACCESSOR.fullmatch(node.name) else node.name
            return [verb + stem[:1].upper() + stem[1:] for verb in ("get", "is", "set")]
        match = _ACCESSOR.fullmatch(node.name)
        if match and self._has_kotlin and node.kind == "method" and not is_kotlin(node.file.path):
            return [match[1][0].lower() + match[1][1:], f"is{match[1]}"]
        return []

    def constructs(self, file: File, index: int) -> bool:
        return file.term(index).role == CONSTRUCT or file.names[index][:1].isupper()

    def callable_member(self, instance: Instance) -> str:
        return _only_abstract_method(instance.node) or self.call_method

    def conversion(self, argument: str, parameter: str) -> int | None:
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

    def may_guess(self, file: File, node: Node) -> bool:
        is_standard = is_kotlin(file.path) and self.kotlin_library.defined(node.name)
        return not is_standard and super().may_guess(file, node)


def _words(path: str) -> list[str]:
    """A Gradle project or folder, so that `:my-app` and its accessor `myApp` are alike."""
    return re.sub(r"[-_]", "", path.lower()).replace(":", "/").strip("/").split("/")


def _has_accessors(node: Node) -> bool:
    """Kotlin's properties have, and the fields that Lombok has been at."""
    if node.kind != "field":
        return False
    return is_kotlin(node.file.path) or any(around.flags & WRAPPED for around in node.outwards())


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


RULES = JvmRules
