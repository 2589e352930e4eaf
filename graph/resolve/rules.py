"""What the resolver asks of a family of languages, with the answers that suit most.

The questions are grouped by concern: modules, names, types, members and calls. A family subclasses
the groups in which it differs, and lists them in a `LanguageRules`. The resolver reaches them
through a file's `Rules`, as in `file.rules.calls.overloads`.

Each object serves one family in one codebase, so it may cache what it works out from paths and
manifests. An answer that evaluates terms must be cached with `remembered` instead.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    DECLARATION,
    INHERIT,
    TYPE,
    TYPE_KINDS,
    Facts,
    Parameter,
)
from ...indexer.languages import LANGUAGES, language_of
from ...indexer.manifests.packages import Package
from .files import Among, Codebase, File, Node
from .values import External, Instance, Module, Value, Variable

_TYPE_LIKE = TYPE_KINDS | {"type", "namespace", "module"}


class ModuleRules:
    """Where code is: what an import leads to, and which body belongs to a declaration.

    A subclass also holds what the family knows about its projects, for the other groups to use.
    """

    hides_private: ClassVar[bool] = False  # a module's private names do not exist for others
    # Names under which a module exports one main value. Importers choose their own name for it.
    default_exports: ClassVar[tuple[str, ...]] = ()

    def __init__(self, rules: "Rules") -> None:
        self.rules, self.codebase, self.snapshot = rules, rules.codebase, rules.snapshot
        self._implementations: dict[Node, Node] = {}

    def find(self, file: File, specifier: str) -> Value:
        """What an import names: External if it leaves the repository, None if that is not known."""
        return External(specifier)

    def find_published(self, package: Package, specifier: str) -> Value:
        """What another repository's import means in a package of this one; None if nothing."""
        return None

    def import_keys(self, file: File) -> set[str]:
        """Every `Extractor.module_key` that an import of this file can have."""
        return {Path(file.path).stem}

    def files_with(self, module: Module, name: str) -> Sequence[File]:
        """The files of a module in which to look for a name."""
        return module.files

    def files_loaded(self, module: Module) -> Sequence[File]:
        """The files of a package that its import runs, even if none of their names is used."""
        return ()

    def submodule(self, module: Module, name: str) -> Value:
        """A member of a module that its files neither define nor import."""
        return None

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        """Whether an import of all of a module's names brings this one."""
        return name not in self.default_exports

    def may_use(self, node: Node) -> Among:
        """Which files can use a definition by its own name."""
        return self.rules.owns

    def is_built(self, file: File) -> bool:
        """False for a file that no build takes, so that nothing in it can break."""
        return True

    def implementation(self, node: Node) -> Node:
        """The body that belongs to a DECLARATION, or the declaration if it has none."""
        if (found := self._implementations.get(node)) is None:
            twins = node.file.children(node.definition.parent, node.name)
            bodies = [t for t in twins if not t.flags & DECLARATION and t.kind in CALLABLE_KINDS]
            found = bodies[0] if bodies and node.kind in CALLABLE_KINDS else node
            self._implementations[node] = found
        return found

    def linked_definitions(self, file: File, node: Node) -> list[Node]:
        """What a use of a definition in this file runs: several, if each platform has its own."""
        return [self.implementation(node) if node.flags & DECLARATION else node]

    def declarations_of(self, node: Node) -> list[Node]:
        """Declarations whose uses run this definition in some builds, as if it overrode them."""
        return []


Modules = TypeVar("Modules", bound=ModuleRules)


class _Concern(Generic[Modules]):
    """The type parameter is the family's own ModuleRules, which it gets as `self.modules`."""

    def __init__(self, rules: "Rules", modules: Modules) -> None:
        self.rules, self.modules = rules, modules
        self.codebase, self.snapshot = rules.codebase, rules.snapshot


