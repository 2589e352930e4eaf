"""Which Maven and Gradle projects depend on which."""

import posixpath
import re
from functools import cached_property

from ....indexer.facts import DECLARATION
from ...paths import shared_depth
from ...resolve import members
from ...resolve.files import Node
from ..common.class_based import ClassBasedModuleRules
from .kotlin_scopes import is_kotlin


class JvmModuleRules(ClassBasedModuleRules):
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts")

    @cached_property
    def has_kotlin(self) -> bool:
        return any(map(is_kotlin, self.snapshot.paths))

    def required(self, project: str) -> list[str]:
        from ....indexer.manifests import gradle

        found: list[str] = []
        for path in self.projects.get(project, ()):
            if path.endswith("pom.xml"):
                needs, homes = self._poms
                found += [homes[key][0] for key in needs.get(project, ()) if key in homes]
            else:
                named = gradle.parse_build(self.snapshot.read_manifest(path)).projects
                found += [folder for name in named for folder in self._gradle_folder(path, name)]
        return found

    @cached_property
    def _poms(self) -> tuple[dict[str, list[tuple[str, str]]], dict[tuple[str, str], list[str]]]:
        """What each Maven module depends on, its parent included, and where each artifact is."""
        from ....indexer.manifests.maven import parse_pom

        needs: dict[str, list[tuple[str, str]]] = {}
        homes: dict[tuple[str, str], list[str]] = {}
        for folder in self.projects:
            if data := self.snapshot.read_manifest(posixpath.join(folder, "pom.xml")):
                pom = parse_pom(data)
                needs[folder] = [
                    (used.group, used.name) for used in (*pom.dependencies, pom.parent)
                ]
                homes.setdefault((pom.artifact.group, pom.artifact.name), []).append(folder)
        return needs, homes

    def _gradle_folder(self, script: str, project: str) -> list[str]:
        """Where the settings put a project; else the nearest folder that ends most like it."""
        if moved := [folder for name, folder in self._moved if name == _words(project)]:
            return [max(moved, key=lambda folder: shared_depth(script, folder + "/"))]
        wanted = _words(project)
        for length in (len(wanted), 1):
            alike = [f for f in self.projects if _words(f)[-length:] == wanted[-length:]]
            if alike:
                return [max(alike, key=lambda f: (shared_depth(script, f + "/"), -len(f)))]
        return []

    @cached_property
    def _moved(self) -> list[tuple[list[str], str]]:
        from ....indexer.manifests.gradle import project_folders

        return [
            (_words(name), posixpath.normpath(posixpath.join(posixpath.dirname(path), folder)))
            for path in self.snapshot.paths
            if path.endswith(("settings.gradle", "settings.gradle.kts"))
            for name, folder in project_folders(self.snapshot.read_manifest(path)).items()
        ]

    def declarations_of(self, node: Node) -> list[Node]:
        """The `expect` declarations that a Kotlin `actual` one fulfils."""
        if not is_kotlin(node.file.path) or node.flags & DECLARATION:
            return []
        return [
            other
            for other in self.codebase.defined(node.name, is_kotlin)
            if other.flags & DECLARATION
            and (other.qualified, other.file.facts.package)
            == (node.qualified, node.file.facts.package)
            and members.overrides(node, other)
        ]


def _words(path: str) -> list[str]:
    """A Gradle project or folder, so that `:my-app` and its accessor `myApp` are alike."""
    return re.sub(r"[-_]", "", path.lower()).replace(":", "/").strip("/").split("/")
