"""Python's names and types. Where its modules are is worked out in modules.py."""

import posixpath
from functools import cache
from pathlib import Path

from ....indexer.facts import ASSIGNED, CALL, EXPORTED, HIDDEN, TOP
from ....indexer.manifests.packages import Package
from ...resolve import calls, flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.rows import rows_named
from ...resolve.rules import (
    CallRules,
    LanguageRules,
    MemberRules,
    ModuleRules,
    NameRules,
    Rules,
    TypeRules,
)
from ...resolve.values import ClassOf, External, Instance, Module, Value, Variable
from .modules import ENDINGS, PythonModules

# Standard modules whose classes and functions are in the stubs.
_STUBBED = ("typing", "typing_extensions", "collections", "abc", "copy", "builtins", "dataclasses")


class PythonModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.finder = PythonModules(self.snapshot)
        self._module_at = cache(self._find_at)
        self._submodule = cache(self.finder.submodule)

    def find(self, file: File, specifier: str) -> Value:
        dotted = specifier.lstrip(".")
        name = dotted.replace(".", "/")
        if dots := len(specifier) - len(dotted):
            return self._module_at(self.finder.relative(file.folder, dots - 1, name))

        def mentions(word: str) -> bool:
            return bool(rows_named(file.facts.term_table, word))

        if (path := self.finder.find(file.folder, name, mentions)) is not None:
            if f"{path}.py" == file.path and file.folder and "/" not in name:
                return External(dotted)  # a module that is named after the library it sets up
            return self._module_at(path) or External(dotted)  # `index.exclude` leaves it out
        if self.finder.is_ours(file.folder, name):
            return None
        if name.partition("/")[0] in _STUBBED:
            return Module(self.rules, (self.rules.library,))
        return External(dotted)

    def find_published(self, package: Package, specifier: str) -> Value:
        return self._module_at(self.finder.published(package.folder, specifier.replace(".", "/")))

    def _find_at(self, path: str | None) -> Module | None:
        if path is None:
            return None
        for ending in ENDINGS:
            if file := self.codebase.file((path + ending).lstrip("/")):
                return Module(self.rules, (file,), path)
        return Module(self.rules, (), path) if self.finder.is_folder(path) else None

    def import_keys(self, file: File) -> set[str]:
        path = file.path.rpartition(".")[0].removesuffix("/__init__")
        return {posixpath.basename(path), *self.finder.renamed(path)}

    def submodule(self, module: Module, name: str) -> Value:
        if module.files == (self.rules.library,):
            return module if name == "abc" else External(name)
        return self._module_at(self._submodule(module.path, name))

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        imports = module.files[0].facts.imports if type(module) is Module and module.files else ()
        listed = {found.alias for found in imports if found.flags == EXPORTED | HIDDEN}
        return name in listed or (not name.startswith("_") and (not listed or "" in listed))


class PythonNameRules(NameRules[PythonModuleRules]):
    inner_scopes = False

    def fits_role(self, node: Node, role: int) -> bool:
        return True

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A star import that leads nowhere may have brought it."""
        lost = any(not flow.evaluate(file, star.term) for star in file.imports.get((TOP, "*"), ()))
        return None if lost and not names.library(file, name, role) else External(name)


class PythonTypeRules(TypeRules[PythonModuleRules]):
    root_type = "object"

    def type_parameters(self, node: Node) -> list[Variable]:
        return super().type_parameters(node) or _variables_in_bases(node) or []

    def structural_methods(self, node: Node) -> list[str]:
        bases = [generics.type_name(base.found) for base in members.bases(node)]
        children = node.all_children() if "Protocol" in bases else ()
        return [child.name for child in children if child.kind == "method"]

    def item(self, whole: Instance, position: int) -> Value:
        return calls.implied(whole, "__getitem__")


class PythonMemberRules(MemberRules[PythonModuleRules]):
    def field_value(self, field: Node, held: Value, receiver: Value) -> Value:
        """A descriptor in a class's body. The last of its overloads is the one for instances."""
        if type(held) is not Instance or type(receiver) is ClassOf or field.flags & ASSIGNED:
            return held
        forms = calls.signatures(members.member(held, "__get__", CALL))
        return generics.substitute(forms[-1].result(), forms[-1].bindings()) if forms else held


class PythonCallRules(CallRules[PythonModuleRules]):
    call_method = "__call__"
    construct_method = "__call__"


@remembered_once
def _variables_in_bases(node: Node) -> list[Variable]:
    """`Generic[K, V]` gives the order; without it, their first mention does."""
    file = node.file
    bases = [file.term(base) for base in node.definition.bases]
    bases.sort(key=lambda base: file.names[base.target] not in ("Generic", "Protocol"))
    found = [flow.evaluate(file, argument) for base in bases for argument in base.arguments]
    return list(dict.fromkeys([value for value in found if type(value) is Variable]))


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.pyi.txt"),
    ecosystem="pypi",
    modules=PythonModuleRules,
    names=PythonNameRules,
    types=PythonTypeRules,
    members=PythonMemberRules,
    calls=PythonCallRules,
)
