"""What Gradle's scripts state literally. They are never run."""

import posixpath
import re
from typing import NamedTuple

from .values import Read, decoded, table_at, toml_table

_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|/\*[\s\S]*?(?:\*/|\Z)""")
_PROJECT = r"""\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([^"'\n]+)["']"""
_FOLDER = _PROJECT + r"""\s*\)\s*\.projectDir\s*=[^"'\n]*["']([^"'\n]+)["']"""
_VALUE = r"""(?:\.set)?\s*+[=(]?\s*["']([^"'$\n]+)["']"""
_SETTINGS = ("settings.gradle", "settings.gradle.kts")


class Build(NamedTuple):
    projects: list[str]  # that it depends on, as ":a:b"
    libraries: list[tuple[str, str, str]]  # group, name and version


def _code(data: bytes) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", decoded(data))


def parse_build(data: bytes) -> Build:
    code = _code(data)
    accessors = re.findall(r"\bprojects((?:\.\w+)+)", code)
    projects = re.findall(_PROJECT, code) + [path.replace(".", ":") for path in accessors]
    libraries = re.findall(r"""["']([\w.-]+):([\w.-]++)(?::([^"'\s:@]++))?+[^"'\s]*["']""", code)
    return Build(projects, libraries)


def project_folders(settings: bytes) -> dict[str, str]:
    """The projects that a settings script moves, each with its folder relative to the script."""
    moved = re.findall(_FOLDER, _code(settings))
    return {name: re.sub(r"^\$\{?\w+\}?|^/", ".", folder) for name, folder in moved}


def coordinates(path: str, read: Read) -> tuple[str, str, str]:
    """The group, name and version that the build script at `path` publishes under."""

    def text(folder: str, *names: str) -> str:
        return "\n".join([_code(read(posixpath.join(folder, name)) or b"") for name in names])

    def first(pattern: str, texts: list[str]) -> str:
        return next((found[1] for code in texts if (found := re.search(pattern, code))), "")

    folders = [posixpath.dirname(path)]
    while folders[-1] and not text(folders[-1], *_SETTINGS).strip():
        folders.append(posixpath.dirname(folders[-1]))
    scripts = [text(folder, "build.gradle", "build.gradle.kts") for folder in folders]
    properties = [text(folder, "gradle.properties") for folder in folders]
    group, version = [
        first(rf"(?m)(?:^|[{{;])[ \t]*(?:project\.)?{key}(?:Id)?{_VALUE}", scripts)
        or first(rf"(?mi)^[ \t]*{key}(?:_NAME)?\s*=\s*(\S+)", properties)
        for key in ("group", "version")
    ]
    name = (
        first(rf"\b(?:artifactId|archivesName|archivesBaseName){_VALUE}", scripts[:1])
        or first(r"(?m)^[ \t]*POM_ARTIFACT_ID\s*=\s*(\S+)", properties[:1])
        or first(rf"\brootProject\.name{_VALUE}", [text(folders[0], *_SETTINGS)])
    )
    return group, name or posixpath.basename(folders[0]), version


def parse_catalog(data: bytes) -> list[tuple[str, str, str]]:
    """The group, name and version of each library in a libs.versions.toml."""
    catalog = toml_table(data)
    libraries, versions = table_at(catalog, "libraries"), catalog.get("versions")
    found: list[tuple[str, str, str]] = []
    for entry in libraries.values():
        if isinstance(entry, dict):
            version = entry.get("version")
            if isinstance(version, dict) and isinstance(versions, dict):
                version = versions.get(str(version.get("ref")))
            module = entry.get("module") or f"{entry.get('group', '')}:{entry.get('name', '')}"
            entry = f"{module}:{version if isinstance(version, str) else ''}"
        group, name, version, *_ = f"{entry}::".split(":")
        if group and name:
            found.append((group, name, version))
    return found
