"""Ruby's projects: which gems load each other, and which file a `require` means."""

import posixpath
from functools import cached_property

from ....indexer.manifests.rubygems import Gem, parse_gem
from ...paths import folders_upwards, joined
from ...resolve.files import File
from ...resolve.rules import ModuleRules, Rules
from ...resolve.values import External, Module, Value


class RubyModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._projects: dict[str, str] = {}

    @cached_property
    def _gems(self) -> dict[str, list[Gem]]:
        """The manifests of each folder that has any."""
        found: dict[str, list[Gem]] = {}
        for path in self.snapshot.paths:
            folder, _, name = path.rpartition("/")
            if name in ("Gemfile", "gems.rb") or name.endswith(".gemspec"):
                gem = parse_gem(path, self.snapshot.read_manifest(path))
                found.setdefault(folder, []).append(gem)
        return found

    def _project(self, file: File) -> str:
        if (folder := self._projects.get(file.folder)) is None:
            folder = next((each for each in folders_upwards(file.folder) if each in self._gems), "")
            self._projects[file.folder] = folder
        return folder

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        """The projects that each one loads, itself first."""
        homes = {gem.name: folder for folder, gems in self._gems.items() for gem in gems}
        needs = {folder: [folder] for folder in ("", *self._gems)}
        for needed in needs.values():
            for folder in needed:  # grows with the dependencies
                listed = {name for gem in self._gems.get(folder, ()) for name in gem.dependencies}
                needed += sorted({homes[name] for name in listed & homes.keys()} - {*needed})
        return needs

    def are_related(self, one: File, other: File) -> bool:
        if one.in_library or other.in_library or one.rules is not other.rules:
            return True
        ours, theirs = self._project(one), self._project(other)
        return theirs in self._needs[ours] or ours in self._needs[theirs]

    def find(self, file: File, specifier: str) -> Value:
        relative = specifier.removesuffix(".rb") + ".rb"
        if specifier.startswith("."):
            roots = [file.folder]
        else:
            projects = dict.fromkeys([*self._needs[self._project(file)], *self._gems])
            roots = [
                posixpath.join(project, folder)
                for project in projects
                for folder in (
                    *[path for gem in self._gems.get(project, ()) for path in gem.require_paths],
                    *("lib", "test", "spec"),
                )
            ]
        for root in roots:
            if found := self.codebase.file(joined(root, relative)):
                return Module(self.rules, (found,))
        return None if specifier.startswith(".") else External(specifier)
