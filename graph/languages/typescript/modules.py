"""Which files an import means, from paths and manifests alone: nothing is installed or built.

Every answer is a list of source files. It has two where a declaration file describes a script.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from ....indexer.base import globs
from ....indexer.base.errors import UsageError
from ....indexer.manifests import npm
from ...paths import folders_upwards, is_test, joined, shared_depth
from .aliases import DENO_CONFIGS, Aliases
from .projects import CompilerProjects, joined_as_written

if TYPE_CHECKING:
    from ...store.snapshot import Snapshot

_ENDING = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte")
# React Native's bundler takes `x.ios.js` for `./x`, whatever the compiler is told.
_PLATFORMS = (".native", ".ios", ".android", ".web")
_NODE_MODULES = (
    *("assert", "async_hooks", "buffer", "child_process", "cluster", "crypto", "dns", "events"),
    *("fs", "http", "http2", "https", "module", "net", "os", "path", "perf_hooks", "process"),
    *("querystring", "readline", "stream", "timers", "tls", "tty", "url", "util", "v8", "vm"),
    *("worker_threads", "zlib"),
)
_PACKAGE_FILES = ("package.json", *DENO_CONFIGS, "jsr.json", "jsr.jsonc")
# As in `jsr:@std/path@^1/join`: the registry, the package, its version, and a subpath.
_IN_REGISTRY = re.compile(r"(?:jsr|npm):/?((?:@[^/]+/)?[^/@]+)(?:@[^/]*)?(.*)")
_SOURCES = ("src/", "source/", "src/lib/")
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_OUTPUT = re.compile(
    r"(?:\.?(?:dist|build|lib|out|output|package|es|esm|esm5|cjs|umd|dts|types|typings)"
    r"(?:[-_.]\w+|\d+)?/)"
)
# What frameworks set up in configuration that is code, or is generated.
_CONVENTIONS = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "~~/*": ["*"]}
_CONVENTIONS |= {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}


class TypeScriptModules:
    def __init__(self, snapshot: "Snapshot") -> None:
        self.snapshot = snapshot
        self.find = cache(self._find)
        self.package = cache(self._package)
        self.auto_imported = cache(self._auto_imported)
        self.in_package = cache(self._in_package)
        self._is_linked = cache(self._find_is_linked)
        self._nearest = cache(self._find_nearest)
        self._members = cache(self._read_members)
        self._projects = CompilerProjects(snapshot, lambda name: self.packages.get(name, ["/"])[0])
        self._aliases = Aliases(snapshot)

    def _find(self, folder: str, specifier: str) -> list[str] | None:
        """What an import in that folder means: None if it leaves the repository, [] if unknown."""
        specifier = specifier.partition("?")[0]
        if specifier.partition("/")[0] in (".", ".."):
            return self._relative(folder, specifier + "/" if specifier.endswith(".") else specifier)
        if specifier.startswith(npm.COMPONENTS):
            return self._component(folder, specifier.removeprefix(npm.COMPONENTS))
        if found := self._configured(folder, specifier):
            return found
        computing: list[str] = []
        for target, is_path, config in self._aliases.targets(folder, specifier):
            if not (target or is_path):
                computing.append(config)
            elif found := self._for(folder, target) if is_path else self._bare(folder, target):
                return found
        found = self._by_package(folder, specifier)
        if found or not computing or self._is_library(folder, specifier):
            return found
        self.snapshot.manifests_read[computing[0]] = "it computes its aliases"
        return []

    def is_undeclared(self, folder: str, specifier: str) -> bool:
        """Without a manifest, a plain name is still taken for a library's."""
        has_manifest = bool(self._nearest(folder, "package.json"))
        return (has_manifest or "/" in specifier) and not self._is_library(folder, specifier)

    def _is_library(self, folder: str, specifier: str) -> bool:
        name = npm.split_specifier(specifier)[0]
        required = (self.package(above).dependencies for above in folders_upwards(folder))
        return ":" in name or name in _NODE_MODULES or any(name in each for each in required)

    def _by_package(self, folder: str, specifier: str) -> list[str] | None:
        home = dirname(self._nearest(folder, "package.json"))
        if specifier.startswith("#"):
            for target in _matching(self.package(home).subpaths, specifier):
                is_own = target.startswith(".")
                if found := self.built(home, target) if is_own else self._bare(folder, target):
                    return found
            return []
        if targets := _matching(_CONVENTIONS, specifier):
            return self._first(folder, [joined_as_written(home, path) for path in targets])
        return self._bare(folder, specifier)

    def _relative(self, folder: str, specifier: str) -> list[str]:
        """The folders of `rootDirs` count as one."""
        path = joined_as_written(folder, specifier)
        if found := self._for(folder, path):
            return found
        projects = self._projects.around(folder)
        roots = next((each.root_dirs for each in projects if each.root_dirs), ())
        own = next((above for above in folders_upwards(path) if above in roots), None)
        if own is None:
            return []
        return self._first(folder, [join(root, path[len(own) :].lstrip("/")) for root in roots])

    def _first(self, folder: str, paths: list[str]) -> list[str]:
        return next(filter(None, (self._for(folder, path) for path in paths)), [])

    def _for(self, folder: str, path: str) -> list[str]:
        """What is at a path, with the `moduleSuffixes` of the project that a folder is in."""
        suffixes = self._projects.around(folder)[0].module_suffixes or ("",)
        if found := self.at(path, suffixes):
            return found
        if variants := [file for suffix in _PLATFORMS for file in self.at(path, (suffix,))]:
            return list(dict.fromkeys(variants))
        return [] if path in self.snapshot else self._compiled_from(path)

    def _compiled_from(self, output: str) -> list[str]:
        sources = self._projects.sources_of(output.rstrip("/") + "/index")
        sources = [*self._projects.sources_of(output), *sources]
        return next(filter(None, map(self._file, sources)), [])

    def at(self, path: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """The file or folder at a path whose ending may be left out, or be that of the output."""
        if path.endswith("/") or not path:
            return self._folder(path.rstrip("/"), suffixes)
        return self._file(path, suffixes) or self._folder(path, suffixes)

    def _file(self, path: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        snapshot, stem, endings, flavour = self.snapshot, path, _ENDINGS, ""
        if written := _ENDING.search(path):
            stem, flavour = path[: written.start()], written[1]
            endings = (f".{flavour}ts", ".tsx", f".{flavour}js", ".jsx")
        elif path in snapshot and snapshot.language(path) in ("vue", "svelte", "javascript"):
            return [path]  # a component, or a script with `#!`
        stems = [stem + suffix for suffix in suffixes]
        found = [each + end for end in endings for each in stems if each + end in snapshot][:1]
        if found and found[0].endswith(("ts", "tsx")):
            return found
        declarations = [name for each in stems if (name := f"{each}.d.{flavour}ts") in snapshot]
        return [*declarations[:1], *found]

    def _folder(self, folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        for entry in self.package(folder).entries:
            if found := self.built(folder, entry):
                return found
        return self._file(join(folder, "index"), suffixes)

    def built(self, home: str, target: str) -> list[str]:
        """The source of a file that a package names, which is often build output."""
        target = normpath(target)
        settings = self._projects.settings(join(home, "tsconfig.json"))
        path = joined_as_written(home, target)
        sources: list[str] = []
        if settings.out_dir and path.startswith(settings.out_dir + "/"):
            inside = path[len(settings.out_dir) + 1 :]
            sources.append(join(settings.root_dir or join(home, "src"), inside))
        tails = [target]
        while output := _OUTPUT.match(tails[-1]):
            tails.append(tails[-1][output.end() :])
        # Output that was committed yields to its source.
        sources += [joined_as_written(home, root + tail) for tail in tails[1:] for root in _SOURCES]
        sources += [joined_as_written(home, tail) for tail in tails]
        sources += [joined_as_written(home, root + target) for root in _SOURCES]
        for source in [*sources, *[_ENDING.sub("", source) for source in sources]]:
            if found := self._file(source) or self._file(source + "/index"):
                return found
        return self._compiled_from(path)

    # Packages

    def _package(self, folder: str) -> npm.PackageJson:
        """A folder with both kinds of manifest is one package, of which Deno's says the most."""
        found = npm.PackageJson()
        for name in _PACKAGE_FILES:
            if not (data := self.snapshot.read_manifest(join(folder, name))):
                continue
            if name == "package.json":
                found = npm.package(data)
            else:
                deno = npm.deno_config(data).package
                found = found._replace(
                    name=found.name or deno.name,
                    subpaths=found.subpaths | deno.subpaths,
                    workspaces=found.workspaces + deno.workspaces,
                )
        return found

    def _in_package(self, home: str, subpath: str) -> list[str]:
        """The source of what the package in that folder offers as "." or "./subpath"."""
        for target in _matching(self.package(home).subpaths, subpath):
            if found := self.built(home, target):
                return found
        if subpath == ".":
            return self._folder(home) or self.built(home, "index")
        return self.at(joined_as_written(home, subpath)) or self.built(home, subpath)

    @cached_property
    def packages(self) -> dict[str, list[str]]:
        """The folders of the repository's packages, by name."""
        found: dict[str, list[str]] = {}
        paths = [path for path in self.snapshot.paths if path.endswith(_PACKAGE_FILES)]
        for folder in dict.fromkeys(dirname(p) for p in paths if "node_modules/" not in p):
            if name := self.package(folder).name:
                found.setdefault(name, []).append(folder)
        return found

    def _bare(self, folder: str, specifier: str) -> list[str] | None:
        if in_registry := _IN_REGISTRY.fullmatch(specifier):  # Deno prefers a workspace's member.
            specifier = in_registry[1] + in_registry[2]
        name, subpath = npm.split_specifier(specifier)
        home = dirname(self._nearest(folder, *_PACKAGE_FILES))
        asker = self.package(home)
        if name and asker.name == name:
            return self.in_package(home, subpath)
        protocol, _, wanted = asker.dependencies.get(name, "").partition(":")
        if protocol in ("file", "link", "portal") or wanted.startswith(("./", "../")):
            return self.in_package(joined_as_written(home, wanted), subpath)
        name = npm.real_package(name, asker.dependencies.get(name, ""))[0]
        homes = [
            found
            for found in self.packages.get(name, ())
            if protocol == "workspace" or self._is_linked(found)
        ]
        homes.sort(key=lambda found: -shared_depth(folder + "/", found + "/"))
        return self.in_package(homes[0], subpath) if homes else None

    def unaliased(self, folder: str, specifier: str) -> str:
        """With the real name of a package that is installed under another."""
        name = npm.split_specifier(specifier)[0]
        required = self.package(dirname(self._nearest(folder, *_PACKAGE_FILES))).dependencies
        return npm.real_package(name, required.get(name, ""))[0] + specifier[len(name) :]

    def _find_is_linked(self, home: str) -> bool:
        """Whether others get this package for its name, rather than a registry's."""
        is_linked = not is_test(home + "/") and "fixtures/" not in home
        for root in folders_upwards(home)[1:]:
            listed = self._members(root)
            found = [(glob, wanted) for glob, wanted in listed if globs.matches(home, glob)]
            if found:
                return _is_member(found)
            is_linked = is_linked and not any(wanted for _, wanted in listed)
        return is_linked

    def _read_members(self, root: str) -> list[tuple[str, bool]]:
        """The globs of the workspace in a folder, each with whether it adds or leaves out."""
        read = self.snapshot.read_manifest
        written = npm.pnpm_workspaces(read(join(root, "pnpm-workspace.yaml")))
        written = written or self.package(root).workspaces
        written += npm.lerna_packages(read(join(root, "lerna.json")))
        members: list[tuple[str, bool]] = []
        for glob in written:
            with suppress(UsageError):
                for one in globs.choices(glob.lstrip("!").replace("\\", "/").lstrip("/")):
                    members.append((joined(root, one), not glob.startswith("!")))
        return members

    # What Vue's tools import by themselves

    def _component(self, folder: str, tag: str) -> list[str] | None:
        home = self._nearest(folder, "package.json")
        paths = self._components.get(tag, ())
        paths = [path for path in paths if self._nearest(dirname(path), "package.json") == home]
        if not paths:
            return None
        return paths if len(paths) == 1 else []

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

    def _find_nearest(self, folder: str, *names: str) -> str:
        paths = (join(above, name) for above in folders_upwards(folder) for name in names)
        return next((path for path in paths if path in self.snapshot), "")

    # tsconfig.json

    def _configured(self, folder: str, specifier: str) -> list[str]:
        for settings in self._projects.around(folder):
            targets = _matching(settings.paths or {}, specifier)
            if found := self._first(folder, targets):
                return found
            if settings.base_url is not None:
                path = joined_as_written(settings.base_url, specifier)
                if found := self.at(path, settings.module_suffixes or ("",)):
                    return found
        return []

    def other_names(self, path: str) -> Iterator[str]:
        """Specifiers that may mean this file without ending in its name."""
        for folder in folders_upwards(dirname(path)):
            package = self.package(folder)
            if path in self._folder(folder):
                yield from (folder, package.name, ".")
            for key in (".", *package.subpaths) if package.name or package.subpaths else ():
                if "*" not in key and path in self.in_package(folder, key):
                    yield package.name if key == "." else key
        yield from _tags(path)
        yield from self._aliases_by_file.get(path, ())
        if basename(path).partition(".")[0] in ("index", "main", "mod"):
            yield from path.split("/")[:-1]  # An alias may lead to `packages/*/src/index.ts`.

    @cached_property
    def _aliases_by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for config in self._projects.all:
            for alias, targets in (self._projects.settings(config).paths or {}).items():
                for target in () if alias.endswith("*") else targets:
                    for path in self._for(dirname(config), target):
                        found.setdefault(path, []).append(alias)
        for folder, alias in self._aliases.names():
            for path in self.find(folder, alias) or ():
                found.setdefault(path, []).append(alias)
        return found


def _is_member(matching: list[tuple[str, bool]]) -> bool:
    """As in npm, only a later glob that lies inside a `!` glob takes a package back in."""
    left_out: list[str] = []
    for glob, wanted in matching:
        if wanted:
            left_out = [other for other in left_out if not globs.matches(glob, other)]
        else:
            left_out.append(glob)
    return not left_out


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
