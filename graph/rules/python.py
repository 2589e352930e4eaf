"""Python's modules: found under any source root, without knowing how the project is run."""

import posixpath
import sys
from functools import cache, cached_property
from itertools import accumulate

from ...indexer.facts import ASSIGNED, CALL, EXPORTED, HIDDEN, TOP
from ...indexer.manifests.packages import Package
from ..paths import shared_depth
from ..resolve import calls, flow, generics, members, names
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from ..resolve.values import ClassOf, External, Instance, Module, Value, Variable
from .base import Rules

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib")
_NEVER_INSTALLED = ("setup", "conftest", "tests", "test", "docs", "examples", "scripts", "tools")
# Standard modules whose classes and functions are in the stubs.
_STUBBED = ("typing", "typing_extensions", "collections", "abc", "copy", "builtins", "dataclasses")


class PythonRules(Rules):
    stubs = "python.pyi.txt"
    ecosystem = "pypi"
    root_type = "object"
    inner_scopes = False
    call_method = construct_method = "__call__"

    def __init__(self, codebase: Codebase, family: str) -> None:
        super().__init__(codebase, family)
        self._roots_for = cache(self._find_roots)
        self._module_at = cache(self._find_at)

    def find_module(self, file: File, specifier: str) -> Value:
        dotted = specifier.lstrip(".")
        if dots := len(specifier) - len(dotted):
            folders = file.path.split("/")[:-1]
            if dots - 1 > len(folders):
                return None
            kept = folders[: len(folders) - dots + 1]
            return self._module_at("/".join(kept + (dotted.split(".") if dotted else [])))
        relative = dotted.replace(".", "/")
        top = relative.partition("/")[0]
        roots = self._roots_for(file.folder, top)
        for root in roots:
            if module := self._module_at(posixpath.join(root, relative)):
                return module
        if any(self._is_package(posixpath.join(root, top)) for root in roots):
            return None
        if top in _STUBBED:
            return Module(self, (self.library,))
        return External(dotted)

    def published_module(self, package: Package, specifier: str) -> Value:
        """The layout says what a distribution holds; its name need not be that of any module."""
        relative = specifier.replace(".", "/")
        top = relative.partition("/")[0]
        if top in sys.stdlib_module_names or top in _NEVER_INSTALLED:
            return None
        for root in sorted(self._holders(top, package.folder), key=len):
            above, _, name = root.rpartition("/")
            holds_sources = name not in _NEVER_INSTALLED and not self._is_package(root)
            if root == package.folder or (above == package.folder and holds_sources):
                module = self._module_at(posixpath.join(root, relative))
                if module and (module.files or self._holds_a_package(module.path)):
                    return module
        return None

    def _holds_a_package(self, folder: str) -> bool:
        return any(path.endswith("/__init__.py") for path in self.snapshot.under(folder))

    def _find_roots(self, folder: str, top: str) -> list[str]:
        """The folders from which a file in this one could import `top`, the nearest first."""
        around, elsewhere = [], []
        for root in self._holders(top, folder):
            if self._is_package(root):
                continue
            path = posixpath.join(root, top)
            concrete = any(path + ending in self.snapshot for ending in _ENDINGS)
            if top in sys.stdlib_module_names and not (concrete and root == folder):
                continue
            if not root or (folder + "/").startswith(root + "/"):
                around.append(root)
            elif self._is_source_root(root) or self._is_package(path):
                elsewhere.append(root)
        published = [root for root in elsewhere if self._is_source_root(root)]
        elsewhere = published or (elsewhere if len(elsewhere) == 1 else [])
        elsewhere.sort(key=lambda root: -shared_depth(folder + "/", root + "/"))
        return sorted(around, key=len, reverse=True) + elsewhere

    def _holders(self, name: str, near: str) -> list[str]:
        """The folders that hold a package or module of that name and could be a root for `near`."""
        above = accumulate(near.split("/"), lambda outer, inner: f"{outer}/{inner}")
        roots = dict.fromkeys(["", *above, *self._source_roots])
        files = [
            (root, posixpath.join(root, name + end)) for root in roots for end in _ENDINGS[1::2]
        ]
        modules = [root for root, path in files if path in self.snapshot]
        return list(dict.fromkeys([*self._folders.get(name, ()), *modules]))

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """For the name of each folder with modules somewhere below it, the folders it stands in."""
        sources = [path for path in self.snapshot.paths if path.endswith((".py", ".pyi"))]
        parents: dict[str, list[str]] = {}
        seen: set[str] = set()
        for folder in dict.fromkeys([path.rpartition("/")[0] for path in sources]):
            while folder and folder not in seen:
                seen.add(folder)
                folder, _, name = folder.rpartition("/")
                parents.setdefault(name, []).append(folder)
        return parents

    @cached_property
    def _source_roots(self) -> list[str]:
        named = self._folders.items()
        folders = [posixpath.join(parent, name) for name, parents in named for parent in parents]
        return [folder for folder in folders if self._is_source_root(folder)]

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self.snapshot

    def _is_source_root(self, folder: str) -> bool:
        return posixpath.basename(folder) in _SOURCE_FOLDERS or any(
            f"{folder}/{manifest}" in self.snapshot for manifest in _MANIFESTS
        )

    def _find_at(self, path: str) -> Module | None:
        for ending in _ENDINGS:
            if file := self.codebase.file((path + ending).lstrip("/")):
                return Module(self, (file,), path)
        parent, _, name = path.rpartition("/")
        return Module(self, (), path) if not path or parent in self._folders.get(name, ()) else None

    def module_keys(self, file: File) -> set[str]:
        return {posixpath.basename(file.path.rpartition(".")[0].removesuffix("/__init__"))}

    def submodule(self, module: Module, name: str) -> Value:
        if module.files == (self.library,):
            return module if name == "abc" else External(name)
        return self._module_at(posixpath.join(module.path, name))

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        imports = module.files[0].facts.imports if type(module) is Module and module.files else ()
        listed = {found.alias for found in imports if found.flags == EXPORTED | HIDDEN}
        return name in listed or (not name.startswith("_") and (not listed or "" in listed))

    def admits(self, node: Node, role: int) -> bool:
        return True

    def unbound(self, file: File, name: str, role: int) -> Value:
        """A star import that leads nowhere may have brought it."""
        lost = any(not flow.evaluate(file, star.term) for star in file.imports.get((TOP, "*"), ()))
        return None if lost and not names.library(file, name, role) else External(name)

    def type_parameters(self, node: Node) -> list[Variable]:
        return super().type_parameters(node) or _variables_in_bases(node) or []

    def read_through(self, field: Node, held: Value, receiver: Value) -> Value:
        """A descriptor in a class's body. The last of its overloads is the one for instances."""
        if type(held) is not Instance or type(receiver) is ClassOf or field.flags & ASSIGNED:
            return held
        forms = calls.signatures(members.member(held, "__get__", CALL))
        return generics.substitute(forms[-1].result(), forms[-1].bindings()) if forms else held

    def asked_by_shape(self, node: Node) -> list[str]:
        bases = [generics.type_name(base.found) for base in members.bases(node)]
        children = node.all_children() if "Protocol" in bases else ()
        return [child.name for child in children if child.kind == "method"]

    def item(self, whole: Instance, position: int) -> Value:
        return calls.implied(whole, "__getitem__")


@remembered_once
def _variables_in_bases(node: Node) -> list[Variable]:
    """`Generic[K, V]` gives the order; without it, their first mention does."""
    file = node.file
    bases = [file.term(base) for base in node.definition.bases]
    bases.sort(key=lambda base: file.names[base.target] not in ("Generic", "Protocol"))
    found = [flow.evaluate(file, argument) for base in bases for argument in base.arguments]
    return list(dict.fromkeys([value for value in found if type(value) is Variable]))


RULES = PythonRules
