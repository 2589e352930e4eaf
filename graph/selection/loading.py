"""Who may load a file: by an import, by a string, by convention, or in a way that is not known."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from ...indexer.manifests.kinds import ecosystem_of
from ..paths import is_test
from ..resolve.files import Codebase
from . import naming, roles
from .conventions import CONVENTIONS, family_of
from .implicit import Implicit
from .imports import Imports, public_names
from .projects import Projects, folders_above
from .registration import is_registered
from .running import Running
from .steps import Edge, Loaded, Selected
from .suite import Suite
from .texts import String, Texts

_SOURCE_ROOTS = ("src", "lib")


class Loading:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.texts = Texts(codebase)
        self._projects = Projects(codebase.snapshot, self.texts)
        self.imports = Imports(codebase, self.texts, self._projects)
        self.suite = Suite(codebase, self.imports)
        self.running = Running(codebase, self.texts, self.imports)
        self._implicit = Implicit(codebase.snapshot, self.texts, self._projects)

    def changed(self, path: str) -> Iterator[Edge]:
        """The ways that count only for a file of the change, and not for those that use it."""
        if roles.is_documentation(path):
            readers = [s for s in self._readers_by_name(path) if is_test(s.path)]
            yield from self._string_edges(readers, path)
            return
        if not family_of(path):
            yield from self._changed_data(path)
        if not is_test(path):
            for mark in self._implicit.processes(path):
                yield from self.running.edge_to(*mark[:2], f"{mark.path} starts a process")
            for mark in self._implicit.clients(self.imports):
                yield from self.running.edge_to(*mark[:2], f"{mark.path} talks to a server")

    def loaders(self, path: str) -> Iterator[Edge]:
        if self.suite.is_runnable(path):
            yield Edge(Selected(path))
        if roles.is_set_up(path):
            yield from self._set_up(path)
        yield from self._source_loaders(path) if family_of(path) else self._data_loaders(path)

    def exporters(self, path: str) -> Iterator[Edge]:
        """Those who get at a module's names without spelling them."""
        yield from self.running.whole_users(path)
        yield from self._module_namers(path, whole=True)
        if roles.is_set_up(path) and not is_test(path):
            yield Edge(Loaded(path))
        if not self.suite.is_runnable(path):
            yield from self._scanners(path)
            if not self._is_imported(path):
                yield from self._frameworks(path)

    # Sources

    def _source_loaders(self, path: str) -> Iterator[Edge]:
        conventions = CONVENTIONS[family_of(path)]
        edges = [
            edge
            for importer in self.imports.of(path)
            for edge in self.running.edge_to(importer.path, importer.line)
        ]
        together = self.imports.built_with(path)
        if is_test(path) and conventions.linked_by in ("folder", "project"):
            together = [] if self.suite.is_runnable(path) else together
        edges += [Edge(Loaded(other)) for other in together]
        edges += self._module_namers(path, whole=False)
        if self.suite.is_runnable(path) and is_test(path):
            yield from edges
            return
        edges += [*self._scanners(path), *self._frameworks(path), *self._other_languages(path)]
        yield from edges
        if path in self._implicit.applications(family_of(path)) and not roles.is_side_code(path):
            yield from self._application(path)
        if is_test(path) and not self.imports.of(path) and not self.running.is_program(path):
            yield from self._tests_around(path, f"nothing shows which tests load {path}")
        elif not edges and self._awaits_a_framework(path):
            yield from self._whole_project(path, f"nothing shows which framework loads {path}")

    def _is_imported(self, path: str) -> bool:
        """By the product, and from outside itself if it is a package."""
        folder, name = posixpath.split(path)
        is_package = name == CONVENTIONS[family_of(path)].package_file
        return any(
            not is_test(each.path) and not (is_package and each.path.startswith(folder + "/"))
            for each in self.imports.of(path)
        )

    def _awaits_a_framework(self, path: str) -> bool:
        file = self._codebase.file(path)
        if file is None or roles.is_side_code(path):
            return False
        return any(is_registered(node) for node in file.nodes() if not node.parent)

    def _module_namers(self, path: str, whole: bool) -> Iterator[Edge]:
        """With `whole`, a string that goes on to one of the module's names does not count."""
        self.imports.read(family_of(path))
        key, is_top_level = naming.module_words(path)[-1:], self._is_top_level(path)
        found: list[String] = list(self.imports.of_package(path))
        for word in key:
            strings = [s for s in self.texts.holding(word) if not self.imports.is_specifier(s)]
            strings += [s for s in self.imports.unresolved(word) if _may_be_ours(s)]
            for string in naming.can_name_a_module(strings, path):
                match = naming.names_module(string, path, is_top_level)
                if match and not (whole and match.after) and self._is_likely(string, match, path):
                    found.append(string)
        file = self._codebase.file(path)
        if file and CONVENTIONS[file.rules.family].linked_by == "name":
            found += [s for name in public_names(file) for s in self._name_holders(name)]
        yield from self._string_edges([s for s in found if s.path != path], path)
        yield from self._string_edges(self._package_namers(path), path)

    def _is_likely(self, string: String, match: naming.Match, path: str) -> bool:
        if self.suite.is_runnable(path) and not is_test(string.path):
            return False
        if roles.is_set_up(string.path) and re.search(r"(src|lib)/index\.\w+$", path):
            return False  # the target of an alias, which only an import loads
        if len(string.words) == 1 and naming.is_inside(string, match):
            return False
        # "layout.row" is hardly a module that defines no `row`.
        is_member = match.length == 1 and match.after and not self.imports.is_specifier(string)
        return not is_member or match.after[0] in self.texts.text(path).lower()

    def _is_top_level(self, path: str) -> bool:
        """Whether one word may import it, with its folder on the search path."""
        folder, name = posixpath.split(path)
        package_file = CONVENTIONS[family_of(path)].package_file
        if name.partition(".")[0] in ("__init__", "index"):
            folder = posixpath.dirname(folder)
        if roles.is_side_code(path):
            return False
        if package_file:
            return posixpath.join(folder, package_file) not in self._codebase.snapshot
        return folder == self._projects.of(path) or posixpath.basename(folder) in _SOURCE_ROOTS

    def _name_holders(self, name: str) -> Iterator[String]:
        """Most strings and data hold plain words, which name no code unless they are qualified."""
        for string in self.texts.holding(name):
            is_code = roles.is_template(string.path) or (
                family_of(string.path) and not self.texts.is_parsed(string.path)
            )
            is_distinct = len(string.words) > 1 and not name.islower()
            if name in string.words and (is_code or is_distinct):
                yield string

    def _package_namers(self, path: str) -> Iterator[String]:
        """Strings that name a folder of plug-ins, such as "shop.plugins" and f"plugins/{name}"."""
        if self.suite.is_runnable(path):
            return
        is_imported = self._is_imported(path)
        for string, match in self._folder_namers(path):
            if roles.is_set_up(string.path) or (is_imported and string.text.startswith("/")):
                continue  # what to measure, or a URL
            if match.length == 1 and naming.is_inside(string, match):
                continue
            is_foreign = match.length == 1 and family_of(string.path) != family_of(path)
            if match.after or not (is_imported or is_foreign):
                yield string

    def _folder_namers(self, path: str) -> Iterator[tuple[String, naming.Match]]:
        """Up to its project, which a string may name for many other reasons."""
        project = self._projects.of(path)
        related = self._projects.related(project)
        for folder in folders_above(path):
            words = naming.words_of(folder)
            is_outside_tests = is_test(posixpath.dirname(path) + "/") and not is_test(folder + "/")
            if len(folder) <= len(project) or is_outside_tests or not words:
                return
            for string in self.texts.holding(words[-1]):
                if not family_of(string.path) or self.imports.is_specifier(string):
                    continue
                match = naming.names_folder(string, folder)
                if match and (match.length > 1 or self._projects.of(string.path) in related):
                    yield string, match

    def _scanners(self, path: str) -> Iterator[Edge]:
        for mark in self._implicit.scanners(path, self._is_imported(path)):
            reason = f"{mark.path}:{mark.line} loads code by a name that it works out"
            yield from self.running.edge_to(mark.path, mark.line, reason)

    def _frameworks(self, path: str) -> Iterator[Edge]:
        for start in self._implicit.frameworks(path):
            yield Edge(Loaded(start), f"{start} starts a framework that loads code by itself")

    def _application(self, path: str) -> Iterator[Edge]:
        reason = f"{path} sets up an application that loads its code by itself"
        if not is_test(path):
            yield from self._whole_project(path, reason)
        elif not self.suite.is_runnable(path):
            yield from self._tests_around(path, reason)

    def _other_languages(self, path: str) -> Iterator[Edge]:
        family = family_of(path)
        has_no_tests = CONVENTIONS[family].is_native and not self.suite.under("", family)
        if has_no_tests or self._implicit.has_binding(path):
            reason = f"other languages may call {path}"
            others = [test for test in self.suite.paths if family_of(test) != family]
            yield from (Edge(Selected(test), reason) for test in others)

    # Other files

    def _changed_data(self, path: str) -> Iterator[Edge]:
        """A folder or a pattern names some of its readers, and does not show that they are all."""
        _, ending = posixpath.splitext(path)
        stem = posixpath.basename(path).partition(".")[0]
        strings = [s for s in self.texts.holding(ending) if naming.fits_pattern(s, path)]
        strings += [s for s in self.texts.holding(stem) if s.words[-1:] == (stem,)]
        strings += [string for string, _ in self._folder_namers(path)]
        yield from self._string_edges([s for s in strings if family_of(s.path)], path)
        is_named = any(family_of(s.path) for s in self._readers_by_name(path))
        is_config = roles.is_set_up(path) and not is_test(path)
        if posixpath.basename(path).startswith(".") or not (is_named or is_config):
            yield from self._unknown_readers(path)

    def _data_loaders(self, path: str) -> Iterator[Edge]:
        readers = list(self._readers_by_name(path))
        yield from self._string_edges(readers, path)
        is_resource = roles.is_template(path) or "/resources/" in path
        if is_resource or is_test(path):
            yield from (frameworks := list(self._frameworks(path)))
            if not frameworks and not any(family_of(s.path) for s in readers):
                yield from self._unknown_readers(path)

    def _readers_by_name(self, path: str) -> Iterator[String]:
        name = posixpath.basename(path)
        strings = self.texts.holding(name.rpartition(".")[0] or name)
        return (s for s in strings if s.path != path and naming.names_file(s, path))

    def _unknown_readers(self, path: str) -> Iterator[Edge]:
        reason = f"nothing shows who reads {path}"
        return (
            self._tests_around(path, reason) if is_test(path) else self._whole_project(path, reason)
        )

    def _set_up(self, path: str) -> Iterator[Edge]:
        ecosystem = ecosystem_of(path)
        families = [name for name, each in CONVENTIONS.items() if ecosystem in each.ecosystems]
        family = families[0] if families else roles.set_up_family(path)
        reason, folder = f"{path} sets up the tests", posixpath.dirname(path)
        tests = self.suite.under(folder, family)
        yield from (Edge(Selected(test), reason) for test in tests)
        if not is_test(path) and not (tests and family_of(path) and not ecosystem):
            yield from self._whole_project(path, reason, family)

    # Where nothing bounds it

    def _whole_project(self, path: str, reason: str, family: str = "") -> Iterator[Edge]:
        """Its code may all be affected, and so may the code and tests of others that load it."""
        family, project = family or family_of(path), self._projects.of(path)
        for other in self._codebase.snapshot.under(project):
            if family_of(other) and family in ("", family_of(other)):
                yield Edge(Loaded(other), reason)

    def _tests_around(self, path: str, reason: str) -> Iterator[Edge]:
        _, tests = self.suite.around(path, family_of(path))
        return (Edge(Selected(test), reason) for test in tests)

    def _string_edges(self, strings: Iterable[String], path: str) -> Iterator[Edge]:
        for string in strings:
            yield from self.running.edge_to(string.path, string.line, f"{string.path} names {path}")


def _may_be_ours(specifier: String) -> bool:
    return (
        family_of(specifier.path) != "python" or specifier.words[0] not in sys.stdlib_module_names
    )
