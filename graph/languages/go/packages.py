"""Go's packages: which folder an import means, by go.mod and go.work."""

import posixpath
import re
from collections import Counter
from functools import cached_property

from ....indexer.facts import PRIVATE, TOP
from ....indexer.manifests.go import GoModule, parse_go_module
from ....indexer.manifests.packages import Package
from ...paths import joined, shared_depth
from ...resolve.files import Among, File, Node
from ...resolve.rules import ModuleRules, Rules
from ...resolve.values import External, Module, Value

_SAMPLED_FILES = 200
_STANDARD_FOLDERS = {
    *("archive", "compress", "container", "crypto", "database", "debug", "encoding"),
    *("go", "hash", "html", "image", "index", "io", "log", "math", "mime", "net", "os", "path"),
    *("regexp", "runtime", "sync", "testing", "text", "time", "unicode"),
}


class GoModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._found: dict[tuple[str, str], Value] = {}
        self._homes: dict[str, str] = {}

    def may_use(self, node: Node) -> Among:
        folder, owns = node.file.folder, self.rules.owns
        if node.flags & PRIVATE:
            return lambda path: path.rpartition("/")[0] == folder and owns(path)
        return owns

    @cached_property
    def go_modules(self) -> dict[str, GoModule]:
        """By folder."""
        paths = [path for path in self.snapshot.paths if path.endswith("go.mod")]
        return {
            posixpath.dirname(path): parse_go_module(self.snapshot.read_manifest(path))
            for path in paths
            if posixpath.basename(path) == "go.mod"
        }

    @cached_property
    def _paths_by_package(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path.endswith(".go") and not path.endswith("_test.go"):
                found.setdefault(path.rpartition("/")[0], []).append(path)
        return found

    @cached_property
    def _packages(self) -> set[str]:
        return {path.rpartition("/")[0] for path in self.snapshot.paths if path.endswith(".go")}

    def _home(self, folder: str) -> str:
        """The folder of the module that a package is in."""
        if (home := self._homes.get(folder)) is None:
            at_home = not folder or folder in self.go_modules
            home = folder if at_home else self._home(posixpath.dirname(folder))
            self._homes[folder] = home
        return home

    def find(self, file: File, specifier: str) -> Value:
        key = (file.folder if specifier.startswith(".") else self._home(file.folder), specifier)
        if key not in self._found:
            folder = next((f for f in self._candidates(*key) if f in self._packages), None)
            self._found[key] = (
                External(specifier) if folder is None else Module(self.rules, (), folder)
            )
        return self._found[key]

    def find_published(self, package: Package, specifier: str) -> Value:
        folder = joined(package.folder, specifier[len(package.name) :].lstrip("/"))
        is_ours = (specifier + "/").startswith(package.name + "/") and folder in self._packages
        return Module(self.rules, (), folder) if is_ours else None

    def _candidates(self, home: str, specifier: str) -> list[str]:
        if specifier.startswith("."):
            return [joined(home, specifier)]
        roots = [
            (replaced, joined(folder, target))
            for folder, replaces in self._replacements(home)
            for replaced, target in replaces.items()
            if target.startswith(".")
        ]
        nearest = sorted(
            self.go_modules, key=lambda folder: -shared_depth(home + "/", folder + "/")
        )
        roots += [(self.go_modules[folder].path, folder) for folder in nearest]
        roots.sort(key=lambda root: -len(root[0]))
        found = [
            joined(folder, specifier[len(module) :].lstrip("/"))
            for module, folder in roots
            if module and (specifier + "/").startswith(module + "/")
        ]
        if not self.rules.linked_module(specifier):  # the source counts for more than a copy of it
            found.append(joined(home, "vendor/" + specifier))
        # The standard library's module is the one whose packages have no prefix.
        found += [joined(folder, specifier) for module, folder in roots if module == "std"]
        if home not in self.go_modules:
            found.append("src/" + specifier)  # The repository is a GOPATH.
            own = [root for root in self._own_paths if (specifier + "/").startswith(root + "/")]
            found += [specifier[len(root) + 1 :] for root in own]
        return found

    @cached_property
    def _own_paths(self) -> list[str]:
        """Without go.mod: the import path under which the most of its own packages are imported."""
        paths = [p for p in self.snapshot.paths if p.endswith(".go") and "vendor/" not in p]
        files = self.codebase.files(paths[:: len(paths) // _SAMPLED_FILES + 1])
        top = {file.facts.package.removesuffix("_test") for file in files if not file.folder}
        votes: Counter[str] = Counter()
        for specifier in {file.names[each.term] for file in files for each in file.facts.imports}:
            words = specifier.split("/")
            if words[0] in _STANDARD_FOLDERS:
                continue
            cuts = [at for at in range(1, len(words)) if "/".join(words[at:]) in self._packages]
            votes.update(["/".join(words[:at]) for at in cuts])
            if len(words) > 1 and not top.isdisjoint(re.split(r"[-.]", words[-1])):
                votes[specifier] += 1
        most = max(votes.values(), default=0)
        return sorted(root for root, count in votes.items() if count == most)

    def _replacements(self, home: str) -> list[tuple[str, dict[str, str]]]:
        own = [(home, self.go_modules[home].replaces)] if home in self.go_modules else []
        folder = home
        while (work := joined(folder, "go.work")) not in self.snapshot:
            if not folder:
                return own
            folder = posixpath.dirname(folder)
        return [(folder, parse_go_module(self.snapshot.read_manifest(work)).replaces), *own]

    def import_keys(self, file: File) -> set[str]:
        module = self.go_modules.get(file.folder)
        written = (file.folder, module.path if module else file.folder)
        return {re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2] for path in written}

    def files_loaded(self, module: Module) -> list[File]:
        """Those with an `init`. A package that has none is represented by its first file."""
        paths = self._paths_by_package.get(module.path, [])
        return self.files_with(module, "init") or self.codebase.files(paths[:1])

    def files_with(self, module: Module, name: str) -> list[File]:
        files = [
            file
            for file in self.rules.defining_in(module.path, name)
            if file.facts.package != "main"
            and not file.facts.package.endswith("_test")
            and file.children(TOP, name)
        ]
        # A package's own tests may export more of it to its external tests.
        return [file for file in files if not file.path.endswith("_test.go")] or files
