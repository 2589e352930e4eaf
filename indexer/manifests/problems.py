"""Why a manifest says nothing. The readers take a syntax error for an empty manifest.

Invariant: each format is tried with the parser that its readers use, so the two cannot disagree.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from .kinds import LARGEST
from .values import decoded, parse_ini, parse_json, parse_toml, parse_yaml


@lru_cache(maxsize=1024)  # Each answer of a session asks again.
def syntax_problem(path: str, data: bytes) -> str:
    """Such as "it is not valid TOML"; "" if there is none."""
    if len(data) > LARGEST:
        return f"it is larger than {LARGEST >> 20} MiB"
    text = decoded(data)
    if "\n<<<<<<< " in f"\n{text}":
        return "it has an unresolved merge conflict"
    if "\0" in text:
        return "it is binary, or UTF-16 without a byte order mark"
    if path.endswith("go.mod") and text.strip() and not re.search(r"(?m)^\s*module\b", text):
        return "it has no `module` line"
    for endings, (name, parse) in _FORMATS.items():
        if path.endswith(endings):
            try:
                parse(text)
            except (ValueError, RecursionError):
                return f"it is not valid {name}"
    return ""


def _xml(text: str) -> None:
    from . import xml_tree

    if not xml_tree.parse(text.encode()).tag:
        raise ValueError


def _python(text: str) -> None:
    from .python import parse_script

    parse_script(text)


def _workspace_yaml(text: str) -> None:
    """Its reader is no parser, so it fails where it finds no list, or a quote is left open."""
    from .npm import pnpm_workspaces

    code = re.sub(r"""#.*|"[^"\n]*"|'[^'\n]*'""", "x", text)
    has_list = re.search(r"(?m)^\W*packages\b(?!.*\[\s*\])", text)
    if re.search(r"""(?m)(?:^\s*-|[\[,])\s*["']""", code) or (
        has_list and not pnpm_workspaces(text.encode())
    ):
        raise ValueError


_FORMATS: dict[tuple[str, ...], tuple[str, Callable[[str], object]]] = {
    (".json", ".jsonc"): ("JSON", parse_json),
    (".toml",): ("TOML", parse_toml),
    (".cfg", ".ini"): ("INI", parse_ini),
    (".xml", ".csproj", ".props", ".targets"): ("XML", _xml),
    ("setup.py",): ("Python", _python),
    ("pnpm-workspace.yaml",): ("YAML", _workspace_yaml),
    ("pubspec.yaml",): ("YAML", parse_yaml),
}
