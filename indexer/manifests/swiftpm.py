"""Package.swift: the targets that it declares with literal names. It is read, never run."""

import re
from typing import NamedTuple

from .values import decoded

_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|\b(name|path)\s*:\s*"([^"\n]*)"|"[^"\n]*"'
    r"|\.(target|executableTarget|testTarget|macro|plugin)\s*\(|([()])"
)
_FOLDERS = {"testTarget": ("Tests",), "plugin": ("Plugins",)}
_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs")


class Target(NamedTuple):
    module: str  # as it is imported
    folders: tuple[str, ...]  # where its sources may be, from the manifest's folder


def parse_targets(data: bytes) -> list[Target]:
    targets: list[Target] = []
    opened: list[tuple[str, dict[str, str]]] = []  # each open parenthesis, with its labels
    for label, text, kind, parenthesis in _TOKEN.findall(decoded(data)):
        if kind or parenthesis == "(":
            opened.append((kind, {}))
        elif label and opened:
            opened[-1][1][label] = text
        elif parenthesis and opened:
            kind, labels = opened.pop()
            # Inside another target, `.target(name:)` is a dependency.
            if kind and (name := labels.get("name")) and not any(outer for outer, _ in opened):
                usual = [f"{folder}/{name}" for folder in _FOLDERS.get(kind, _SOURCE_FOLDERS)]
                folders = [labels["path"]] if "path" in labels else usual
                targets.append(Target(re.sub(r"\W", "_", name), tuple(folders)))
    return targets
