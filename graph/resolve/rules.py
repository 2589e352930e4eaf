"""The questions that the resolver asks of a language, with the answers that suit most.

One instance serves one family of languages in one codebase, so it may keep what it works out from
paths and manifests. Anything that evaluates terms is kept through `remembered` instead.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    DECLARATION,
    INHERIT,
    TYPE,
    TYPE_KINDS,
    Parameter,
)
from ...indexer.languages import LANGUAGES, language_of
from ...indexer.manifests.packages import Package
from . import flow
from .files import Codebase, File, Node
from .values import External, Instance, Module, Value, Variable

_TYPE_LIKE = TYPE_KINDS | {"type", "namespace", "module"}
_MERGING = (TYPE_KINDS - {"object"}) | {"module"}


class Rules:
    # Files in stubs/ that give the standard library's types in the language's own syntax, as
    # "name.ending.txt". Types flow through them, but a use of them is external.
    stubs: ClassVar[Path]
    ecosystem: ClassVar[str] = ""  # of its packages, as in indexer/manifests/packages.py
    root_type: ClassVar[str] = ""  # the stub that every type inherits from
    array_type: ClassVar[str] = ""  # the stub whose element type tells overloads apart
    awaitables: ClassVar[tuple[str, ...]] = ()  # `await` gives their first type argument
    call_method: ClassVar[str] = "()"  # the member that runs when an instance is called
    construct_method: ClassVar[str] = "new()"  # and when `new` is applied to one
    forwarding_method: ClassVar[str] = ""  # its result has the members that an instance lacks

    inner_scopes: ClassVar[bool] = True  # a name that is no local may be found below the file's top
    implicit_self: ClassVar[bool] = False  # a bare name may be a member of the types around it
    modules_see_outside: ClassVar[bool] = True  # a module in a file sees that file's names
    shares_top: ClassVar[bool] = False  # `sibling` answers for the file's own top names too
    hides_private: ClassVar[bool] = False  # a module's private names are as if not there
    overloads: ClassVar[bool] = False  # functions of one name are told apart by their arguments
    strict_arity: ClassVar[bool] = True  # a call with too many or too few arguments is an error
    labelled_calls: ClassVar[bool] = False  # labels of arguments are part of the callee's name
    nearest_base_wins: ClassVar[bool] = False  # bases are searched by depth, not one by one
    foreign_is_external: ClassVar[bool] = False  # outside code never hands back our own types
    calls_convert: ClassVar[bool] = False  # `Type(x)` is a conversion, not a call
    separate_statics: ClassVar[bool] = False  # a class has ancestors and members of its own

    # Names under which a module exports one main value. Importers choose their own name for it.
    default_exports: ClassVar[tuple[str, ...]] = ()
    # Words such as `super` that an extractor binds to a type, as a named BOUND term.
    stand_ins: ClassVar[tuple[str, ...]] = ()

    def __init__(self, codebase: Codebase, family: str) -> None:
        self.codebase, self.family = codebase, family
        self.snapshot, self.memo = codebase.snapshot, codebase.memo
        self._defined: dict[tuple[str, str], list[Node]] = {}
        self._implementations: dict[Node, Node] = {}
        self._homes_by_name: dict[str, dict[str, list[str]]] = {}
        self.owns = cache(self._owns)  # Without an index, each search asks it of every file.

    def _owns(self, path: str) -> bool:
        language = self.snapshot.language(path)
        return language is not None and LANGUAGES[language].family == self.family

    def defined(self, name: str, shape: str = "") -> list[Node]:
        """Every definition of that name in this family's files; or at least those of a `shape`."""
        if (key := (name, shape)) not in self._defined:
            self._defined[key] = self.codebase.defined(name, self.owns, shape)
        return self._defined[key]

    def defining_in(self, folder: str, name: str) -> list[File]:
        """The files directly in a folder that define a name. No others are extracted for it."""
        snapshot = self.snapshot
        if not snapshot.is_complete:
            paths = snapshot.defining_in(folder, name)
        else:
            if (homes := self._homes_by_name.get(name)) is None:
                homes = self._homes_by_name[name] = {}
                for path in snapshot.defining(name):
                    homes.setdefault(path.rpartition("/")[0], []).append(path)
            paths = homes.get(folder, [])
        return [file for file in self.codebase.files(paths) if file.rules is self]

    @cached_property
    def library(self) -> File:
        return self.stub_file(self.stubs)

    def stub_file(self, path: Path) -> File:
        name, source = path.name, path.read_bytes()
        facts = self.snapshot.library(language_of(name.removesuffix(".txt")) or "", source)
        return File(name, facts, self, in_library=True)

    # Modules and names

    def find_module(self, file: File, specifier: str) -> Value:
        """What an import names: External if it leaves the repository, None if that is not known."""
        return External(specifier)

    def published_module(self, package: Package, specifier: str) -> Value:
        """What another repository's import means in a package of this one; None if nothing."""
        return None

    def providers(self) -> "list[tuple[Package, Rules]]":
        """The packages that this repository uses from other indexed ones, with their rules."""
        providers = self.codebase.network.providers(self.codebase.repo, self.ecosystem)
        return [(package, codebase.rules(self.family)) for package, codebase in providers]

    def linked_module(self, specifier: str) -> Value:
        # Where one package's name starts another's, as Go's modules do, the longer one decides.
        for package, rules in sorted(self.providers(), key=lambda pair: -len(pair[0].name)):
            if found := rules.published_module(package, specifier):
                return found
        return None

    def is_built(self, file: File) -> bool:
        """False for a file that was left behind: no build takes it, so nothing in it can break."""
        return True

    def module_keys(self, file: File) -> set[str]:
        """Every `Extractor.module_key` that an import of this file can have."""
        return {Path(file.path).stem}

    def module_files(self, module: Module, name: str) -> tuple[File, ...] | list[File]:
        """The files of a module in which to look for a name."""
        return module.files

    def submodule(self, module: Module, name: str) -> Value:
        """A member of a module that its files neither define nor import."""
        return None

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        return name not in self.default_exports

    def scoped(self, file: File, index: int) -> Value:
        """What a NAME term means, where the scopes around it are not those of its file alone."""
        return None

    def sibling(self, file: File, name: str, role: int) -> Value:
        """A name that other files provide with no import, ahead of wildcard imports."""
        return None

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A bare name that no scope, import or stub has."""
        return External(name)

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        nodes = self.defined(name)
        return [node for node in nodes if node.kind != "extension" and node.namespace == namespace]

    def seen_in_namespace(
        self, asker: File | None, dotted: str, name: str, role: int
    ) -> list[Node]:
        """What one file finds under a name in a namespace."""
        nodes = self.in_namespace(dotted, name)
        if not nodes and self.ecosystem:
            linked = dict.fromkeys([rules for _, rules in self.providers()])
            return [node for rules in linked for node in rules.in_namespace(dotted, name)]
        return self.closest(asker, nodes) if len(nodes) > 1 and asker else nodes

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """Of the definitions that share a full name, those that this file would be built with."""
        return nodes

    def meaning(self, file: File, index: int, found: Value) -> Value:
        """The last word on a NAME or MEMBER term, given what the usual lookup found."""
        return found

    def constructs(self, file: File, index: int) -> bool:
        """Whether this call of outside code makes an instance of what it names."""
        return file.term(index).role == CONSTRUCT

    def spellings(self, node: Node) -> list[str]:
        """Other words that can mean it with no import: `getName` for the property `name`."""
        return []

    def announcements(self, node: Node) -> list[Node]:
        """Declarations whose uses run this definition in some builds, as if it overrode them."""
        return []

    def admits(self, node: Node, role: int) -> bool:
        """Whether a name used in this role can mean that definition."""
        if role in (TYPE, INHERIT):
            return node.kind in _TYPE_LIKE
        return role != CALL or node.kind not in ("namespace", "module")

    def implementation(self, node: Node) -> Node:
        """The definition that a DECLARATION announces, or else the declaration."""
        if (found := self._implementations.get(node)) is None:
            twins = node.file.children(node.definition.parent, node.name)
            bodies = [t for t in twins if not t.flags & DECLARATION and t.kind in CALLABLE_KINDS]
            found = bodies[0] if bodies and node.kind in CALLABLE_KINDS else node
            self._implementations[node] = found
        return found

    def linked(self, file: File, node: Node) -> list[Node]:
        """What a use in this file lands on: several, if each platform has its own."""
        return [self.implementation(node) if node.flags & DECLARATION else node]

    def parameters(self, node: Node) -> tuple[Parameter, ...]:
        """As callers see them."""
        return node.definition.parameters

    def converts(self, target: Node) -> bool:
        """Whether `Type(x)` only uses this type, and calls nothing."""
        return self.calls_convert

    # Types

    def parts(self, node: Node) -> list[Node]:
        """All the definitions that make up one type, in an order that is the same for each."""
        return [node]

    def parts_in_file(self, node: Node) -> list[Node]:
        twins = node.file.children(node.definition.parent, node.name)
        return [twin for twin in twins if twin.kind in _MERGING] if node in twins else [node]

    def extensions(self, node: Node) -> list[Node]:
        """Extensions that may be of this type. The resolver checks which of them are."""
        return [found for found in node.file.defined(node.name) if found.kind == "extension"]

    def type_parameters(self, node: Node) -> list[Variable]:
        count = len(node.definition.generics)
        return [Variable(node.file, node.index, at) for at in range(count)]

    def bound(self, node: Node, position: int) -> Value:
        """Of one of its type parameters."""
        return flow.evaluate(node.file, node.definition.generics[position])

    def read_through(self, field: Node, held: Value, receiver: Value) -> Value:
        """What reading a field gives, where that need not be what it holds."""
        return held

    def find_member(self, node: Node, name: str, receiver: Value, inherited: bool) -> Value:
        """With `separate_statics`, the search of a type and its ancestors, or of those alone."""
        return None

    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> Sequence[Node]:
        """Of a type's several members of one name, the one or more that this receiver means."""
        return nodes

    def has_outside_namesakes(self, node: Node) -> bool:
        """With `labelled_calls`: whether outside code may offer its name under other labels."""
        return False

    def passed_as(self, file: File, argument: int, wanted: Value) -> Value:
        """An argument's value while overloads are compared; it may depend on the parameter."""
        return flow.evaluate(file, argument)

    def are_overloads(self, nodes: list[Node]) -> bool:
        """Whether a call means just one of these functions, chosen by its arguments."""
        return self.overloads

    def missing_member(self, file: File, index: int, receiver: Value) -> Value:
        """What a MEMBER term means if the receiver's type lacks it: an extension, say."""
        return None

    def callable_member(self, instance: Instance) -> str:
        """The method that a call of this instance, or a lambda passed as one, stands for."""
        return self.call_method

    def item(self, whole: Instance, position: int) -> Value:
        return whole.arguments[position] if position < len(whole.arguments) else None

    def conversion(self, argument: str, parameter: str) -> int | None:
        """The cost of passing one type as an unrelated one, by name.

        Negative if it cannot be done; None leaves it to what is known of their ancestors.
        """
        return None

    def dispatches(self, node: Node) -> bool:
        """Whether a call of this member can run another of its name in a subtype."""
        return True

    def implicit_bases(self, node: Node, member: str) -> list[Node]:
        """Interfaces with that member which a type satisfies without saying so."""
        return []

    def asked_by_shape(self, node: Node) -> list[str]:
        """The methods whose results give its type arguments to a value that only has them."""
        return []

    def implicit_subtypes(self, node: Node) -> list[Node]:
        """Types that satisfy an interface without saying so."""
        return []

    def likely_receiver(self, file: File, index: int) -> Value:
        """What a member's receiver probably is, where nothing shows it."""
        return None

    def may_guess(self, file: File, node: Node) -> bool:
        """Whether code in this file can plausibly reach that member through an unknown receiver."""
        return True
