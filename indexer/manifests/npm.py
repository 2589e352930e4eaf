"""package.json, tsconfig.json, deno.json, and the files that list a workspace's members."""

import re
from itertools import starmap
from typing import Any, NamedTuple

from .values import PackageInfo, Read, decoded, json_object, strings, table, text, text_at

LIBRARY = ":"  # the specifier that the extractors give to the stubs
PROPS = ":props"  # the alias under which a Vue file imports the type of its own props
COMPONENTS = ":/"  # and put before a component that is used without an import
DECLARE_GLOBAL = "declare global"  # the key of a file that has these words

# In a list: a comment, a dash, or a string in quotes or without.
_YAML_TOKEN = re.compile(r"""#.*|-\s|"([^"\n]*)"|'([^'\n]*)'|((?:\{[^{}\s]*+\}|[^\s"',\[\]])++)""")
_ALIAS = re.compile(r"(?:npm:(?![\d^~<>=*])|workspace:(?=.+@))(@?[^@]+)(?:@(.*))?")
_ENTRIES = ("source", "types", "typings", "svelte", "module", "main")
_DEPENDENCIES = ("devDependencies", "optionalDependencies", "peerDependencies", "dependencies")


class PackageJson(NamedTuple):
    name: str = ""
    version: str = ""
    entries: tuple[str, ...] = ()  # `main` and its like
    # A subpath ("." or "./x/*") or a "#name" -> its targets under every condition, in order.
    subpaths: dict[str, list[str]] = {}  # noqa: RUF012
    dependencies: dict[str, str] = {}  # noqa: RUF012
    workspaces: tuple[str, ...] = ()


class CompilerSettings(NamedTuple):
    """A tsconfig.json or jsconfig.json, without what it inherits. Paths are as written."""

    extends: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    base_url: str | None = None
    paths: dict[str, list[str]] | None = None
    out_dir: str | None = None
    root_dir: str | None = None
    declaration_dir: str | None = None
    root_dirs: tuple[str, ...] | None = None
    module_suffixes: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None  # the globs of `include`, and `files`


class DenoConfig(NamedTuple):
    """A deno.json, a jsr.json or an import map."""

    package: PackageJson
    imports: dict[str, str]
    scopes: dict[str, dict[str, str]]
    import_map: str  # the path of a file with more of both


def package(data: bytes) -> PackageJson:
    found = json_object(data)
    workspaces = found.get("workspaces")
    return PackageJson(
        name=text_at(found, "name"),
        version=text_at(found, "version"),
        entries=tuple([entry for key in _ENTRIES if (entry := text(found.get(key)))]),
        subpaths=_exports(found) | _targets(found.get("imports")),
        dependencies={
            name: text(version) or ""
            for key in _DEPENDENCIES
            for name, version in table(found.get(key)).items()
        },
        workspaces=tuple(strings(table(workspaces).get("packages", workspaces))),
    )


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    found = package(data)
    requires = dict(starmap(real_package, found.dependencies.items()))
    return PackageInfo(found.name, found.version, requires)


def real_package(name: str, wanted: str) -> tuple[str, str]:
    """The name and versions of a dependency, which may be an alias: `"old": "npm:money@^1"`."""
    alias = _ALIAS.fullmatch(wanted)
    return (alias[1], alias[2] or "") if alias else (name, wanted)


def compiler_settings(data: bytes) -> CompilerSettings:
    found = json_object(data)
    options = table(found.get("compilerOptions"))
    inputs = [found[key] for key in ("include", "files") if key in found]

    def listed(key: str) -> tuple[str, ...] | None:
        return tuple(strings(options[key])) if key in options else None

    return CompilerSettings(
        extends=tuple(strings(found.get("extends"))),
        references=tuple(strings(found.get("references"))),
        base_url=text(options.get("baseUrl")),
        paths=_targets(options["paths"]) if "paths" in options else None,
        out_dir=text(options.get("outDir")),
        root_dir=text(options.get("rootDir")),
        declaration_dir=text(options.get("declarationDir")),
        root_dirs=listed("rootDirs"),
        module_suffixes=listed("moduleSuffixes"),
        inputs=tuple(strings(inputs)) if inputs else None,
    )


def deno_config(data: bytes) -> DenoConfig:
    found = json_object(data)
    workspace = found.get("workspace")
    members = [table(workspace).get("members", workspace), found.get("links"), found.get("patch")]

    def mapping(value: Any) -> dict[str, str]:
        return {key: target for key, target in table(value).items() if isinstance(target, str)}

    return DenoConfig(
        PackageJson(
            text_at(found, "name"), subpaths=_exports(found), workspaces=(*strings(members),)
        ),
        mapping(found.get("imports")),
        {scope: mapping(imports) for scope, imports in table(found.get("scopes")).items()},
        text_at(found, "importMap"),
    )


def lerna_packages(data: bytes) -> tuple[str, ...]:
    return tuple(strings(json_object(data).get("packages")))


def pnpm_workspaces(data: bytes) -> tuple[str, ...]:
    """The globs under `packages:`. A YAML library would cost a query more than its whole answer."""
    listed = re.search(r"""(?m)^["']?packages["']? *:(.*(?:\n(?:[\s#\[\]-].*)?)*)""", decoded(data))
    tokens = _YAML_TOKEN.findall(listed[1]) if listed else []
    return tuple(filter(None, map("".join, tokens)))


def _exports(manifest: dict[str, Any]) -> dict[str, list[str]]:
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports} if exports else {}
    return _targets(exports)


def _targets(value: Any) -> dict[str, list[str]]:
    return {key: list(strings(targets)) for key, targets in table(value).items()}


def split_specifier(specifier: str) -> tuple[str, str]:
    """A package's name, and the subpath as its `exports` has it."""
    words = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(words[:length]), "/".join([".", *words[length:]])


def module_key(specifier: str) -> str:
    """The word under which importers are found: the last part, up to any dot."""
    last = specifier.partition("?")[0].rstrip("/").rpartition("/")[2]
    return last.lstrip(".").partition(".")[0] or "."
