"""Why a manifest says nothing. The readers take a syntax error for an empty manifest."""

import re
from functools import lru_cache

import msgspec

from .values import decoded

_NAMES = (
    *("package.json", "deno.json", "deno.jsonc", "pnpm-workspace.yaml", "composer.json"),
    *("go.mod", "go.work", "Cargo.toml", "pyproject.toml", "setup.cfg", "Gemfile", "pom.xml"),
    *(".csproj", ".gradle", ".gemspec"),
)


def is_manifest(path: str) -> bool:
    """Whether the file may decide what an import means."""
    is_settings = path.endswith(".json") and ("tsconfig" in path or "jsconfig" in path)
    return is_settings or path.endswith(_NAMES)


@lru_cache(maxsize=1024)  # Each answer of a session asks again.
def syntax_problem(path: str, data: bytes) -> str:
    """Such as "not valid TOML"; "" if there is none."""
    text = decoded(data)
    if "\n<<<<<<< " in f"\n{text}":
        return "it has an unresolved merge conflict"
    if path.endswith((".json", ".jsonc")) and not _is_json(text):
        return "it is not valid JSON"
    if path.endswith(".toml") and not _is_toml(text):
        return "it is not valid TOML"
    if path.endswith((".xml", ".csproj")) and not _is_xml(data):
        return "it is not valid XML"
    if path.endswith("go.mod") and text.strip() and not re.search(r"(?m)^\s*module\b", text):
        return "it has no `module` line"
    return ""


def _is_json(text: str) -> bool:
    from .npm import plain_json

    try:
        return isinstance(msgspec.json.decode(plain_json(text).strip() or "{}"), dict)
    except (msgspec.DecodeError, RecursionError):
        return False


def _is_toml(text: str) -> bool:
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _is_xml(data: bytes) -> bool:
    from . import xml_tree

    return bool(xml_tree.parse(data).tag)
