"""TypeScript and JavaScript, also inside Vue and Svelte files: ES modules and CommonJS as one."""

import re
from functools import cached_property
from pathlib import Path

from ....indexer.base.text import decode
from ....indexer.facts import (
    IMPORT,
    INHERIT,
    LOCAL,
    MEMBER,
    MODULE,
    NAME,
    PARTIAL,
    READ,
    STATIC,
    TOP,
    TYPE,
    TYPE_KINDS,
    WRITE,
)
from ....indexer.manifests.npm import DECLARE_GLOBAL, LIBRARY, module_key, split_specifier
from ....indexer.manifests.packages import Package
from ...paths import shared_depth
from ...resolve import flow, members, names
from ...resolve.files import Among, File, Node
from ...resolve.memo import remembered_once
from ...resolve.rows import all_names
from ...resolve.rules import (
    CallRules,
    LanguageRules,
    MemberRules,
    ModuleRules,
    NameRules,
    TypeRules,
)
from ...resolve.values import (
    FOREIGN,
    ClassOf,
    External,
    Instance,
    Module,
    Named,
    Tuple,
    Value,
    either,
    nodes_of,
    options,
)
from .conventions import DECLARATION_ENDINGS
from .modules import TypeScriptModules

_EXPORTS_UNWRITTEN_NAMES = re.compile(r"export(s\b|Star|\s*(type\s*)?[*=(/])")
_ONLY_TYPES = ("interface", "type")


class TypeScriptModuleRules(ModuleRules):
    hides_private = True
    default_exports = ("default", "exports")

    @cached_property
    def finder(self) -> TypeScriptModules:
        return TypeScriptModules(self.snapshot)

    def find(self, file: File, specifier: str) -> Value:
        """The empty specifier is the file itself, as `exports` in CommonJS."""
        if specifier == LIBRARY:
            return Module(self.rules, (self.rules.library,))
        paths = self.finder.find(file.folder, specifier) if specifier else [file.path]
        if paths is None:
            real = self.finder.unaliased(file.folder, specifier)
            linked = self.rules.linked_module(real) if real != specifier else None
            return linked or self.framework(real) or External(real)
        return self._module_of(paths)

    def find_published(self, package: Package, specifier: str) -> Value:
        name, subpath = split_specifier(specifier)
        if name != package.name:
            return None
        return self._module_of(self.finder.in_package(package.folder, subpath))

    def _module_of(self, paths: list[str]) -> Value:
        files = self.codebase.files(paths)
        return Module(self.rules, tuple(files)) if files else None

    def framework(self, name: str) -> Value:
        written = name if name.isidentifier() else f'"{name}"'
        stubs = [n for n in self.rules.library.children(TOP, written) if n.kind == "module"]
        return Module(self.rules, (self.rules.library,), scope=stubs[0].index) if stubs else None

    def import_keys(self, file: File) -> set[str]:
        return set(map(module_key, [file.path, *self.finder.other_names(file.path)]))

    def submodule(self, module: Module, name: str) -> Value:
        """A module without a main value stands for it; one that has one has its members too."""
        if module.scope != TOP and module.files == (self.rules.library,):
            return module if name in self.default_exports else External(name)
        if module.scope != TOP or not module.files:
            return None
        if name == "exports":
            return module
        main = names.in_module(module, "exports", IMPORT)
        if name == "default":
            return main
        if main == module:
            return None
        scopes = [flow.value_of(Named((node,))) for node in nodes_of(main) if node.kind == "module"]
        values = [*scopes, flow.value_of(main)]
        return next(filter(None, [_member(value, name, IMPORT) for value in values]), None)

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        """An index file may have hundreds of `export *`, and most need not be searched."""
        offered = [_offered_names(file) for file in _top_files(module)] or [None]
        may_have = any(each is None or name in each for each in offered)
        return may_have and super().exports_to_wildcard(module, name)

    def globals(self, name: str, among: Among) -> list[Node]:
        nodes = self.codebase.defined(name, among)
        return [node for node in nodes if node.flags & (PARTIAL | LOCAL) == PARTIAL]

    def declares_globals(self, path: str) -> bool:
        return path.endswith(DECLARATION_ENDINGS) or path in self._extend_globals

    @cached_property
    def _extend_globals(self) -> set[str]:
        return set(self.snapshot.mentioning("/" + DECLARE_GLOBAL, self.rules.owns))


def _top_files(module: Value) -> tuple[File, ...]:
    return module.files if type(module) is Module and module.scope == TOP else ()


@remembered_once
def _offered_names(file: File) -> set[str] | None:
    """No other name can be imported from it. None if any may, as through `module.exports`."""
    if file.in_library:
        return None
    if not file.rules.snapshot.is_complete:  # To read its words costs far less than to parse it.
        text = decode(file.rules.snapshot.read(file.path) or b"")
        if not _EXPORTS_UNWRITTEN_NAMES.search(text):
            return set(re.findall(r"[\w$]+", text))
    offered = {*all_names(file.facts.definition_table), *[alias for _, alias in file.imports]}
    if "exports" in offered:
        return None
    for star in file.imports.get((TOP, "*"), ()):
        files = _top_files(flow.evaluate(file, star.term))
        for further in map(_offered_names, files) if files else [None]:
            if further is None:
                return None
            offered |= further
    return offered


