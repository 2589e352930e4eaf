"""Where a Python import leads, without knowing how the project is run.

A *root* is a folder that may be on `sys.path`: one around the importer, one that a manifest
declares, or a source folder of another project in the repository. Modules are paths without their
endings, such as "src/shop/tax".
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING

from ....indexer.manifests import python_layout
from ....indexer.manifests.packages import read_packages
from ....indexer.manifests.python_layout import Root
from ....indexer.sources import as_utf8
from ...paths import folders_upwards, is_copy, is_test, joined, shared_depth

if TYPE_CHECKING:
    from ...store.snapshot import Snapshot

ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_IMPLIED = "\0"  # before the name of a package that has no folder, in place of a path
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib")
_NEVER_INSTALLED = ("setup", "conftest", "tests", "test", "docs", "examples", "scripts", "tools")


class PythonModules:
    def __init__(self, snapshot: "Snapshot") -> None:
        self.snapshot = snapshot
        self._search = cache(self._search_roots)
        self._roots_for = cache(self._find_roots)
        self._declared_in = cache(self._read_roots)
        self._requirements = cache(self._read_requirements)
        self._project_of = cache(self._find_project)

    def is_folder(self, path: str) -> bool:
        """One with modules below it. Without `__init__.py`, it is a namespace package."""
        parent, _, name = path.rpartition("/")
        return not path or parent in self._folders.get(name, ()) or path.startswith(_IMPLIED)

    def exists(self, path: str) -> bool:
        return self.is_folder(path) or self._has_file(path)

    def find(self, folder: str, name: str, mentions: Callable[[str], bool]) -> str | None:
        """The module "shop/tax" for a file in that folder, which `mentions` some names.

        As in Python, a module with a file comes before a namespace package on any root. The
        exception is a namespace that has what the file asks for: the other may not be installed.
        """
        namespaces, with_file = self._search(folder, name)
        if with_file is None:
            return namespaces[0] if namespaces else self._implied(name)
        for namespace in namespaces:
            if any(map(mentions, self._inside(namespace))):
                return namespace
        return with_file

    def _search_roots(self, folder: str, name: str) -> tuple[list[str], str | None]:
        """The namespace packages of that name, up to the first module that has a file."""
        namespaces: list[str] = []
        for path in self._candidates(folder, name):
            if self._has_file(path):
                return namespaces, path
            if self.is_folder(path):
                namespaces.append(path)
        return namespaces, None

    def relative(self, folder: str, levels: int, name: str) -> str | None:
        """The module that a relative import names, some levels above the importer's package."""
        above = folders_upwards(folder)
        path = join(above[levels], name).rstrip("/") if levels < len(above) else None
        if path is not None and self.exists(path):
            return path
        for known_as in self._names_of(folder):
            if levels < len(packages := folders_upwards(known_as)[:-1]):
                roots = self._roots_sharing(above[min(levels, len(above) - 1)])
                paths = _placed(roots, join(packages[levels], name).rstrip("/"))
                return next(filter(self.exists, paths), None)
        return None

    def is_ours(self, folder: str, name: str) -> bool:
        """Whether its top-level package is in the repository, so that it cannot be a library's."""
        return any(map(self._is_package, self._candidates(folder, name.partition("/")[0])))

    def submodule(self, package: str, name: str) -> str | None:
        """A package may have parts in other folders: a namespace's, or a manifest's doing."""
        if package.startswith(_IMPLIED):
            return self.find("", join(package.removeprefix(_IMPLIED), name), lambda _: False)
        path = join(package, name)
        if self._has_file(path) or not package:
            return path if self.exists(path) else None
        found = [path] if self.exists(path) else []
        if roots := self._roots_sharing(package):
            for known_as in self._names_of(package):
                found += filter(self.exists, _placed(roots, join(known_as, name)))
        found.sort(key=lambda other: (not self._has_file(other), -shared_depth(path, other)))
        return found[0] if found else None

    def published(self, project: str, name: str) -> str | None:
        """The layout says what a distribution holds; its name need not be that of any module."""
        top = name.partition("/")[0]
        if top in sys.stdlib_module_names or top in _NEVER_INSTALLED:
            return None
        roots = [root for root in self._declared_in(project) if not is_test(root.folder + "/")]
        for root in sorted(self._holders(top, project), key=len):
            holds_sources = basename(root) not in _NEVER_INSTALLED and not self._is_package(root)
            if root == project or (dirname(root) == project and holds_sources):
                roots.append(Root(root))
        for path in _placed(roots, name):
            inside = self.snapshot.under(path)
            if self._has_file(path) or any(file.endswith("/__init__.py") for file in inside):
                return path
        return None

    def renamed(self, path: str) -> list[str]:
        """The names that manifests give to the package in this folder."""
        return [basename(root.package) for root in self._declared if root.folder == path]

    def _implied(self, name: str) -> str | None:
        """`shop` has no folder of its own if a manifest only maps `shop.fees` to one."""
        is_standard = name.partition("/")[0] in sys.stdlib_module_names
        if not is_standard and any(root.package.startswith(name + "/") for root in self._declared):
            return _IMPLIED + name
        return None

    # Roots

    def _candidates(self, folder: str, name: str) -> Iterator[str]:
        """Where the module may be, the likeliest first. Other projects' manifests are read last."""
        top = name.partition("/")[0]
        near, far, doubtful = self._roots_for(folder, top)
        yield from _placed(near, name)
        if top not in sys.stdlib_module_names:
            declared = _placed(self._declared, name)
            paths = list(dict.fromkeys(filter(self.exists, [*declared, *_placed(far, name)])))
            paths.sort(key=lambda path: -shared_depth(folder + "/", path))
            if sum(map(self._has_file, paths)) > 1:
                paths.sort(key=lambda path: not self._is_required(folder, path))
            yield from paths
            yield from _placed(doubtful, name)

    def _find_roots(self, folder: str, top: str) -> tuple[list[Root], list[Root], list[Root]]:
        """The roots that may hold `top`: the importer's own, other projects', and a last resort."""
        holders = [root for root in self._holders(top, folder) if not self._is_package(root)]
        if top in sys.stdlib_module_names:  # Only a script's own folder comes before the library.
            is_shadowed = folder in holders and self._has_file(join(folder, top))
            return [Root(folder)] if is_shadowed else [], [], []
        near: list[Root] = []
        doubtful: list[Root] = []
        for above in folders_upwards(folder):
            near += self._declared_in(above)
            if above in holders:
                is_doubtful = self._only_shares_name(join(above, top))
                (doubtful if is_doubtful else near).append(Root(above))
        elsewhere = [root for root in holders if root not in folders_upwards(folder)]
        published = [root for root in elsewhere if self._is_source_root(root)]
        packages = [root for root in elsewhere if self._is_package(join(root, top))]
        if not published and len(packages) == 1:
            doubtful.append(Root(packages[0]))
        return near, [*map(Root, published)], doubtful

    def _is_required(self, folder: str, path: str) -> bool:
        """Whether a module is in the project of that folder, or in one that the project needs."""
        ours, theirs = self._project_of(folder), self._project_of(dirname(path))
        return ours == theirs or bool(self._requirements(ours)[1] & self._requirements(theirs)[0])

    def _read_requirements(self, project: str) -> tuple[set[str], set[str]]:
        """The distributions that a project publishes, and those that it requires."""
        names = (*_PROJECT_FILES, "requirements.txt")
        manifests = [path for name in names if (path := join(project, name)) in self.snapshot]
        found = read_packages(manifests, self.snapshot.read_manifest)
        return {each.name for each in found.published}, {each.name for each in found.used}

    def _find_project(self, folder: str) -> str:
        return next(filter(self._is_project, folders_upwards(folder)), "")

    def _read_roots(self, folder: str) -> list[Root]:
        """Those that the manifests directly in a folder declare."""
        roots: list[Root] = []
        for name in python_layout.FILES:
            path = join(folder, name)
            if python_layout.may_have_roots(as_utf8(self.snapshot.read_as_saved(path) or b"")):
                declared = python_layout.parse_roots(name, self.snapshot.read_manifest(path))
                roots += [Root(joined(folder, root.folder), root.package) for root in declared]
        return sorted(dict.fromkeys(roots), key=lambda root: -len(root.package))

    @cached_property
    def _declared(self) -> list[Root]:
        """Of all projects. A folder of tests is on the path only for its own project."""
        paths = [path for path in self.snapshot.paths if path.endswith(python_layout.FILES)]
        folders = dict.fromkeys(dirname(path) for path in paths if not is_copy(path))
        ours = [folder for folder in folders if not is_test(folder + "/")]
        roots = [root for folder in ours for root in self._declared_in(folder)]
        return [root for root in roots if not is_test(root.folder + "/")]

    def _roots_sharing(self, package: str) -> list[Root]:
        """The roots that may hold more of a package than its own folder does."""
        if self._has_file(package) and not self._extends_its_path(package):
            return [root for root in self._declared if root.package]
        return [*self._declared, *map(Root, ["", *self._source_roots])]

    def _names_of(self, package: str) -> list[str]:
        """What the package in a folder is imported as, from the nearest root above it."""
        for above in folders_upwards(package):
            inside = package[len(above) :].lstrip("/")
            roots = [root for root in self._declared if root.folder == above]
            if not roots and inside and self._is_source_root(above):
                roots = [Root(above)]
            if names := [join(root.package, inside).rstrip("/") for root in roots]:
                return list(filter(None, names))
        return []

    def _holders(self, name: str, near: str) -> list[str]:
        """The folders that hold a package or module of that name and could be a root for `near`."""
        roots = dict.fromkeys([*folders_upwards(near), *self._source_roots])
        files = [(root, join(root, name + ending)) for root in roots for ending in (".py", ".pyi")]
        modules = [root for root, path in files if path in self.snapshot]
        return list(dict.fromkeys([*self._folders.get(name, ()), *modules]))

    # Folders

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
        folders = [join(parent, name) for name, parents in named for parent in parents]
        return [folder for folder in folders if self._is_source_root(folder)]

    def _has_file(self, path: str) -> bool:
        return any((path + ending).lstrip("/") in self.snapshot for ending in ENDINGS)

    def _inside(self, folder: str) -> set[str]:
        """The names of the modules directly in a folder, but for its own."""
        paths = [path for path in self.snapshot.under(folder) if path.endswith((".py", ".pyi"))]
        names = {path[len(folder) + 1 :].partition("/")[0].partition(".")[0] for path in paths}
        return names - {basename(folder)}

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self.snapshot

    def _is_project(self, folder: str) -> bool:
        return folder in self._projects

    @cached_property
    def _projects(self) -> set[str]:
        paths = [path for path in self.snapshot.paths if path.endswith(_PROJECT_FILES)]
        return {dirname(path) for path in paths if basename(path) in _PROJECT_FILES}

    def _is_source_root(self, folder: str) -> bool:
        return basename(folder) in _SOURCE_FOLDERS or self._is_project(folder)

    def _only_shares_name(self, folder: str) -> bool:
        """A folder such as `packages/fee` or `tests/fee`, which is named after package `fee`."""
        if self._has_file(folder):
            return False
        nested = (join(folder, source, basename(folder)) for source in _SOURCE_FOLDERS)
        is_among_tests = is_test(dirname(folder) + "/")
        return is_among_tests or self._is_project(folder) or any(map(self._has_file, nested))

    def _extends_its_path(self, package: str) -> bool:
        """The namespace packages of pkgutil and pkg_resources have an `__init__.py`."""
        facts = self.snapshot.facts(f"{package}/__init__.py")
        names = facts.term_table.names if facts else ""
        return "\0extend_path\0" in names or "\0declare_namespace\0" in names


def _placed(roots: list[Root], name: str) -> Iterator[str]:
    """The path of a module under each root that can hold it."""
    for folder, package in roots:
        if not package or f"{name}/".startswith(package + "/"):
            yield join(folder, name[len(package) :].lstrip("/")).rstrip("/")
