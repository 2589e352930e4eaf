"""The import graph, backwards: for each file, the files that are seen to load it."""

import posixpath
import re
from functools import cache
from typing import NamedTuple

from ...indexer.facts import (
    EXTENDS,
    IMPORT,
    LOCAL,
    MEMBER,
    MODULE,
    PRIVATE,
    TEST,
    TOP,
    TYPE_KINDS,
    unpack_terms,
)
from ..languages import conventions_of, only_declares
from ..paths import is_test
from ..resolve import flow
from ..resolve.files import Codebase, File, Node
from ..resolve.values import Module, options
from . import roles
from .conventions import family_of
from .projects import ProjectFolders
from .texts import StringLiteral, Texts, string_at


class Importer(NamedTuple):
    path: str
    line: int = 0  # 0 where the whole file depends on it


class Imports:
    def __init__(self, codebase: Codebase, texts: Texts, projects: ProjectFolders) -> None:
        self._codebase, self._texts, self._projects = codebase, texts, projects
        self._of_file: dict[str, list[Importer]] = {}
        self._of_folder: dict[str, list[Importer]] = {}
        self._unresolved: dict[str, list[StringLiteral]] = {}  # by each word, in lower case
        self._unresolved_packages: dict[str, list[StringLiteral]] = {}  # by the project's folder
        self._read: set[str] = set()
        self._specifiers: dict[str, set[str]] = {}  # of each file, as they are written
        self._load_product: set[str] = set()
        self._by_stem = cache(self._list_by_stem)
        self.of = cache(self._of)

    def _of(self, path: str) -> list[Importer]:
        """Those that import it, or that use it in a language that needs no import for that."""
        self.read(family := family_of(path))
        found = list(self._of_file.get(path, ()))
        if not re.search(conventions_of(family).test_name, path):
            found += self._of_folder.get(posixpath.dirname(path), ())
        found = [each for each in found if family_of(each.path) == family]
        if conventions_of(family).linked_by == "name" and (file := self._codebase.file(path)):
            found += map(Importer, self._mentioning(file))
        return [each for each in found if each.path != path]

    def unresolved(self, word: str) -> list[StringLiteral]:
        """The imports with that word which lead to no file, as through an unknown alias."""
        return self._unresolved.get(word, [])

    def of_package(self, path: str) -> list[StringLiteral]:
        """The imports of its project that lead to no file, as to one that a build makes."""
        found = self._unresolved_packages.get(self._projects.of(path), ())
        return [each for each in found if family_of(each.path) == family_of(path)]

    def is_specifier(self, string: StringLiteral) -> bool:
        """Whether it stands in an import, which says more exactly what it means."""
        if family := family_of(string.path):
            self.read(family)
        return string.text in self._specifiers.get(string.path, ())

    def loads_product(self, path: str) -> bool:
        self.read(family_of(path))
        return path in self._load_product

    def read(self, family: str) -> None:
        if family in self._read:
            return
        self._read.add(family)
        paths = [path for path in self._codebase.snapshot.sources() if family_of(path) == family]
        self._codebase.snapshot.prepare(paths)
        if conventions_of(family).linked_by != "project":
            for file in self._codebase.files(paths):
                self._add(file)

    def _add(self, file: File) -> None:
        written = self._specifiers[file.path] = set[str]()
        for index in _import_sites(file):
            term, value = file.term(index), flow.referent(file, index)
            modules = [option for option in options(value) if type(option) is Module]
            for module in modules:
                self._add_module(module, Importer(file.path, term.line))
            if term.op == MODULE:
                written.add(file.names[index])
                if not modules:
                    self._add_unresolved(string_at(file.path, term.line, file.names[index]))

    def _add_module(self, module: Module, importer: Importer) -> None:
        if module.rules.codebase is not self._codebase:
            return
        for file in module.files:
            self._of_file.setdefault(file.path, []).append(importer)
            if not file.is_test and not file.in_library:
                self._load_product.add(importer.path)
        if not module.files and conventions_of(module.rules.family).linked_by == "folder":
            self._of_folder.setdefault(module.path, []).append(importer)

    def _add_unresolved(self, specifier: StringLiteral) -> None:
        for word in set(specifier.words):
            self._unresolved.setdefault(word.lower(), []).append(specifier)
        parts = specifier.text.split("/")
        package = "/".join(parts[: 2 if specifier.text.startswith("@") else 1])
        if (folder := self._projects.published.get(package)) is not None:
            self._unresolved_packages.setdefault(folder, []).append(specifier)

    def _mentioning(self, file: File) -> list[str]:
        """With the files that define one of its names too: a header, or another part of a type."""
        snapshot, owns = self._codebase.snapshot, file.rules.owns
        found: dict[str, None] = {}
        for name in public_names(file):
            found |= dict.fromkeys(snapshot.mentioning(name, owns) + snapshot.defining(name, owns))
        if re.search(conventions_of(file.rules.family).test_name, file.path):
            found = dict.fromkeys(filter(is_test, found))
        found = {path: None for path in found if roles.may_use(path, file.path)}
        package = file.facts.package
        if package and conventions_of(file.rules.family).names_need_package:
            return [path for path in found if package in self._texts.text(path)]
        return list(found)

    def built_with(self, path: str) -> list[str]:
        """The files that cannot be loaded without it, whatever they import."""
        conventions, snapshot = conventions_of(family_of(path)), self._codebase.snapshot
        folder, name = posixpath.split(path)
        if conventions.linked_by == "project":
            project = self._projects.of(path)
            projects = [project, *self._projects.users(project)]
            found = [each for project in projects for each in self._projects.sources[project]]
        elif conventions.linked_by == "folder":
            found = [each for each in snapshot.under(folder) if posixpath.dirname(each) == folder]
        elif name == conventions.package_file:
            found = snapshot.under(folder)
        else:
            found = self.stand_ins(path)
        return [each for each in found if family_of(each) == family_of(path)]

    def stand_ins(self, path: str) -> list[str]:
        """Imports of it may resolve to these: its declarations, or `a.ts` for `a.ios.ts`."""
        folder, name = posixpath.split(path)
        stem, variant, *_ = [*name.split("."), ""]
        beside = self._by_stem(folder).get(stem, ())
        is_variant = variant in conventions_of(family_of(path)).platform_suffixes
        return [each for each in beside if each != path and (is_variant or only_declares(each))]

    def is_package(self, folder: str) -> bool:
        """Whether it holds sources itself."""
        return any(family_of(path) for paths in self._by_stem(folder).values() for path in paths)

    def _list_by_stem(self, folder: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._codebase.snapshot.under(folder):
            above, name = posixpath.split(path)
            if above == folder:
                found.setdefault(name.partition(".")[0], []).append(path)
        return found


def _import_sites(file: File) -> list[int]:
    """Each module that is named, and each name that is taken from one and may be a submodule."""
    has_submodules = bool(conventions_of(file.rules.family).package_file)
    return [
        index
        for index, term in enumerate(file.facts.term_table.all_rows(unpack_terms))
        if term.op == MODULE or (has_submodules and term.role == IMPORT and term.op == MEMBER)
        if term.line and file.names[index]
    ]


def public_names(file: File) -> list[str]:
    """The names by which other files get at its code."""
    names = [node.name for node in file.nodes() if _is_way_in(node)]
    return [name for name in dict.fromkeys(names) if name and name != "main"]


def _is_way_in(node: Node) -> bool:
    """What stands at the top or in a namespace, and what is added to a type from elsewhere."""
    parent = node.parent
    if node.flags & TEST:
        return False
    if node.flags & EXTENDS or (parent and parent.kind == "extension"):
        return True
    if _is_namespace(node) or (node.flags & (PRIVATE | LOCAL) and node.kind not in TYPE_KINDS):
        return False
    return node.definition.parent == TOP or (parent is not None and _is_namespace(parent))


def _is_namespace(node: Node) -> bool:
    """Where types can be reopened, one may be opened only to hold others."""
    if node.kind == "namespace":
        return True
    children = node.all_children() if node.kind in TYPE_KINDS | {"module"} else []
    reopens = conventions_of(node.file.rules.family).reopens_types
    return reopens and bool(children) and all(c.kind in TYPE_KINDS | {"module"} for c in children)
