"""Code that may load or run a file without naming it: scanners, frameworks and other processes."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from ..paths import is_test
from ..store.snapshot import Snapshot
from . import roles
from .conventions import BROWSERS, CONVENTIONS, LOCAL_SERVERS, family_of
from .imports import Imports
from .projects import Projects
from .texts import Mark, Texts

# A string that is whole, or that starts with a folder, says by itself what a scanner loads.
_WHOLE_STRING = re.compile(r"""\s*(/\*.*?\*/\s*)?("[^"{%\n]*"|'[^'{%\n]*'|`[^`{\n]*`)\s*[,)]""")
_STARTS_WITH_FOLDER = re.compile(r"""\s*f?["'`][\w./@-]*[./]([\w-]*(\$?\{|%s)|["'`])""")


class Implicit:
    def __init__(self, snapshot: Snapshot, texts: Texts, projects: Projects) -> None:
        self._texts, self._projects = texts, projects
        self._sources: dict[str, list[str]] = {}
        for path in snapshot.paths:
            if (family := family_of(path)) and not roles.is_never_run(path):
                self._sources.setdefault(family, []).append(path)
        self._scanners = cache(self._find_scanners)
        self._frameworks = cache(self._find_frameworks)
        self.applications = cache(self._find_applications)

    def _find_scanners(self, family: str) -> list[Mark]:
        marks = self._texts.marked(self._sources.get(family, ()), CONVENTIONS[family].scanners)
        return [mark for mark in marks if not _WHOLE_STRING.match(mark.after)]

    def _find_applications(self, family: str) -> dict[str, Mark]:
        marks = self._texts.marked(self._sources.get(family, ()), CONVENTIONS[family].applications)
        return {mark.path: mark for mark in marks}

    def _find_frameworks(self, family: str) -> list[str]:
        marks = self._texts.marked(self._sources.get(family, ()), CONVENTIONS[family].containers)
        return list(dict.fromkeys([*self.applications(family), *(mark.path for mark in marks)]))

    def _can_see(self, loader: str, path: str) -> bool:
        """Neither the product nor its tests look for plug-ins among examples."""
        if roles.is_side_code(path) != roles.is_side_code(loader) and not is_test(loader):
            return False
        if is_test(path) and not is_test(loader) and family_of(path):
            return False
        return self._projects.of(loader) in self._projects.related(self._projects.of(path))

    def scanners(self, path: str, is_imported: bool) -> Iterator[Mark]:
        """A scanner may find any file that the product does not import, and any in its folder."""
        for mark in self._scanners(family_of(path)):
            folder = posixpath.dirname(mark.path)
            is_near = not folder or path.startswith(folder + "/")
            finds_any = not is_imported and not _STARTS_WITH_FOLDER.match(mark.after)
            if (is_near or finds_any) and self._can_see(mark.path, path):
                yield mark

    def frameworks(self, path: str) -> list[str]:
        """The files that start a framework which may load this one."""
        families = [family_of(path)] if family_of(path) else list(self._sources)
        starts = [start for family in families for start in self._frameworks(family)]
        return [start for start in starts if self._can_see(start, path)]

    @cached_property
    def _test_code(self) -> dict[str, list[str]]:
        return {family: list(filter(is_test, paths)) for family, paths in self._sources.items()}

    @cached_property
    def _processes(self) -> list[Mark]:
        return [
            mark
            for family, paths in self._test_code.items()
            for mark in self._texts.marked(paths, CONVENTIONS[family].processes)
        ]

    def processes(self, path: str) -> Iterator[Mark]:
        """Where test code starts a process that may run this file."""
        projects = self._projects
        for mark in self._processes:
            project = projects.of(mark.path)
            only_tests = all(map(is_test, projects.sources[project]))
            if only_tests or project in projects.related(projects.of(path)):
                yield mark

    def clients(self, imports: Imports) -> Iterator[Mark]:
        """Where test code drives a browser, or calls a server that it does not import."""
        for family, paths in self._test_code.items():
            yield from self._texts.marked(paths, BROWSERS)
            if CONVENTIONS[family].linked_by == "import":
                marks = list(self._texts.marked(paths, LOCAL_SERVERS))
                yield from [mark for mark in marks if not imports.loads_product(mark.path)]

    def has_binding(self, path: str) -> bool:
        return any(self._texts.marked([path], CONVENTIONS[family_of(path)].bindings))
