"""Who may load a file: by an import, by a string, by convention, or in a way that is not known."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache

from ...indexer.manifests.kinds import ecosystem_of
from ..languages import all_conventions, conventions_of
from ..paths import is_test
from ..resolve.files import Codebase
from . import roles
from .conventions import family_of
from .definition_edges import DefinitionEdges
from .dynamic_loading import DynamicLoaders, FileContext
from .imports import Imports
from .projects import ProjectFolders
from .registration import is_registered
from .steps import Discovered, Edge, Exported, Loaded, LoadedByName, Selected
from .string_references import StringReferences
from .suite import Suite
from .texts import StringLiteral, Texts


class FileEdges:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.texts = Texts(codebase)
        self._projects = ProjectFolders(codebase.snapshot, self.texts)
        self.imports = Imports(codebase, self.texts, self._projects)
        self.suite = Suite(codebase, self.texts, self.imports)
        self._loaders = DynamicLoaders(codebase.snapshot, self.texts, self._projects, self.imports)
        self.running = DefinitionEdges(codebase, self.texts, self.imports, self._loaders)
        self._strings = StringReferences(codebase, self.texts, self._projects, self.imports)
        self.discoverers = cache(self._find_discoverers)
        self._scanners = cache(self._find_scanners)
        self._frameworks_at = cache(self._find_frameworks)

    def changed(self, path: str) -> Iterator[Edge]:
        """The ways that count only for a file of the change, and not for those that use it."""
        if roles.is_documentation(path):
            yield from self._string_edges(self._strings.of_document(path), path)
            return
        if not family_of(path):
            yield from self._changed_data(path)
        if self.suite.is_only_tests(path) or (is_test(path) and not family_of(path)):
            return
        for test in self.suite.without_graph:
            yield Edge(Selected(test), f"{test} has no graph")
        for start, line, _ in self._loaders.processes(path):
            yield self.running.edge_to(start, line, f"{start} starts a process")
        for client, line, _ in () if is_test(path) else self._loaders.clients:
            yield self.running.edge_to(client, line, f"{client} talks to a server")

    def left_out(self, path: str) -> Iterator[Edge]:
        """For an untracked file or folder that the change lacks, but that a test run will see."""
        if path.endswith("/"):
            path += "*"
        if "/" in path or family_of(path):
            yield from self.changed(path)
            if not roles.is_documentation(path):
                yield Edge(Loaded(path))
        elif not roles.is_documentation(path):  # Notes and logs gather at the top.
            yield from self._string_edges(self._strings.of_file(path), path)
            yield from self._string_edges(self._strings.of_group(path), path)

    def loaders(self, path: str) -> Iterator[Edge]:
        if self.suite.is_runnable(path):
            yield Edge(Selected(path))
        if roles.is_set_up(path):
            yield from self._set_up(path)
        yield from self._source_loaders(path) if family_of(path) else self._data_loaders(path)

    def exporters(self, step: Exported) -> Iterator[Edge]:
        """Those who get at a module's names without spelling them."""
        path, applications = step.path, self.running.applications
        is_settings = path in self._loaders.applications(family_of(path))
        if is_settings or (roles.is_set_up(path) and not is_test(path)):
            yield Edge(Loaded(path))
        if not step.is_offered and applications.is_route_table(path):
            return
        yield from self.running.whole_users(path)
        if not step.is_offered:
            return
        named = self._strings.of_module(path, whole=True)
        yield from self._string_edges((s for s in named if not roles.is_template(s.path)), path)
        if self.suite.is_only_tests(path):
            return
        if applications.is_found_by_name(path):
            yield from applications.command_users(path)
            return
        is_imported, in_application = self._is_imported(path), bool(applications.of(path))
        is_known = is_imported or any(self._strings.of_module(path, whole=False))
        # An application lists its folders in order to load them, and uses only what it knows.
        yield from self._discovered(path, is_imported or in_application, not is_known)
        if not is_imported and not in_application:
            yield from self._frameworks(path)

    # Sources

    def _source_loaders(self, path: str) -> Iterator[Edge]:
        yield from (self.running.edge_to(*importer) for importer in self.imports.of(path))
        yield from (Edge(Loaded(other)) for other in self._built_with(path))
        yield Edge(LoadedByName(path))

    def other_loaders(self, path: str) -> Iterator[Edge]:
        """Those that load a source without an import. To find them reads every string."""
        edges = list(self._named(path))
        if self.suite.is_only_tests(path):
            yield from edges
            return
        edges += self._discovered(path, self._is_imported(path))
        edges += [*self._frameworks(path), *self._other_languages(path)]
        yield from edges
        is_loaded = edges or self.imports.of(path) or self._built_with(path)
        if path in self._loaders.applications(family_of(path)):
            yield from self._application(path)
        if roles.is_mock(path):
            yield from self._whole_project(
                path, f"the test runner loads {path} in a module's place"
            )
        elif self._is_lone_helper(path):
            yield from self._tests_around(path, f"nothing shows which tests load {path}")
        elif not is_loaded and self._awaits_a_framework(path):
            yield from self._whole_project(path, f"nothing shows which framework loads {path}")

    def _built_with(self, path: str) -> list[str]:
        """A test is built with the product, and the product is not built with it."""
        together = self.imports.built_with(path)
        if not self.suite.is_only_tests(path):
            return together
        together = list(filter(self.suite.is_only_tests, together))
        conventions = conventions_of(family_of(path))
        if conventions.linked_by != "project":
            return together
        qualifier = posixpath.splitext(posixpath.basename(path))[0] + conventions.module_separator
        return [other for other in together if qualifier in self.texts.text(other)]

    def _is_lone_helper(self, path: str) -> bool:
        if not is_test(path) or self.suite.is_runnable(path):
            return False
        return not self.imports.of(path) and not self.running.is_program(path)

    def _is_imported(self, path: str) -> bool:
        """By the product, and from outside itself if it is a package."""
        folder, name = posixpath.split(path)
        is_package = name == conventions_of(family_of(path)).package_file
        return any(
            not is_test(each.path) and not (is_package and each.path.startswith(folder + "/"))
            for each in self.imports.of(path)
        )

    def _awaits_a_framework(self, path: str) -> bool:
        file = self._codebase.file(path)
        if file is None or roles.side_folder(path):
            return False
        return any(is_registered(node) for node in file.nodes() if not node.parent)

    def _named(self, path: str) -> Iterator[Edge]:
        strings = self._strings.of_module(path, whole=False)
        if self.suite.is_runnable(path):
            return self._string_edges((each for each in strings if is_test(each.path)), path)
        return self._string_edges(strings, path)

    def _discovered(self, path: str, is_imported: bool, by_dotted_path: bool = True) -> list[Edge]:
        """A definition's dotted path stands in a string, unless it comes from outside the code."""
        family = family_of(path)
        steps = [Discovered(folder, family, is_imported) for folder in self._strings.folders(path)]
        named = [Edge(step) for step in steps if self.discoverers(step)]
        return named + self._scanners(self._loaders.context(path), is_imported, by_dotted_path)

    def _find_discoverers(self, step: Discovered) -> list[Edge]:
        strings = self._strings.of_package(step.folder, step.family, step.is_imported)
        strings = [s for s in strings if not self.running.applications.is_route_table(s.path)]
        return list(self._string_edges(strings, step.folder))

    def _find_scanners(
        self, context: FileContext, is_imported: bool, by_dotted_path: bool
    ) -> list[Edge]:
        kept = [
            mark
            for mark in self._loaders.scanners(context, is_imported)
            if by_dotted_path or not self._loaders.takes_a_dotted_path(mark)
        ]
        reason = "loads code by a name that it works out"
        return [self.running.edge_to(at, line, f"{at}:{line} {reason}") for at, line, _ in kept]

    def _frameworks(self, path: str) -> list[Edge]:
        return self._frameworks_at(self._loaders.context(path))

    def _find_frameworks(self, context: FileContext) -> list[Edge]:
        return [
            Edge(Loaded(start), f"{start} starts a framework that loads code by itself")
            for start in self._loaders.frameworks(context)
        ]

    def _application(self, path: str) -> Iterator[Edge]:
        reason = f"{path} sets up an application that loads its code by itself"
        if not is_test(path):
            yield from self._whole_project(path, reason)
        elif not self.suite.is_runnable(path):
            yield from self._tests_around(path, reason)

    def _other_languages(self, path: str) -> Iterator[Edge]:
        family = family_of(path)
        has_no_tests = conventions_of(family).is_native and not self.suite.under("", family)
        if has_no_tests or self._loaders.has_binding(path):
            reason = f"other languages may call {path}"
            others = [test for test in self.suite.paths if family_of(test) != family]
            yield from (Edge(Selected(test), reason) for test in others)

    # Other files

    def _changed_data(self, path: str) -> Iterator[Edge]:
        """A folder or a pattern names some of its readers, and does not show that they are all."""
        yield from self._string_edges(self._strings.of_group(path), path)
        if not roles.is_set_up(path):
            yield from self._frameworks(path)
        is_reader = family_of if is_test(path) else roles.is_product
        is_named = any(is_reader(each.path) for each in self._strings.of_file(path))
        is_config = roles.is_set_up(path) and not is_test(path)
        if posixpath.basename(path).startswith(".") or not (is_named or is_config):
            yield from self._unknown_readers(path)

    def _data_loaders(self, path: str) -> Iterator[Edge]:
        readers = self._strings.of_file(path)
        yield from self._string_edges(readers, path)
        if roles.is_template(path) and (renderers := self._strings.of_template(path)):
            yield from self._string_edges(renderers, path)
            if self._frameworks(path) and not is_test(path) and not roles.is_error_page(path):
                return
        is_resource = roles.is_template(path) or "/resources/" in path
        if is_resource or is_test(path):
            frameworks = self._frameworks(path)
            yield from frameworks
            if not frameworks and not any(family_of(s.path) for s in readers):
                yield from self._unknown_readers(path)

    def _unknown_readers(self, path: str) -> Iterator[Edge]:
        reason = f"nothing shows who reads {path}"
        return (
            self._tests_around(path, reason) if is_test(path) else self._whole_project(path, reason)
        )

    def _set_up(self, path: str) -> Iterator[Edge]:
        ecosystem = ecosystem_of(path)
        families = [
            name for name, each in all_conventions().items() if ecosystem in each.ecosystems
        ]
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
        folder = max(project, roles.side_folder(path), key=len)
        for other in self._codebase.snapshot.under(folder):
            if family_of(other) and family in ("", family_of(other)):
                yield Edge(Loaded(other), reason)

    def _tests_around(self, path: str, reason: str) -> Iterator[Edge]:
        _, tests = self.suite.around(path, family_of(path))
        return (Edge(Selected(test), reason) for test in tests)

    def _string_edges(self, strings: Iterable[StringLiteral], path: str) -> Iterator[Edge]:
        for string in strings:
            yield self.running.edge_from(string, f"{string.path} names {path}")