class TypeScriptNameRules(NameRules[TypeScriptModuleRules]):
    type_keywords = ("super",)

    def before_lookup(self, file: File, index: int) -> Value:
        """In Vue's markup, a name that no script declares may be a member of the instance."""
        term = file.term(index)
        found = term.target and members.member(
            flow.evaluate(file, term.target), file.names[index], term.role
        )
        return found if found and nodes_of(found) else None

    def unbound(self, file: File, name: str, role: int) -> Value:
        """What Nuxt imports by itself, or a global: declared, or defined by another script."""
        if folders := self.modules.finder.auto_imported(file.folder):
            homes = self.snapshot.defining(name, lambda path: path.startswith(folders))
            for module in (
                Module(self.rules, tuple(self.codebase.files(homes))),
                self.modules.framework("vue"),
            ):
                if nodes_of(found := members.member(module, name, role)):
                    return found
        nodes = self.modules.globals(name, self.modules.declares_globals)
        if not nodes and _is_script(file):
            nodes = self.modules.globals(name, self.rules.owns)
            is_schema = file.language == "prisma"  # Its files see each other, and no script does.
            nodes = [node for node in nodes if (node.file.language == "prisma") == is_schema]
        nodes.sort(key=lambda node: -shared_depth(file.path, node.file.path))
        if found := names.admitted([node for node in nodes if node.file is nodes[0].file], role):
            return found
        # JSDoc often names the project's own types without importing them.
        is_comment = role == TYPE and file.language == "javascript"
        return None if is_comment and self.rules.defined(name) else External(name)

    def fits_role(self, node: Node, role: int) -> bool:
        if role == INHERIT:
            return node.kind != "module"
        if role == TYPE:
            return node.kind in TYPE_KINDS or node.kind in ("type", "variant")
        return node.kind not in _ONLY_TYPES and super().fits_role(node, role)

    def may_guess(self, file: File, node: Node) -> bool:
        """The methods of a literal inside a function are mostly callbacks, or a test's doubles."""
        holder = node.parent
        return not (holder and holder.flags & LOCAL)


class TypeScriptTypeRules(TypeRules[TypeScriptModuleRules]):
    root_type = "Object"
    awaitables = ("Promise", "PromiseLike")

    def parts(self, node: Node) -> list[Node]:
        """Declarations of one name in one scope merge."""
        twins = node.file.children(node.definition.parent, node.name)
        merged = [twin for twin in twins if twin.kind in TYPE_KINDS and twin.kind != "object"]
        return merged if merged and node in twins else [node]

    def extensions(self, node: Node) -> list[Node]:
        return []

    def structural_fields(self, node: Node) -> list[Node]:
        return node.all_children() if node.file.in_library and not node.name else []

    def item(self, whole: Instance, position: int) -> Value:
        if whole.node.file.in_library:
            return whole.arguments[0] if whole.arguments else None
        return flow.value_of(members.member(whole, "[]()", READ))


class TypeScriptMemberRules(MemberRules[TypeScriptModuleRules]):
    def preferred(self, nodes: tuple[Node, ...], receiver: Value) -> list[Node]:
        """A class and its instances may each have a member of one name."""
        is_class = type(receiver) is ClassOf
        return [node for node in nodes if bool(node.flags & STATIC) == is_class] or list(nodes)

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        if type(receiver) is Tuple:
            array = Instance(
                self.rules.library.children(TOP, "Array")[0], (either(receiver.items),)
            )
            return members.member(array, name, term.role)
        if name == "then" and file.term(term.target).op == MODULE:  # of `import()`
            promise = Instance(self.rules.library.children(TOP, "Promise")[0], (receiver,))
            return members.member(promise, name, term.role)
        if type(receiver) is ClassOf and name == "prototype":
            return receiver.instance
        if type(receiver) is External:
            is_window = receiver.name in ("window", "Window")
            added = (
                self.modules.globals("Window", self.modules.declares_globals) if is_window else []
            )
            return names.admitted([n for part in added for n in part.children(name)], term.role)
        beside = [_member(found, name, term.role) for found in self._beside(file, term.target)]
        found = next(filter(None, [*beside, _assigned(receiver, name)]), None)
        if found or term.role not in (READ, WRITE) or type(receiver) is not Instance:
            return found
        indexed = members.member(receiver, "[]()", READ)
        return flow.value_of(indexed) or FOREIGN if type(indexed) is Named else None

    def _beside(self, file: File, index: int) -> list[Value]:
        """The namespace that shares a value's name, and the module whose main value it is."""
        term = file.term(index)
        if term.op not in (NAME, MEMBER) or term.role != READ:
            return []
        scopes = [node for node in nodes_of(flow.referent(file, index)) if node.kind == "module"]
        found = [flow.value_of(Named((node,))) for node in scopes]
        for imported in file.imports.get((TOP, file.names[index]), ()) if term.op == NAME else ():
            if file.names[imported.term] == "exports":
                found.append(flow.evaluate(file, file.term(imported.term).target))
        return found


class TypeScriptCallRules(CallRules[TypeScriptModuleRules]):
    strict_arity = False


@remembered_once
def _is_script(file: File) -> bool:
    if any(owner == TOP for owner, _ in file.imports):
        return False
    return all(found.flags & PARTIAL for found in file.definitions if found.parent == TOP)


def _member(receiver: Value, name: str, role: int) -> Value:
    """Only what is found in the repository."""
    found = members.member(receiver, name, role)
    is_ours = any(type(option) in (Named, Module) for option in options(found))
    return found if is_ours else _assigned(receiver, name)


def _assigned(receiver: Value, name: str) -> Value:
    """What `run.name = ...` gave a function."""
    scopes = [Module(n.file.rules, (n.file,), scope=n.index) for n in nodes_of(receiver)]
    return either([names.in_module(scope, name, IMPORT) for scope in scopes])


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.ts.txt"),
    ecosystem="npm",
    modules=TypeScriptModuleRules,
    names=TypeScriptNameRules,
    types=TypeScriptTypeRules,
    members=TypeScriptMemberRules,
    calls=TypeScriptCallRules,
)