class NameRules(_Concern[Modules]):
    """What a bare name means.

    The resolver asks `before_lookup`, then searches the scopes and imports around the name, then
    asks `without_import`, then searches wildcard imports and the stubs, and then asks `unbound`.
    `after_lookup` may replace whatever was found.
    """

    inner_scopes: ClassVar[bool] = True  # types, namespaces or modules inside a file are scopes
    implicit_self: ClassVar[bool] = False  # a bare name may be a member of the types around it
    modules_see_outside: ClassVar[bool] = True  # a module inside a file sees that file's names
    shares_top: ClassVar[bool] = False  # `without_import` also finds the file's own top names
    # Words such as `super` that stand for a type. An extractor records them as named BOUND terms.
    type_keywords: ClassVar[tuple[str, ...]] = ()

    def before_lookup(self, file: File, index: int) -> Value:
        """What a NAME term means, if the language has a search of its own for it."""
        return None

    def without_import(self, file: File, name: str, role: int) -> Value:
        """A name that other files provide with no import, such as those of the same package."""
        return None

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A name that no scope, import or stub has."""
        return External(name)

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        """What a NAME or MEMBER term finally means, given what the usual lookup found."""
        return found

    def fits_role(self, node: Node, role: int) -> bool:
        """Whether a name that is used in this role can mean that definition."""
        if role in (TYPE, INHERIT):
            return node.kind in _TYPE_LIKE
        return role != CALL or node.kind not in ("namespace", "module")

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        """All that this repository defines under a name in a namespace."""
        nodes = self.rules.defined(name)
        return [node for node in nodes if node.kind != "extension" and node.namespace == namespace]

    def visible_in_namespace(
        self, asker: File | None, dotted: str, name: str, role: int
    ) -> list[Node]:
        """What one file finds under a name in a namespace, here or in a linked repository."""
        nodes = self.in_namespace(dotted, name)
        if not nodes and self.rules.ecosystem:
            linked = dict.fromkeys([rules for _, rules in self.rules.providers()])
            return [node for rules in linked for node in rules.names.in_namespace(dotted, name)]
        return self.closest(asker, nodes) if len(nodes) > 1 and asker else nodes

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """Of the definitions that share a full name, those that this file would be built with."""
        return nodes

    def other_names(self, node: Node) -> list[str]:
        """Other words that can mean it with no import: `getName` for the property `name`."""
        return []

    def may_guess(self, file: File, node: Node) -> bool:
        """Whether an unresolved name in this file may be taken for its only definition."""
        return True


class TypeRules(_Concern[Modules]):
    """What a type is made of, and how it relates to other types."""

    root_type: ClassVar[str] = ""  # the stub that every type inherits from
    array_type: ClassVar[str] = ""  # the stub whose element type tells overloads apart
    awaitables: ClassVar[tuple[str, ...]] = ()  # `await` gives their first type argument
    nearest_base_wins: ClassVar[bool] = False  # bases are searched by depth, not one by one
    foreign_is_external: ClassVar[bool] = False  # outside code never returns our own types

    def parts(self, node: Node) -> list[Node]:
        """All the definitions that make up one type, in an order that is the same for each."""
        return [node]

    def extensions(self, node: Node) -> list[Node]:
        """Extensions that may be of this type. The resolver checks which of them are."""
        return [found for found in node.file.defined(node.name) if found.kind == "extension"]

    def type_parameters(self, node: Node) -> list[Variable]:
        count = len(node.definition.generics)
        return [Variable(node.file, node.index, at) for at in range(count)]

    def bounds_declared_by(self, node: Node, position: int) -> Node:
        """The definition that says what one of this one's type parameters is bounded by."""
        return node

    def item(self, whole: Instance, position: int) -> Value:
        """What an ITEM term takes from an instance: an element, or a type argument."""
        return whole.arguments[position] if position < len(whole.arguments) else None

    def implicit_bases(self, node: Node, member: str) -> list[Node]:
        """Interfaces with that member which a type satisfies without saying so."""
        return []

    def satisfies(self, node: Node, interface: Node) -> bool:
        """Whether a type has all that an interface declares, where that makes it a subtype."""
        return False

    def implicit_subtypes(self, node: Node) -> list[Node]:
        """Types that satisfy an interface without saying so."""
        return []

    def structural_methods(self, node: Node) -> list[str]:
        """Of a structural type: the methods from whose results its type arguments are inferred."""
        return []

    def structural_fields(self, node: Node) -> list[Node]:
        """Of a structural type: the fields from whose values its type arguments are inferred."""
        return []


class MemberRules(_Concern[Modules]):
    """What a name after a dot means. The resolver searches the type, then its ancestors."""

    forwarding_method: ClassVar[str] = ""  # its result has the members that an instance lacks
    separate_statics: ClassVar[bool] = False  # a class has other ancestors than its instances

    def find(self, node: Node, name: str, receiver: Value, inherited: bool) -> Value:
        """With `separate_statics`, it replaces that search. `inherited` skips the type itself."""
        return None

    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> Sequence[Node]:
        """Of a type's several members of one name, the one or more that this receiver means."""
        return nodes

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        """What a MEMBER term means if the receiver's type lacks it, such as an extension."""
        return None

    def likely_receiver(self, file: File, index: int) -> Value:
        """What a MEMBER term's receiver probably is, if its type is not known."""
        return None

    def field_value(self, field: Node, held: Value, receiver: Value) -> Value:
        """What reading a field gives, which need not be what it holds."""
        return held

    def is_virtual(self, node: Node) -> bool:
        """Whether a call of this member can run another of its name in a subtype."""
        return True


