"""Which files an import means, from paths and manifests alone: nothing is installed or built.

Every answer is a list of source files. It has two where a declaration file describes a script.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from ...indexer.manifests import npm
from ..paths import is_test, joined, shared_depth

if TYPE_CHECKING:
    from ..store.snapshot import Snapshot

_ENDING = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte")
_SOURCES = ("src/", "source/", "src/lib/")
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_OUTPUT = re.compile(
    r"(?:\.?(?:dist|build|lib|out|output|package|es|esm|esm5|cjs|umd|dts|types|typings)"
    r"(?:[-_.]\w+|\d+)?/)"
)
# What frameworks set up in configuration that is code, or is generated.
_CONVENTIONS = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "~~/*": ["*"]}
_CONVENTIONS |= {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}


class Modules:
    def __init__(self, snapshot: "Snapshot") -> None:
        self.snapshot = snapshot
        self.find = cache(self._find)
        self.package = cache(self._package)
        self.auto_imported = cache(self._auto_imported)
        self._settings = cache(self._read_settings)
        self._nearest = cache(self._find_nearest)

    def _find(self, folder: str, specifier: str) -> list[str] | None:
        """What an import in that folder means: None if it leaves the repository, [] if unknown."""
        specifier = specifier.partition("?")[0]
        if specifier.partition("/")[0] in (".", ".."):
            return self.at(_joined(folder, specifier + "/" * specifier.endswith(".")))
        if specifier.startswith(npm.COMPONENTS):
            return self._component(folder, specifier.removeprefix(npm.COMPONENTS))
        if found := self._configured(folder, specifier):
            return found
        home = dirname(self._nearest(folder, "package.json"))
        if specifier.startswith("#"):
            for target in _matching(self.package(home).subpaths, specifier):
                is_own = target.startswith(".")
                if found := self.built(home, target) if is_own else self._bare(folder, target):
                    return found
            return []
        if targets := _matching(_CONVENTIONS, specifier):
            return next(filter(None, [self.at(_joined(home, path)) for path in targets]), [])
        return self._bare(folder, specifier)

    def at(self, path: str) -> list[str]:
        """The file or folder at a path whose ending may be left out, or be that of the output."""
        if path.endswith("/") or not path:
            return self._folder(path.rstrip("/"))
        return self._file(path) or self._folder(path)

    def _file(self, path: str) -> list[str]:
        snapshot, stem, endings, flavour = self.snapshot, path, _ENDINGS, ""
        if written := _ENDING.search(path):
            stem, flavour = path[: written.start()], written[1]
            endings = (f".{flavour}ts", ".tsx", f".{flavour}js", ".jsx")
        elif path.endswith((".vue", ".svelte")) and path in snapshot:
            return [path]
        found = [stem + ending for ending in endings if stem + ending in snapshot][:1]
        is_typed = found and found[0].endswith(("ts", "tsx"))
        declaration = f"{stem}.d.{flavour}ts"
        return [declaration, *found] if not is_typed and declaration in snapshot else found

    def _folder(self, folder: str) -> list[str]:
        for entry in self.package(folder).entries:
            if found := self.built(folder, entry):
                return found
        return self._file(join(folder, "index"))

    def built(self, home: str, target: str) -> list[str]:
        """The source of a file that a package names, which is often build output."""
        target = normpath(target)
        settings = self._settings(join(home, "tsconfig.json"))
        path = _joined(home, target)
        sources: list[str] = []
        if settings.out_dir and path.startswith(settings.out_dir + "/"):
            inside = path[len(settings.out_dir) + 1 :]
            sources.append(join(settings.root_dir or join(home, "src"), inside))
        tails = [target]
        while output := _OUTPUT.match(tails[-1]):
            tails.append(tails[-1][output.end() :])
        # Output that was committed yields to its source.
        sources += [_joined(home, root + tail) for tail in tails[1:] for root in _SOURCES]
        sources += [_joined(home, tail) for tail in tails]
        sources += [_joined(home, root + target) for root in _SOURCES]
        for source in [*sources, *[_ENDING.sub("", source) for source in sources]]:
            if found := self._file(source) or self._file(source + "/index"):
                return found
        return []

    # Packages

    def _package(self, folder: str) -> npm.Package:
        path = join(folder, "package.json")
        return (
            npm.package(self.snapshot.read(path) or b"") if path in self.snapshot else npm.Package()
        )

    def in_package(self, home: str, subpath: str) -> list[str]:
        """The source of what the package in that folder offers as "." or "./subpath"."""
        for target in _matching(self.package(home).subpaths, subpath):
            if found := self.built(home, target):
                return found
        if subpath == ".":
            return self._folder(home) or self.built(home, "index")
        return self.at(_joined(home, subpath)) or self.built(home, subpath)

    @cached_property
    def packages(self) -> dict[str, list[str]]:
        """The folders of the repository's packages, by name."""
        found: dict[str, list[str]] = {}
        for path in self._named("package.json"):
            if name := self.package(dirname(path)).name:
                found.setdefault(name, []).append(dirname(path))
        return found

    def _named(self, name: str) -> list[str]:
        paths = [path for path in self.snapshot.paths if path.endswith(name)]
        return [path for path in paths if basename(path) == name and "node_modules/" not in path]

    def _bare(self, folder: str, specifier: str) -> list[str] | None:
        name, subpath = split_specifier(specifier)
        home = dirname(self._nearest(folder, "package.json"))
        asker = self.package(home)
        wanted = asker.dependencies.get(name, "")
        if asker.name == name:
            return self.in_package(home, subpath)
        if wanted.startswith(("file:", "link:")):
            return self.in_package(_joined(home, wanted[5:]), subpath)
        homes = [
            found
            for found in self.packages.get(name, ())
            if wanted.startswith("workspace:") or self._is_linked(found)
        ]
        homes.sort(key=lambda found: -shared_depth(folder + "/", found + "/"))
        return self.in_package(homes[0], subpath) if homes else None

    def _is_linked(self, home: str) -> bool:
        """Whether others get this package for its name, rather than a registry's."""
        verdict = not is_test(home + "/") and "fixtures/" not in home
        for root in _upwards(dirname(home)) if home else ():
            pnpm = join(root, "pnpm-workspace.yaml")
            listed = self.snapshot.read(pnpm) if pnpm in self.snapshot else None
            globs = npm.pnpm_workspaces(listed) if listed else self.package(root).workspaces
            matches = [g for g in globs if fnmatchcase(home, _joined(root, g.strip("!/")))]
            if matches:
                return not any(glob.startswith("!") for glob in matches)
            verdict = verdict and not globs
        return verdict

    # What Vue's tools import by themselves

    def _component(self, folder: str, tag: str) -> list[str] | None:
        home = self._nearest(folder, "package.json")
        paths = self._components.get(tag, ())
        paths = [path for path in paths if self._nearest(dirname(path), "package.json") == home]
        return paths[:1] if len(paths) == 1 else [] if paths else None

    @cached_property
    def _components(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            for tag in _tags(path):
                found.setdefault(tag, []).append(path)
        return found

    def _auto_imported(self, folder: str) -> tuple[str, ...]:
        """The folders whose exports a Nuxt app sees without importing them."""
        config = self._nearest(folder, "nuxt.config.ts", "nuxt.config.js")
        home = dirname(config)
        is_server = f"{folder}/".startswith(join(home, "server/"))
        roots = ("server/", "shared/") if is_server else ("", "app/", "src/", "shared/")
        inside = [root + name for root in roots for name in ("composables/", "utils/", "stores/")]
        return tuple([join(home, path) for path in inside]) if config else ()

    # tsconfig.json

    def _find_nearest(self, folder: str, *names: str) -> str:
        paths = (join(above, name) for above in _upwards(folder) for name in names)
        return next((path for path in paths if path in self.snapshot), "")

    def _read_settings(self, path: str, heirs: tuple[str, ...] = ()) -> npm.CompilerSettings:
        """With what it inherits, and with paths from the repository's root."""
        if path not in self.snapshot or path in heirs:
            return npm.CompilerSettings()
        own, folder = npm.compiler_settings(self.snapshot.read(path) or b""), dirname(path)
        user = dirname(heirs[0]) if heirs else folder

        def placed(written: str, base: str = folder) -> str:
            start, _, rest = written.rpartition("${configDir}")
            return _joined(base, written) if rest == written else _joined(user, start + "." + rest)

        merged: dict[str, object] = {}
        for base in own.extends:
            inherited = self._settings(self._config_at(folder, base), (*heirs, path))
            merged |= {
                key: value for key, value in inherited._asdict().items() if value is not None
            }
        settings = npm.CompilerSettings()._replace(**merged)
        for key in ("base_url", "out_dir", "root_dir"):
            if (written := getattr(own, key)) is not None:
                settings = settings._replace(**{key: placed(written)})
        if own.paths is not None:
            base = folder if settings.base_url is None else settings.base_url
            paths = {key: [placed(t, base) for t in targets] for key, targets in own.paths.items()}
            settings = settings._replace(paths=paths)
        references = [self._config_at(folder, "./" + found) for found in own.references]
        return settings._replace(references=tuple(references))

    def _config_at(self, folder: str, written: str) -> str:
        if not written.startswith("."):
            name, written = split_specifier(written)
            folder = next(iter(self.packages.get(name, ())), "node_modules")
        path = _joined(folder, written)
        candidates = (path, path + ".json", join(path, "tsconfig.json"))
        return next((found for found in candidates if found in self.snapshot), "")

    def _configured(self, folder: str, specifier: str) -> list[str]:
        path = self._nearest(folder, "tsconfig.json", "jsconfig.json", "tsconfig.base.json")
        nearest = self._settings(path)
        # A config may only list the real ones beside it, as in tsconfig.app.json.
        beside = [self._settings(p) for p in nearest.references if dirname(p) == dirname(path)]
        for settings in (nearest, *beside):
            targets = _matching(settings.paths or {}, specifier)
            if settings.base_url is not None:
                targets.append(_joined(settings.base_url, specifier))
            for target in targets:
                if found := self.at(target):
                    return found
        return []

    def other_names(self, path: str) -> Iterator[str]:
        """Specifiers that may mean this file without ending in its name."""
        for folder in _upwards(dirname(path)):
            package = self.package(folder)
            if path in self._folder(folder):
                yield from (folder, package.name, ".")
            for key in (".", *package.subpaths) if package.name or package.subpaths else ():
                if "*" not in key and path in self.in_package(folder, key):
                    yield package.name if key == "." else key
        yield from _tags(path)
        for alias, targets in self._aliases:
            if any(path in self.at(target) for target in targets):
                yield alias

    @cached_property
    def _aliases(self) -> list[tuple[str, list[str]]]:
        configs = [p for p in self.snapshot.paths if p.endswith(".json") and "sconfig." in p]
        tables = [self._settings(path).paths or {} for path in configs]
        return [pair for table in tables for pair in table.items() if not pair[0].endswith("*")]


def split_specifier(specifier: str) -> tuple[str, str]:
    """A package's name, and the subpath as its `exports` has it."""
    words = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(words[:length]), "/".join([".", *words[length:]])


def _tags(path: str) -> set[str]:
    """A component is known by its file's name or, in Nuxt, by its folders and that name."""
    if not path.endswith(".vue") or "/components/" not in "/" + path:
        return set()
    inside = f"/{path}".partition("/components/")[2].partition(".")[0].removesuffix("/index")
    *folders, own = [_WORD.findall(part) for part in inside.split("/")]
    own, before = [w.lower() for w in own], [w.lower() for words in folders for w in words]
    repeated = next(
        (at for at in range(len(before)) if before[at:] == own[: len(before) - at]), None
    )
    spellings = [own, before[:repeated] + own]
    tags = {"-".join(words) for words in spellings}
    return tags | {tag.title().replace("-", "") for tag in tags} | {basename(inside)}


def _matching(table: dict[str, list[str]], key: str) -> list[str]:
    """The targets of the exact key, or else of the pattern with the longest start."""
    if key in table:
        return list(table[key])
    for pattern in sorted(table, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        start, star, end = pattern.partition("*")
        if star and key.startswith(start) and key[len(start) :].endswith(end):
            middle = key[len(start) : len(key) - len(end)]
            return [target.replace("*", middle) for target in table[pattern]]
    return []


def _joined(folder: str, path: str) -> str:
    """A last slash is kept: it says that a folder is meant."""
    whole = joined(folder, path)
    return whole and whole + "/" * path.endswith("/")


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
