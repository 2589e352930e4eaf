"""The folders that have a manifest, and which of them build on which."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from ...indexer.manifests.kinds import ecosystem_of
from ...indexer.manifests.packages import read_packages
from ..languages import all_conventions
from ..store.snapshot import Snapshot
from .conventions import family_of
from .texts import Texts

_PROJECT_FILES = tuple(
    each.project_file for each in all_conventions().values() if each.project_file
)
_NOT_A_PROJECT = (".txt", ".in", ".versions.toml")  # lists of requirements


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the root, "", last."""
    while path:
        path = posixpath.dirname(path)
        yield path


def _plain(name: str) -> str:
    """Gradle spells `core-api` as `coreApi`, and Cargo as `core_api`."""
    return re.sub(r"[-_]", "", name).lower()


class ProjectFolders:
    def __init__(self, snapshot: Snapshot, texts: Texts) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._manifests: dict[str, list[str]] = {"": []}
        for path in snapshot.paths:
            is_manifest = ecosystem_of(path) or path.endswith(_PROJECT_FILES)
            if is_manifest and not path.endswith(_NOT_A_PROJECT):
                self._manifests.setdefault(posixpath.dirname(path), []).append(path)
        self.of = cache(self._of)
        self.related = cache(self._related)

    def _of(self, path: str) -> str:
        return next(folder for folder in folders_above(path) if folder in self._manifests)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """Those of each project itself, without the projects inside it."""
        found: dict[str, list[str]] = {folder: [] for folder in self._manifests}
        for path in filter(family_of, self._snapshot.paths):
            found[self.of(path)].append(path)
        return found

    @cached_property
    def published(self) -> dict[str, str]:
        """The folder of each package, by its name."""
        manifests = [path for paths in self._manifests.values() for path in paths]
        packages = read_packages(manifests, self._snapshot.read).published
        return {package.name: package.folder for package in packages}

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        """A manifest that holds a project's name, or that of its folder, may depend on it."""
        names = [(posixpath.basename(folder), folder) for folder in self._manifests]
        names += [(re.split("[:/]", name)[-1], folder) for name, folder in self.published.items()]
        folders_named: dict[str, set[str]] = {}
        for name, folder in names:
            folders_named.setdefault(_plain(name), set()).add(folder)
        users: dict[str, list[str]] = {folder: [] for folder in self._manifests}
        for user, manifests in self._manifests.items():
            text = _plain("\n".join(map(self._texts.text, manifests)))
            words = {*re.findall(r"\w+", text), *re.findall(r"[\w.]+", text)}
            for word in sorted(words & folders_named.keys()):
                for folder in folders_named[word] - {user}:
                    users[folder].append(user)
        return users

    def users(self, folder: str) -> list[str]:
        """A workspace's root lists every member, but has no code of its own that uses them."""
        return [user for user in self._users[folder] if self.sources[user]]

    def _related(self, folder: str) -> frozenset[str]:
        """The projects whose code may load this one's: itself, its users, and those around them."""
        found = [folder]
        for project in found:  # grows as it goes
            found += [user for user in self.users(project) if user not in found]
        around = {above for project in found for above in folders_above(project)}
        return frozenset(found) | (around & self._manifests.keys())
