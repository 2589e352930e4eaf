"""Cargo.toml: a package's name, its targets and its dependencies. Garbage reads as empty."""

import tomllib
from typing import Any, NamedTuple

from ..base.text import decode_lines

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies")


class Dependency(NamedTuple):
    package: str  # as it is published
    path: str = ""  # from the manifest's folder
    version: str = ""
    renamed: bool = False
    inherited: bool = False  # the workspace's entry of the same key says the rest


class Manifest(NamedTuple):
    package: str  # "" for a workspace that is no package itself
    version: str
    library: str  # the name of its library in code
    library_path: str
    roots: tuple[str, ...]  # of the other targets that state a path
    dependencies: dict[str, Dependency]  # by their keys, as spelled in code
    shared: dict[str, Dependency]  # [workspace.dependencies]
    patches: dict[str, Dependency]
    is_workspace: bool


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def parse_manifest(data: bytes) -> Manifest:
    try:
        whole = tomllib.loads(decode_lines(data))
    except (ValueError, RecursionError):
        whole = {}
    package, library = _table(whole, "package"), _table(whole, "lib")
    platforms = _table(whole, "target")
    holders = [whole, *[_table(platforms, platform) for platform in platforms]]
    lists = [whole.get(kind) for kind in ("bin", "test", "example", "bench")]
    roots = [_text(target, "path") for found in lists if type(found) is list for target in found]
    patch = _table(whole, "patch")
    return Manifest(
        _text(package, "name"),
        _text(package, "version"),
        crate_name(_text(library, "name") or _text(package, "name")),
        _text(library, "path") or "src/lib.rs",
        tuple(filter(None, [*roots, _text(package, "build")])),
        _dependencies([_table(holder, key) for holder in holders for key in _DEPENDENCY_TABLES]),
        _dependencies([_table(_table(whole, "workspace"), "dependencies")]),
        _dependencies([_table(patch, registry) for registry in patch]),
        "workspace" in whole,
    )


def _dependencies(tables: list[dict[str, Any]]) -> dict[str, Dependency]:
    return {
        crate_name(key): Dependency(
            _text(entry, "package") or key,
            _text(entry, "path"),
            entry if type(entry) is str else _text(entry, "version"),
            bool(_text(entry, "package")),
            _table(table, key).get("workspace") is True,
        )
        for table in tables[::-1]
        for key, entry in table.items()
    }


def _table(holder: dict[str, Any], key: str) -> dict[str, Any]:
    return found if type(found := holder.get(key)) is dict else {}


def _text(holder: Any, key: str) -> str:
    return found if type(holder) is dict and type(found := holder.get(key)) is str else ""
