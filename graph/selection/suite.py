"""Which files a test runner can be given."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property

from ...indexer.facts import CALL, NAME, PARTLY_PARSED, TEST, TOP
from ...indexer.sources import is_notebook
from ..languages import conventions_of, only_declares
from ..paths import is_test, span_under
from ..queries.tests import holds_tests
from ..resolve.files import Codebase, File
from . import roles
from .conventions import family_of
from .imports import Imports
from .projects import folders_above
from .settings_files import loading_part
from .texts import Texts

_READ = ("", PARTLY_PARSED)


class Suite:
    def __init__(self, codebase: Codebase, texts: Texts, imports: Imports) -> None:
        self._codebase, self._texts, self._imports = codebase, texts, imports
        self._patterns = cache(self._configured_patterns)
        self.is_runnable = cache(self._is_runnable)

    @cached_property
    def paths(self) -> list[str]:
        """Sorted."""
        return list(filter(self.is_runnable, self._codebase.snapshot.paths))

    @cached_property
    def without_graph(self) -> list[str]:
        """Those that `index.exclude` or their size leaves out. Their imports are not known."""
        files = {path: self._codebase.file(path) for path in self.paths}
        return [p for p, file in files.items() if not file or file.facts.problem not in _READ]

    def _is_runnable(self, path: str) -> bool:
        family, name = family_of(path), posixpath.basename(path)
        if not family or roles.is_set_up(path) or roles.is_never_run(path):
            return False
        conventions, file = conventions_of(family), self._codebase.file(path)
        if re.search(conventions.test_name, path):
            return True
        if only_declares(path) or is_notebook(path):
            return False
        if file is None or name == conventions.package_file or conventions.linked_by == "folder":
            return False
        if self._is_configured(file) or (_declares_tests(file) and not self._imports.of(path)):
            return True
        if conventions.linked_by != "import":  # Such tests may stand among the code that they test.
            return bool(holds_tests(file)) or any(each.flags & TEST for each in file.definitions)
        return self._is_test_module(file, name)

    def _is_test_module(self, file: File, name: str) -> bool:
        # A test class may inherit all its tests. A product's own module may be named `tests.py`.
        inherits = name.startswith("test") and any(each.bases for each in file.definitions)
        if not file.is_test or not (inherits or holds_tests(file)):
            return False
        return all(is_test(importer.path) for importer in self._imports.of(file.path))

    def _is_configured(self, file: File) -> bool:
        """Whether the runner's settings make it a test file. `*.py` needs a test in it too."""
        for folder, pattern in self._patterns(file.rules.family):
            if file.path.startswith(folder) and fnmatchcase("/" + file.path, f"*/{pattern}"):
                has_test = any(each.name.lower().startswith("test") for each in file.definitions)
                if has_test or not pattern.startswith("*."):
                    return True
        return False

    def _configured_patterns(self, family: str) -> list[tuple[str, str]]:
        """Each after the folder of the file that sets it."""
        if not (key := conventions_of(family).test_name_setting):
            return []
        setting = re.compile(rf"(?m)^{key}: (.*)")
        return [
            (path.removesuffix(posixpath.basename(path)), pattern)
            for path in self._codebase.snapshot.paths
            if not family_of(path) and roles.is_set_up(path)
            for value in setting.findall(loading_part(path, self._texts.text(path)))
            for pattern in re.findall(r"[\w*?./-]+", value)
        ]

    def is_only_tests(self, path: str) -> bool:
        """A command may be named `stress_test.py`, and Rust's tests stand among its code."""
        if not self.is_runnable(path) or not is_test(path):
            return False
        file = self._codebase.file(path)
        return is_test(posixpath.dirname(path) + "/") or bool(file and holds_tests(file))

    def clashing(self, tests: Iterable[str]) -> list[str]:
        """An example's tests in a package that has the same name as that of the project's own.

        Python loads one package of a name, so a runner that is given both stops at once.
        """
        packages = {test: self._top_package(test) for test in tests}
        own = {name for test, name in packages.items() if name and not roles.side_folder(test)}
        return [test for test, name in packages.items() if name in own and roles.side_folder(test)]

    def _top_package(self, path: str) -> str:
        package_file, top = conventions_of(family_of(path)).package_file, ""
        for folder in folders_above(path):
            if f"{folder}/{package_file}" not in self._codebase.snapshot:
                break
            top = folder
        return posixpath.basename(top)

    def under(self, folder: str, family: str = "") -> list[str]:
        found = self.paths[span_under(self.paths, folder)]
        return [path for path in found if family_of(path) == family] if family else found

    def around(self, path: str, family: str = "") -> tuple[str, list[str]]:
        """The nearest folder above a path that has tests, and those tests."""
        for folder in folders_above(path):
            if tests := self.under(folder, family):
                return folder, tests
        return "", []


def _declares_tests(file: File) -> bool:
    """Whether it calls `describe("name", body)` or the like at its top, whatever it is named."""
    names = conventions_of(file.rules.family).test_calls
    terms = [file.term(at) for name in names if not file.defined(name) for at in file.sites(name)]
    return any((t.op, t.role, t.owner) == (NAME, CALL, TOP) and len(t.arguments) > 1 for t in terms)
