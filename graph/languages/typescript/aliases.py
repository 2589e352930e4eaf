"""What an import means by a bundler's aliases, or by Deno's import maps."""

import re
import warnings
from collections.abc import Iterator
from functools import cache, cached_property
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack

from ....indexer.facts import PARTLY_PARSED
from ....indexer.languages import BUNDLER_CONFIG
from ....indexer.manifests import bundlers, npm
from ....indexer.manifests.bundlers import HERE, PACKAGE, ImportAlias
from ...paths import folders_upwards, is_copy, is_test, joined

if TYPE_CHECKING:
    from ...store.snapshot import Snapshot

DENO_CONFIGS = ("deno.json", "deno.jsonc")
_LONGEST_SPECIFIER = 200
_STAND_IN = re.compile(r"(?i)(?:^|[/_.-])(?:mocks?|stubs?)(?:[/_.-]|$)")


class AliasTarget(NamedTuple):
    text: str  # "" if the config computes it
    is_path: bool  # from the repository's root; otherwise it is another specifier
    config: str = ""  # the bundler's


class Aliases:
    def __init__(self, snapshot: "Snapshot") -> None:
        self.snapshot = snapshot
        self._configs_for = cache(self._find_configs)
        self._package_of = cache(self._find_package)
        self._aliases_in = cache(self._read_aliases)
        self._import_maps_in = cache(self._read_import_maps)

    def targets(self, folder: str, specifier: str) -> Iterator[AliasTarget]:
        """All that the specifier may stand for in that folder, the likeliest first."""
        yield from self._mapped(folder, specifier)
        if len(specifier) >= _LONGEST_SPECIFIER:
            return
        for config in self._configs_for(folder):
            for alias in self._aliases_in(config):
                for text in _applied(alias, specifier):
                    # A test runner's stand-in is not what the product's code imports.
                    if is_test(folder + "/") or not _STAND_IN.search(text):
                        yield from self._placed(config, text)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each specifier that an alias spells out whole, with a folder in which it applies."""
        for config in self._configs:
            named = [alias.name for alias in self._aliases_in(config) if alias.name]
            yield from ((dirname(config), name) for name in named)
        for path in self.snapshot.paths:
            if path.endswith(DENO_CONFIGS):
                for _, imports, _ in self._import_maps_in(dirname(path)):
                    yield from ((dirname(path), name) for name in imports)

    # Bundlers

    @cached_property
    def _configs(self) -> dict[str, str]:
        """Each with its folder."""
        paths = filter(bundlers.is_config, self.snapshot.paths)
        return {path: dirname(path) for path in paths if not is_copy(path)}

    def _find_configs(self, folder: str) -> list[str]:
        """Those above it, nearest first, then others of its package, as in `config/`."""
        above = folders_upwards(folder)
        configs = [config for config, at in self._configs.items() if at in above]
        configs += [path for at in above if (path := join(at, "package.json")) in self.snapshot]
        configs.sort(key=lambda path: (-len(dirname(path)), "test" in path or "jest" in path))
        package = self._package_of(folder)
        configs += [each for each, at in self._configs.items() if self._package_of(at) == package]
        return list(dict.fromkeys(configs))

    def _find_package(self, folder: str) -> str:
        above = folders_upwards(folder)
        return next((at for at in above if join(at, "package.json") in self.snapshot), "")

    def _read_aliases(self, config: str) -> list[ImportAlias]:
        data = self.snapshot.read_manifest(config)
        if not bundlers.may_have_aliases(config, data):
            return []
        found, problem = self.snapshot.parsed(BUNDLER_CONFIG, data)
        if problem:
            is_syntax = problem == PARTLY_PARSED
            self.snapshot.manifests_read[config] = "it has a syntax error" if is_syntax else problem
            if not is_syntax:
                return []
        return msgpack.decode(found, type=list[ImportAlias])

    def _placed(self, config: str, text: str) -> list[AliasTarget]:
        here = dirname(config)
        package = self._package_of(here)
        for mark, folder in ((HERE, here), (PACKAGE, package)):
            if text.startswith(mark):
                return [AliasTarget(joined(folder, "./" + text.removeprefix(mark)), True, config)]
        # To SvelteKit, "src/lib" is a folder. To most tools it is a package.
        as_path = [AliasTarget(joined(package, text), True, config)] if text else []
        return [AliasTarget(text, False, config), *as_path]

    # Deno

    def _mapped(self, folder: str, specifier: str) -> Iterator[AliasTarget]:
        """A member's own map comes before its workspace's, and the longest key of a map wins."""
        for above in folders_upwards(folder):
            for scope, imports, base in self._import_maps_in(above):
                if scope not in folders_upwards(folder):
                    continue
                for key in sorted(imports, key=len, reverse=True):
                    if f"{specifier}/".startswith(key.removesuffix("/") + "/"):
                        target = imports[key] + specifier[len(key) :]
                        is_path = target.startswith(("./", "../"))
                        yield AliasTarget(joined(base, target) if is_path else target, is_path)
                        return

    def _read_import_maps(self, folder: str) -> list[tuple[str, dict[str, str], str]]:
        """Each with the folder that it applies to, narrowest first, and the one it starts from."""
        paths = [path for name in DENO_CONFIGS if (path := join(folder, name)) in self.snapshot]
        maps = []
        for path in paths:
            config, base = npm.deno_config(self.snapshot.read_manifest(path)), dirname(path)
            for scope in sorted(config.scopes, key=len, reverse=True):
                maps.append((joined(base, scope), config.scopes[scope], base))
            maps.append((folder, config.imports, base))
            if config.import_map and basename(path) in DENO_CONFIGS and len(paths) == 1:
                paths.append(joined(base, config.import_map))
        return maps


def _applied(alias: ImportAlias, specifier: str) -> list[str]:
    """What the alias makes of a specifier, with "" where that is not known."""
    if not (pattern := _compiled(alias.pattern)):
        return [""]
    found = pattern.search(specifier)
    return [_filled(target or "", found) for target in alias.targets] if found else []


def _filled(target: str, found: re.Match[str]) -> str:
    """As JavaScript's `replace` fills in a replacement."""
    parts = {"`": found.string[: found.start()], "'": found.string[found.end() :]}
    parts |= {str(number): text or "" for number, text in enumerate(found.groups(), 1)}
    return re.sub(r"\$([\d`'])", lambda mark: parts.get(mark[1], ""), target)


@cache
def _compiled(pattern: str) -> re.Pattern[str] | None:
    """None for one that could take very long, since it comes from the repository."""
    bare = re.sub(r"\\.|\[[^\]]*\]", "x", pattern)
    repeats, groups = len(re.findall(r"[*+{]", bare)), bare.count("(")
    if re.search(r"\)[*+{]", bare) or repeats > 3 or groups > 6 or bare.count("?") > 8:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    except (re.error, OverflowError):
        return None