class CallRules(_Concern[Modules]):
    """Which function a call means, and what it returns."""

    overloads: ClassVar[bool] = False  # functions of one name are told apart by their arguments
    strict_arity: ClassVar[bool] = True  # a call with too many or too few arguments is an error
    exact_generics: ClassVar[bool] = False  # a type parameter beats any conversion of an argument
    labelled_calls: ClassVar[bool] = False  # labels of arguments are part of the callee's name
    calls_convert: ClassVar[bool] = False  # `Type(x)` is a conversion, not a call
    call_method: ClassVar[str] = "()"  # the member that runs when an instance is called
    construct_method: ClassVar[str] = "new()"  # and when `new` is applied to one

    def callable_member(self, instance: Instance) -> str:
        """The method that a call of this instance, or a lambda passed as one, stands for."""
        return self.call_method

    def constructs(self, file: File, index: int) -> bool:
        """Whether this call of outside code makes an instance of what it names."""
        return file.term(index).role == CONSTRUCT

    def converts(self, target: Node) -> bool:
        """Whether `Type(x)` only uses this type, and calls nothing."""
        return self.calls_convert

    def parameters(self, node: Node) -> tuple[Parameter, ...]:
        """A function's parameters as callers see them."""
        return node.definition.parameters

    def are_overloads(self, nodes: list[Node]) -> bool:
        """Whether a call means just one of these functions, chosen by its arguments."""
        return self.overloads

    def has_outside_namesakes(self, node: Node) -> bool:
        """With `labelled_calls`: whether outside code may offer its name under other labels."""
        return False

    def is_typed_by_parameter(self, file: File, argument: int) -> bool:
        """Whether an argument has no type of its own, as `.red` has none. See `passed_as`."""
        return False

    def passed_as(self, file: File, argument: int, wanted: Value) -> Value:
        """The value of such an argument, if its parameter has the wanted type."""
        return wanted

    def spelling_cost(self, file: File, argument: int, home: File, parameter: Parameter) -> int:
        """What passing costs besides, by a difference that values do not keep, as in `int?`."""
        return 0

    def are_spelled_alike(self, lower: Node, upper: Node) -> bool:
        """False if such a difference in their parameters makes two methods overloads."""
        return True

    def conversion_cost(self, argument: str, parameter: str) -> int | None:
        """The cost of passing one type as an unrelated one, by their names.

        It is negative if that cannot be done. None leaves it to what is known of their ancestors.
        """
        return None


class LanguageRules(NamedTuple):
    """What a family's `rules.py` defines as RULES."""

    # The standard library's types in the language's own syntax, in a file named like
    # "stubs.go.txt". Types flow through them, but a use of them is external.
    stubs: Path | None
    ecosystem: str = ""  # of its packages, as in indexer/manifests/kinds.py
    modules: type[ModuleRules] = ModuleRules
    names: type[NameRules[Any]] = NameRules
    types: type[TypeRules[Any]] = TypeRules
    members: type[MemberRules[Any]] = MemberRules
    calls: type[CallRules[Any]] = CallRules


class Rules:
    """One family's rules in one codebase, and the searches that are limited to its files."""

    def __init__(self, codebase: Codebase, family: str, language: LanguageRules) -> None:
        self.codebase, self.family, self.ecosystem = codebase, family, language.ecosystem
        self.snapshot, self.memo = codebase.snapshot, codebase.memo
        self._stubs = language.stubs
        self._defined: dict[tuple[str, str], list[Node]] = {}
        self._homes_by_name: dict[str, dict[str, list[str]]] = {}
        self.owns = cache(self._owns)  # Without an index, each search asks it of every file.
        self.stub_file = cache(self._read_stubs)

        self.modules = language.modules(self)
        self.names = language.names(self, self.modules)
        self.types = language.types(self, self.modules)
        self.members = language.members(self, self.modules)
        self.calls = language.calls(self, self.modules)

    def _owns(self, path: str) -> bool:
        language = self.snapshot.language(path)
        return language is not None and LANGUAGES[language].family == self.family

    def defined(self, name: str, shape: str = "") -> list[Node]:
        """Every definition of that name in this family's files.

        `shape` is a regular expression for such a definition, with `%s` for the name. Files that
        were never parsed are skipped unless they match it.
        """
        if (key := (name, shape)) not in self._defined:
            self._defined[key] = self.codebase.defined(name, self.owns, shape)
        return self._defined[key]

    def defining_in(self, folder: str, name: str) -> list[File]:
        """The files directly in a folder that define a name. No others are parsed for it."""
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
        if self._stubs is None:
            return File("", Facts(), self, in_library=True)
        return self.stub_file(self._stubs)

    def _read_stubs(self, path: Path) -> File:
        facts = self.snapshot.library(language_of(path.stem) or "", path.read_bytes())
        return File(path.name, facts, self, in_library=True)

    def providers(self) -> "list[tuple[Package, Rules]]":
        """The packages that this repository uses from other indexed ones, with their rules."""
        providers = self.codebase.linked_repos.providers(self.codebase.repo, self.ecosystem)
        return [(package, codebase.rules(self.family)) for package, codebase in providers]

    def linked_module(self, specifier: str) -> Value:
        """What an import means in those packages."""
        # If one package's name starts another's, the longer one decides.
        for package, rules in sorted(self.providers(), key=lambda pair: -len(pair[0].name)):
            if found := rules.modules.find_published(package, specifier):
                return found
        return None
