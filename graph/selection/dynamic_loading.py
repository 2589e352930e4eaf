"""Code that may load or run a file without naming it: scanners, frameworks and other processes."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ..languages import conventions_of
from ..paths import is_test
from ..store.snapshot import Snapshot
from . import roles
from .conventions import BROWSERS, LOCAL_SERVERS, family_of
from .imports import Imports
from .projects import ProjectFolders
from .texts import Mark, Texts

# A string that is whole, or that starts with a folder, says by itself what a scanner loads.
_WHOLE_STRING = re.compile(r"""\s*(/\*.*?\*/\s*)?("[^"{%\n]*"|'[^'{%\n]*'|`[^`{\n]*`)\s*[,)]""")
_STARTS_WITH_FOLDER = re.compile(r"""\s*f?["'`][\w./@-]*[./]([\w-]*(\$?\{|%s)|["'`])""")
_PLAIN_ARGUMENT = re.compile(r"[\w.]+\)")
_SPLITS_A_DOTTED_PATH = re.compile(r"""\.r(split|partition)\(["'][.:]|import_string\(""")
_LINES_BEFORE_A_SCAN = 4


class FileContext(NamedTuple):
    """All that a scanner or a framework knows of a file. Many files share one."""

    folder: str
    project: str
    family: str
    is_test: bool
    is_side: bool  # in a folder of examples, scripts or the like


class DynamicLoaders:
    """Finds them by the markers in each family's conventions."""

    def __init__(
        self, snapshot: Snapshot, texts: Texts, projects: ProjectFolders, imports: Imports
    ) -> None:
        self._texts, self._projects, self._imports = texts, projects, imports
        self._sources: dict[str, list[str]] = {}
        for path in snapshot.paths:
            if (family := family_of(path)) and not roles.is_never_run(path):
                self._sources.setdefault(family, []).append(path)
        self.context = cache(self._find_context)
        self._scanners = cache(self._find_scanners)
        self._frameworks = cache(self._find_frameworks)
        self.applications = cache(self._find_applications)

    def _find_scanners(self, family: str) -> list[Mark]:
        marks = self._texts.marked(self._sources.get(family, ()), conventions_of(family).scanners)
        return [mark for mark in marks if not _WHOLE_STRING.match(mark.after)]

    def _find_applications(self, family: str) -> dict[str, Mark]:
        marks = self._texts.marked(
            self._sources.get(family, ()), conventions_of(family).applications
        )
        return {mark.path: mark for mark in marks}

    def _find_frameworks(self, family: str) -> list[str]:
        marks = self._texts.marked(self._sources.get(family, ()), conventions_of(family).containers)
        return list(dict.fromkeys([*self.applications(family), *(mark.path for mark in marks)]))

    def _find_context(self, path: str) -> FileContext:
        folder, is_side = posixpath.dirname(path), bool(roles.side_folder(path))
        return FileContext(folder, self._projects.of(path), family_of(path), is_test(path), is_side)

    def _can_see(self, path: str, context: FileContext) -> bool:
        """An example finds no plug-ins in the product, nor the product among its tests."""
        loader = self.context(path)
        is_apart = (loader.is_side and not context.is_side) or (
            context.is_test and bool(context.family)
        )
        if is_apart and not loader.is_test:
            return False
        return loader.project in self._projects.related(context.project)

    def scanners(self, context: FileContext, is_imported: bool) -> Iterator[Mark]:
        """A scanner may find any file that the product does not import, and any in its folder."""
        for mark in self._scanners(context.family):
            scanner = self.context(mark.path)
            if context.is_side and not (scanner.is_side or scanner.is_test):
                continue
            is_near = not scanner.folder or f"{context.folder}/".startswith(scanner.folder + "/")
            finds_any = not is_imported and not _STARTS_WITH_FOLDER.match(mark.after)
            if (is_near or finds_any) and self._can_see(mark.path, context):
                yield mark

    def takes_a_dotted_path(self, scanner: Mark) -> bool:
        """Whether it is given one definition by its whole path, as in "shop.tax.rate"."""
        first = max(scanner.line - _LINES_BEFORE_A_SCAN, 0)
        lines = "\n".join(self._texts.lines(scanner.path)[first : scanner.line])
        return bool(_PLAIN_ARGUMENT.match(scanner.after) and _SPLITS_A_DOTTED_PATH.search(lines))

    def frameworks(self, context: FileContext) -> list[str]:
        """The files that start a framework which may load any file there."""
        families = [context.family] if context.family else list(self._sources)
        starts = [start for family in families for start in self._frameworks(family)]
        return [start for start in starts if self._can_see(start, context)]

    @cached_property
    def _test_code(self) -> dict[str, list[str]]:
        return {family: list(filter(is_test, paths)) for family, paths in self._sources.items()}

    @cached_property
    def _processes(self) -> list[Mark]:
        return [
            mark
            for family, paths in self._test_code.items()
            for mark in self._texts.marked(paths, conventions_of(family).processes)
        ]

    def processes(self, path: str) -> Iterator[Mark]:
        """Where test code starts a process that may run this file."""
        projects = self._projects
        for mark in self._processes:
            project = projects.of(mark.path)
            only_tests = all(map(is_test, projects.sources[project]))
            if only_tests or project in projects.related(projects.of(path)):
                yield mark

    @cached_property
    def clients(self) -> list[Mark]:
        """Where test code drives a browser, or calls a server that it does not import."""
        found: list[Mark] = []
        for family, paths in self._test_code.items():
            found += self._texts.marked(paths, BROWSERS)
            if conventions_of(family).linked_by == "import":
                marks = self._texts.marked(paths, LOCAL_SERVERS)
                found += [mark for mark in marks if not self._imports.loads_product(mark.path)]
        return found

    def has_binding(self, path: str) -> bool:
        return any(self._texts.marked([path], conventions_of(family_of(path)).bindings))
