"""A repository's tsconfig.json files: what each says with all it inherits, and where it applies."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING

from ....indexer.manifests import npm
from ....indexer.manifests.npm import CompilerSettings
from ...paths import folders_upwards, joined

if TYPE_CHECKING:
    from ...store.snapshot import Snapshot

_NAMES = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")


class CompilerProjects:
    def __init__(self, snapshot: "Snapshot", package_folder: Callable[[str], str]) -> None:
        """`package_folder` gives the folder of a package of the repository by its name."""
        self.snapshot, self._package_folder = snapshot, package_folder
        self.settings = cache(self._read_settings)
        self.around = cache(self._find_around)

    def _find_around(self, folder: str) -> list[CompilerSettings]:
        """The projects that may compile a folder's files, the likeliest first.

        The nearest config may only refer to the real ones, as it does to tsconfig.app.json.
        """
        paths = (join(above, name) for above in folders_upwards(folder) for name in _NAMES)
        nearest = next((path for path in paths if path in self.snapshot), "")
        own = self.settings(nearest)
        found = [nearest, *[path for path in own.references if dirname(path) == dirname(nearest)]]
        if not any(self._reach(path, folder) for path in found):
            found += [path for path in self._referred_to(nearest) if self._reach(path, folder)]
        found.sort(key=lambda path: -self._reach(path, folder))
        return [self.settings(path) for path in found]

    def _referred_to(self, path: str) -> list[str]:
        found = [path]
        for each in found:  # grows with the references
            found += [other for other in self.settings(each).references if other not in found]
        return found[1:]

    def _reach(self, path: str, folder: str) -> int:
        """How closely a config's `include` names a folder; 0 if it leaves the folder out."""
        inputs = self.settings(path).inputs
        above = folders_upwards(folder)
        reach = 0
        for glob in (dirname(path),) if inputs is None else inputs:
            if glob in self.snapshot:  # One file says nothing of the folders beside it.
                reach = max(reach, 1 if dirname(glob) == folder else 0)
            elif (start := re.sub(r"(?:^|/)[^/]*[*?].*", "", glob).rstrip("/")) in above:
                reach = max(reach, 2 + len(start))
        return reach if path else 0

    def sources_of(self, output: str) -> list[str]:
        """Where the compiler may have found the source of a path in some project's `outDir`."""
        found: list[str] = []
        for above in folders_upwards(dirname(output))[:-1]:
            inside = output[len(above) + 1 :]
            found += [join(root, inside) for root in self._roots_by_output.get(above, ())]
        return found

    @cached_property
    def _roots_by_output(self) -> dict[str, list[str]]:
        """A folder that several projects write to says nothing of any one."""
        roots: dict[str, list[str]] = {}
        writers: dict[str, set[str]] = {}
        for path in self.all:
            settings, home = self.settings(path), dirname(path)
            own = [join(home, "src"), home] if settings.root_dir is None else [settings.root_dir]
            for output in filter(None, (settings.out_dir, settings.declaration_dir)):
                roots.setdefault(output, []).extend(own)
                writers.setdefault(output, set()).add(home)
        return {output: found for output, found in roots.items() if len(writers[output]) == 1}

    @cached_property
    def all(self) -> list[str]:
        paths = [path for path in self.snapshot.paths if path.endswith(".json")]
        return [path for path in paths if "sconfig" in basename(path)]

    def _read_settings(self, path: str, extended_by: tuple[str, ...] = ()) -> CompilerSettings:
        """With what it inherits, and with paths from the repository's root."""
        if path not in self.snapshot or path in extended_by:
            return CompilerSettings()
        own, folder = npm.compiler_settings(self.snapshot.read_manifest(path)), dirname(path)
        user = dirname(extended_by[0]) if extended_by else folder

        def placed(written: str, base: str = folder) -> str:
            written = written.replace("\\", "/")
            start, _, rest = written.rpartition("${configDir}")
            if rest != written:
                base, written = user, f"{start}.{rest}"
            return joined_as_written(base, written)

        merged: dict[str, object] = {}
        for base in own.extends:
            inherited = self.settings(self._config_at(folder, base), (*extended_by, path))
            merged |= {key: held for key, held in inherited._asdict().items() if held is not None}
        for key in ("base_url", "out_dir", "root_dir", "declaration_dir"):
            if (written := getattr(own, key)) is not None:
                merged[key] = placed(written).rstrip("/")
        for key in ("root_dirs", "inputs"):
            if (listed := getattr(own, key)) is not None:
                merged[key] = tuple([placed(written).rstrip("/") for written in listed])
        if own.module_suffixes is not None:
            merged["module_suffixes"] = own.module_suffixes
        settings = CompilerSettings()._replace(**merged)
        if own.paths is not None:
            base = folder if settings.base_url is None else settings.base_url
            paths = {key: [placed(t, base) for t in targets] for key, targets in own.paths.items()}
            settings = settings._replace(paths=paths)
        references = [self._config_at(folder, "./" + found) for found in own.references]
        return settings._replace(references=tuple(filter(None, references)))

    def _config_at(self, folder: str, written: str) -> str:
        if not written.startswith("."):
            name, written = npm.split_specifier(written)
            folder = self._package_folder(name)
        path = joined(folder, written.replace("\\", "/"))
        candidates = (path, path + ".json", join(path, "tsconfig.json"))
        return next((found for found in candidates if found in self.snapshot), "")


def joined_as_written(folder: str, path: str) -> str:
    """A last slash is kept: it says that a folder is meant."""
    whole = joined(folder, path)
    return whole + "/" if whole and path.endswith("/") else whole
