"""Dart's libraries: a file with its parts, found by a relative path or through a pubspec.yaml."""

import posixpath
from functools import cache, cached_property
from pathlib import Path

from ....indexer.facts import EXPORTED, MEMBER, TOP
from ....indexer.languages.dart.aliases import ALTERNATIVE, PART, PART_OF
from ....indexer.manifests.packages import Package
from ....indexer.manifests.pub import read_package_info
from ...paths import shared_depth
from ...resolve import flow
from ...resolve.files import File, Node
from ...resolve.rules import ModuleRules, Rules
from ...resolve.values import External, Module, Value

_PACKAGE = "package:"


class DartModuleRules(ModuleRules):
    hides_private = True

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.library_of = cache(self._library_of)
        self.with_parts = cache(self._with_parts)
        self.visible_from = cache(self._visible_from)
        self._replaced_by = cache(self._find_replaced)

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of the packages of each name."""
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path == "pubspec.yaml" or path.endswith("/pubspec.yaml"):
                data = self.snapshot.read_manifest(path)
                name = read_package_info(path, data, self.snapshot.read).name
                found.setdefault(name, []).append(posixpath.dirname(path))
        return found

    def path_of(self, file: File, uri: str) -> str | None:
        """Where the file of a URI is or should be; None if it is outside the repository."""
        if not uri.startswith(_PACKAGE):
            return None if ":" in uri else posixpath.normpath(posixpath.join(file.folder, uri))
        name, _, inside = uri.removeprefix(_PACKAGE).partition("/")
        if not (folders := self._packages.get(name)):
            return None
        folder = max(folders, key=lambda each: shared_depth(file.path, each + "/"))
        return posixpath.normpath(posixpath.join(folder, "lib", inside))

    def _file_at(self, file: File, term: int) -> File | None:
        path = self.path_of(file, file.names[term]) if term else None
        return self.codebase.file(path) if path else None

    def _module(self, path: str) -> Value:
        found = self.codebase.file(path)
        return Module(self.rules, (found,)) if found and found.rules is self.rules else None

    def find(self, file: File, specifier: str) -> Value:
        path = self.path_of(file, specifier)
        return External(specifier) if path is None else self._module(path)

    def find_published(self, package: Package, specifier: str) -> Value:
        inside = specifier.removeprefix(f"{_PACKAGE}{package.name}/")
        path = posixpath.join(package.folder, "lib", inside)
        return self._module(path) if inside != specifier else None

    def files_with(self, module: Module, name: str) -> list[File]:
        return [file for library in module.files for file in self.with_parts(library)]

    def _with_parts(self, library: File) -> list[File]:
        parts = [self._file_at(library, each.term) for each in library.imports.get((TOP, PART), ())]
        return [library, *filter(None, parts)]

    def _library_of(self, file: File) -> File:
        """The file itself, unless it is a part."""
        for directive in file.imports.get((TOP, PART_OF), ()):
            if directive.term:
                return self._file_at(file, directive.term) or file
            naming = self.codebase.mentioning("/" + Path(file.path).stem, self.rules.owns)
            return next((other for other in naming if file in self.with_parts(other)[1:]), file)
        return file

    def declarations_of(self, node: Node) -> list[Node]:
        """Its namesakes in the libraries that a conditional import replaces with its own."""
        defaults = self._replaced_by(self.library_of(node.file))
        namesakes = [each for file in defaults for each in file.defined(node.name)]
        return [each for each in namesakes if each.qualified == node.qualified]

    def _find_replaced(self, library: File) -> list[File]:
        defaults = [
            self._file_at(file, file.term(each.term).target)
            for file in self.codebase.mentioning("/" + Path(library.path).stem, self.rules.owns)
            for each in file.imports.get((TOP, ALTERNATIVE), ())
            if self._file_at(file, each.term) is library
        ]
        others = dict.fromkeys([each for each in defaults if each and each is not library])
        return [file for other in others for file in self.with_parts(other)]

    def _visible_from(self, library: File) -> set[File]:
        """Its own files, those that it imports, and all that these export."""
        found = [library]
        for file in found:  # It grows with the exports.
            for imported in file.facts.imports:
                if file is library or imported.flags & EXPORTED:
                    found += [each for each in _files_of(file, imported.term) if each not in found]
        return {part for file in found for part in modules_of(file).with_parts(file)}


def _files_of(file: File, index: int) -> tuple[File, ...]:
    """Of an import's module, which may be in a linked repository."""
    term = file.term(index)
    module = flow.evaluate(file, term.target if term.op == MEMBER else index)
    return module.files if type(module) is Module else ()


def modules_of(file: File) -> DartModuleRules:
    assert isinstance(file.rules.modules, DartModuleRules)
    return file.rules.modules
