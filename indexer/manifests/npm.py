"""package.json, tsconfig.json and pnpm-workspace.yaml."""

import re
from typing import Any, NamedTuple

from .values import decoded, json_object, strings, table, text, text_at

LIBRARY = ":"  # the specifier that the extractors give to the stubs
COMPONENTS = ":/"  # and put before a component that is used without an import
DECLARE_GLOBAL = "declare global"  # the key of a file that has these words

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_ENTRIES = ("source", "types", "typings", "svelte", "module", "main")
_DEPENDENCIES = ("devDependencies", "optionalDependencies", "peerDependencies", "dependencies")


class Package(NamedTuple):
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


def package(data: bytes) -> Package:
    found = _object(data)
    exports = found.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports} if exports else {}
    subpaths = table(exports) | table(found.get("imports"))
    workspaces = found.get("workspaces")
    return Package(
        text_at(found, "name"),
        text_at(found, "version"),
        tuple([entry for key in _ENTRIES if (entry := text(found.get(key)))]),
        {key: list(strings(target)) for key, target in subpaths.items()},
        {
            name: text(version) or ""
            for key in _DEPENDENCIES
            for name, version in table(found.get(key)).items()
        },
        tuple(strings(table(workspaces).get("packages", workspaces))),
    )


def compiler_settings(data: bytes) -> CompilerSettings:
    found = _object(data)
    options = table(found.get("compilerOptions"))
    paths = {key: list(strings(targets)) for key, targets in table(options.get("paths")).items()}
    return CompilerSettings(
        tuple(strings(found.get("extends"))),
        tuple(strings(found.get("references"))),
        text(options.get("baseUrl")),
        paths if "paths" in options else None,
        text(options.get("outDir")),
        text(options.get("rootDir")),
    )


def pnpm_workspaces(data: bytes) -> tuple[str, ...]:
    """The globs under `packages:`. A YAML library would cost a query more than its whole answer."""
    listed = re.search(r"^packages:(.*(?:\n(?:[\s#-].*)?)*)", decoded(data), re.MULTILINE)
    lines = re.sub(r"#[^\r\n]*|(?<!\S)- ", "", listed[1]) if listed else ""
    return tuple(re.findall(r"""[^\s"',\[\]]+""", lines))


def module_key(specifier: str) -> str:
    """The word under which importers are found: the last part, up to any dot."""
    last = specifier.partition("?")[0].rstrip("/").rpartition("/")[2]
    return last.lstrip(".").partition(".")[0] or "."


def _object(data: bytes) -> dict[str, Any]:
    return json_object(plain_json(decoded(data)))


def plain_json(source: str) -> str:
    """Without the comments and trailing commas that the compiler allows."""
    return _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", source))
