"""Cargo.toml: a package's name, its targets and its dependencies. Garbage reads as empty."""

from typing import Any, NamedTuple

from .values import PackageInfo, Read, table_at, text_at, toml_table

USE = "use"  # the keyword that the extractor gives to the first name of a `use`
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
    is_2015: bool  # the edition of a package that states none


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def parse_manifest(data: bytes) -> Manifest:
    whole = toml_table(data)
    package, library = table_at(whole, "package"), table_at(whole, "lib")
    platforms = table_at(whole, "target")
    holders = [whole, *[table_at(platforms, platform) for platform in platforms]]
    lists = [whole.get(kind) for kind in ("bin", "test", "example", "bench")]
    roots = [text_at(target, "path") for found in lists if type(found) is list for target in found]
    patch = table_at(whole, "patch")
    return Manifest(
        package=text_at(package, "name"),
        version=text_at(package, "version"),
        library=crate_name(text_at(library, "name") or text_at(package, "name")),
        library_path=text_at(library, "path") or "src/lib.rs",
        roots=tuple(filter(None, [*roots, text_at(package, "build")])),
        dependencies=_dependencies(
            [table_at(holder, key) for holder in holders for key in _DEPENDENCY_TABLES]
        ),
        shared=_dependencies([table_at(table_at(whole, "workspace"), "dependencies")]),
        patches=_dependencies([table_at(patch, registry) for registry in patch]),
        is_workspace="workspace" in whole,
        is_2015=bool(package) and package.get("edition", "2015") == "2015",
    )


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    manifest = parse_manifest(data)
    listed = [*manifest.dependencies.values(), *manifest.shared.values()]
    requires = {found.package: found.version for found in listed if not found.inherited}
    return PackageInfo(manifest.package, manifest.version, requires)


def _dependencies(tables: list[dict[str, Any]]) -> dict[str, Dependency]:
    return {
        crate_name(key): Dependency(
            package=text_at(entry, "package") or key,
            path=text_at(entry, "path"),
            version=entry if type(entry) is str else text_at(entry, "version"),
            renamed=bool(text_at(entry, "package")),
            inherited=table_at(table, key).get("workspace") is True,
        )
        for table in tables[::-1]
        for key, entry in table.items()
    }
