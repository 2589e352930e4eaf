"""Where Rust's files stand: in which package, below which module, and beside which crates."""

import posixpath
import re
from typing import NamedTuple

from ....indexer.base.text import decode
from ....indexer.facts import IMPORT, PRIVATE, READ, TOP
from ....indexer.manifests.cargo import Dependency, Manifest, crate_name, parse_manifest
from ....indexer.manifests.packages import Package
from ...paths import joined
from ...resolve import names
from ...resolve.files import File
from ...resolve.rules import ModuleRules, Rules
from ...resolve.values import External, Module, Value

_USUAL_ROOT = re.compile(
    r"(build|src/(lib|main)|(src/bin|tests|examples|benches)/[^/]+(/main)?)\.rs"
)
_STANDARD = ("std", "core", "alloc")
INSIDE = "inside"  # the path of a module as seen from within or below it, where nothing is private


class CargoPackage(NamedTuple):
    folder: str
    manifest: Manifest

    def path(self, relative: str) -> str:
        return joined(self.folder, relative)

    def holds(self, path: str) -> bool:
        return path.endswith(".rs") and (not self.folder or path.startswith(self.folder + "/"))


class RustModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._packages: dict[str, CargoPackage] = {}
        self._parents: dict[File, Module | None] = {}
        self._crates: dict[tuple[str, str], Value] = {}

    def package(self, folder: str) -> CargoPackage:
        """The nearest manifest at or above a folder; an empty one at the top if there is none."""
        if folder not in self._packages:
            path = posixpath.join(folder, "Cargo.toml")
            self._packages[folder] = (
                self.package(posixpath.dirname(folder))
                if folder and path not in self.snapshot
                else CargoPackage(folder, parse_manifest(self.snapshot.read_manifest(path)))
            )
        return self._packages[folder]

    def library_root(self, package: CargoPackage) -> Module | None:
        file = self.codebase.file(package.path(package.manifest.library_path))
        return Module(self.rules, (file,)) if file else None

    def find_published(self, package: Package, specifier: str) -> Value:
        """The root module of a crate of this repository, if the specifier is its package's name."""
        if crate_name(package.name) != crate_name(specifier).lower():
            return None
        return self.library_root(self.package(package.folder))

    def crate(self, file: File, name: str) -> Value:
        """The root module of the crate that this file knows by that name, if it knows one."""
        package = self.package(file.folder)
        if (key := (package.folder, name)) not in self._crates:
            self._crates[key] = self._crate(package, name)
        return self._crates[key]

    def _crate(self, package: CargoPackage, name: str) -> Value:
        if name in _STANDARD:
            return External(name)
        if name == package.manifest.library and name not in package.manifest.dependencies:
            return self.library_root(package)
        for key in package.manifest.dependencies:
            dependency, found = self.dependency(package, key)
            if found and name == (key if dependency.renamed else found.manifest.library):
                return self.library_root(found) or External(name)
            if not found and name == key:
                return self.rules.linked_module(dependency.package) or External(name)
        # A library may go by another name than its package.
        for published, rules in self.rules.providers():
            if isinstance(linked := rules.modules, RustModuleRules):
                found = linked.package(published.folder)
                is_used = crate_name(published.name) in package.manifest.dependencies
                if is_used and name == found.manifest.library:
                    return linked.library_root(found)
        return None

    def dependency(self, package: CargoPackage, key: str) -> tuple[Dependency, CargoPackage | None]:
        """A dependency as the workspace completes it, and its package if that is in this tree."""
        dependency, workspace = package.manifest.dependencies[key], package
        while workspace.folder and not workspace.manifest.is_workspace:
            workspace = self.package(posixpath.dirname(workspace.folder))
        if dependency.inherited:
            package, dependency = workspace, workspace.manifest.shared.get(key, dependency)
        folder = package.path(dependency.path) if dependency.path else None
        patch = workspace.manifest.patches.get(crate_name(dependency.package))
        if folder is None and patch and patch.path:
            folder = workspace.path(patch.path)
        is_here = folder is not None and posixpath.join(folder, "Cargo.toml") in self.snapshot
        return dependency, self.package(folder or "") if is_here else None

    def reaches(self, file: File, other: File) -> bool:
        """Whether the other file is in this one's package, or in one that it depends on."""
        wanted, packages = self.package(other.folder), [self.package(file.folder)]
        for package in packages:  # grows with the dependencies
            if package is wanted:
                return True
            for key in package.manifest.dependencies:
                _, found = self.dependency(package, key)
                if found and found not in packages:
                    packages.append(found)
        return False

    def is_root(self, path: str) -> bool:
        package = self.package(posixpath.dirname(path))
        manifest = package.manifest
        if not manifest.package:
            return posixpath.basename(path) in ("lib.rs", "main.rs")
        stated = [package.path(root) for root in (manifest.library_path, *manifest.roots)]
        return path in stated or bool(
            _USUAL_ROOT.fullmatch(path[len(package.folder) :].lstrip("/"))
        )

    def find(self, file: File, specifier: str) -> Value:
        if specifier == "self":
            return Module(self.rules, (file,), INSIDE)
        if specifier == "super":
            return self.parent(file)
        if specifier == "crate":
            return self.root(file)
        if specifier.startswith("::"):
            name = specifier.removeprefix("::")
            return self.crate(file, name) or self.rules.names.unbound(file, name, READ)
        found = self.codebase.file(self._declared_path(file, specifier))
        return Module(self.rules, (found,)) if found else None

    def submodule(self, module: Module, name: str) -> Value:
        file = module.files[0]
        if name != "super":
            return generated_item(file, name, IMPORT)
        if module.scope == TOP:
            return self.parent(file)
        return Module(self.rules, (file,), INSIDE, file.definition(module.scope).parent)

    def exports_to_wildcard(self, module: Value, name: str) -> bool:
        if type(module) is not Module or module.path == INSIDE or module.scope != TOP:
            return True
        file = module.files[0]
        nodes = file.children(TOP, name)
        return not nodes or (TOP, name) in file.imports or any(not n.flags & PRIVATE for n in nodes)

    def _declared_path(self, file: File, specifier: str) -> str:
        """The file of a `mod name;`. One that `#[path]` loads keeps its own modules beside it."""
        folders = [file.path.removesuffix(".rs"), file.folder]
        if file.path.endswith("/mod.rs") or self.is_root(file.path):
            folders.reverse()
        if specifier.startswith("=") and not specifier.startswith("=./"):
            return joined(file.folder, specifier[1:])
        endings = ("",) if specifier.startswith("=") else (".rs", "/mod.rs")
        paths = [joined(f, specifier.lstrip("=") + ending) for f in folders for ending in endings]
        return next((path for path in paths if path in self.snapshot), "")

    def root(self, file: File) -> Module:
        seen = {file}
        while (parent := self.parent(file)) and parent.files[0] not in seen:
            seen.add(file := parent.files[0])
        return Module(self.rules, (file,), INSIDE)

    def parent(self, file: File) -> Module | None:
        if file not in self._parents:
            self._parents[file] = None if file.in_library else self._parent(file)
        return self._parents[file]

    def is_built(self, file: File) -> bool:
        """Not one that its parent never names."""
        parent = self.parent(file)
        stem = posixpath.basename(file.path.removesuffix(".rs").removesuffix("/mod"))
        text = self.snapshot.read(parent.files[0].path) if parent else None
        return text is None or re.search(rf"\b{re.escape(stem)}(;|\.rs)", decode(text)) is not None

    def _parent(self, file: File) -> Module | None:
        package = self.package(file.folder)
        if self.is_root(file.path) and (
            file.folder == package.path("src") or not self._is_shared(file)
        ):
            return None
        folder, _, name = file.path.removesuffix(".rs").removesuffix("/mod").rpartition("/")
        usual = [folder + ".rs", *[joined(folder, f"{n}.rs") for n in ("mod", "lib", "main")]]
        near = self.codebase.files([path for path in usual if path != file.path])
        if found := self._declaring(file, near):
            return found
        stem = posixpath.basename(file.path).removesuffix(".rs")
        for key in dict.fromkeys((name, stem)):
            if found := self._declaring(file, self.codebase.mentioning("/" + key, package.holds)):
                return found
        # A macro may declare it.
        return (
            Module(self.rules, (near[0],), INSIDE) if near and not self.is_root(file.path) else None
        )

    def _is_shared(self, file: File) -> bool:
        """With `autotests = false`, files that look like roots are the modules of a stated one."""
        package = self.package(file.folder)
        stated = [package.path(root) for root in package.manifest.roots]
        return file.path not in stated and file.folder in map(posixpath.dirname, stated)

    def _declaring(self, file: File, candidates: list[File]) -> Module | None:
        for other in candidates:
            for definition in other.definitions:
                if definition.kind == "module" and definition.value and other is not file:
                    for term in other.term(definition.value).arguments or (definition.value,):
                        if self._declared_path(other, other.names[term]) == file.path:
                            return Module(self.rules, (other,), INSIDE, definition.parent)
        return None


def generated_item(file: File, name: str, role: int) -> Value:
    """An item that a macro of this file writes out under a fixed name."""
    nodes = [node for node in file.defined(name) if node.parent and node.parent.kind == "macro"]
    return names.admitted([node for node in nodes if node.kind != "extension"], role)
